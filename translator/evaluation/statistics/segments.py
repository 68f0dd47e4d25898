"""Scores of ESA and MQM, averaged by segment: the table that rankings, tests and correlations start from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from translator.evaluation.assessments import Assessed, penalty
from translator.evaluation.records import Assessment, Item, Protocol

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Segments:
    """Of one language pair."""

    pair: str
    protocol: Protocol
    items: list[Item]
    systems: list[str]
    scores: Floats  # By item and system. NaN where nobody rated that output.

    @property
    def sign(self) -> int:
        """What makes a higher score the better one."""
        return -1 if self.protocol == "mqm" else 1

    @property
    def domains(self) -> NDArray[np.intp]:
        """A number for each item. MQM's published scores are plain means, so there all items have the same."""
        names = [item.domain if self.protocol == "esa" else "" for item in self.items]
        return np.unique(names, return_inverse=True)[1]

    def part(self, rows: list[int]) -> "Segments":
        scores = self.scores[rows]
        rated = np.flatnonzero(~np.isnan(scores).all(axis=0))
        items, systems = [self.items[row] for row in rows], [self.systems[column] for column in rated]
        return Segments(self.pair, self.protocol, items, systems, scores[:, rated])


def score_of(assessment: Assessment, protocol: Protocol) -> float | None:
    return penalty(assessment) if protocol == "mqm" else assessment.score


def segments(items: Mapping[str, Item], ratings: Iterable[Assessed], protocol: Protocol) -> Iterator[Segments]:
    """A rater who saw an output beside several others still counts once."""
    given: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        if (score := score_of(rating.assessment, protocol)) is not None:
            given[rating.vote.item, rating.system][rating.vote.rater].append(score)
    by_pair: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for (key, system), by_rater in given.items():
        by_pair[items[key].pair][key, system] = fmean([fmean(scores) for scores in by_rater.values()])
    for pair, means in sorted(by_pair.items()):
        rows, columns = ({name: n for n, name in enumerate(sorted(set(names)))} for names in zip(*means, strict=True))
        scores = np.full((len(rows), len(columns)), np.nan)
        scores[[rows[key] for key, _ in means], [columns[system] for _, system in means]] = list(means.values())
        yield Segments(pair, protocol, [items[key] for key in rows], list(columns), scores)
