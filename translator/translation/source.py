"""Reads texts before any model is chosen: settles their languages, and splits them."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from translator.cancellation import Cancellation
from translator.detection import Detector
from translator.errors import InputError
from translator.languages import base_language, language_name, parse_language
from translator.results import Detection, Guess
from translator.text.document import Document, split_text
from translator.translation.paragraphs import Paragraphs, notes_on

AUTOMATIC = ("", "auto", "detect")
NO_WORDS = "The text has no language, so it is left as it is."
_LEFT = "left unchanged"


@dataclass(frozen=True)
class SourceText:
    """A text that has been read, and is ready for any route."""

    text: str
    detection: Detection
    target: str
    document: Document | None  # None where the text has no language, or is in the target language already.
    notes: tuple[str, ...] = ()
    contradiction: Detection | None = None  # What the text is clearly in, where the given source is not that.
    left: frozenset[str] = frozenset()  # The sentences that stay as they are, because of their paragraph's language.
    paragraph_notes: tuple[str, ...] = ()  # Those of the notes that say so.

    @property
    def language(self) -> str:
        return self.detection.language or ""

    @property
    def sentence_ids(self) -> list[str]:
        """A sentence keeps its id when others around it are edited, added or removed."""
        seen, ids = Counter[str](), []
        for sentence in self.document.unwrapped if self.document else ():
            seen[sentence] += 1
            ids.append(f"s{hashlib.blake2s(sentence.encode(), digest_size=6).hexdigest()}-{seen[sentence]}")
        return ids

    @property
    def needs_model(self) -> bool:
        return bool(self.document and self.document.sentences)


def read_texts(
    texts: Sequence[str],
    target: str,
    source: str | None,
    detector: Detector,
    can_serve: Callable[[str, str], bool],
    cancellation: Cancellation,
) -> list[SourceText]:
    target = parse_language(target)
    for text in texts:
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise InputError(f"The text has half a character at position {error.start}. Copy it again.") from None
    is_served = cache(lambda language: language == base_language(target) or can_serve(language, target))
    is_given = source is not None and source.strip().lower() not in AUTOMATIC
    if source and is_given:
        given = Detection(language := parse_language(source), 1.0)
        read = [_read(text, given, target, detector.contradiction(text, language)) for text in cancellation.each(texts)]
    else:
        detections = _detect_together(texts, [detector.detect(text) for text in cancellation.each(texts)], detector)
        read = [_detected(text, found, target, is_served) for text, found in zip(texts, detections, strict=True)]
    return [_by_paragraph(text, detector, cancellation, None if is_given else is_served) for text in read]


def _by_paragraph(
    read: SourceText, detector: Detector, cancellation: Cancellation, is_served: Callable[[str], bool] | None
) -> SourceText:
    """Leaves paragraphs that are in the target language. `is_served` lets it find a source in the others."""
    if not read.language or read.text.count("\n") < 2 or not (read.document or is_served):
        return read
    target = base_language(read.target)
    paragraphs = Paragraphs(
        read.document or split_text(read.text, read.language), read.language, detector, cancellation
    )
    languages = paragraphs.languages
    if read.document:
        if set(languages) == {target}:  # Then the given source is wrong, which has its own note.
            return read
        source, left, notes = read.detection, {target}, read.notes
    elif is_served and (other := paragraphs.main_other(is_served)):
        source, left, notes = other, set(languages) - {base_language(other.language or "")}, ()
    else:
        return replace(read, notes=(*read.notes, *notes_on([lang for lang in languages if lang != target], _LEFT)))
    main = base_language(source.language or "")
    misread = [lang for lang in languages if lang not in (*left, main)] if main in languages else []
    unread = [lang for lang in languages if lang in left]
    added = (*notes_on(unread, _LEFT), *notes_on(misread, f"read as {language_name(main)}"))
    document, unchanged = paragraphs.without(left)
    return replace(
        read, detection=source, document=document, notes=notes + added, left=unchanged, paragraph_notes=added
    )


def _detect_together(texts: Sequence[str], detections: list[Detection], detector: Detector) -> list[Detection]:
    """Among texts that are nearly all in one language, a doubtful one that may be in it is taken to be.

    Otherwise each "Tom!" in a German file would fetch another language's model.
    """
    sure = Counter(found.language for found in detections if found.language and found.is_sure)
    main, count = sure.most_common(1)[0] if sure else (None, 0)
    if main is None or count < 3 or count < 0.8 * sure.total():
        return detections

    def settled(text: str, found: Detection) -> Detection:
        if found.is_sure or found.language in (None, main) or (share := detector.probability(text, main)) < 0.005:
            return found
        return _promote(found, Guess(main, share))

    return list(map(settled, texts, detections))


def _detected(text: str, found: Detection, target: str, is_served: Callable[[str], bool]) -> SourceText:
    """A doubtful guess that no model serves gives way to a close runner-up. A sure one will be refused by name."""
    if found.is_sure or not found.language or is_served(found.language):
        return _read(text, found, target)
    close = (guess for guess in found.alternatives if guess.confidence >= found.confidence / 4)
    if not (guess := next((guess for guess in close if is_served(guess.language)), None)):
        return _read(text, found, target)
    read = _read(text, _promote(found, guess), target)
    note = f"Read as {language_name(guess.language)}. It may be {language_name(found.language)}, which no model serves."
    return replace(read, notes=(note, *read.notes))


def _promote(found: Detection, guess: Guess) -> Detection:
    guesses = (Guess(found.language or guess.language, found.confidence), *found.alternatives)
    return Detection(guess.language, guess.confidence, tuple(g for g in guesses if g.language != guess.language))


def _read(text: str, source: Detection, target: str, contradiction: Detection | None = None) -> SourceText:
    if source.language is None:
        return SourceText(text, source, target, None, (NO_WORDS,))
    name, notes = language_name(base_language(source.language)), []
    if contradiction and contradiction.language:
        notes.append(f"The source is set to {name}, but the text looks like {language_name(contradiction.language)}.")
    if base_language(source.language) == base_language(target):
        is_variety = target not in (base_language(target), source.language)
        limit = f" No model rewrites it as {language_name(target)}." if is_variety else ""
        notes.append(f"The text is already in {name}, so it is left as it is.{limit}")
        return SourceText(text, source, target, None, tuple(notes), contradiction)
    document = split_text(text, source.language)
    return SourceText(
        text, source, target, document, tuple(notes) if document.sentences else (NO_WORDS,), contradiction
    )
