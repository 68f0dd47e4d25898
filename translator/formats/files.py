"""What every kind of file is read into: segments, and a way to write the file again with their translations."""

import codecs
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from translator.decoding import decode
from translator.errors import InputError
from translator.formats.segments import Parsed, Part, Segment, Translations, joined
from translator.text.layout import has_words
from translator.text.leftovers import quoted

Writer = Callable[[Translations], bytes]


class FileError(InputError):
    """Its text lacks a subject, which is the file's name: "has a password"."""


@dataclass(frozen=True)
class Wanted:
    target: str | None = None  # None leaves what the file says about its language and direction.
    columns: Sequence[str] = ()  # Of a table, by name or number.


class Left:
    """Text that a reader sees and that is not translated, by where it stands."""

    def __init__(self) -> None:
        self._texts: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, where: str, *texts: str) -> None:
        self._texts[where] |= dict.fromkeys(" ".join(text.split()) for text in texts if has_words(text))

    @property
    def notes(self) -> list[str]:
        return [f"Left untranslated, {where}: {quoted(list(texts))}." for where, texts in self._texts.items() if texts]


class _Plain(Segment):
    """Another segment's text, which is shown without its markup."""

    def __init__(self, segment: Segment) -> None:
        super().__init__([segment.plain(segment.text)])
        self.text, self.is_wrapped, self._segment = segment.text, segment.is_wrapped, segment

    def show(self, text: str, translations: Translations) -> str:
        return self._segment.plain(text)

    def plain(self, text: str) -> str:
        return self._segment.plain(text)

    def mended(self, translation: str) -> str:
        return translation


@dataclass(frozen=True)
class ParsedFile:
    parsed: Parsed
    write: Writer
    notes: Sequence[str] = ()
    language: str | None = None  # Of the source, where the format is sure to state it rightly.
    other_forms: Mapping[str, Writer] = field(default_factory=dict)  # By suffix.

    @cached_property
    def segments(self) -> list[Segment]:
        """Those with words, in the order of reading."""
        return [segment for segment in dict.fromkeys(self.parsed.segments) if segment.has_words]

    @property
    def as_text(self) -> Parsed:
        """A paragraph for each segment. This is what is translated, compared and shown."""
        parts: list[Part] = [part for segment in self.segments for part in ("\n\n", _Plain(segment))]
        return Parsed(parts[1:], self.parsed.left)


class TextFile:
    def __init__(self, content: bytes, declaration: re.Pattern[str] | None = None, *, is_utf8: bool = False) -> None:
        """The first group of `declaration` is where the format names its encoding. `is_utf8`: it allows no other."""
        try:
            self.text, self._encoding = decode(content, "")
        except InputError as error:
            raise FileError(str(error).strip()) from None
        self._content, self._declaration, self._is_utf8 = content, declaration, is_utf8
        self.newline = "\r\n" if "\r\n" in self.text else "\n"

    def read_as(self, parsed: Parsed, notes: Sequence[str] = (), language: str | None = None) -> ParsedFile:
        if not self._encoding.startswith("utf"):  # Short texts fit several.
            notes = [*notes, f"The file is read as {self._encoding}. If its letters look wrong, save it as UTF-8."]
        return ParsedFile(parsed, lambda translations: self.encode(joined(parsed.parts, translations)), notes, language)

    def encode(self, text: str) -> bytes:
        """In its own encoding if that serves the new language, and else in UTF-8."""
        if text == self.text:
            return self._content
        if self._encoding == "utf-16" and self._content.startswith(codecs.BOM_UTF16_BE):
            return codecs.BOM_UTF16_BE + text.encode("utf-16-be")
        if self._encoding.startswith(("utf-16", "utf-32")):
            return text.encode(self._encoding)
        declared = self._declaration and self._declaration.search(text)
        says_utf8 = self._is_utf8 or (declared and declared[1].lower() in ("utf-8", "utf8"))
        is_legacy, own = not self._encoding.startswith("utf-8"), text.encode(self._encoding, "ignore")
        if is_legacy and not says_utf8 and len(own) == len(text) and own.decode(self._encoding) == text:
            return own
        if declared and not says_utf8:
            text = text[: declared.start(1)] + "UTF-8" + text[declared.end(1) :]
        # Without the mark, Excel and many players would go on reading it in the old encoding.
        needs_mark = is_legacy and not (declared or says_utf8)
        return text.encode("utf-8-sig" if needs_mark or self._encoding == "utf-8-sig" else "utf-8")
