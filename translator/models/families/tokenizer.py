"""Text to a model's pieces and back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import regex
from sentencepiece import SentencePieceProcessor

from translator.errors import ModelError

END, UNKNOWN, PAD = "</s>", "<unk>", "<pad>"
WORD_START = "▁"
# What normalisation turns into something else. Full-width forms and ligatures keep their meaning, and may go.
_CHANGED_IN_MEANING = regex.compile(
    r"[▁µ[\p{NFKC_Quick_Check=No}--[\p{Lu}\p{Ll}\p{Lo}\s\uff01-\uff9f]][\U0001d400-\U0001d7ff\u2100-\u214f]]", regex.V1
)


class Tokenizer(ABC):
    vocabulary: dict[str, int]
    target_vocabulary: dict[str, int]
    controls: set[str]  # The pieces that are no text.
    unknown: str
    start: str
    end: str
    sample_token: str | None = None  # One of the model's own, to try it with.

    @abstractmethod
    def encode(self, text: str, token: str | None = None, source_token: str | None = None) -> list[str]:
        """All that the encoder reads. The tokens name the target language and the source's."""

    def opening(self, token: str | None) -> list[str]:
        """What the decoder is made to write before the translation."""
        return []

    @abstractmethod
    def encode_source(self, text: str) -> list[str]:
        """The text's own pieces. In `encode`, one more follows them."""

    @abstractmethod
    def encode_target(self, text: str) -> list[str]: ...

    @abstractmethod
    def decode(self, pieces: Sequence[str]) -> str: ...

    def count(self, text: str) -> int:
        return len(self.encode_source(text))

    @abstractmethod
    def can_spell(self, text: str) -> bool: ...

    def knows(self, token: str) -> bool:
        return token in self.vocabulary

    def writable(self) -> list[int]:
        """The ids that a translation can consist of."""
        ids = self.target_vocabulary
        return sorted(index for piece, index in ids.items() if piece == self.end or piece not in self.controls)

    @cached_property
    def target_pieces(self) -> dict[int, str]:
        return {index: piece for piece, index in self.target_vocabulary.items()}


class SentencePieceTokenizer(Tokenizer):
    unknown, start, end = UNKNOWN, PAD, END

    def __init__(
        self, source: SentencePieceProcessor, target: SentencePieceProcessor, ids: dict[str, int], controls: set[str]
    ) -> None:
        self._source, self._target = source, target
        self.vocabulary = self.target_vocabulary = ids
        self.controls = {END, UNKNOWN, PAD, *controls}

    def encode_source(self, text: str) -> list[str]:
        return self._pieces(self._source, text)

    def encode_target(self, text: str) -> list[str]:
        return self._pieces(self._target, text)

    def _pieces(self, side: SentencePieceProcessor, text: str) -> list[str]:
        pieces: list[str] = []
        for piece in side.encode(text, out_type=str):
            if piece in self.vocabulary and piece not in self.controls:
                pieces.append(piece)
            else:  # Spelling a piece out keeps a typed token plain text, and rescues one that the vocabulary lacks.
                pieces.extend(char if char in self.vocabulary else UNKNOWN for char in piece)
        return pieces

    def can_spell(self, text: str) -> bool:
        """Whether the model sees the text as it is. SentencePiece reads "²" as "2", and "…" as "..."."""
        pieces = self.encode_source(text)
        return bool(pieces) and UNKNOWN not in pieces and not _CHANGED_IN_MEANING.search(text)

    def decode(self, pieces: Sequence[str]) -> str:
        text: str = self._target.decode_pieces([piece for piece in pieces if piece not in self.controls])
        # The target side leaves the mark in pieces that only the source side knows, such as copied names.
        return text.replace(WORD_START, " ").strip()


def load_sentencepiece(path: Path) -> SentencePieceProcessor:
    try:
        return SentencePieceProcessor(model_proto=path.read_bytes() or b"empty")
    except RuntimeError:
        raise ModelError(f"{path.name} is no SentencePiece model") from None


def pieces_of(model: SentencePieceProcessor) -> list[str]:
    """The commonest first, after the controls."""
    pieces: list[str] = model.id_to_piece(list(range(len(model))))
    return pieces
