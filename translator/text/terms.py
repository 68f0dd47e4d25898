"""A glossary's term in one sentence, and whether a word is a form of it."""

from dataclasses import dataclass
from functools import lru_cache

import regex
import snowballstemmer
from langcodes import Language

from translator.text.characters import UNSPACED, UNSPACED_OR_HANGUL

Extent = tuple[int, int]
# Each character of a script without spaces is one, since its words have no edges.
WORD = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]|[\w--[{UNSPACED}\p{{Hangul}}]]++|[^\s\w\p{{Pd}}\p{{Co}}]", regex.V1)
_LONGEST_ENDING = 3
_TAKES_S = {"en": r"\w+[^shxyz]", "fr": r"\w+[^lsuxz]", **dict.fromkeys(("es", "pt"), r"\w+[aeo](?<!ão)")}
_ENDING = regex.compile(r"e?[snrxd]?|e[mt]|e?ns|ern|nen|e?rne|[ae]?r?na|ing")
# In these an ending is added to a word. In others it takes the place of the one that a glossary shows.
_ADD_ENDINGS = {"af", "da", "de", "en", "fr", "nb", "nl", "sv"}


@dataclass(frozen=True)
class Term:
    written: str  # As the sentence has it.
    wanted: str | None  # None where the glossary lacks this language, so that the term is only followed.
    is_kept: bool = False  # "Do not translate".
    is_inflected: bool = False  # Whether the sentence has another form than the glossary.
    adds_s: bool = False  # Whether that form is the glossary's with an "s", as a plural is in several languages.


@lru_cache(50_000)
def _stem(word: str, language: str) -> str:
    name = Language.get(language).language_name().split()[0].lower()
    if name in snowballstemmer.algorithms():
        return str(snowballstemmer.stemmer(name).stemWord(word))  # A stemmer has state, so threads cannot share one.
    return word[: max(5, len(word) - _LONGEST_ENDING)]


def is_form_of(word: str, base: str, language: str) -> bool:
    """Both are in small letters. A stemmer alone would take "organization" for a form of "organ"."""
    if word == base:
        return True
    if len(base) < 3 or not -2 * (language not in _ADD_ENDINGS) <= len(word) - len(base) <= _LONGEST_ENDING:
        return False
    if sum(map(str.__ne__, word, base[:-2])) > 1:  # Quicker than a stemmer. One vowel may change, as in Häuser.
        return False
    stem, own = _stem(base, language), _stem(word, language)
    return stem == own or (len(stem) >= 5 and word.startswith(stem) and language not in _ADD_ENDINGS)


def places_of(term: Term, text: str, language: str, *, is_forced: bool = False) -> list[Extent]:
    """Where a translation has what is wanted: as it is, with an ending, or in a compound.

    A model that `is_forced` to begin a word may end it in nonsense, so then only the usual endings count.
    """
    wanted, words = WORD.findall((term.wanted or "").lower()), list(WORD.finditer(text))
    may_change = term.is_inflected or language not in _ADD_ENDINGS

    def fits(word: str, base: str) -> bool:
        if word == base or (len(base) > 3 and word.startswith(base) and _ENDING.fullmatch(word, len(base))):
            return True
        if is_forced and word == without_ending(base, language):
            return False
        is_part = base in word if len(base) > 4 else len(base) > 3 and base in word[3:]
        is_compound = is_part and not is_forced and language in _ADD_ENDINGS - {"en", "fr"}
        is_added = word.startswith(base) and language in _ADD_ENDINGS
        return is_compound or (may_change and not is_added and is_form_of(word, base, language))

    starts = range(len(words) - len(wanted) + 1) if wanted else ()
    found = (own for own in (words[at : at + len(wanted)] for at in starts))
    return [(own[0].start(), own[-1].end()) for own in found if all(map(fits, (w[0].lower() for w in own), wanted))]


def in_its_number(term: Term, language: str) -> str:
    """Only a plural that is made by a plain "s" can be carried over without a dictionary."""
    wanted, singular = term.wanted or "", _TAKES_S.get(language)
    return wanted + "s" if term.adds_s and singular and regex.fullmatch(singular, wanted) else wanted


def without_ending(wanted: str, language: str) -> str:
    """What to make the model write, so that it can choose the ending."""
    if language in _ADD_ENDINGS or UNSPACED_OR_HANGUL.search(wanted):
        return wanted
    return regex.sub(r"(?<=\p{L}{4})(?:[иы]й|ая|[aeiouyáéíýаеийоыьюя])$", "", wanted)


def pattern_for(written: str) -> regex.Pattern[str]:
    """Finds it again once the sentence's markup, capitals and spacing have been set aside."""
    words = r"[\s\p{Pd}\p{Co}]*".join(map(regex.escape, WORD.findall(written)))
    edge = rf"[\w--[{UNSPACED}\p{{Hangul}}]]"
    before, after = (bool(regex.match(edge, side, regex.V1)) for side in (written[:1], written[-1:]))
    return regex.compile(f"(?<!{edge})" * before + words + f"(?!{edge})" * after, regex.V1 | regex.IGNORECASE)
