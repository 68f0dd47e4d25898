"""A share with its interval, and a test of two systems, where the votes on one sentence are not independent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

LEVEL = 0.95
_Z = float(stats.norm.ppf((1 + LEVEL) / 2))


@dataclass(frozen=True)
class Share:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.0%} ({self.low * 100:.0f} to {self.high:.0%})"


def share(hits: ArrayLike, totals: ArrayLike) -> Share | None:
    """Wilson's interval, at the number of independent votes that these are worth. Each entry is a sentence."""
    hit, total = np.asarray(hits, dtype=float), np.asarray(totals, dtype=float)
    if not total.sum():
        return None
    value = float(hit.sum() / total.sum())
    variance = ((hit - value * total) ** 2).sum() / total.sum() ** 2
    if variance > 1e-15:
        size = value * (1 - value) / variance
        if total.max() > 1:  # How far the votes on a sentence agree is then an estimate too.
            size *= (_Z / small_sample_z(int(np.count_nonzero(total)))) ** 2
        size = min(size, np.ceil(total).sum())
    else:  # Nothing shows how far the votes on one sentence depend on each other, so assume the worst.
        size = total.sum() ** 2 / (total**2).sum()
    centre = (size * value + _Z**2 / 2) / (size + _Z**2)
    margin = _Z * math.sqrt(max(0, size * value * (1 - value)) + _Z**2 / 4) / (size + _Z**2)
    return Share(value, max(0.0, float(centre - margin)), min(1.0, float(centre + margin)))


def small_sample_z(sentences: int) -> float:
    """What 1.96 becomes where the spread is estimated from so few sentences."""
    return float(stats.t.ppf((1 + LEVEL) / 2, sentences - 1)) * math.sqrt(sentences / (sentences - 1))


def sign_flip_test(margins: ArrayLike) -> float:
    """The exact two-sided p of the total of wins minus losses, if each sentence's were as likely the other way.

    With one vote a sentence, this is the sign test.
    """
    margin = np.asarray(margins, dtype=int)
    distribution = np.ones(1)  # Of the sum of the sizes that fall to the first system.
    for size, count in zip(*np.unique(np.abs(margin[margin != 0]), return_counts=True), strict=True):
        part = np.zeros(size * count + 1)
        part[::size] = stats.binom.pmf(np.arange(count + 1), count, 0.5)
        distribution = np.convolve(distribution, part)
    smaller = min(margin[margin > 0].sum(), -margin[margin < 0].sum())
    return min(1.0, 2 * float(distribution[: smaller + 1].sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p, raised so that the chance of any false finding among them stays at the level."""
    order = np.argsort(p_values, kind="stable")
    raised = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in raised[np.argsort(order)]]
