"""Reads texts before any model is chosen: settles their languages, and splits them."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from translator.cancellation import Cancellation
from translator.detection import Detector
from translator.errors import InputError
from translator.formats import parser_for
from translator.formats.segments import Parsed
from translator.languages import base_language, language_name, parse_language
from translator.results import Detection, Guess
from translator.translation.document import Document, notes_on_left, split_document
from translator.translation.paragraphs import Paragraphs, notes_on

AUTOMATIC = ("", "auto", "detect")
NO_WORDS = "The text has no language, so it is left as it is."
_LEFT = "left unchanged"
_MOST_OTHER_LANGUAGES = 3  # Each needs models of its own.


@dataclass(frozen=True)
class SourceText:
    """A text that has been read, and is ready for any route."""

    text: str
    detection: Detection
    target: str
    document: Document | None  # None where the text has no language, or is in the target language already.
    notes: tuple[str, ...] = ()
    contradiction: Detection | None = None  # What the text is clearly in, where the given source is not that.
    partial_notes: tuple[str, ...] = ()  # Those of the notes that are about parts of the text.
    # By place, the sentences to translate from another language.
    foreign: Mapping[int, str] = field(default_factory=dict)

    @property
    def language(self) -> str:
        return self.detection.language or ""

    @property
    def sentences(self) -> list[str]:
        return self.document.sentences if self.document else []

    @cached_property
    def sentence_ids(self) -> list[str]:
        """A sentence keeps its id when others around it are edited, added or removed."""
        seen, ids = Counter[str](), []
        for sentence in self.sentences:
            seen[sentence] += 1
            ids.append(f"s{hashlib.blake2s(sentence.encode(), digest_size=6).hexdigest()}-{seen[sentence]}")
        return ids

    @property
    def needs_model(self) -> bool:
        return bool(self.sentences)


def parse_texts(texts: Sequence[str], format: str | None, cancellation: Cancellation) -> list[Parsed]:
    parse = parser_for(format)
    for text in texts:
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise InputError(f"The text has half a character at position {error.start}. Copy it again.") from None
    return list(map(parse, cancellation.each(texts)))


def read_texts(
    texts: Sequence[str],
    parsed: Sequence[Parsed],
    target: str,
    source: str | None,
    detector: Detector,
    can_serve: Callable[[str, str], bool],
    cancellation: Cancellation,
) -> list[SourceText]:
    target = parse_language(target)
    is_served = cache(lambda language: language == base_language(target) or can_serve(language, target))
    is_given = source is not None and source.strip().lower() not in AUTOMATIC
    proses = ["\n\n".join(segment.text for segment in own.segments) for own in parsed]
    if source and is_given:
        given = Detection(language := parse_language(source), 1.0)
        found = [detector.contradiction(prose, language) for prose in cancellation.each(proses)]
        read = [_read(text, own, given, target, other) for text, own, other in zip(texts, parsed, found, strict=True)]
    else:
        detected = _detect_together(proses, [detector.detect(prose) for prose in cancellation.each(proses)], detector)
        read = [_detected(*own, target, is_served) for own in zip(texts, parsed, detected, strict=True)]
    for index, (prose, own) in enumerate(zip(proses, parsed, strict=True)):
        if read[index].language and prose.count("\n") > 1:
            read[index] = _by_paragraph(read[index], own, detector, cancellation, None if is_given else is_served)
        if read[index].document or not read[index].language:
            read[index] = _noting(read[index], *notes_on_left(own))
    return read


def _noting(read: SourceText, *notes: str) -> SourceText:
    return replace(read, notes=read.notes + notes, partial_notes=read.partial_notes + notes) if notes else read


def _by_paragraph(
    read: SourceText,
    parsed: Parsed,
    detector: Detector,
    cancellation: Cancellation,
    is_served: Callable[[str], bool] | None,
) -> SourceText:
    """Leaves paragraphs that are in the target language. `is_served` lets it give the others sources of their own."""
    if not (read.document or is_served):
        return read
    target, whole = base_language(read.target), read.document or split_document(parsed, read.language)
    paragraphs = Paragraphs(whole, read.language, detector, cancellation)
    languages = paragraphs.languages
    if set(languages) == {target}:  # Then there is nothing to do, or the given source is wrong, which has its own note.
        return read
    others = paragraphs.others(lambda language: language != target and is_served(language)) if is_served else []
    if read.document:
        left = {target}
    elif others:
        read, left = replace(read, detection=others.pop(0), notes=()), set(languages)
    else:
        return _noting(read, *notes_on([language for language in languages if language != target], _LEFT))
    main = base_language(read.language)
    apart = {base_language(other.language or "") for other in others[:_MOST_OTHER_LANGUAGES]}
    document, own = paragraphs.without(left := left - apart - {main})
    foreign = {place: language for place, language in enumerate(own) if language in apart}
    misread = [language for language in languages if language not in (*left, *apart, main)] if main in languages else []
    return _noting(
        replace(read, document=replace(document, language=read.language), foreign=foreign),
        *notes_on([language for language in languages if language in left], _LEFT),
        *notes_on([language for language in languages if language in apart], "translated from that"),
        *notes_on(misread, f"read as {language_name(main)}"),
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


def _detected(text: str, parsed: Parsed, found: Detection, target: str, is_served: Callable[[str], bool]) -> SourceText:
    """A doubtful guess that no model serves gives way to a close runner-up. A sure one will be refused by name."""
    if found.is_sure or not found.language or is_served(found.language):
        return _read(text, parsed, found, target)
    close = (guess for guess in found.alternatives if guess.confidence >= found.confidence / 4)
    if not (guess := next((guess for guess in close if is_served(guess.language)), None)):
        return _read(text, parsed, found, target)
    read = _read(text, parsed, _promote(found, guess), target)
    note = f"Read as {language_name(guess.language)}. It may be {language_name(found.language)}, which no model serves."
    return replace(read, notes=(note, *read.notes))


def _promote(found: Detection, guess: Guess) -> Detection:
    guesses = (Guess(found.language or guess.language, found.confidence), *found.alternatives)
    return Detection(guess.language, guess.confidence, tuple(g for g in guesses if g.language != guess.language))


def _read(
    text: str, parsed: Parsed, source: Detection, target: str, contradiction: Detection | None = None
) -> SourceText:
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
    document = split_document(parsed, source.language)
    return SourceText(
        text, source, target, document, tuple(notes) if document.sentences else (NO_WORDS,), contradiction
    )
