"""Settles what to translate in a text whose paragraphs are in different languages."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache

import regex

from translator.cancellation import Cancellation
from translator.detection import Detector
from translator.languages import base_language, language_name
from translator.results import Detection
from translator.translation.document import Document


@dataclass(frozen=True)
class _Foreign:
    """A paragraph that is clearly not in the language of its text."""

    detection: Detection
    language: str
    places: list[int]  # Of its sentences, but for those that are in the text's language, as around a quotation.


class Paragraphs:
    def __init__(self, document: Document, language: str, detector: Detector, cancellation: Cancellation) -> None:
        """A paragraph counts as in `language`, the whole text's, unless it is clearly in another."""
        self._document, self._language = document, base_language(language)
        self._foreign: list[_Foreign] = []
        self.languages: list[str] = []  # One for each paragraph.
        other, detect = cache(lambda text: detector.contradiction(text, language)), cache(detector.detect)
        for places in cancellation.each(paragraphs := document.paragraphs):
            found = other(" ".join(document.sentences[places.start : places.stop])) if len(paragraphs) > 1 else None
            self.languages.append(base_language(found.language) if found and found.language else self._language)
            if found:
                own = [place for place in places if not self._is_own(detect(document.sentences[place]))]
                self._foreign.append(_Foreign(found, self.languages[-1], own))

    def _is_own(self, found: Detection) -> bool:
        return bool(found.is_sure and found.language and base_language(found.language) == self._language)

    def others(self, is_served: Callable[[str], bool]) -> list[Detection]:
        """The other languages that can be translated, those with the most prose first."""
        lengths, detections = Counter[str](), {}
        for paragraph in self._foreign:
            text = " ".join(self._document.sentences[place] for place in paragraph.places)
            if _is_prose(text) and is_served(paragraph.language):
                lengths[paragraph.language] += len(text)
                detections[paragraph.language] = paragraph.detection
        return [detections[language] for language, _ in lengths.most_common()]

    def without(self, languages: Collection[str]) -> tuple[Document, list[str]]:
        """The document with what is in these languages left as it is, and the language of each sentence in it."""
        foreign = {place: paragraph.language for paragraph in self._foreign for place in paragraph.places}
        own = [foreign.get(place, self._language) for place in range(len(self._document.sentences))]
        left = {place for place, language in enumerate(own) if language in languages}
        return self._document.leaving(left), [language for language in own if language not in languages]


def _is_prose(text: str) -> bool:
    """As against an address or a list of names, which are mostly capitalised and end no sentence."""
    words = regex.findall(r"\p{L}+", text)
    capitalised = sum(word.istitle() for word in words)
    return capitalised < (0.7 if regex.search(r"\p{Sentence_Terminal}\W*$", text) else 0.45) * len(words)


def notes_on(languages: list[str], outcome: str) -> Iterator[str]:
    for language, count in Counter(languages).items():
        subject = "One paragraph is" if count == 1 else f"{count} paragraphs are"
        yield f"{subject} in {language_name(language)}, and {outcome}."
