"""How common a text's words are in each of the languages that wordfreq has lists for."""

import math
import unicodedata
from functools import cached_property

import numpy as np
import regex
import wordfreq
from langcodes import Language
from numpy.typing import NDArray
from wordfreq.preprocess import preprocess_text

from translator.languages import script_of, tag_of_code

_WORD = regex.compile(r"[\p{L}\p{M}]++")
_ACCENTS = regex.compile(r"[\u0300-\u036f]++")
_RAREST_BUCKET = 560  # wordfreq's buckets are centibels: this one holds words of frequency 10 ** -5.6.
_UNKNOWN = -16.0  # The log frequency that a word outside the list is given.
_WITHOUT_ACCENTS = -2.0  # People type so, but less often.
_SERBO_CROATIAN = ("bs", "hr", "sr")


class WordLists:
    """One script's lists, as sorted hashes: a tenth of the memory of dictionaries."""

    def __init__(self, script: str) -> None:
        self._script = script
        self._like = Language.get(
            "ar" if script in ("Arab", "Hebr") else "en"
        )  # Abjads are listed without vowel marks.
        self._files: dict[str, str] = {}
        if script not in ("Hani", "Jpan", "Hang"):  # Those lists need a word segmenter.
            for code, path in sorted(wordfreq.available_languages("small").items()):
                if script_of("hr" if code == "sh" else code) == script:
                    self._files[code] = path

    def evidence(self, text: str) -> tuple[dict[str, float], int]:
        """By language, how much likelier the words are than unknown ones; and how many words there are."""
        words = _WORD.findall(preprocess_text(text, self._like))
        wanted = np.fromiter(map(hash, words), dtype=np.int64, count=len(words))
        totals: dict[str, float] = {}
        for code, (hashes, gains) in self._tables.items():
            places = np.searchsorted(hashes, wanted).clip(max=len(hashes) - 1)
            total = float(gains[places][hashes[places] == wanted].sum())
            totals |= dict.fromkeys(_SERBO_CROATIAN if code == "sh" else [tag_of_code(code)], total)
        return totals, len(words)

    @cached_property
    def _tables(self) -> dict[str, tuple[NDArray[np.int64], NDArray[np.float32]]]:
        return {code: self._load(path) for code, path in self._files.items()}

    def _load(self, path: str) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        buckets = wordfreq.read_cBpack(path)[:_RAREST_BUCKET]
        words = [word for bucket in buckets for word in bucket]
        by_bucket = -np.arange(len(buckets), dtype=np.float32) * (math.log(10) / 100) - _UNKNOWN
        gains = np.repeat(by_bucket, [len(bucket) for bucket in buckets])
        if self._script == "Latn":
            words += strip_accents("\n".join(words)).split("\n")
            gains = np.concatenate([gains, gains + _WITHOUT_ACCENTS])
        # Of equal words the first counts, which is the one as written.
        hashes, first = np.unique(np.fromiter(map(hash, words), dtype=np.int64, count=len(words)), return_index=True)
        return hashes, gains[first]


def strip_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text))
