"""Terms that a translation must use, and which of them a sentence has."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple, Self

from translator.errors import InputError
from translator.languages import base_language, closest_tag, language_name
from translator.tables.parallel import SOURCE, TARGET
from translator.text.characters import normalise
from translator.text.layout import BESIDE, OPENER, mask
from translator.text.terms import WORD, Term, is_form_of, small_words

MOST_TERMS, LONGEST_TERM = 100_000, 200
_LONGEST_ACRONYM = 4


class Entry(NamedTuple):
    terms: Mapping[str, Sequence[str]]  # By language. The first is the one to write, and all are looked for.
    is_kept: bool = False  # "Do not translate", in any language.

    def forms_in(self, language: str, otherwise: str = "") -> Sequence[str]:
        return self.terms.get(closest_tag(self.terms, language) or otherwise, ())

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
        is_inflected, is_kept = small_words(own) != small_words(listed), self.entry.is_kept or wanted == self.listed
        adds_s = own in (f"{listed}s", f"{listed}es")
        return Term(written, self.written if is_kept else wanted, is_kept, is_inflected, adds_s)


class _Listed(NamedTuple):
    term: str
    words: list[str]
    entry: Entry


@dataclass(eq=False)
class Glossary:
    entries: Sequence[Entry]
    _indexes: dict[str, dict[str, list[_Listed]]] = field(default_factory=dict, repr=False)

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
            for term in entry.looked_for(source):
                pairs.setdefault(term, "" if term == wanted else wanted)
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
        index, language, found, free = self._index(source), base_language(source), dict[str, Found](), 0
        # Names such as Node.js are masked too, but are left alone in any case.
        prose = mask(normalise(sentence)).replace(OPENER, "").replace(BESIDE, "")
        words, small = list(WORD.finditer(prose)), small_words(prose)
        for at, word in enumerate(small):
            usable = []
            for listed in index.get(_key(word), ()) if at >= free else ():
                if _is_at(listed, small, at, language) and _serves(listed.entry, source, target):
                    written = prose[words[at].start() : words[at + len(listed.words) - 1].end()]
                    usable += [(listed, written)] if _has_its_capitals(listed, written) else []
            if usable:
                listed, written = max(usable, key=lambda own: (len(own[0].words), own[0].term == own[1]))
                found[written], free = Found(written, listed.entry, listed.term), at + len(listed.words)
        return list(found.values())

    def _index(self, language: str) -> dict[str, list[_Listed]]:
        if language not in self._indexes:
            index = defaultdict(list)
            for entry in self.entries:
                for term in entry.looked_for(language):
                    if words := small_words(term):
                        index[_key(words[0])].append(_Listed(term, words, entry))
            self._indexes[language] = dict(index)
        return self._indexes[language]


def checked_term(text: str) -> str:
    if len(text) > LONGEST_TERM:
        raise InputError(f"A term has over {LONGEST_TERM} characters: “{text[:40]}…”.")
    return " ".join((text if text.isascii() else normalise(text.encode(errors="ignore").decode())).split())


def _serves(entry: Entry, source: str, target: str) -> bool:
    return entry.is_kept or bool(entry.forms_in(source, SOURCE) and entry.forms_in(target, TARGET))


def _key(word: str) -> str:
    return _without_accents(word[:3].removesuffix("s"))  # PCs is a form of PC.


@lru_cache(50_000)
def _without_accents(beginning: str) -> str:
    """What all forms of a word share."""
    return "".join(unicodedata.normalize("NFD", char)[0] for char in beginning)


def _is_at(listed: _Listed, words: list[str], at: int, language: str) -> bool:
    if (there := words[at : at + len(listed.words)]) == listed.words:
        return True
    is_near = len(there) == len(listed.words) and there[-1][0] in (listed.words[-1][0], *"äöü")
    return is_near and not listed.entry.is_kept and all(map(is_form_of, there, listed.words, repeat(language)))


def _has_its_capitals(listed: _Listed, written: str) -> bool:
    """Or "US" would be found in "tell us", and the firm Apple in "an apple"."""
    if listed.term.isupper() and len(listed.term) <= _LONGEST_ACRONYM:
        return written.startswith(listed.term) and written[len(listed.term) :] in ("", "s")
    return not (listed.entry.is_kept and written.islower() and not listed.term.islower())
