"""Settles what to translate in a text whose paragraphs are in different languages."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

from translator.cancellation import Cancellation
from translator.detection import Detector
from translator.languages import base_language, language_name
from translator.results import Detection
from translator.text.document import Document


class Paragraphs:
    def __init__(self, document: Document, language: str, detector: Detector, cancellation: Cancellation) -> None:
        """A paragraph counts as in `language`, the whole text's, unless it is clearly in another."""
        self._document, self._language = document, base_language(language)
        self._places = document.paragraphs
        self._texts = [" ".join(document.sentences[place.start : place.stop]) for place in self._places]
        other = cache(lambda text: detector.contradiction(text, language) if len(self._texts) > 1 else None)
        self._others = [other(text) for text in cancellation.each(self._texts)]

    @property
    def languages(self) -> list[str]:
        return [base_language(other.language) if other and other.language else self._language for other in self._others]

    def main_other(self, is_served: Callable[[str], bool]) -> Detection | None:
        """Of the other languages that can be translated, the one with the most text."""
        lengths, detections = Counter[str](), {}
        for text, other in zip(self._texts, self._others, strict=True):
            if other and other.language and is_served(other.language):
                lengths[other.language] += len(text)
                detections[other.language] = other
        return detections[lengths.most_common(1)[0][0]] if lengths else None

    def without(self, languages: set[str]) -> tuple[Document, frozenset[str]]:
        """The document with the paragraphs in these languages left as they are, and their sentences."""
        pairs = zip(self._places, self.languages, strict=True)
        left = {index for place, language in pairs if language in languages for index in place}
        return self._document.leaving(left), frozenset(self._document.sentences[index] for index in left)


def notes_on(languages: list[str], outcome: str) -> Iterator[str]:
    for language, count in Counter(languages).items():
        subject = "One paragraph is" if count == 1 else f"{count} paragraphs are"
        yield f"{subject} in {language_name(language)}, and {outcome}."
