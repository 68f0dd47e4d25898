"""langdetect's opinion of a text.

Its own detector draws n-grams at random, and holds the profiles in 60 MB of lists. Here its profiles and its n-grams
are used with all of them counted once, which is what those draws approximate, and is the same every time.
"""

import json
from collections.abc import Collection
from importlib.resources import files

import numpy as np
from langdetect.detector import Detector
from langdetect.utils.ngram import NGram
from numpy.typing import NDArray

from translator.languages import base_language, tag_of_code

_SMOOTHING = Detector.ALPHA_DEFAULT / Detector.BASE_FREQ


class Profiles:
    """Those of the given languages."""

    def __init__(self, languages: Collection[str]) -> None:
        paths = sorted((files("langdetect") / "profiles").iterdir(), key=str)
        known = [(language, path) for path in paths if (language := base_language(tag_of_code(path.name))) in languages]
        profiles = [json.loads(path.read_bytes()) for _, path in known]
        self.languages = [language for language, _ in known]
        ngrams = dict.fromkeys(ngram for profile in profiles for ngram in profile["freq"])
        self._rows = {ngram: row for row, ngram in enumerate(ngrams)}
        shares = np.zeros((len(self._rows) + 1, len(profiles)), dtype=np.float32)  # The last row is for any other.
        for column, profile in enumerate(profiles):
            for ngram, count in profile["freq"].items():
                shares[self._rows[ngram], column] = count / profile["n_words"][len(ngram) - 1]
        self._log_shares: NDArray[np.float32] = np.log(shares + np.float32(_SMOOTHING))

    def evidence(self, text: str) -> dict[str, float]:
        """Each language's log-likelihood."""
        window, rows = NGram(), []
        for char in NGram.normalize_vi(text) + " ":
            window.add_char(char)
            rows += [self._rows.get(ngram, -1) for size in range(1, NGram.N_GRAM + 1) if (ngram := window.get(size))]
        totals = sorted(zip(self._log_shares[rows].sum(axis=0).tolist(), self.languages, strict=True))
        return {language: total for total, language in totals}  # Chinese has two profiles, and the better counts.
