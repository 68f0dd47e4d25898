"""A file's bytes, within a limit."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BufferedReader, StringIO
from pathlib import Path, PurePath
from typing import IO

from translator.decoding import decode
from translator.errors import InputError

MAX_BYTES = 20 * 2**20
MAX_ROWS = 50_000


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    def head(self, size: int) -> bytes:
        return self.content[:size]

    def text(self) -> str:
        return self._text

    def stream(self) -> Iterator[str]:
        """The lines, with their ends."""
        return StringIO(self._text, newline=newline_of(self._text))

    def lines(self) -> list[str]:
        """Without their ends, and without the empty ones that end the file."""
        text = self._text.rstrip("\r\n")
        return [line.rstrip("\r\n") for line in StringIO(text, newline=newline_of(text))] or [""]

    @cached_property
    def _text(self) -> str:
        return decode(self.content, self.name)[0]


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def newline_of(text: str) -> str:
    """As `open` takes it. A stray carriage return ends no line, so that aligned files stay aligned."""
    return "" if len(re.findall(r"\r(?![\r\n])", text)) > text.count("\n") else "\n"


def read_upload(name: str, stream: IO[bytes], limit: int = MAX_BYTES) -> Upload:
    try:
        content = (gzip.GzipFile(fileobj=stream) if name.lower().endswith(".gz") else stream).read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{name} is damaged, or is no gzip file.") from None
    if len(content) > limit:
        raise InputError(f"{name} is over {limit // 2**20} MB. Use a smaller file.")
    if not content.strip():
        raise InputError(f"{name} is empty.")
    return Upload(name, content)


def open_file(path: Path) -> BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def read_file(path: Path) -> Upload:
    with open_file(path) as stream:
        return read_upload(path.name, stream)


def too_many_rows(upload: Upload) -> InputError:
    return InputError(f"{upload.name} has over {MAX_ROWS:,} rows. Use a sample of it.")
