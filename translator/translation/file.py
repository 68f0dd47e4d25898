"""A file on its way through the translator: read, and then written again with a route's sentences."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import PurePath

from translator.errors import InputError
from translator.formats import kinds
from translator.formats.files import Left, ParsedFile
from translator.formats.segments import Translations
from translator.results import Comparison, Translation
from translator.text.leftovers import quoted
from translator.translation.source import NO_WORDS, SourceText

_NOTHING_TO_DO = "The file has no text that needs a translation, so it is left as it is."


@dataclass(frozen=True)
class SourceFile:
    name: str
    suffix: str
    content: bytes
    parsed: ParsedFile
    text: SourceText  # A paragraph for each segment, without the file's markup.

    @property
    def suffixes(self) -> tuple[str, ...]:
        """Those that it can be written with, the usual one first."""
        return kinds.written_as(self.suffix)

    def name_for(self, suffix: str | None = None, version: str = "") -> str:
        labels = filter(None, [PurePath(self.name).stem, self.text.target, version])
        return ".".join(labels) + (suffix or self.suffixes[0])

    def write(self, translation: Translation | None, suffix: str | None = None) -> bytes:
        if suffix and suffix not in self.suffixes:
            raise InputError(f"{self.name} can be written as {' or '.join(self.suffixes)} only.")
        if not translation and self.suffix != ".pdf":
            return self.content
        return self.parsed.other_forms.get(suffix or "", self.parsed.write)(self._by_segment(translation))

    def refusals(self, translation: Translation | None) -> list[str]:
        """A note on the translations that the format cannot take."""
        left, translations = Left(), self._by_segment(translation)
        refused = (segment for segment, text in translations.items() if not segment.accepts(text))
        left.add("since a placeholder or a length limit would break", *(s.plain(s.text) for s in refused))
        return left.notes

    def _by_segment(self, translation: Translation | None) -> Translations:
        if not (translation and self.text.document):
            return {}
        texts = self.text.document.by_segment([s.marked.text for s in translation.sentences], self.text.target)
        return dict(zip(self.parsed.segments, texts, strict=True))


@dataclass(frozen=True)
class TranslatedFile:
    source: SourceFile
    comparison: Comparison
    translation: Translation | None  # None where nothing needed one.

    def write(self, suffix: str | None = None) -> bytes:
        return self.source.write(self.translation, suffix)

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.comparison.notes, *self.source.refusals(self.translation))

    @property
    def warnings(self) -> tuple[str, ...]:
        """One line for each kind, where a long file would have hundreds."""
        sources: dict[str, dict[str, None]] = defaultdict(dict)
        for sentence in self.translation.sentences if self.translation else ():
            for warning in sentence.warnings:
                sources[warning][sentence.source] = None
        return (
            *(self.translation.model_warnings if self.translation else ()),
            *(f"{quoted(list(own), 1)}: {warning}" for warning, own in sources.items()),
        )


def with_notes_on(parsed: ParsedFile, text: SourceText) -> SourceText:
    notes = (_NOTHING_TO_DO if note == NO_WORDS else note for note in text.notes)
    return replace(text, notes=(*notes, *parsed.notes), partial_notes=(*text.partial_notes, *parsed.notes))
