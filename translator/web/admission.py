"""How much work the server takes on at once. Past that, a visitor is told so rather than kept waiting."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from translator.errors import BusyError

MOST_TEXTS = 64
_MOST_LONG_TEXTS, _MOST_LONG_CHARACTERS = 16, 200_000
_LONG = 1_000  # Characters. Long texts never take the places of short ones.


class Admission:
    def __init__(self) -> None:
        self._lengths: list[int] = []
        self._lock = threading.Lock()

    @contextmanager
    def place(self, characters: int) -> Iterator[None]:
        with self._lock:
            long = [length for length in (*self._lengths, characters) if length > _LONG]
            if len(self._lengths) >= MOST_TEXTS:
                raise BusyError("The server is busy. Try again in a moment.")
            if len(long) > _MOST_LONG_TEXTS or sum(long) > _MOST_LONG_CHARACTERS:
                raise BusyError("The server is busy with long texts. Try again in a minute, or with a paragraph.")
            self._lengths.append(characters)
        try:
            yield
        finally:
            with self._lock:
                self._lengths.remove(characters)
