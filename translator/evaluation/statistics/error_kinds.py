"""Which kinds of error each system makes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from translator.evaluation.assessments import Assessed, weight
from translator.evaluation.records import Item, Protocol, Span

Facet = Literal["severity", "omission", "category"]


@dataclass(frozen=True)
class ErrorCount:
    pair: str
    system: str
    facet: Facet  # An error counts once under each that applies.
    name: str  # Such as "major", "omission" or "Fluency/Grammar".
    count: int
    per_segment: float  # Averaged as the scores are: over a rater's ratings, over raters, and over segments.
    penalty: float | None  # What these errors add to MQM's score.


def error_counts(items: Mapping[str, Item], ratings: Sequence[Assessed], protocol: Protocol) -> list[ErrorCount]:
    seen = Counter((own.vote.item, own.system, own.vote.rater) for own in ratings)
    raters = Counter((key, system) for key, system, _ in seen)
    segments = Counter((items[key].pair, system) for key, system in raters)
    found: dict[tuple[str, str, Facet, str], list[tuple[float, float]]] = defaultdict(list)
    for own in ratings:
        output, system = (own.vote.item, own.system), (items[own.vote.item].pair, own.system)
        share = 1 / (seen[*output, own.vote.rater] * raters[output] * segments[system])
        for span in own.assessment.spans:
            for facet, name in _kinds(span):
                found[*system, facet, name].append((share, share * weight(span)))
    counts = []
    for kind, errors in sorted(found.items()):
        per_segment, penalty = map(math.fsum, zip(*errors, strict=True))
        counts.append(ErrorCount(*kind, len(errors), per_segment, penalty if protocol == "mqm" else None))
    return counts


def _kinds(span: Span) -> Iterator[tuple[Facet, str]]:
    yield "severity", span.severity
    if "omission" in span.category.casefold() or (span.start is None and not span.category):
        yield "omission", "omission"
    if span.category:
        yield "category", span.category
