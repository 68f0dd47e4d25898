"""BERT encoder-decoders from `translator train`. Each writes one language, and each side has its own tokenizer."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tokenizers

from translator.models.families.family import Family
from translator.models.families.tokenizer import Tokenizer
from translator.routing.cards import ModelCard, Origin

PAD, UNKNOWN, START, END = "[PAD]", "[UNK]", "[CLS]", "[SEP]"


def load_wordpiece(path: Path) -> tokenizers.Tokenizer:
    tokenizer = tokenizers.Tokenizer.from_file(str(path))
    tokenizer.encode_special_tokens = True  # A typed [SEP] stays text.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


class WordPieceTokenizer(Tokenizer):
    unknown, start, end = UNKNOWN, START, END

    def __init__(self, folder: Path) -> None:
        self._source, self._target = (load_wordpiece(folder / name) for name in Bert.tokenizer_files)
        self.vocabulary, self.target_vocabulary = self._source.get_vocab(), self._target.get_vocab()
        self.controls = {PAD, UNKNOWN, START, END}

    def encode(self, text: str, token: str | None = None, source_token: str | None = None) -> list[str]:
        return list(self._source.encode(text).tokens)

    def encode_source(self, text: str) -> list[str]:
        return list(self._source.encode(text, add_special_tokens=False).tokens)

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


class Bert(Family):
    name, model_type, model_class = "bert", "encoder-decoder", "EncoderDecoderModel"
    tokenizer_files = ("tokenizer.json", "target_tokenizer.json")
    converts = False

    def tokenizer(self, folder: Path) -> WordPieceTokenizer:
        return WordPieceTokenizer(folder)

    def describe(self, folder: Path, model_id: str, origin: Origin) -> ModelCard:
        return self.stated_card(folder, model_id, origin)

    def positions(self, config: Any) -> int:
        return int(min(config.encoder.max_position_embeddings, config.decoder.max_position_embeddings))


BERT = Bert()
