"""How far a metric agrees with the raters, by the measures of WMT's metrics task.

Higher is taken as better for every metric. One where lower is better gets negative correlations.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from sacrebleu.metrics.chrf import CHRF
from scipy import stats

from translator.evaluation.records import Item, Vote, as_shown, fingerprint
from translator.evaluation.statistics.columns import MetricScores, metric_columns
from translator.evaluation.statistics.segments import Floats, Segments

SENTENCE_CHRF = "sentence chrF"
_CHRF_AT_ONCE, _CHRF_AT_MOST = 50_000, 1_000_000  # Characters of output: a tenth of a second, and a few seconds.
_FEWEST_POINTS = 3  # Any two lie on a line.


@dataclass(frozen=True)
class MetricAgreement:
    pair: str
    metric: str
    outputs: int  # With both a rating and the metric's score.
    pearson: float | None  # Over those outputs. Pairwise votes give no scores, so they have neither this
    kendall: float | None  # nor tau-b.
    comparisons: int  # Of two systems on one segment.
    tau_like: float | None  # Concordant less discordant, as a share of those where the raters prefer one.
    accuracy: float | None  # Ties included, and averaged by segment,
    tie_threshold: float | None  # where the metric ties up to this difference, which is the one that suits it best.
    systems: int
    system_pearson: float | None
    system_pairs: int
    system_accuracy: float | None


def agreement_with_scores(table: Segments, *, is_patient: bool) -> Iterator[MetricAgreement]:
    rows, columns = np.nonzero(~np.isnan(table.scores))
    rated = [(table.items[row].key, table.systems[column]) for row, column in zip(rows, columns, strict=True)]
    for metric, scores in _metrics(table.items, rated, is_patient).items():
        given = np.full_like(table.scores, np.nan)
        given[rows, columns] = [scores.get(output, np.nan) for output in rated]
        if not (known := ~np.isnan(given)).any():
            continue
        human = np.where(known, table.sign * table.scores, np.nan)
        duos = np.array(list(combinations(range(len(table.systems)), 2)), dtype=int).reshape(-1, 2).T
        leads, gaps = (own[:, duos[0]] - own[:, duos[1]] for own in (human, given))
        segment, duo = np.nonzero(~np.isnan(leads))
        by_system = (
            pd.DataFrame(own).groupby(table.domains).mean().mean().dropna().to_numpy() for own in (human, given)
        )
        human_means, metric_means = by_system
        first, second = np.triu_indices(len(human_means), 1)
        yield MetricAgreement(
            table.pair,
            metric,
            int(known.sum()),
            _correlation(human[known], given[known]),
            _correlation(human[known], given[known], by_rank=True),
            *_by_segment(leads[segment, duo], gaps[segment, duo], segment.tolist()),
            len(human_means),
            _correlation(human_means, metric_means),
            *_by_system(human_means[first] - human_means[second], metric_means[first] - metric_means[second]),
        )


def agreement_with_votes(
    items: Mapping[str, Item], votes: Sequence[Vote], *, is_patient: bool
) -> Iterator[MetricAgreement]:
    """The raters' verdict on a comparison is that of their majority."""
    margins: dict[str, dict[tuple[str, str, str], int]] = defaultdict(lambda: defaultdict(int))
    for vote in votes:
        if (item := items[vote.item]).columns or item.reference:
            key = vote.comparison
            margins[item.pair][key] += 0 if vote.winner is None else 1 if vote.winner == key[1] else -1
    for pair, of_pair in sorted(margins.items()):
        rated = {(key, system) for key, *systems in of_pair for system in systems}
        for metric, scores in _metrics([items[key] for key in {key for key, _ in rated}], rated, is_patient).items():
            rows = [
                (key, first, second, np.sign(margin), scores[key, first] - scores[key, second])
                for (key, first, second), margin in sorted(of_pair.items())
                if (key, first) in scores and (key, second) in scores
            ]
            if rows:
                yield _of_comparisons(pair, metric, pd.DataFrame(rows, columns=["item", "a", "b", "lead", "gap"]))


def _of_comparisons(pair: str, metric: str, rows: pd.DataFrame) -> MetricAgreement:
    """A system's standing, with the raters and with the metric, is its mean lead in the same comparisons."""
    sides = pd.concat([rows, rows.assign(a=rows["b"], lead=-rows["lead"], gap=-rows["gap"])])
    systems, duos = sides.groupby("a")[["lead", "gap"]].mean(), rows.groupby(["a", "b"])[["lead", "gap"]].mean()
    return MetricAgreement(
        pair,
        metric,
        len(sides.drop_duplicates(["item", "a"])),
        None,
        None,
        *_by_segment(rows["lead"].to_numpy(), rows["gap"].to_numpy(), rows["item"].tolist()),
        len(systems),
        _correlation(systems["lead"].to_numpy(), systems["gap"].to_numpy()),
        *_by_system(duos["lead"].to_numpy(), duos["gap"].to_numpy()),
    )


def _by_segment(
    leads: Floats, gaps: Floats, segments: Sequence[int] | Sequence[str]
) -> tuple[int, float | None, float | None, float | None]:
    if not len(leads):
        return 0, None, None, None
    human, gaps = np.sign(leads.round(9)), gaps.round(9)
    is_tie, agrees = human == 0, (human != 0) & (human == np.sign(gaps))
    tau_like = None if is_tie.all() else float(2 * agrees.sum() / (~is_tie).sum() - 1)
    _, segment, sizes = np.unique(segments, return_inverse=True, return_counts=True)
    weights = 1 / (sizes[segment] * len(sizes))
    # As the threshold passes a gap, a tie of the raters becomes right, and a right order wrong.
    thresholds, passed = np.unique(np.append(np.abs(gaps), 0), return_inverse=True)
    gains = np.bincount(passed[:-1], weights * (is_tie.astype(float) - agrees), len(thresholds))
    accuracies = (weights @ agrees + gains.cumsum()).round(9)
    return len(leads), tau_like, abs(float(accuracies.max())), float(thresholds[accuracies.argmax()])


def _by_system(leads: Floats, gaps: Floats) -> tuple[int, float | None]:
    return len(leads), float(np.mean(np.sign(leads.round(9)) == np.sign(gaps.round(9)))) if len(leads) else None


def _correlation(human: Floats, metric: Floats, *, by_rank: bool = False) -> float | None:
    if len(human) < _FEWEST_POINTS or min(np.ptp(human), np.ptp(metric)) < 1e-9:
        return None
    return float(stats.kendalltau(human.round(9), metric).statistic if by_rank else np.corrcoef(human, metric)[0, 1])


def _metrics(items: Sequence[Item], rated: Collection[tuple[str, str]], is_patient: bool) -> dict[str, MetricScores]:
    systems = {system for _, system in rated} | {system for item in items for system in item.outputs}
    return {SENTENCE_CHRF: _sentence_chrf(items, set(rated), is_patient)} | metric_columns(items, systems)


def _sentence_chrf(items: Sequence[Item], rated: Collection[tuple[str, str]], is_patient: bool) -> MetricScores:
    """In a hurry, all or nothing, so that no two views of a study give different figures. Else a fixed sample."""
    drawn = sorted((item for item in items if item.reference), key=lambda item: fingerprint(item.key))
    # A system that is the reference would be scored against itself.
    others = {
        name for item in drawn for name, text in item.outputs.items() if as_shown(text) != as_shown(item.reference)
    }
    texts = [
        {name: text for name, text in item.outputs.items() if name in others and (item.key, name) in rated}
        for item in drawn
    ]
    lengths = np.cumsum([sum(map(len, own.values())) for own in texts])
    if not is_patient and (lengths > _CHRF_AT_ONCE).any():
        return {}
    chrf = CHRF()
    return {
        (item.key, system): chrf.sentence_score(text, [item.reference]).score
        for item, own, length in zip(drawn, texts, lengths, strict=True)
        if length <= _CHRF_AT_MOST
        for system, text in own.items()
    }
