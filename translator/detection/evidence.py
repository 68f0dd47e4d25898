"""What three detectors, the script and a language's reach say about a sample, as one row of features per language."""

import math
from functools import cached_property

import numpy as np
import pycld2
from numpy.typing import NDArray
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from translator.detection.sample import Sample
from translator.detection.words import WordLists
from translator.languages import base_language, language_of_script, script_of, tag_of_code, writers_of

FEATURES = (
    "ngrams",  # py3langid's score, against its best.
    "no_ngrams",  # py3langid does not know the language.
    "cld2",  # CLD2's best guess.
    "cld2_alone",  # CLD2's guess, and py3langid does not know the language.
    "cld2_sure_alone",
    "words",  # How common the words are in the language.
    "no_words",  # There is no list for it: this stands in for the words' commonness.
    "no_words_best",
    "writers_if_short",
    "listed_if_short",  # It has a word list, which only widely written languages do.
    "second_script",
)

_NOT_LANGUAGES = {"zxx", "xx", "un", "zzp"}
_SAME_SCRIPT = {"Hans": ("Hani",), "Hant": ("Hani",), "Kore": ("Hang",)}
_SECOND_SCRIPTS = {
    "Latn": {"sr", "tt", "crh", "gom"}, "Cyrl": {"uz", "az", "tk", "crh"}, "Arab": {"ku", "pa", "az"},
    "Hani": {"ja"},
}  # fmt: skip
_NGRAM_FLOOR = -12.0


class Evidence:
    def __init__(self) -> None:
        self._identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
        self._ngram_languages = {_language(code) for code in self._identifier.labels} - _NOT_LANGUAGES
        self._scripts: dict[str, _Candidates] = {}

    @cached_property
    def languages(self) -> frozenset[str]:
        """Every language that can be named, beside those that their script gives away."""
        codes = dict(pycld2.LANGUAGES)
        named = {_language(codes[name]) for name in pycld2.DETECTED_LANGUAGES}
        return frozenset(self._ngram_languages | named - _NOT_LANGUAGES)

    def measure(self, sample: Sample) -> tuple[list[str], NDArray[np.float64]]:
        if sample.script not in self._scripts:
            self._scripts[sample.script] = _Candidates(sample.script, self.languages)
        candidates = self._scripts[sample.script]
        languages, size = candidates.languages, math.sqrt(len(sample.text.encode()))
        text = sample.text.lower() if sample.text.isupper() else sample.text

        scores = {_language(code): score for code, score in reversed(self._identifier.rank(text))}
        ngrams = np.array([scores.get(language, np.nan) for language in languages])
        no_ngrams = np.isnan(ngrams)
        best = 0 if no_ngrams.all() else np.nanmax(ngrams)
        ngrams = np.nan_to_num((ngrams - best) / size).clip(_NGRAM_FLOOR * max(1, size / 8))

        guess, sure = (_cld2(text, languages, best_effort=effort) for effort in (True, False))
        totals, count = candidates.words.evidence(text)
        spread = math.sqrt(max(1, count))
        words = np.array([totals.get(language, 0) / spread for language in languages])
        no_words = np.array([language not in totals for language in languages])
        columns = (
            ngrams, no_ngrams, guess, guess * no_ngrams, sure * no_ngrams,
            words, no_words * spread * words.any(), no_words * words.max(),
            candidates.writers * 3 / size, ~no_words * 3 / size, candidates.is_second_script,
        )  # fmt: skip
        return languages, np.stack(columns, axis=1, dtype=np.float64)


class _Candidates:
    """The languages that are written in one script."""

    def __init__(self, script: str, known: frozenset[str]) -> None:
        usual = {
            language for language in known if script in _SAME_SCRIPT.get(script_of(language), (script_of(language),))
        }
        second = _SECOND_SCRIPTS.get(script, set()) & known - usual
        self.languages = sorted(usual | second) or [language_of_script(script)]
        self.is_second_script = np.array([language in second for language in self.languages])
        self.writers = np.log([max(writers_of(language), 100_000) / 1e7 for language in self.languages])
        self.words = WordLists(script)


def _language(code: str) -> str:
    return base_language(tag_of_code(code))


def _cld2(text: str, languages: list[str], *, best_effort: bool) -> NDArray[np.float64]:
    code = pycld2.detect(text, isPlainText=True, bestEffort=best_effort)[2][0][1]
    return np.array([language == _language(code) for language in languages], dtype=np.float64)
