"""Text to a BERT encoder-decoder's pieces and back. Each side has a tokenizer of its own."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import tokenizers

from translator.models.checkpoint import WORDPIECE_FILES

PAD, UNKNOWN, START, END = "[PAD]", "[UNK]", "[CLS]", "[SEP]"


def load_wordpiece(path: Path) -> tokenizers.Tokenizer:
    tokenizer = tokenizers.Tokenizer.from_file(str(path))
    tokenizer.encode_special_tokens = True  # A typed [SEP] stays text.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


class WordPieceTokenizer:
    pad, unknown, start, end = PAD, UNKNOWN, START, END

    def __init__(self, folder: Path) -> None:
        self._source, self._target = (load_wordpiece(folder / name) for name in WORDPIECE_FILES)
        self.vocabulary: dict[str, int] = self._source.get_vocab()
        self.target_vocabulary: dict[str, int] = self._target.get_vocab()

    def encode(self, text: str, token: str | None = None) -> list[str]:
        return list(self._source.encode(text).tokens)

    def encode_target(self, text: str) -> list[str]:
        return list(self._target.encode(text, add_special_tokens=False).tokens)

    def count(self, text: str) -> int:
        return len(self.encode(text)) - 1

    def can_spell(self, text: str) -> bool:
        """Whether the model can read the text and write it."""
        read, written = (side.encode(text, add_special_tokens=False).tokens for side in (self._source, self._target))
        return bool(read) and UNKNOWN not in (*read, *written) and unicodedata.is_normalized("NFC", text)

    def decode(self, pieces: Sequence[str]) -> str:
        return str(self._target.decode([self.target_vocabulary[piece] for piece in pieces])).removeprefix("##")
