"""What a table is read from: an upload in memory, or a file on disk that may be larger than memory."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from io import BufferedIOBase, TextIOWrapper
from pathlib import Path
from typing import BinaryIO, cast

from translator.decoding import encoding_of
from translator.errors import InputError
from translator.tables.uploads import Upload, newline_of, open_file, read_file, suffix_of

_SAMPLE_BYTES = 4_000_000


class LargeFile:
    def __init__(self, path: Path) -> None:
        self.path, self.name, self.suffix = path, str(path), suffix_of(path.name)

    def head(self, size: int) -> bytes:
        with self._opened() as stream:
            return stream.read(size)

    def stream(self) -> Iterator[str]:
        """Bytes that fit no letter come as lone surrogates, so that one bad row does not stop a corpus."""
        encoding, newline = self._form
        with (
            self._opened() as stream,
            TextIOWrapper(cast(BinaryIO, stream), encoding, errors="surrogateescape", newline=newline) as lines,
        ):
            yield from lines

    @cached_property
    def _form(self) -> tuple[str, str]:
        encoding = encoding_of(sample := self.head(_SAMPLE_BYTES)) or "utf-8"
        return encoding, newline_of(sample.decode(encoding, errors="replace"))

    @contextmanager
    def _opened(self) -> Iterator[BufferedIOBase]:
        try:
            with open_file(self.path) as stream:
                yield gzip.GzipFile(fileobj=stream) if self.path.suffix.lower() == ".gz" else stream
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(f"{self.name} is cut short, or is no gzip file.") from None
        except UnicodeDecodeError as error:
            raise InputError(f"{self.name} is {error.encoding.upper()} text, but is damaged or cut short.") from None
        except OSError as error:
            raise InputError(f"{self.name} cannot be read: {error.strerror}.") from None


Source = Upload | LargeFile


def in_memory(source: Source) -> Upload:
    return source if isinstance(source, Upload) else read_file(source.path)
