"""The interface that every engine has, and the CTranslate2 engine that serves."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from translator.models.checkpoint import read_json
from translator.models.tokenizer import END, Tokenizer

BATCH_SIZE = 16
CHECKPOINT_CONFIG = "checkpoint_config.json"  # CTranslate2 takes the name config.json for its own.


@dataclass(frozen=True)
class Hypothesis:
    text: str
    is_complete: bool  # False where decoding stopped at the length limit.


class Engine(ABC):
    def __init__(self, folder: Path, config_name: str, beam_size: int) -> None:
        self.tokenizer = Tokenizer(folder)
        self.positions: int = read_json(folder / config_name)["max_position_embeddings"]
        self._beam_size = beam_size

    def translate(self, sentences: Sequence[str], token: str | None) -> list[list[Hypothesis]]:
        """Each sentence's beam, the best first. A sentence must fit the model's positions: none is cut."""
        sources = [self.tokenizer.encode(sentence, token) for sentence in sentences]
        if not sources:
            return []
        longest = max(map(len, sources))
        if longest > self.positions:
            raise ValueError(f"A sentence of {longest} pieces does not fit {self.positions} positions.")
        # Far above any real translation's length, yet it ends a loop early.
        limit = min(self.positions - 1, 4 * longest + 24)
        return [
            [Hypothesis(self.tokenizer.decode(pieces), END in pieces) for pieces in beam]
            for beam in self._search(sources, limit)
        ]

    @abstractmethod
    def _search(self, sources: list[list[str]], limit: int) -> list[list[list[str]]]:
        """Beam search over pieces. A finished hypothesis includes its end mark."""


class CTranslate2Engine(Engine):
    def __init__(self, folder: Path, beam_size: int) -> None:
        import ctranslate2

        super().__init__(folder, CHECKPOINT_CONFIG, beam_size)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        # Two routes run at once, so a batch gets half of the cores; past four threads it gains little.
        self._translator = ctranslate2.Translator(
            str(folder), inter_threads=min(2, cores), intra_threads=max(1, min(4, cores // 2))
        )

    def _search(self, sources: list[list[str]], limit: int) -> list[list[list[str]]]:
        results = self._translator.translate_batch(
            sources,
            max_batch_size=BATCH_SIZE,
            beam_size=self._beam_size,
            num_hypotheses=self._beam_size,
            max_input_length=0,
            max_decoding_length=limit,
            disable_unk=True,
            return_end_token=True,
        )
        return [result.hypotheses for result in results]
