"""Weighs the evidence into a probability for each language."""

import json
import threading
from importlib.resources import files

import numpy as np

from translator.detection.evidence import FEATURES, OTHER, Evidence
from translator.detection.relatives import with_relatives
from translator.detection.sample import take_sample
from translator.languages import base_language, macrolanguage
from translator.results import Detection, Guess

_ALTERNATIVES = 3
_LEAST_SHOWN = 0.01
_CLEAR, _RULED_OUT = 0.9, 0.005


class Detector:
    """The same text always gives the same answer. Its data is loaded at the first text."""

    def __init__(self) -> None:
        self._evidence: Evidence | None = None
        self._lock = threading.Lock()
        weights = json.loads((files(__package__) / "weights.json").read_bytes())
        self._weights = np.array([weights[name] for name in FEATURES])

    def detect(self, text: str) -> Detection:
        return _summary(self._probabilities(text))

    def probability(self, text: str, language: str) -> float:
        return round(self._probabilities(text).get(base_language(language), 0), 3)

    def contradiction(self, text: str, language: str) -> Detection | None:
        """What the text is in, if that is clearly not `language`. A language that cannot be detected is believed."""
        probabilities = self._probabilities(text)
        found = _summary(probabilities)
        if not found.language or not self._evidence or base_language(language) not in self._evidence.languages:
            return None
        is_ruled_out = probabilities.get(base_language(language), 0) < _RULED_OUT
        is_unrelated = macrolanguage(found.language) != macrolanguage(language)
        return found if found.confidence >= _CLEAR and is_ruled_out and is_unrelated else None

    def _probabilities(self, text: str) -> dict[str, float]:
        sample = take_sample(text)
        if sample is None:
            return {}
        with self._lock:
            self._evidence = self._evidence or Evidence()
            languages, features = self._evidence.measure(sample)
        scores = features @ self._weights
        odds = np.exp(scores - scores.max())
        shares = dict(zip(languages, (odds / odds.sum()).tolist(), strict=True))
        shares.pop(OTHER, None)  # It is never named, and only takes confidence from the rest.
        return with_relatives(shares, sample.text)


def _summary(probabilities: dict[str, float]) -> Detection:
    if not probabilities:
        return Detection(None, 0.0)
    best, *others = sorted(probabilities, key=probabilities.__getitem__, reverse=True)[: 1 + _ALTERNATIVES]
    shown = (Guess(other, round(probabilities[other], 3)) for other in others if probabilities[other] >= _LEAST_SHOWN)
    return Detection(best, round(probabilities[best], 3), tuple(shown))
