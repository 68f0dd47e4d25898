"""What three detectors, the script and a language's reach say about a sample, as one row of features per language."""

import math

import numpy as np
from numpy.typing import NDArray
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from translator.detection.profiles import Profiles
from translator.detection.sample import Sample
from translator.detection.words import WordLists
from translator.languages import base_language, language_of_script, script_of, tag_of_code, writers_of

FEATURES = (
    "ngrams",  # py3langid's score, against its best.
    "profile",  # langdetect's score, against its best.
    "no_profile",  # langdetect lacks the language, as it does most of the rarer ones.
    "words",  # How common the words are in the language.
    "no_words",  # There is no list for it: this stands in for the words' commonness.
    "no_words_best",
    "writers_if_short",
    "listed_if_short",  # It has a word list, which only widely written languages do.
    "second_script",
    # The rest are of the row for OTHER, which wins where even the best candidate fits the text badly.
    "other",
    "other_length",
    "other_words",
    "other_ngrams",
    "other_margin",  # How far py3langid's best is ahead of all but its close relatives.
)
OTHER = "und"  # Any language that is no candidate.

_NOT_LANGUAGES = {"zxx"}
_SAME_SCRIPT = {"Hans": ("Hani",), "Hant": ("Hani",), "Kore": ("Hang",)}
_SECOND_SCRIPTS = {
    "Latn": {"sr", "tt", "crh", "gom"}, "Cyrl": {"uz", "az", "tk", "crh"}, "Arab": {"ku", "pa", "az"},
    "Hani": {"ja"},
}  # fmt: skip
_NGRAM_FLOOR = -12.0
_CLOSE_RELATIVES = 4  # So many may be near a right answer, as Bosnian and Serbian are near Croatian.


class Evidence:
    def __init__(self) -> None:
        self._identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
        # All that can be named, beside those that their script gives away.
        self.languages = frozenset(_language(code) for code in self._identifier.labels) - _NOT_LANGUAGES
        self._scripts: dict[str, _Candidates] = {}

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

        liked = candidates.profiles.evidence(text)
        no_profile = np.array([language not in liked for language in languages])
        most = max(liked.values(), default=0)
        profile = np.array([(liked.get(language, most) - most) / size for language in languages]).clip(_NGRAM_FLOOR)
        totals, count = candidates.words.evidence(text)
        spread = math.sqrt(max(1, count))
        words = np.array([totals.get(language, 0) / spread for language in languages])
        no_words = np.array([language not in totals for language in languages])
        columns = (
            ngrams, profile, no_profile,
            words, no_words * spread * words.any(), no_words * words.max(),
            candidates.writers * 3 / size, ~no_words * 3 / size, candidates.is_second_script,
        )  # fmt: skip
        own = np.stack(columns, axis=1, dtype=np.float64)
        margin = -np.sort(ngrams)[-1 - _CLOSE_RELATIVES :][0]
        other = [1, spread, words.max(), max(best / size**2, _NGRAM_FLOOR), margin]
        features = np.zeros((len(languages) + 1, len(FEATURES)))
        features[:-1, : len(columns)], features[-1, len(columns) :] = own, other
        # Without word lists, a bad fit cannot be told.
        return ([*languages, OTHER], features) if totals else (languages, features[:-1])


class _Candidates:
    """The languages that are written in one script."""

    def __init__(self, script: str, known: frozenset[str]) -> None:
        usual = {
            language for language in known if script in _SAME_SCRIPT.get(script_of(language), (script_of(language),))
        }
        second = _SECOND_SCRIPTS.get(script, set()) & known - usual
        self.languages = sorted(usual | second | {language_of_script(script)})
        self.is_second_script = np.array([language in second for language in self.languages])
        self.writers = np.log([max(writers_of(language), 100_000) / 1e7 for language in self.languages])
        self.words, self.profiles = WordLists(script), Profiles(self.languages)


def _language(code: str) -> str:
    return base_language(tag_of_code(code))
