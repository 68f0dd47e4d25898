"""How far raters agree with each other, and with themselves."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from math import comb

import evalica
import pandas as pd

from translator.evaluation.records import Vote

Label = Callable[[Vote], int]
Kappa = tuple[float | None, int, float | None, float | None]  # As in Agreement.
_TIE = 0
_OWN_METHOD = "Fleiss' kappa over win, tie and loss, whatever the sides; between raters means different raters"
_WMT_METHOD = "WMT's recipe: systems in the order of the file, and a judge's own repeats count between raters too"


@dataclass(frozen=True)
class Agreement:
    inter_kappa: float | None  # None where no two votes compare, or all are the same.
    inter_pairs: int  # The pairs of votes that it rests on,
    inter_observed: float | None  # the share of them that agree,
    inter_chance: float | None  # and the share that would by chance.
    intra_kappa: float | None
    intra_pairs: int
    intra_observed: float | None
    intra_chance: float | None
    alpha: float | None
    kappa_method: str


def agreement(firsts: Sequence[Vote], repeats: Sequence[Vote]) -> Agreement:
    label = _label_by_strength(firsts)
    between = _by_different_raters(firsts, label)
    first_labels = {(vote.rater, vote.comparison): label(vote) for vote in firsts}
    within = [
        [first_labels[key], label(vote)] for vote in repeats if (key := (vote.rater, vote.comparison)) in first_labels
    ]
    return Agreement(*_fleiss(between), *_fleiss(within), _alpha(between), _OWN_METHOD)


def wmt_agreement(votes: Sequence[Vote]) -> Agreement:
    """The kappas as in Bojar et al. (2015), to compare with published ones. Alpha is as in any other study."""
    anyone, one_judge = defaultdict(list), defaultdict(list)
    for vote in votes:
        anyone[vote.item, vote.system_a, vote.system_b].append(vote.choice)
        one_judge[vote.item, vote.rater, vote.system_a, vote.system_b].append(vote.choice)
    repeated = {key[:2] for key, choices in one_judge.items() if len(choices) > 1}
    inter = _wmt_kappa(list(anyone.values()))
    intra = _wmt_kappa([choices for key, choices in one_judge.items() if key[:2] in repeated])
    alpha = _alpha(_by_different_raters(votes, _label_by_strength(votes)))
    return Agreement(*inter, *intra, alpha, _WMT_METHOD)


def _label_by_strength(votes: Iterable[Vote]) -> Label:
    """1 where the system that wins more often overall wins, -1 where the other does. Names and sides play no part."""
    margin: Counter[str] = Counter()
    met: Counter[str] = Counter()
    for vote in votes:
        for system in (vote.system_a, vote.system_b):
            met[system] += 1
            margin[system] += 0 if vote.winner is None else 1 if vote.winner == system else -1

    def label(vote: Vote) -> int:
        stronger = max(vote.comparison[1:], key=lambda system: margin[system] / (met[system] or 1))
        return _TIE if vote.winner is None else 1 if vote.winner == stronger else -1

    return label


def _by_different_raters(votes: Iterable[Vote], label: Label) -> list[list[int]]:
    units: dict[tuple[str, str, str], dict[str, int]] = defaultdict(dict)
    for vote in votes:
        units[vote.comparison].setdefault(vote.rater, label(vote))
    return [list(labels.values()) for _, labels in sorted(units.items()) if len(labels) > 1]


def _observed(units: Sequence[Sequence[object]]) -> tuple[int, int]:
    """The pairs of votes on one comparison that agree, and all such pairs."""
    agreeing = sum(comb(count, 2) for unit in units for count in Counter(unit).values())
    return agreeing, sum(comb(len(unit), 2) for unit in units)


def _kappa(agreeing: int, pairs: int, by_chance: float) -> Kappa:
    if not pairs:
        return None, 0, None, None
    observed = agreeing / pairs
    return (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None, pairs, observed, by_chance


def _fleiss(units: Sequence[Sequence[int]]) -> Kappa:
    in_pairs: Counter[int] = Counter()
    for unit in units:
        for label in unit:
            in_pairs[label] += len(unit) - 1
    return _kappa(*_observed(units), sum((count / in_pairs.total()) ** 2 for count in in_pairs.values()))


def _wmt_kappa(units: Sequence[Sequence[str]]) -> Kappa:
    ties = sum(unit.count("tie") for unit in units) / (sum(map(len, units)) or 1)
    return _kappa(*_observed(units), ties**2 + 2 * ((1 - ties) / 2) ** 2)


def _alpha(units: Sequence[Sequence[int]]) -> float | None:
    if len({label for unit in units for label in unit}) < 2:
        return None
    # Alpha ignores who gave which label, so a row need not be one rater.
    return float(evalica.alpha(pd.DataFrame(zip_longest(*units), dtype=float), distance="nominal").alpha)
