"""Text to a Marian model's pieces and back, with SentencePiece alone."""

from collections.abc import Sequence
from pathlib import Path

import regex
from sentencepiece import SentencePieceProcessor

from translator.models.checkpoint import read_json

END, UNKNOWN, PAD = "</s>", "<unk>", "<pad>"
TARGET_TOKEN = regex.compile(r">>[\w-]+<<")
WORD_START = "▁"
# What normalisation turns into something else. Full-width forms and ligatures keep their meaning, and may go.
_CHANGED_IN_MEANING = regex.compile(
    r"[▁µ[\p{NFKC_Quick_Check=No}--[\p{Lu}\p{Ll}\p{Lo}\s\uff01-\uff9f]][\U0001d400-\U0001d7ff\u2100-\u214f]]", regex.V1
)


class Tokenizer:
    pad, unknown, start, end = PAD, UNKNOWN, PAD, END

    def __init__(self, folder: Path) -> None:
        # Ids come from here; SentencePiece numbers its pieces differently.
        self.vocabulary: dict[str, int] = read_json(folder / "vocab.json")
        self.target_vocabulary = self.vocabulary
        self._source = SentencePieceProcessor(model_proto=(folder / "source.spm").read_bytes())
        self._target = SentencePieceProcessor(model_proto=(folder / "target.spm").read_bytes())
        self._controls = {END, UNKNOWN, PAD, *filter(TARGET_TOKEN.fullmatch, self.vocabulary)}

    def encode(self, text: str, token: str | None = None) -> list[str]:
        return [*([token] if token else []), *self._pieces(self._source, text), END]

    def encode_target(self, text: str) -> list[str]:
        return self._pieces(self._target, text)

    def _pieces(self, side: SentencePieceProcessor, text: str) -> list[str]:
        pieces: list[str] = []
        for piece in side.encode(text, out_type=str):
            # Spelling a piece out keeps a typed >>fr<< plain text, and rescues one that the vocabulary lacks.
            is_plain = piece in self.vocabulary and piece not in self._controls
            pieces.extend([piece] if is_plain else (char if char in self.vocabulary else UNKNOWN for char in piece))
        return pieces

    def count(self, text: str) -> int:
        return len(self.encode(text)) - 1

    def can_spell(self, text: str) -> bool:
        """Whether the model sees the text as it is. SentencePiece reads "²" as "2", and "…" as "..."."""
        pieces = self.encode(text)[:-1]
        return bool(pieces) and UNKNOWN not in pieces and not _CHANGED_IN_MEANING.search(text)

    def decode(self, pieces: Sequence[str]) -> str:
        text: str = self._target.decode_pieces([piece for piece in pieces if piece not in self._controls])
        # The target side leaves the mark in pieces that only the source side knows, such as copied names.
        return text.replace(WORD_START, " ").strip()
