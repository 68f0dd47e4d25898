"""A text as gap, sentence, gap, ..., gap. Only sentences are translated, so the layout survives."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex
import sentencex

from translator.languages import base_language

_LINE = regex.compile(r"[^\r\n]+")
_LETTER = regex.compile(r"\p{L}")


@dataclass(frozen=True)
class Document:
    gaps: tuple[str, ...]  # One more than there are sentences.
    sentences: tuple[str, ...]

    def join(self, sentences: Sequence[str]) -> str:
        """The text with other sentences in place of its own."""
        return self.gaps[0] + "".join(text + gap for text, gap in zip(sentences, self.gaps[1:], strict=True))


def split_text(text: str, language: str) -> Document:
    gaps, sentences, position = [], [], 0
    for line in _LINE.finditer(text):
        for piece in sentencex.segment(base_language(language), line[0]):
            if _LETTER.search(sentence := piece.strip()):
                start = text.index(sentence, max(position, line.start()))
                gaps.append(text[position:start])
                sentences.append(sentence)
                position = start + len(sentence)
    return Document((*gaps, text[position:]), tuple(sentences))
