"""A glossary's term in one sentence, and whether a word is a form of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

import regex
from langcodes import Language

from translator.text.characters import UNSPACED, UNSPACED_OR_HANGUL

Extent = tuple[int, int]
_SPACED = rf"[\w--[{UNSPACED}\p{{Hangul}}]]"
# Each character of a script without spaces is one, since its words have no edges.
WORD = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]|{_SPACED}++|[^\s\w\p{{Pd}}\p{{Co}}]", regex.V1)
_LONGEST_ENDING = 3
# What a word loses and gains at its end. A stemmer would also take "important" for a form of "import".
_INFLECTIONS = {
    "de": r">(?:e[mnrs]?|n?s?|ern|nen)|[mnrs]>[mnrs]?|en>s?t|n>t",
    "en": r">(?:s|(?<=[hosxz]>)es|(?<=e>)d|[b-z]?(?:ed|ing)|ren)|y>ie[sd]|e>ing|fe?>ves|an>en",
    "es": r">e?s|z>ces|ón>ones",
    "fr": r">(?:e?s|e|x|[lnt]es?)|l>ux",
    "it": r"[eo]>h?i|a>h?e|o>",
    "nl": r">(?:[b-z]?e?n|s|e)",
    "pt": r">e?s|m>ns|l>is|ão>ões|o>es",
}
# In these an ending is added to a word. In others it takes the place of the one that a glossary shows.
_ADD_ENDINGS = {"af", "da", "de", "en", "fr", "nb", "nl", "sv"}
_ADDED = regex.compile(r"e?[snrxd]?|e[mt]|e?ns|ern|nen|e?rne|[ae]?r?na|ing")
_TAKES_S = {"en": r"\w+[^shxyz]", "fr": r"\w+[^lsuxz]", **dict.fromkeys(("es", "pt"), r"\w+[aeo](?<!ão)")}
_WITHOUT_UMLAUTS = str.maketrans("äöü", "aou")


@dataclass(frozen=True)
class Term:
    written: str  # As the sentence has it.
    wanted: str | None  # None where the glossary lacks this language, so that the term is only followed.
    is_kept: bool = False  # "Do not translate".
    is_inflected: bool = False  # Whether the sentence has another form than the glossary.
    adds_s: bool = False  # Whether that form is the glossary's with an "s", as a plural is in several languages.


def small_words(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(text.replace("’", "'"))]


@lru_cache(50_000)
def _stem(word: str, language: str) -> str:
    import snowballstemmer  # It loads every language's stemmer, and only a glossary needs one.

    name = Language.get(language).language_name().split()[0].lower()
    if name in snowballstemmer.algorithms():
        return str(snowballstemmer.stemmer(name).stemWord(word))  # A stemmer has state, so threads cannot share one.
    return word[: max(5, len(word) - _LONGEST_ENDING)]


def is_form_of(word: str, base: str, language: str) -> bool:
    """Both are in small letters."""
    if word == base or abs(len(word) - len(base)) > _LONGEST_ENDING + 1:
        return word == base
    plain = word.translate(_WITHOUT_UMLAUTS) if language == "de" else word
    if plain == base:
        return base.endswith(("er", "el"))  # Väter, but not zählen.
    word = plain if plain.startswith(base) else word
    shared = len(list(takewhile(bool, map(str.__eq__, word, base))))
    if shared < max(2, len(base) - 2):
        return False
    if language in _INFLECTIONS:
        return bool(regex.fullmatch(_INFLECTIONS[language], f"{base}>{word[shared:]}", pos=shared))
    stem = _stem(base, language)
    return len(base) > 2 and (stem == _stem(word, language) or (len(stem) >= 5 and word.startswith(stem)))


def places_of(term: Term, text: str, language: str, *, in_compounds: bool = True) -> list[Extent]:
    """Where a translation has what is wanted, as it is or with one of the usual endings."""
    wanted, words = small_words(term.wanted or ""), list(WORD.finditer(text))
    may_change = term.is_inflected or language not in _ADD_ENDINGS
    has_compounds = in_compounds and language in _ADD_ENDINGS - {"en", "fr"}

    def fits(word: str, base: str) -> bool:
        if word == base or (len(base) > 3 and word.startswith(base) and _ADDED.fullmatch(word, len(base))):
            return True
        if has_compounds and (base in word if len(base) > 4 else len(base) > 3 and base in word[3:]):
            return True
        is_cut_short = word == without_ending(base, language)
        return may_change and not is_cut_short and is_form_of(word, base, language)

    small, starts = small_words(text), range(len(words) - len(wanted) + 1) if wanted else ()
    found = (at for at in starts if all(map(fits, small[at : at + len(wanted)], wanted)))
    return [(words[at].start(), words[at + len(wanted) - 1].end()) for at in found]


def in_its_number(term: Term, language: str) -> str:
    """Only a plural that is made by a plain "s" can be carried over without a dictionary."""
    wanted, singular = term.wanted or "", _TAKES_S.get(language)
    return wanted + "s" if term.adds_s and singular and regex.fullmatch(singular, wanted) else wanted


def without_ending(wanted: str, language: str) -> str:
    """What to make the model write, so that it can choose the ending."""
    if language in _ADD_ENDINGS or UNSPACED_OR_HANGUL.search(wanted):
        return wanted
    return regex.sub(r"(?<=\p{L}{4})(?:[иы]й|ая|[aeiouyáéíýаеийоыьюя])$", "", wanted)


def occurrences(terms: Sequence[Term], text: str) -> list[tuple[Extent, Term]]:
    """In the order of the source. A term inside a longer one does not count."""
    found = [(extent, term) for term in terms for extent in extents_of(term.written, text)]
    kept: list[tuple[Extent, Term]] = []
    for extent, term in sorted(found, key=lambda own: (own[0][0], -own[0][1])):
        kept += [(extent, term)] if not kept or extent[0] >= kept[-1][0][1] else []
    return kept


def extents_of(written: str, text: str) -> list[Extent]:
    """Across markup. Capitals are set aside only where a sentence in capitals has lost its own."""
    words = r"[\s\p{Pd}\p{Co}]*".join("['’]" if word in "'’" else regex.escape(word) for word in WORD.findall(written))
    before, after = (bool(regex.match(_SPACED, side, regex.V1)) for side in (written[:1], written[-1:]))
    pattern = f"(?<!{_SPACED})" * before + words + f"(?!{_SPACED})" * after
    found = list(regex.finditer(pattern, text, regex.V1)) or regex.finditer(pattern, text, regex.V1 | regex.IGNORECASE)
    return [own.span() for own in found] if words else []
