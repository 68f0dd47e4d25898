"""Turns a word into its other form by a table of endings, and asks wordfreq whether that is a word."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import wordfreq

_RAREST_BUCKET = 760  # wordfreq's buckets are centibels. Past this one, most entries are typing errors.
_WITNESS_WITHIN = 150  # A verb's other forms are at most so much rarer than the one in hand. A noun's are far rarer.
_RIVAL_WITHIN = 130
_IRREGULAR = 5  # An ending of so many letters is a verb of its own, as in herunterladen.


class Lexicon:
    """As sorted hashes: a tenth of the memory of a dictionary."""

    def __init__(self, path: str) -> None:
        buckets = wordfreq.read_cBpack(path)[:_RAREST_BUCKET]
        hashes = np.fromiter((hash(word) for bucket in buckets for word in bucket), dtype=np.int64)
        order = hashes.argsort()
        self._hashes = hashes[order]
        self._rarities = np.repeat(np.arange(len(buckets), dtype=np.int16), list(map(len, buckets)))[order]

    def rarity(self, word: str) -> float:
        """Infinite for a word that it lacks."""
        place = min(int(self._hashes.searchsorted(key := hash(word.casefold()))), len(self._hashes) - 1)
        return float(self._rarities[place]) if self._hashes[place] == key else np.inf


@cache
def lexicon_of(language: str, size: Literal["small", "large"]) -> Lexicon:
    return Lexicon(wordfreq.available_languages(size)[language])


class _Form(NamedTuple):
    word: str
    fit: int  # The length of the ending that it was made by.
    witness: str
    is_listed: bool  # As a whole word.


class Endings:
    def __init__(self, table: str) -> None:
        self._entries = [(entry.startswith("^"), f"{entry.lstrip('^')}:".split(":")) for entry in table.split()]

    def forms_of(self, word: str) -> set[str]:
        """Whether or not they are words."""
        return {form.word for form in self._forms(word, is_backward=False) if form.is_listed or len(word) > 2}

    def lists(self, word: str) -> bool:
        """As a whole word, on either side."""
        return any(is_whole and word in sides for is_whole, sides in self._entries)

    def other_forms(self, word: str, lexicon: Lexicon, *, is_backward: bool) -> list[str]:
        """By the longest ending that gives a word, and by shorter ones that give commoner words."""
        forms = list(self._forms(word, is_backward=is_backward))
        if listed := [form.word for form in forms if form.is_listed]:
            return listed
        known = [
            form
            for form in forms
            if lexicon.rarity(form.word) < np.inf
            and (not form.witness or lexicon.rarity(form.witness) <= lexicon.rarity(word) + _WITNESS_WITHIN)
        ]
        best = min(known, key=lambda form: (-form.fit, lexicon.rarity(form.word)), default=None)
        rivals = (
            form.word
            for form in known
            if best and lexicon.rarity(form.word) <= lexicon.rarity(best.word) + _RIVAL_WITHIN * (form.fit == best.fit)
        )
        return sorted(set(rivals), key=lambda own: (lexicon.rarity(own), own))

    def regular_form(self, word: str, *, is_backward: bool) -> list[str]:
        """For a word that is too rare to be looked up: by an irregular verb in it, or else the first ending."""
        forms = sorted(self._forms(word, is_backward=is_backward), key=lambda form: form.fit < _IRREGULAR)
        return [form.word for form in forms[:1]]

    def _forms(self, word: str, *, is_backward: bool) -> Iterator[_Form]:
        for is_whole, (first, second, witness, *_) in self._entries:
            old, new = (second, first) if is_backward else (first, second)
            if word == old or (not is_whole and word.endswith(old)):
                stem = word[: len(word) - len(old)]
                yield _Form(stem + new, len(old), witness and stem + witness, is_whole)
