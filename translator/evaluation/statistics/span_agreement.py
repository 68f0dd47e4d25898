"""How far raters agree on scores and on spans, with each other and with themselves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import comb

import numpy as np

from translator.evaluation.assessments import Assessed
from translator.evaluation.records import Assessment, Protocol
from translator.evaluation.statistics.segments import score_of

Units = Sequence[Sequence[Assessment]]  # Each holds those of one output.


@dataclass(frozen=True)
class Accord:
    outputs: int  # Rated more than once.
    pairs: int  # Of ratings of one output.
    alpha: float | None  # Krippendorff's, on ESA's scores or MQM's penalties as an interval scale.
    alpha_reason: str | None  # Why there is none.
    span_f1: float | None  # Of the characters that one rating marks, those that the other marks too.
    span_reason: str | None


@dataclass(frozen=True)
class SpanAgreement:
    pair: str
    between: Accord
    within: Accord


def span_agreement(
    pair: str, firsts: Iterable[Assessed], repeats: Iterable[Assessed], protocol: Protocol
) -> SpanAgreement:
    by_output: dict[tuple[str, str], dict[str, Assessment]] = defaultdict(dict)
    for own in sorted(firsts, key=_order):
        by_output[own.vote.item, own.system].setdefault(own.vote.rater, own.assessment)
    between = [list(by_rater.values()) for by_rater in by_output.values() if len(by_rater) > 1]
    within = [
        [first, own.assessment]
        for own in sorted(repeats, key=_order)
        if (first := by_output.get((own.vote.item, own.system), {}).get(own.vote.rater))
    ]
    return SpanAgreement(
        pair,
        _accord(between, protocol, "no output has two raters"),
        _accord(within, protocol, "no rating was repeated"),
    )


def interval_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """From sums of squares. Evalica's needs a table of each value against each other, and penalties have many."""
    pairable = [unit for unit in units if len(unit) > 1]
    values = np.array([value for unit in pairable for value in unit], dtype=float)
    if not len(values) or np.ptp(values) < 1e-9:
        return None
    sizes = np.array([len(unit) for unit in pairable])
    unit_of = np.repeat(np.arange(len(sizes)), sizes)
    squares = np.bincount(unit_of, (values - (np.bincount(unit_of, values) / sizes)[unit_of]) ** 2)
    return float(1 - (squares * sizes / (sizes - 1)).sum() / len(values) / values.var(ddof=1))


def _order(own: Assessed) -> tuple[str, ...]:
    return own.vote.item, own.system, own.vote.rater, own.vote.time, own.vote.id


def _accord(units: Units, protocol: Protocol, why_none: str) -> Accord:
    if not units:
        return Accord(0, 0, None, why_none, None, why_none)
    alpha = interval_alpha([s for own in unit if (s := score_of(own, protocol)) is not None] for unit in units)
    f1 = _span_f1(units)
    return Accord(
        outputs=len(units),
        pairs=sum(comb(len(unit), 2) for unit in units),
        alpha=alpha,
        alpha_reason="all scores are the same" if alpha is None else None,
        span_f1=f1,
        span_reason="nothing was marked" if f1 is None else None,
    )


def _span_f1(units: Units) -> float | None:
    """Over all pairs of ratings together, so that two which mark nothing neither raise nor lower it."""
    shared = marked = 0
    for unit in units:
        for in_source in (False, True):
            extents = [extent for own in unit for extent, _ in _depths(_extents(own, in_source))]
            for (start, end), raters in _depths(extents):
                shared += (end - start) * raters * (raters - 1)
                marked += (end - start) * raters * (len(unit) - 1)
    return shared / marked if marked else None


def _extents(assessment: Assessment, in_source: bool) -> Iterator[tuple[int, int]]:
    for span in assessment.spans:
        if span.start is not None and span.end is not None and span.severity != "neutral":
            yield from [(span.start, span.end)] * (span.in_source == in_source)


def _depths(extents: Iterable[tuple[int, int]]) -> Iterator[tuple[tuple[int, int], int]]:
    """The covered stretches, none overlapping, and how many extents cover each."""
    steps: Counter[int] = Counter()
    for start, end in extents:
        steps[start] += 1
        steps[end] -= 1
    depth = 0
    for start, end in pairwise(sorted(steps)):
        depth += steps[start]
        if depth > 0:
            yield (start, end), depth
