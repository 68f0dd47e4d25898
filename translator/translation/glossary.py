"""Terms that a translation must use, and which of them a sentence has."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Self

from translator.errors import InputError
from translator.languages import base_language, language_name
from translator.text.characters import normalise
from translator.text.layout import BESIDE, OPENER, mask
from translator.text.terms import WORD, Term, is_form_of

SOURCE, TARGET = "source", "target"  # The columns of a glossary that does not name its languages.
MOST_TERMS, LONGEST_TERM = 100_000, 200


class Entry(NamedTuple):
    terms: Mapping[str, Sequence[str]]  # By language. The first is the one to write, and all are looked for.
    is_kept: bool = False  # "Do not translate", in any language.

    def forms_in(self, language: str, otherwise: str = "") -> Sequence[str]:
        """A variety's own terms come first, and then those of its language or of another variety."""
        related = (own for tag, own in self.terms.items() if base_language(tag) == base_language(language))
        return self.terms.get(language) or next(related, None) or self.terms.get(otherwise, ())

    def looked_for(self, language: str) -> Sequence[str]:
        return (
            [term for own in self.terms.values() for term in own] if self.is_kept else self.forms_in(language, SOURCE)
        )


class Found(NamedTuple):
    written: str
    entry: Entry
    listed: str  # The form that the glossary has.

    def as_term(self, language: str, *, is_last: bool, written: str) -> Term:
        """For one step of a route, whose source has the term as `written`."""
        wanted = next(iter(self.entry.forms_in(language, TARGET if is_last else "")), None)
        own, listed = self.written.lower(), self.listed.lower()
        is_inflected = WORD.findall(own) != WORD.findall(listed)
        adds_s = own in (f"{listed}s", f"{listed}es")
        return Term(written, written if self.entry.is_kept else wanted, self.entry.is_kept, is_inflected, adds_s)


@dataclass(eq=False)
class Glossary:
    entries: Sequence[Entry]
    _indexes: dict[str, dict[str, list[tuple[str, Entry]]]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if len(self.entries) > MOST_TERMS:
            raise InputError(f"The glossary has {len(self.entries):,} terms, and the limit is {MOST_TERMS:,}.")

    @classmethod
    def of(cls, terms: Mapping[str, str | None]) -> Self:
        """A term without a translation, or with itself as that, is not translated."""
        entries = []
        for term, wanted in terms.items():
            if not isinstance(term, str) or not isinstance(wanted, str | None):
                raise InputError('Give a glossary as {"term": "its translation"}, or as the path of a file.')
            term, wanted = checked_term(term), checked_term(wanted or "")
            entries += [Entry({SOURCE: (term,), TARGET: (wanted or term,)}, wanted in ("", term))] if term else []
        return cls(entries)

    def pairs(self, source: str | None, target: str) -> dict[str, str]:
        """As `of` takes them. The source may be left out where there is only one other language."""
        others = {base_language(tag) for entry in self.entries for tag in entry.terms} - {base_language(target), TARGET}
        if not source and len(others) > 1:
            raise InputError("The glossary has several languages. Choose the source language first.")
        source, pairs = source or next(iter(others), SOURCE), dict[str, str]()
        for entry in (entry for entry in self.entries if _serves(entry, source, target)):
            wanted = "" if entry.is_kept else entry.forms_in(target, TARGET)[0]
            pairs |= dict.fromkeys(entry.looked_for(source), wanted)
        if note := self.note_on(source, target):
            raise InputError(note)
        return pairs

    def note_on(self, source: str, target: str) -> str | None:
        """Where it cannot be honoured at all."""
        if not self.entries or any(_serves(entry, source, target) for entry in self.entries):
            return None
        origin = "" if source == SOURCE else f" from {language_name(source)}"
        return f"The glossary has no terms{origin} into {language_name(target)}, and is not used."

    def find(self, sentence: str, source: str, target: str) -> list[Found]:
        """Whatever their case and endings, and across markup, but not in code or addresses. The longest wins."""
        index, language, found, free = self._index(source), base_language(source), list[Found](), 0
        # Names such as Node.js are masked too, but are left alone in any case.
        prose = mask(normalise(sentence)).replace(OPENER, "").replace(BESIDE, "")
        words = list(WORD.finditer(prose))
        small = [word[0].lower() for word in words]
        for at, word in enumerate(small):
            matches = _matches(index.get(_key(word), ()), small, at, language) if at >= free else ()
            usable = (match for match in matches if _serves(match[2], source, target))
            if best := max(usable, key=lambda match: match[:2], default=None):
                free = at + best[0]
                found.append(Found(prose[words[at].start() : words[free - 1].end()], best[2], best[3]))
        return list({own.written.lower(): own for own in found}.values())

    def _index(self, language: str) -> dict[str, list[tuple[str, Entry]]]:
        if language not in self._indexes:
            index = defaultdict(list)
            for entry in self.entries:
                for term in entry.looked_for(language):
                    index[_key(term)].append((term, entry))
            self._indexes[language] = dict(index)
        return self._indexes[language]


def checked_term(text: str) -> str:
    if len(text) > LONGEST_TERM:
        raise InputError(f"A term has over {LONGEST_TERM} characters: “{text[:40]}…”.")
    return " ".join((text if text.isascii() else normalise(text.encode(errors="ignore").decode())).split())


def _serves(entry: Entry, source: str, target: str) -> bool:
    return entry.is_kept or bool(entry.forms_in(source, SOURCE) and entry.forms_in(target, TARGET))


def _key(text: str) -> str:
    return _beginning(text[:3])


@lru_cache(50_000)
def _beginning(text: str) -> str:
    """What all forms of a word share: its first letters, without accents."""
    first = next(iter(WORD.findall(text.lower())), "")
    return "".join(unicodedata.normalize("NFD", char)[0] for char in first)


def _matches(
    candidates: Sequence[tuple[str, Entry]], words: Sequence[str], at: int, language: str
) -> Iterator[tuple[int, bool, Entry, str]]:
    """Each with its number of words, and whether it is there just as the glossary has it."""
    for term, entry in candidates:
        own = WORD.findall(term.lower())
        there = list(words[at : at + len(own)])
        if own == there:
            yield len(own), True, entry, term
        elif len(own) == len(there) and not entry.is_kept and all(map(is_form_of, there, own, [language] * len(own))):
            yield len(own), False, entry, term
