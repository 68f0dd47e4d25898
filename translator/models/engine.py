"""The interface that every engine has, and the CTranslate2 engine that serves."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from translator.models.checkpoint import read_json
from translator.models.tokenizer import Tokenizer
from translator.text.rounds import Beam, Hypothesis

if TYPE_CHECKING:
    from translator.models.wordpiece import WordPieceTokenizer

_BATCH_SIZE = 16
CHECKPOINT_CONFIG = "checkpoint_config.json"  # CTranslate2 takes the name config.json for its own.


@dataclass(frozen=True)
class Batch:
    sources: list[list[str]]
    repetition_penalty: float = 1.0
    no_repeat_ngram_size: int = 0


class Engine(ABC):
    def __init__(self, tokenizer: "Tokenizer | WordPieceTokenizer", positions: int, beam_size: int) -> None:
        self.tokenizer, self.positions, self._beam_size = tokenizer, positions, beam_size

    def translate(self, sentences: Sequence[str], token: str | None, *, avoids_repeats: bool = False) -> list[Beam]:
        """Each sentence's beam, the best first. A sentence must fit the model's positions: none is cut."""
        sources = [self.tokenizer.encode(sentence, token) for sentence in sentences]
        if (longest := max(map(len, sources), default=0)) > self.positions:
            raise ValueError(f"A sentence of {longest} pieces does not fit {self.positions} positions.")
        by_length = sorted(range(len(sources)), key=lambda index: len(sources[index]))
        groups = [[sources[i] for i in by_length[at : at + _BATCH_SIZE]] for at in range(0, len(sources), _BATCH_SIZE)]
        batches = [Batch(group, 1.3, 3) if avoids_repeats else Batch(group) for group in groups]
        beams = dict(zip(by_length, self._search(batches), strict=True))
        return [
            [Hypothesis(self.tokenizer.decode(pieces), self.tokenizer.end in pieces) for pieces in beams[index]]
            for index in range(len(sources))
        ]

    def _limit(self, batch: Batch) -> int:
        """Above any real translation's length, yet it ends a loop early."""
        return min(self.positions - 1, 3 * max(map(len, batch.sources)) + 16)

    @abstractmethod
    def _search(self, batches: list[Batch]) -> list[list[list[str]]]:
        """Each source's beam, in pieces. A finished hypothesis includes its end mark."""


class CTranslate2Engine(Engine):
    def __init__(self, folder: Path, beam_size: int) -> None:
        import ctranslate2

        super().__init__(Tokenizer(folder), read_json(folder / CHECKPOINT_CONFIG)["max_position_embeddings"], beam_size)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        # Two routes run at once, so a batch gets half of the cores; past four threads it gains little.
        self._translator = ctranslate2.Translator(
            str(folder), inter_threads=min(2, cores), intra_threads=max(1, min(4, cores // 2))
        )

    def _search(self, batches: list[Batch]) -> list[list[list[str]]]:
        pending = [
            self._translator.translate_batch(
                batch.sources,
                asynchronous=True,
                beam_size=self._beam_size,
                num_hypotheses=self._beam_size,
                max_input_length=0,
                max_decoding_length=self._limit(batch),
                repetition_penalty=batch.repetition_penalty,
                no_repeat_ngram_size=batch.no_repeat_ngram_size,
                disable_unk=True,
                return_end_token=True,
            )
            for batch in batches
        ]
        return [future.result().hypotheses for futures in pending for future in futures]
