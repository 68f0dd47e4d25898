"""Several sentences' searches or scorings on one decoder, a step at a time."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from translator.engine.backend import Backend, Pieces
from translator.engine.search import Beam, Decoded, Search


class SearchBatch:
    def __init__(self, backend: Backend) -> None:
        self._backend, self._decoder = backend, backend.decoder()
        self._unread: list[Search] = []
        self._beams: list[tuple[Search, Beam]] = []
        self.is_open = True

    def add(self, searches: Sequence[Search]) -> None:
        self._unread += searches

    def drop(self, search: Search) -> None:
        self._unread = [other for other in self._unread if other != search]
        self._beams = [(other, beam) for other, beam in self._beams if other != search]

    def advance(self) -> dict[Search, list[Decoded]]:
        """Encodes some newcomers, and once all are encoded, takes a step. It returns what that step finished."""
        if self._unread:
            self._encode_some()
        if self._unread:
            return {}
        paths = [path for _, beam in self._beams for path in beam.live]
        prediction = self._decoder.step(
            [path.row for path in paths],
            [path.pieces[-1] if path.pieces else self._backend.start for path in paths],
            max(beam.candidates_needed() for _, beam in self._beams),
            with_attention=any(search.with_attention for search, _ in self._beams),
        )
        row = 0
        for _, beam in self._beams:
            first, row = row, row + len(beam.live)
            beam.advance(prediction, first)
        finished = {search: beam.results() for search, beam in self._beams if not beam.live}
        self._beams = [(search, beam) for search, beam in self._beams if beam.live]
        return finished

    def _encode_some(self) -> None:
        capacity = self._backend.capacity
        sizes = np.cumsum([len(search.source) for search in self._unread])
        count = max(1, int((sizes <= capacity.encoding).sum())) if capacity.takes_latecomers else len(sizes)
        searches, self._unread = self._unread[:count], self._unread[count:]
        rows = self._decoder.encode([search.source for search in searches])
        self._beams += [(s, Beam(s, self._backend.end, row)) for s, row in zip(searches, rows, strict=True)]
        self.is_open = capacity.takes_latecomers


@dataclass(frozen=True)
class Scoring:
    """Given translations of one source, each without its end mark."""

    source: Pieces
    targets: tuple[Pieces, ...]
    opening: Pieces = ()
    with_attention: bool = False
    scope: Hashable = None  # As in a search.


class ScoringBatch:
    """It takes one step."""

    is_open = True

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._scorings: list[Scoring] = []

    def add(self, scorings: Sequence[Scoring]) -> None:
        self._scorings += scorings

    def drop(self, scoring: Scoring) -> None:
        self._scorings.remove(scoring)

    def advance(self) -> dict[Scoring, list[Decoded]]:
        scorings, self._scorings = self._scorings, []
        start, end, decoder = self._backend.start, self._backend.end, self._backend.decoder()
        roots = decoder.encode([scoring.source for scoring in scorings])
        parents = [root for root, scoring in zip(roots, scorings, strict=True) for _ in scoring.targets]
        targets = [scoring.opening + target for scoring in scorings for target in scoring.targets]
        with_attention = any(scoring.with_attention for scoring in scorings)
        prediction = decoder.read(parents, [(start, *target) for target in targets], with_attention=with_attention)
        written = [piece for target in targets for piece in (*target, end)]
        scored = enumerate(prediction.log_probs_of(range(len(written)), written))

        def decoded(scoring: Scoring, target: Pieces) -> Decoded:
            given = len(scoring.opening)
            rows, log_probs = zip(*islice(scored, given, given + len(target) + 1), strict=True)
            attention = prediction.attention(rows) if scoring.with_attention else None
            return Decoded((*target, end), log_probs, True, attention)

        return {scoring: [decoded(scoring, target) for target in scoring.targets] for scoring in scorings}


def search_all(backend: Backend, searches: Sequence[Search]) -> list[list[Decoded]]:
    """In one batch, on the caller's thread."""
    batch, unique = SearchBatch(backend), list(dict.fromkeys(searches))
    batch.add(unique)
    found: dict[Search, list[Decoded]] = {}
    while len(found) < len(unique):
        found |= batch.advance()
    return [found[search] for search in searches]
