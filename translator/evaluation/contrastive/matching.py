"""Which of a row's references an output matches."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from translator.evaluation.files.contrastive_sets import MARK
from translator.text.characters import UNSPACED

Outcome = Literal["right", "wrong", "both", "neither"]
Phrase = tuple[str, ...]
_WORD = regex.compile(rf"(?=\w)[{UNSPACED}]\p{{M}}*|[\w--[{UNSPACED}]]+", regex.V1)
_OPENS_SENTENCE = regex.compile(r"(?<=^\W*|[.!?:…¿¡\n„“«\"]\W*)")


@dataclass(frozen=True)
class Clues:
    """For each variant, the phrases that its reference has and no other."""

    phrases: Mapping[str, frozenset[Phrase]]

    def judge(self, output: str, wanted: str) -> Outcome:
        own = words(output)
        found = {variant for variant, phrases in self.phrases.items() if any(_has(own, clue) for clue in phrases)}
        return "neither" if not found else "both" if len(found) > 1 else "right" if wanted in found else "wrong"


def clues(references: Mapping[str, str]) -> Clues | None:
    """The marked phrases, or else single words. None where some reference has nothing of its own to be told by."""
    texts = {variant: words(text) for variant, text in references.items()}

    def telling(variant: str, phrases: Sequence[Phrase]) -> frozenset[Phrase]:
        others = [own for name, own in texts.items() if name != variant]
        return frozenset(phrase for phrase in phrases if phrase and not any(_has(own, phrase) for own in others))

    found = {
        variant: telling(variant, list(_marked(text))) or telling(variant, [(word,) for _, word in _spelled(text)])
        for variant, text in references.items()
    }
    return Clues(found) if all(found.values()) else None


def unmarked(text: str) -> str:
    return MARK.sub("", text).strip()


def words(text: str) -> list[str]:
    return _WORD.findall(_plain(text))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", MARK.sub("", text))


def _spelled(text: str) -> Iterator[tuple[range, str]]:
    """Each word with its place. A capital stays only within a sentence, where it tells German "Sie" from "sie"."""
    for word in _WORD.finditer(plain := _plain(text)):
        yield range(*word.span()), word[0].lower() if _OPENS_SENTENCE.match(plain, word.start()) else word[0]


def _marked(text: str) -> Iterator[Phrase]:
    """A mark within a word stands for the whole word."""
    edges, spelled = [len(_plain(text[: mark.start()])) for mark in MARK.finditer(text)], list(_spelled(text))
    for start, end in zip(edges[::2], edges[1::2], strict=False):
        yield tuple(word for place, word in spelled if place.start < end and place.stop > start)


def _has(text: Sequence[str], phrase: Phrase) -> bool:
    return any(
        all(wanted in (word, word.lower()) for wanted, word in zip(phrase, text[at : at + len(phrase)], strict=True))
        for at in range(len(text) - len(phrase) + 1)
    )
