"""The zip archive that an Office file, an OpenDocument file or an EPUB is."""

import copy
import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from translator.formats.files import FileError, Left, ParsedFile, TextFile
from translator.formats.segments import Parsed, Translations, joined
from translator.formats.xml import DECLARATION, Xml

MOST_UNPACKED, MOST_MARKUP, MOST_MEMBERS = 500_000_000, 100_000_000, 20_000
_MEDIA_TYPES = {
    "application/vnd.oasis.opendocument.text": ".odt",
    "application/vnd.oasis.opendocument.presentation": ".odp",
    "application/vnd.oasis.opendocument.spreadsheet": ".ods",
    "application/epub+zip": ".epub",
}
_FOLDERS = {"word/": ".docx", "ppt/": ".pptx", "xl/": ".xlsx"}


class Archive:
    def __init__(self, content: bytes, suffix: str) -> None:
        self.left = Left()
        self._content, self._markup = content, 0
        self._translated: dict[str, tuple[TextFile, Parsed]] = {}
        with _reading():
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        members = self._zip.infolist()
        if len(members) > MOST_MEMBERS or sum(member.file_size for member in members) > MOST_UNPACKED:
            raise FileError(f"unpacks to over {MOST_UNPACKED // 10**6} MB, or over {MOST_MEMBERS:,} parts. Split it.")
        if any(member.flag_bits & 1 for member in members):
            raise FileError("has a password. Save a copy without one.")
        self.names = dict.fromkeys(sorted(self._zip.namelist(), key=_by_numbers))
        with _reading():
            damaged = self._zip.testzip()  # Now, and not when the translation is done.
        if damaged:
            raise FileError(f"is damaged: its part {damaged} cannot be unpacked.")
        if (kind := self._kind()) != suffix:
            raise FileError(f"is a {kind} file. Give it that name." if kind else f"is a zip archive, and no {suffix}.")

    def _kind(self) -> str | None:
        if "mimetype" in self.names:
            return _MEDIA_TYPES.get(self.head("mimetype").decode("latin-1").strip())
        folders = (kind for folder, kind in _FOLDERS.items() if any(name.startswith(folder) for name in self.names))
        return next(folders, None) if "[Content_Types].xml" in self.names else None

    def head(self, name: str) -> bytes:
        with self._zip.open(name) as member:
            return member.read(4096)

    def content(self, name: str) -> bytes:
        if name not in self.names:
            raise FileError(f"is damaged: it lacks its part {name}.")
        return self._zip.read(name)

    def text(self, name: str, declaration: re.Pattern[str] = DECLARATION, *, is_counted: bool = True) -> TextFile:
        if is_counted and name in self.names:
            self._count(self._zip.getinfo(name).file_size)
        return TextFile(self.content(name), declaration)

    def counted(self, markup: str) -> str:
        self._count(len(markup))
        return markup

    def _count(self, size: int) -> None:
        """What will be parsed has a lower limit, since that takes many times its size in memory."""
        self._markup += size
        if self._markup > MOST_MARKUP:
            raise FileError(f"unpacks to over {MOST_MARKUP // 10**6} MB of text and markup. Split it.")

    @contextmanager
    def editing(self, name: str) -> Iterator[Xml]:
        file = self.text(name)
        yield (xml := Xml(file.text))
        self.add(name, file, xml.parsed())

    def add(self, name: str, file: TextFile, parsed: Parsed) -> None:
        self._translated[name] = file, parsed

    def file(self, notes: Sequence[str] = (), settle: Callable[[Translations], Translations] = dict) -> ParsedFile:
        """`settle` may change the translations, once all are known."""
        members = [parsed for _, parsed in self._translated.values()]
        whole = Parsed([p for own in members for p in own.parts], [text for own in members for text in own.left])
        return ParsedFile(whole, lambda translations: self._write(settle(translations)), [*self.left.notes, *notes])

    def _write(self, translations: Translations) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(self._content)) as source, zipfile.ZipFile(packed, "w") as output:
            output.comment = source.comment
            for member in source.infolist():
                written = copy.copy(member)
                if member.filename in self._translated:
                    file, parsed = self._translated[member.filename]
                    output.writestr(written, file.encode(joined(parsed.parts, translations)))
                    continue
                if member.compress_size > 0.95 * member.file_size:  # Packing a photograph again takes long, in vain.
                    written.compress_type = zipfile.ZIP_STORED
                with source.open(member) as old, output.open(written, "w") as new:
                    shutil.copyfileobj(old, new)
        return packed.getvalue()


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError):
        raise FileError("is damaged or cut short: it cannot be unpacked.") from None


def _by_numbers(name: str) -> list[str]:
    """The second slide comes before the tenth."""
    return [part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
