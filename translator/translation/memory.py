"""Sentences that a person has translated or corrected, to be used again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Self

from translator.errors import InputError
from translator.languages import base_language, closest_tag, language_name, script_of
from translator.tables.parallel import SOURCE, TARGET
from translator.text.characters import normalise, on_one_line, weight
from translator.text.marks import MARK
from translator.text.passage import split_text

MOST_UNITS, LONGEST_UNIT = 500_000, 20_000
_MOST_UNEVEN = 1.7  # A factor on a sentence's length, past which it is not the other's translation.
Unit = Mapping[str, str]  # One text, by language.
USAGE = 'Give a memory as {"A sentence.": "Its translation."}, or as the path of a TMX or TSV file.'


@dataclass(eq=False)
class Memory:
    units: Sequence[Unit]  # Of two for one sentence, the later is the newer, and counts.
    splits_paragraphs: bool = True
    _indexes: dict[tuple[str, str], dict[str, str]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if len(self.units) > MOST_UNITS:
            raise InputError(f"The memory has {len(self.units):,} sentences, and the limit is {MOST_UNITS:,}.")

    @classmethod
    def of(cls, sentences: Mapping[str, str]) -> Self:
        if not all(isinstance(text, str) for pair in sentences.items() for text in pair):
            raise InputError(USAGE)
        return cls([{SOURCE: cleaned(source), TARGET: cleaned(text)} for source, text in sentences.items()])

    @classmethod
    def of_units(cls, units: Sequence[Unit], languages: tuple[str, str]) -> Self | None:
        """Of single sentences. None where there is nothing for these languages."""
        memory = cls([{language: cleaned(text) for language, text in unit.items()} for unit in units], False)
        return memory if memory.pairs(*languages) else None

    def find(self, sentence: str, source: str, target: str) -> str | None:
        """Only the same sentence: in one that is nearly the same, the difference may be a "not"."""
        return self.pairs(source, target).get(_key(cleaned(sentence)))

    def pairs(self, source: str, target: str) -> dict[str, str]:
        if (source, target) not in self._indexes:
            sides = ((_side(unit, source, SOURCE), _side(unit, target, TARGET)) for unit in self.units)
            whole = [both for both in sides if all(both)]
            parts = (pair for both in whole if self.splits_paragraphs for pair in _by_sentence(*both, source, target))
            self._indexes[source, target] = {_key(text): translation for text, translation in chain(parts, whole)}
        return self._indexes[source, target]

    def into(self, target: str, source: str | None) -> list[Unit]:
        """Of two languages each. `source` is that of a table that does not name its languages."""
        named = {base_language(tag) for unit in self.units for tag in unit if tag not in (SOURCE, TARGET)}
        if not (named or source):
            raise InputError("The file does not say its languages. Choose the source language first.")
        sources = sorted(named - {base_language(target)}) if named else [source or ""]
        if not (units := [{own: a, target: b} for own in sources for a, b in self.pairs(own, target).items()]):
            raise InputError(f"The memory has no sentences in {language_name(target)}. Choose its target first.")
        return list(units)

    def without_superseded(self) -> "Memory":
        latest = {(*sorted(unit), _key(next(iter(unit.values())))): unit for unit in self.units}
        return Memory(list(latest.values()))

    def note_on(self, source: str, target: str) -> str | None:
        """Where it cannot be honoured at all."""
        if not self.units or self.pairs(source, target):
            return None
        return (
            f"The memory has no sentences from {language_name(source)} into {language_name(target)}, and is not used."
        )


def cleaned(text: str) -> str:
    if len(text) > LONGEST_UNIT:
        raise InputError(f"A sentence of the memory has over {LONGEST_UNIT:,} characters: “{text[:40]}…”.")
    if not (text.isascii() and text.isprintable()):
        text = MARK.sub("", normalise(text.encode(errors="ignore").decode()))
    return on_one_line(text)


def _key(text: str) -> str:
    return " ".join(text.split())


def _side(unit: Unit, language: str, otherwise: str) -> str:
    """Another variety's sentence will do, but not one in another script."""
    if language in unit or not (tag := closest_tag(unit, language)):
        return unit.get(language) or unit.get(otherwise, "")
    return unit[tag] if script_of(tag) == script_of(language) else ""


def _by_sentence(text: str, translation: str, source: str, target: str) -> list[tuple[str, str]]:
    """Other programs store paragraphs and list markers. Where the sentences pair up, each serves alone."""
    if text[0].isalpha() and not any(stop in text[:-1] for stop in (". ", "? ", "! ", "。")):
        return []
    ours, theirs = split_text(text, source).sentences, split_text(translation, target).sentences
    pairs, usual = list(zip(ours, theirs, strict=False)), weight(translation) / weight(text)
    are_alike = all(1 / _MOST_UNEVEN < (weight(b) + 5) / (usual * weight(a) + 5) < _MOST_UNEVEN for a, b in pairs)
    return pairs if len(ours) == len(theirs) and are_alike else []
