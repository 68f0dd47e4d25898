"""The interface that every engine has, and the CTranslate2 engine that serves. A call is one batch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from translator.models.checkpoint import read_json
from translator.models.hardware import Hardware
from translator.models.tokenizer import END, Tokenizer
from translator.text.rounds import Beam, Hypothesis

if TYPE_CHECKING:
    from translator.models.wordpiece import WordPieceTokenizer

Pieces = tuple[str, ...]
CHECKPOINT_CONFIG = "checkpoint_config.json"  # CTranslate2 takes the name config.json for its own.
# Source pieces, for each band. On a CPU, more gain little, make others wait, and take more memory.
_BATCH_PIECES = {"cpu": (224, 160), "cuda": (4_096, 4_096)}
_LIMIT_STEP = 16


@dataclass(frozen=True)
class Batch:
    sources: Sequence[Pieces]
    limit: int  # Of the output's pieces.
    repetition_penalty: float = 1.0
    no_repeat_ngram_size: int = 0


class Engine(ABC):
    def __init__(
        self, tokenizer: "Tokenizer | WordPieceTokenizer", positions: int, beam_size: int, device: str = "cpu"
    ) -> None:
        self.tokenizer, self.positions, self._beam_size = tokenizer, positions, beam_size
        self.device, self.batch_pieces = device, _BATCH_PIECES[device]

    def encode(self, sentence: str, token: str | None) -> Pieces:
        """A sentence must fit the model's positions: none is cut."""
        pieces = tuple(self.tokenizer.encode(sentence, token))
        if len(pieces) > self.positions:
            raise ValueError(f"A sentence of {len(pieces)} pieces does not fit {self.positions} positions.")
        return pieces

    def band(self, source: Pieces) -> int:
        """Sources of different bands stay apart: from 16 pieces on, attention runs code that rounds differently."""
        return int(len(source) >= 16)

    def translate(self, sources: Sequence[Pieces]) -> list[Beam]:
        """Each source's beam, the best first."""
        return self._beams(Batch(sources, max(map(self._limit, sources))))

    def translate_without_repeats(self, sources: Sequence[Pieces]) -> list[Beam]:
        return self._beams(Batch(sources, max(map(self._limit, sources)), 1.3, 3))

    @abstractmethod
    def score(self, pairs: Sequence[tuple[Pieces, Pieces]]) -> list[float]:
        """The log-probability of each target, with an end mark added, given its source."""

    def _beams(self, batch: Batch) -> list[Beam]:
        beams, end = [], self.tokenizer.end
        for source, found in zip(batch.sources, self._search(batch), strict=True):
            limit = self._limit(source)
            # A longer neighbour let it run on, and no result may depend on its neighbours.
            if limit < batch.limit and any(end not in pieces[: limit - 1] for pieces in found):
                (found,) = self._search(replace(batch, sources=[source], limit=limit))
            beams.append([Hypothesis(self.tokenizer.decode(pieces), end in pieces) for pieces in found])
        return beams

    def _limit(self, source: Pieces) -> int:
        """Above any real translation's length, yet it ends a loop early. Sources of like length share one."""
        return min(self.positions - 1, -(-(3 * len(source) + 12) // _LIMIT_STEP) * _LIMIT_STEP)

    @abstractmethod
    def _search(self, batch: Batch) -> list[list[list[str]]]:
        """Each source's beam, in pieces. A finished hypothesis includes its end mark."""


class CTranslate2Engine(Engine):
    def __init__(self, folder: Path, beam_size: int, hardware: Hardware, *, is_exact: bool = False) -> None:
        """`is_exact` keeps the stored precision on a GPU too."""
        self._translator = _on_cuda(folder, hardware, is_exact) or _load(folder, hardware, "cpu", "default")
        positions = read_json(folder / CHECKPOINT_CONFIG)["max_position_embeddings"]
        super().__init__(Tokenizer(folder), positions, beam_size, self._translator.device)

    def score(self, pairs: Sequence[tuple[Pieces, Pieces]]) -> list[float]:
        sources, targets = ([list(pieces) for pieces in side] for side in zip(*pairs, strict=True))
        return [sum(result.log_probs) for result in self._translator.score_batch(sources, targets, max_input_length=0)]

    def _search(self, batch: Batch) -> list[list[list[str]]]:
        results = self._translator.translate_batch(
            list(map(list, batch.sources)),
            beam_size=self._beam_size,
            num_hypotheses=self._beam_size,
            max_input_length=0,
            max_decoding_length=batch.limit,
            repetition_penalty=batch.repetition_penalty,
            no_repeat_ngram_size=batch.no_repeat_ngram_size,
            disable_unk=True,
            return_end_token=True,
        )
        return [result.hypotheses for result in results]


def _load(folder: Path, hardware: Hardware, device: str, precision: str) -> Any:
    import ctranslate2

    return ctranslate2.Translator(
        str(folder), device, compute_type=precision, inter_threads=hardware.lanes, intra_threads=hardware.threads
    )


def _on_cuda(folder: Path, hardware: Hardware, is_exact: bool) -> Any:
    """None where the CPU is to serve. A machine can have a GPU and lack cuBLAS, which shows only at the first step."""
    import ctranslate2

    if hardware.device == "cpu" or (hardware.device == "auto" and not ctranslate2.get_cuda_device_count()):
        return None
    try:
        translator = _load(folder, hardware, "cuda", "default" if is_exact else "float16")
        translator.score_batch([[END, END]], [[END]])
    except (RuntimeError, ValueError):
        if hardware.device == "cuda":
            raise
        return None
    return translator
