"""Systems by their ESA or MQM score, and head to head, for one language pair."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from translator.evaluation.assessments import NON_TRANSLATION, weight
from translator.evaluation.records import FEWEST_SENTENCES, Span
from translator.evaluation.statistics.means import means, units_of
from translator.evaluation.statistics.segments import Segments
from translator.evaluation.statistics.shares import LEVEL, holm
from translator.evaluation.statistics.signed_ranks import joined_p

_WORST_ERROR = weight(Span(None, None, "major", NON_TRANSLATION))


@dataclass(frozen=True)
class Standing:
    pair: str
    system: str
    score: float  # ESA's from 0 to 100, or MQM's mean penalty, of which less is better.
    low: float
    high: float
    best_rank: int  # One more than the systems that beat it.
    worst_rank: int  # The number of systems, less those that it beats.
    cluster: int  # Each system of a cluster beats each of the later ones.
    segments: int


@dataclass(frozen=True)
class Duel:
    pair: str
    system: str  # The one that leads on the shared segments. Where those are few, it may stand lower.
    opponent: str
    segments: int  # Rated for both.
    lead: float | None  # On those.
    low: float | None  # This and what follows are None on too few segments.
    high: float | None
    p_value: float | None
    p_adjusted: float | None  # For all the duels of this language pair.
    winner: str | None


def standings(table: Segments, *, as_wmt: bool) -> tuple[list[Standing], list[Duel]]:
    """Best first. `as_wmt` takes WMT's test as it is, to compare with published clusters."""
    found = means(table.scores, table.domains, units_of(table.items))
    order = np.argsort(-table.sign * found.value.round(9), kind="stable").tolist()
    duels = list(_duels(table, order, as_wmt))
    wins, losses = Counter(d.system for d in duels if d.winner), Counter(d.opponent for d in duels if d.winner)
    places = {table.systems[column]: place for place, column in enumerate(order)}
    ends = [
        (places[d.system], places[d.opponent]) for d in duels if not d.winner or places[d.system] > places[d.opponent]
    ]
    joined = {place for both in ends for place in range(min(both), max(both))}
    top = 100 if table.protocol == "esa" else max(_WORST_ERROR, np.nanmax(table.scores))
    ranked, cluster = [], 1
    for place, column in enumerate(order):
        system, count = table.systems[column], int((~np.isnan(table.scores[:, column])).sum())
        score, low, high = (float(np.clip(own[column], 0, top)) for own in (found.value, found.low, found.high))
        ranks = losses[system] + 1, len(order) - wins[system]
        ranked.append(Standing(table.pair, system, score, low, high, *ranks, cluster, count))
        cluster += place not in joined
    return ranked, duels


def _duels(table: Segments, order: Sequence[int], as_wmt: bool) -> Iterator[Duel]:
    if len(order) < 2:
        return
    firsts, seconds = (list(side) for side in zip(*combinations(order, 2), strict=True))
    leads, domains = table.sign * (table.scores[:, firsts] - table.scores[:, seconds]), table.domains
    is_shared = ~np.isnan(leads)
    counts = is_shared.sum(axis=0)
    found = means(np.where(counts > 0, leads, 0), domains, units_of(table.items))
    p_values = {
        index: joined_p(leads[is_shared[:, index], index], domains[is_shared[:, index]], as_wmt=as_wmt)
        for index in np.flatnonzero(counts >= FEWEST_SENTENCES).tolist()
    }
    adjusted = dict(zip(p_values, holm(list(p_values.values())), strict=True))
    for index, (first, second) in enumerate(zip(firsts, seconds, strict=True)):
        p_value, lead, low, high = (
            p_values.get(index),
            *(float(own[index]) for own in (found.value, found.low, found.high)),
        )
        system, opponent = table.systems[first], table.systems[second]
        if round(lead, 9) < 0:
            system, opponent, lead, low, high = opponent, system, -lead, -high, -low
        is_bounded = p_value is not None and np.isfinite(low)
        # The test takes segments as independent. The interval does not, and it has a direction.
        wins = p_value is not None and p_value < 1 - LEVEL and (as_wmt or low > 0)
        yield Duel(
            pair=table.pair,
            system=system,
            opponent=opponent,
            segments=int(counts[index]),
            lead=lead if counts[index] else None,
            low=low if is_bounded else None,
            high=high if is_bounded else None,
            p_value=p_value,
            p_adjusted=adjusted.get(index),
            winner=system if wins else None,
        )
