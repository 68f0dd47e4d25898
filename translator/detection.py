"""Text to its language."""

from collections import defaultdict
from functools import cached_property

import regex
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from translator.languages import base_language, tag_of_code
from translator.results import Detection, Guess

_SAMPLE_LENGTH = 2_000


class Detector:
    @cached_property
    def _identifier(self) -> LanguageIdentifier:
        return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

    def detect(self, text: str) -> Detection:
        if not regex.search(r"\p{L}", text):
            return Detection(None, 0.0)
        shares: dict[str, float] = defaultdict(float)
        for code, share in self._identifier.rank(text[:_SAMPLE_LENGTH]):
            if code != "zxx":
                shares[base_language(tag_of_code(code))] += share
        best, *others = (Guess(tag, round(shares[tag], 3)) for tag in sorted(shares, key=lambda tag: -shares[tag])[:4])
        return Detection(best.language, best.confidence, tuple(others))
