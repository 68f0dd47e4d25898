"""Whether two systems' scores differ: Wilcoxon's signed-rank test by domain, joined by Stouffer's method."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from translator.evaluation.records import FEWEST_SENTENCES
from translator.evaluation.statistics.segments import Floats

_MOST_EXACT, _MOST_EXACT_WITH_TIES = 50, 13  # As in SciPy, whose p values WMT's are.


def wilcoxon(differences: Floats) -> tuple[float, int]:
    """The two-sided p, and the sign of the ranks' sum. SciPy's takes up to a second on a few tied differences."""
    nonzero = differences[differences != 0]
    if not len(nonzero):
        return 1.0, 0
    _, sizes, counts = np.unique(np.abs(nonzero), return_inverse=True, return_counts=True)
    ranks = (2 * counts.cumsum() - counts + 1)[sizes]  # Doubled, so that shared ones are whole.
    margin = int(np.sign(nonzero) @ ranks)
    most_exact = _MOST_EXACT if len(counts) == len(differences) else _MOST_EXACT_WITH_TIES
    if len(differences) > most_exact and len(nonzero) >= FEWEST_SENTENCES:
        return 2 * float(special.ndtr(-abs(margin) / np.linalg.norm(ranks))), int(np.sign(margin))
    ways = np.zeros((ranks.sum() - abs(margin)) // 2 + 1)  # To reach each sum up to the smaller side's.
    ways[0] = 1
    for rank in ranks[ranks < len(ways)]:
        ways[rank:] = ways[rank:] + ways[:-rank]
    return min(1.0, 2 * float(ways.sum()) / 2.0 ** len(ranks)), int(np.sign(margin))


def joined_p(differences: Floats, domains: NDArray[np.intp], *, as_wmt: bool) -> float:
    """WMT joins two-sided p values, so that a lead in one domain and a lag in another add up. Otherwise they cancel."""
    rounded = differences.round(9)  # Or sums of tenths would not tie.
    tests = [wilcoxon(rounded[domains == domain]) for domain in np.unique(domains)]
    if len(tests) == 1:
        return tests[0][0]
    p_values, signs = np.array(tests).T
    p_values = np.maximum(p_values, 1e-300)
    if as_wmt:
        return float(special.ndtr(special.ndtri(p_values).sum() / math.sqrt(len(tests))))
    return 2 * float(special.ndtr(-abs(signs @ special.ndtri(p_values / 2)) / math.sqrt(len(tests))))
