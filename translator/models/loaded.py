"""A model in memory: it turns text into requests to the engine, and the answers into text."""

import copy
from collections.abc import Hashable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Self, cast

from translator.engine.backend import Backend, Pieces
from translator.engine.batches import Scoring, ScoringBatch, SearchBatch
from translator.engine.constraints import Constraints
from translator.engine.hardware import Hardware, uses_cuda
from translator.engine.onnx.weights import WEIGHTS_FILE
from translator.engine.search import Decoded, Search
from translator.engine.workers import Request
from translator.models.attention import AligningLayers, find_layers, stored_layers
from translator.models.families import family_of
from translator.models.families.tokenizer import Tokenizer
from translator.routing.routes import Step
from translator.settings import Settings

DISAGREEMENT_FILE = "disagreement.txt"  # Beside a checkpoint that is stored because its conversion failed the check.
_ROWS_AS_PIECES = 8  # What a sentence's hypotheses add to its size in a batch, however short it is.


class LoadedModel:
    def __init__(
        self,
        tokenizer: Tokenizer,
        backend: Backend,
        beam_size: int,
        prunes: bool = False,
        version: str = "",
        disagreement: str | None = None,
        layers: AligningLayers | None = None,
    ) -> None:
        """`version` changes when the model's files do. Without `layers`, those are found when first needed."""
        self.tokenizer, self.backend, self.version, self.disagreement = tokenizer, backend, version, disagreement
        self.positions, self._beam_size, self._prunes = backend.positions, beam_size, prunes
        self._searches, self._scorings = partial(SearchBatch, backend), partial(ScoringBatch, backend)
        self._scope: Hashable = None
        self.aligning_layers = cache(lambda: layers or find_layers(backend, tokenizer))

    def in_scope(self, scope: Hashable) -> Self:
        """The same model, whose requests share batches with those of other scopes but never an answer."""
        own = copy.copy(self)
        own._scope = scope  # noqa: SLF001
        return own

    def search(
        self,
        step: Step,
        text: str,
        *,
        is_wide: bool = False,
        constraints: Constraints | None = None,
        with_attention: bool = False,
    ) -> Request:
        """Its answer is the beam, the best first. Only a wide search keeps hypotheses that are far behind."""
        source, opening = self._source(step, text), self._ids(self.tokenizer.opening(step.token))
        given = len(opening) + sum(map(len, (constraints.prefix, *constraints.required) if constraints else ()))
        if given >= self.positions - 1:
            raise ValueError(f"A prefix and phrases of {given} pieces do not fit {self.positions} positions.")
        # Above any real translation's length, yet it ends a loop early.
        limit = min(self.positions - 1, 3 * len(source) + 16 + given)
        prunes, ends_loops = self._prunes and not is_wide, self._prunes
        search = Search(
            source, limit, self._beam_size, prunes, ends_loops, opening, constraints, with_attention, self._scope
        )
        return Request(self._searches, search, len(source) + _ROWS_AS_PIECES, self.backend.capacity.searching)

    def glance(self, step: Step, text: str, prefix: Pieces, *, ahead: int, count: int) -> Request:
        """Its answer is the `count` likeliest ways in which a translation goes on for so many pieces."""
        whole = self.search(step, text, is_wide=True, constraints=Constraints(prefix))
        search = cast(Search, whole.item)
        limit = min(search.limit, len(search.opening) + len(prefix) + ahead)
        return replace(whole, item=replace(search, limit=limit, beam_size=count))

    def score(self, step: Step, text: str, targets: list[Pieces], *, with_attention: bool = False) -> Request:
        """Its answer has the log-probability of each piece of each target, and of its end mark."""
        return self._scoring(step, self._source(step, text), targets, with_attention)

    def attend(self, step: Step, source: list[str], target: list[str]) -> Request | None:
        """Scores a translation with its attention, both texts given as pieces. None if either is too long."""
        *before, after = self.tokenizer.encode("", step.token, step.source_token)
        if max(len(before) + len(source) + 1, len(target) + 2) > self.positions:
            return None
        ids = tuple(self.tokenizer.vocabulary[piece] for piece in (*before, *source, after))
        return self._scoring(step, ids, [self._ids(target)], with_attention=True)

    def _scoring(self, step: Step, source: Pieces, targets: list[Pieces], with_attention: bool) -> Request:
        opening = self._ids(self.tokenizer.opening(step.token))
        size = max(len(source), sum(len(opening) + len(target) + 1 for target in targets))
        scoring = Scoring(source, tuple(targets), opening, with_attention, self._scope)
        return Request(self._scorings, scoring, size, self.backend.capacity.scoring)

    def fits(self, step: Step, text: str) -> bool:
        return len(self.tokenizer.encode(text, step.token, step.source_token)) <= self.positions

    def target(self, text: str) -> Pieces:
        """As the model would write it: for a prefix, a phrase, or a translation to score."""
        return self._ids(self.tokenizer.encode_target(text))

    def text(self, decoded: Decoded) -> str:
        return self.tokenizer.decode([self.tokenizer.target_pieces[index] for index in decoded.pieces])

    def _source(self, step: Step, text: str) -> Pieces:
        """A sentence must fit the model's positions: none is cut."""
        pieces = self.tokenizer.encode(text, step.token, step.source_token)
        if len(pieces) > self.positions:
            raise ValueError(f"A sentence of {len(pieces)} pieces does not fit {self.positions} positions.")
        return tuple(self.tokenizer.vocabulary[piece] for piece in pieces)

    def _ids(self, pieces: list[str]) -> Pieces:
        return tuple(self.tokenizer.target_vocabulary[piece] for piece in pieces)


def load_model(settings: Settings, hardware: Hardware, folder: Path) -> LoadedModel:
    """ONNX Runtime serves a converted model, and transformers a checkpoint."""
    family = family_of(folder)
    tokenizer = family.tokenizer(folder)
    is_exact = settings.precision == "float32" or settings.engine == "transformers"
    backend: Backend
    if (folder / WEIGHTS_FILE).is_file():
        from translator.engine.onnx.backend import OnnxBackend  # Commands that run no model are spared the import.

        backend = OnnxBackend(folder, hardware.threads)
    else:
        model = family.load(folder, attn_implementation="eager")
        if uses_cuda(settings):
            model = (model.half() if family.fits_float16 and not is_exact else model).cuda()
        backend = family.backend(model, tokenizer, tokenizer.writable())
    note = folder / DISAGREEMENT_FILE
    disagreement = note.read_text(encoding="utf-8") if note.is_file() else None
    return LoadedModel(
        tokenizer, backend, settings.beam_size, not is_exact, folder.name, disagreement, stored_layers(folder)
    )
