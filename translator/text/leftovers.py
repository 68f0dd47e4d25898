"""Notices prose among what is not translated, such as a sentence in a code block or between braces."""

from collections.abc import Iterable, Iterator, Sequence

import regex

from translator.text.characters import UNSPACED
from translator.text.layout import BESIDE, BLOCK, WORD, mask

_COVERED = regex.compile(rf"[{WORD}{BESIDE}{BLOCK}][{WORD}{BESIDE}{BLOCK}\n\r]{{7,}}+")
_WORD = rf"[\p{{L}}--[{UNSPACED}]][\p{{L}}\p{{M}}'’]{{0,40}}+"
# A command has several words too, but no capital.
_PROSE = regex.compile(
    rf"(?<![\w./-])(?:(?=\p{{Lu}}\p{{Ll}}|I |\p{{Lo}}){_WORD}(?:,? {_WORD}){{3,}}+|{_WORD}(?:,? {_WORD}){{6,}}+)"
    rf"|[{UNSPACED}]{{8,}}+",
    regex.V1,
)
_QUOTED = 40  # Characters.


def covered_in(text: str) -> Iterator[str]:
    """The stretches of a text that no model is given."""
    return (text[slice(*found.span())] for found in _COVERED.finditer(mask(text)))


def quoted(texts: Sequence[str], most: int = 3) -> str:
    """The beginnings of the first few, and a count of the rest."""
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(f"“{_excerpt(text)}”" for text in texts[:most]) + more


def _excerpt(text: str) -> str:
    return text if len(text) <= _QUOTED else text[:_QUOTED].rsplit(" ", 1)[0] + "…"


def note_on_prose(stretches: Iterable[str]) -> str | None:
    found = [prose[0] for stretch in stretches if (prose := _PROSE.search(stretch))]
    if not found:
        return None
    others = {1: "", 2: ", and in one more place"}.get(len(found), f", and in {len(found) - 1:,} more places")
    return f"Text in code or markup is left untranslated: “{_excerpt(found[0])}”{others}."
