"""Beam search for one sentence. Without pruning or constraints, it finds what transformers' `generate` does."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from translator.engine.backend import Floats, Pieces, Prediction
from translator.engine.constraints import Constraints

# A hypothesis may lie so many nats behind the best. The less sure the best is, the likelier it is to be overtaken.
_LEAST_MARGIN, _MOST_MARGIN, _MARGIN_FOR_DOUBT = 0.4, 2.5, 1.5  # The last is a factor on the best's nats a piece.
_SAME_ENDING = 3  # Two hypotheses that end in so many equal pieces go on alike, so the worse will stay behind.
_MOST_AHEAD = 3
_LOOP_PIECES, _SPARE_REPEATS = 4, 2  # A loop has a phrase more often than the source has any piece, and then some.
_MOST_EXTRA_ROWS = 12  # For required phrases, which get a row for each piece.


@dataclass(frozen=True)
class Search:
    source: Pieces
    limit: int  # Of the output's pieces, with the opening and the end mark.
    beam_size: int
    prunes: bool = False  # Drops hypotheses that are far behind the best, or end like a better one.
    ends_loops: bool = False  # Stops as at the limit once the best hypothesis keeps repeating itself.
    opening: Pieces = ()  # What a model is made to write first, to tell it the language. It is not returned.
    constraints: Constraints | None = None
    with_attention: bool = False
    scope: Hashable = None  # Equal items share their work, so this keeps apart those of different people.


@dataclass(frozen=True)
class Decoded:
    pieces: Pieces  # With the end mark, if it is complete.
    log_probs: tuple[float, ...]  # The model's own, of each piece.
    is_complete: bool  # False where the search stopped at its limit.
    attention: Floats | None = field(default=None, compare=False)  # By piece, layer and piece of the source.


class Path(NamedTuple):
    total: float  # What it is ranked by. Pieces that it had to begin with cost nothing.
    pieces: Pieces
    log_probs: tuple[float, ...]
    row: int  # The decoder's row that it continues.
    progress: tuple[int, ...] = ()  # Through each required phrase.
    attention: tuple[Floats, ...] = ()


# The total, the row, the piece and its log-probability.
_Candidate = tuple[float, int, int, float]
_BY_SCORE = itemgetter(0)


class Beam:
    def __init__(self, search: Search, end: int, row: int) -> None:
        self._search, self._end, self._constraints = search, end, search.constraints
        prefix, required = (self._constraints.prefix, self._constraints.required) if self._constraints else ((), ())
        self._forced, self._uncounted = search.opening + prefix, len(prefix)
        self._width = search.beam_size + min(sum(map(len, required)), _MOST_EXTRA_ROWS)
        self._prunes = search.prunes and not required
        self._most_repeats = max(Counter(search.source + prefix).values()) + _SPARE_REPEATS
        self._finished: list[tuple[float, Path]] = []  # With their mean log-probability, the best first.
        self.live = [Path(0.0, (), (), row, (0,) * len(required))]

    def candidates_needed(self) -> int:
        """For each row: enough to fill the beam, though one ends the sentence and some are blocked or penalised."""
        if not (rules := self._constraints):
            return self._width + 1
        repeated = len(self.live[0].pieces) if rules.avoids_repeats else 0
        return self._width + 1 + repeated + max(len(rules.blocked(path.pieces)) for path in self.live)

    def advance(self, prediction: Prediction, first_row: int) -> None:
        """The live paths were the step's rows from `first_row` on. None is live afterwards if the search is over."""
        paths = dict(enumerate(self.live, first_row))
        length = len(self.live[0].pieces) + 1
        if length <= len(self._forced):
            piece = self._forced[length - 1]
            (log_prob,) = prediction.log_probs_of([first_row], [piece])
            self.live = [self._extend(self.live[0], (0.0, first_row, piece, log_prob), prediction)]
            return
        candidates = self._constrained(paths, prediction) if self._constraints else self._likeliest(paths, prediction)
        counted, is_last = length - self._uncounted, length >= self._search.limit or self._is_looping()
        may_end = length > len(self._search.opening) + 1  # No translation is empty.
        candidates = [candidate for candidate in candidates if may_end or candidate[2] != self._end]
        if not candidates or not math.isfinite(candidates[0][0]):
            raise FloatingPointError("The model gives no piece a probability.")
        floor = self._floor(candidates[0][0], counted) if self._prunes else -math.inf
        self.live = []
        for rank, candidate in enumerate(candidates):
            if candidate[0] < floor or len(self.live) == self._width:
                break
            if candidate[2] != self._end and not is_last:
                path = self._extend(paths[candidate[1]], candidate, prediction)
                if not self._prunes or not any(_ends_alike(path, better) for better in self.live):
                    self.live.append(path)
            elif rank < self._width:
                self._finish(self._extend(paths[candidate[1]], candidate, prediction), candidate[0] / counted)
        if len(self._finished) == self._search.beam_size and all(
            path.total / counted <= self._finished[-1][0] for path in self.live
        ):
            self.live = []

    def results(self) -> list[Decoded]:
        """The best first."""
        given = len(self._search.opening)
        return [
            Decoded(
                path.pieces[given:],
                path.log_probs[given:],
                path.pieces[-1] == self._end,
                np.stack(path.attention[given:]) if path.attention else None,
            )
            for _, path in self._finished
        ]

    def _floor(self, best: float, length: int) -> float:
        """A finished hypothesis counts as if it had gone on as well as it went."""
        best = max(best, self._finished[0][0] * length) if self._finished else best
        return best - min(_LEAST_MARGIN - _MARGIN_FOR_DOUBT * best / length, _MOST_MARGIN)

    def _is_looping(self) -> bool:
        pieces = self.live[0].pieces
        if not self._search.ends_loops or pieces.count(pieces[-1] if pieces else -1) <= self._most_repeats:
            return False
        repeats, end = 0, len(pieces)
        while end >= _LOOP_PIECES:  # Without overlaps, since a short run of one piece is no loop.
            is_repeat = pieces[end - _LOOP_PIECES : end] == pieces[-_LOOP_PIECES:]
            repeats, end = repeats + is_repeat, end - (_LOOP_PIECES if is_repeat else 1)
        return repeats > self._most_repeats

    def _likeliest(self, paths: dict[int, Path], prediction: Prediction) -> list[_Candidate]:
        count = self._width + 1
        candidates = [
            (path.total + log_prob, row, piece, log_prob)
            for row, path in paths.items()
            for piece, log_prob in zip(prediction.pieces[row][:count], prediction.log_probs[row], strict=False)
        ]
        return sorted(candidates, key=_BY_SCORE, reverse=True)

    def _constrained(self, paths: dict[int, Path], prediction: Prediction) -> list[_Candidate]:
        """Candidates that are equally far through the required phrases compete with each other alone.

        That is dynamic beam allocation (Post and Vilar, 2018). The furthest group comes first, so one always arrives.
        """
        rules, count = self._constraints, self.candidates_needed()
        assert rules
        groups: dict[int, list[_Candidate]] = defaultdict(list)
        for row, path in paths.items():
            options = dict(zip(prediction.pieces[row][:count], prediction.log_probs[row], strict=False))
            wanted = rules.wanted(path.progress)
            if unseen := sorted(wanted - options.keys()):
                options |= zip(unseen, prediction.log_probs_of([row] * len(unseen), unseen), strict=True)
            blocked = rules.blocked(path.pieces) | ({self._end} if wanted else set())
            for piece, log_prob in options.items():
                if piece not in blocked:
                    total = path.total + log_prob * rules.penalty(path.pieces, piece)
                    done = sum(rules.advance(path.progress, (*path.pieces, piece)))
                    groups[done].append((total, row, piece, log_prob))
        ranked = (sorted(groups[done], key=_BY_SCORE, reverse=True) for done in sorted(groups, reverse=True))
        return [candidate for candidate in chain.from_iterable(zip_longest(*ranked)) if candidate]

    def _extend(self, path: Path, candidate: _Candidate, prediction: Prediction) -> Path:
        total, row, piece, log_prob = candidate
        pieces = (*path.pieces, piece)
        progress = self._constraints.advance(path.progress, pieces) if self._constraints else ()
        attention = (*path.attention, prediction.attention([row])[0]) if self._search.with_attention else ()
        return Path(total, pieces, (*path.log_probs, log_prob), row, progress, attention)

    def _finish(self, path: Path, mean: float) -> None:
        # At the limit, a path may still lack a required phrase. It counts only where there is nothing else.
        if self._constraints and self._constraints.wanted(path.progress) and self._finished:
            return
        self._finished = sorted([*self._finished, (mean, path)], key=_BY_SCORE, reverse=True)[: self._search.beam_size]


def _ends_alike(one: Path, other: Path) -> bool:
    """Also where one is a few pieces ahead, since it put something earlier more briefly."""
    for ahead, behind in ((one.pieces, other.pieces), (other.pieces, one.pieces)):
        ending = behind[-_SAME_ENDING:]
        for end in range(max(_SAME_ENDING, len(ahead) - _MOST_AHEAD), len(ahead) + 1):
            if ahead[end - _SAME_ENDING : end] == ending:
                return True
    return False
