"""Means over domains, with intervals from resampling documents or segments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats

from translator.evaluation.records import Item
from translator.evaluation.statistics.ranking import RESAMPLES, SEED
from translator.evaluation.statistics.segments import Floats
from translator.evaluation.statistics.shares import LEVEL

FEWEST_DOCUMENTS = 10
_TAIL = (1 - LEVEL) / 2
_RESAMPLES_AT_ONCE = 100


@dataclass(frozen=True)
class Means:
    """An entry for each column. Where one unit shows nothing of the spread, the interval has no bounds."""

    value: Floats
    low: Floats
    high: Floats


def has_enough_documents(items: Sequence[Item]) -> bool:
    return len({item.document for item in items if item.document}) >= FEWEST_DOCUMENTS


def units_of(items: Sequence[Item]) -> NDArray[np.intp]:
    """A number for each item, the same for those that are drawn together."""
    if not has_enough_documents(items):
        return np.arange(len(items))
    numbers: dict[tuple[str, str], int] = {}
    names = ((item.document, "" if item.document else item.key) for item in items)
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def means(scores: Floats, domains: NDArray[np.intp], units: NDArray[np.intp]) -> Means:
    """Of each column, without its NaNs: first within each domain, then over domains.

    What is resampled is each unit's deviation from its domain's mean. So no resample lacks a domain or a system.
    """
    is_rated, filled = ~np.isnan(scores), np.nan_to_num(scores)
    counts = _sums(is_rated.astype(float), domains)
    in_domain = is_rated / np.maximum(counts, 1)[domains]
    weights = in_domain / (counts > 0).sum(axis=0)
    value = (weights * filled).sum(axis=0)

    # A unit pulls the mean towards itself by its share of it, which makes its deviation too small. Where it is all
    # that its domain has, it is held against the overall mean.
    cells = np.unique(domains * len(units) + units, return_inverse=True)[1]
    of_domain, of_all = _sums(in_domain, cells)[cells], _sums(weights, units)
    is_alone = of_domain > 1 - 1e-9
    centre = np.where(is_alone, value, _sums(in_domain * filled, domains)[domains])
    pull = np.where(is_alone, of_all[units], of_domain)
    deviations = _sums(weights * (filled - centre) / np.sqrt(np.maximum(1 - pull, 1e-9)), units)

    below, above = np.quantile(_resampled(deviations - deviations.mean(axis=0)), (_TAIL, 1 - _TAIL), axis=0)
    effective_units = 1 / (of_all**2).sum(axis=0)  # Fewer than there are, where their weights differ.
    widening = stats.t.isf(_TAIL, np.maximum(effective_units - 1, 1)) / stats.norm.isf(_TAIL)
    is_bounded = (of_all > 0).sum(axis=0) > 1
    low, high = value + widening * np.minimum(below, 0), value + widening * np.maximum(above, 0)
    return Means(value, np.where(is_bounded, low, -np.inf), np.where(is_bounded, high, np.inf))


def _sums(values: Floats, groups: NDArray[np.intp]) -> Floats:
    return np.asarray(sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ values)


def _resampled(deviations: Floats) -> Floats:
    chance, size = np.random.default_rng(SEED), len(deviations)
    offsets, totals = size * np.arange(_RESAMPLES_AT_ONCE)[:, None], []
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        drawn = chance.integers(size, size=(_RESAMPLES_AT_ONCE, size)) + offsets
        totals.append(np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape) @ deviations)
    return np.concatenate(totals)
