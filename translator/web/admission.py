"""How much work the server takes on at once. Past that, a visitor is told so rather than kept waiting."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from translator.errors import BusyError, TooFastError

MOST_TEXTS, MOST_CHARACTERS, MOST_OF_A_REQUEST = 32, 50_000, 200_000
MOST_BYTES = 3_000_000  # The most text that a request may hold, with each character escaped at its longest.
_MOST_LONG_TEXTS, _MOST_LONG_CHARACTERS = 12, 300_000
_LONG = 1_000  # Characters. Long texts never take the places of short ones.
_MOST_OF_A_VISITOR, _MOST_LONG_OF_A_VISITOR = 20, 3


class Places:
    """For work with files, which has places of its own, so that it keeps no typed text waiting."""

    def __init__(self, most: int, most_of_a_visitor: int) -> None:
        self._most, self._most_of_a_visitor = most, most_of_a_visitor
        self._visitors: list[str | None] = []
        self._lock = threading.Lock()

    @contextmanager
    def take(self, visitor: str | None) -> Iterator[None]:
        with self._lock:
            if visitor and self._visitors.count(visitor) >= self._most_of_a_visitor:
                raise TooFastError("You have too many files under way. Wait for them, and try again.", 30)
            if len(self._visitors) >= self._most:
                raise BusyError("The server is busy with other files. Try again in a few minutes.")
            self._visitors.append(visitor)
        try:
            yield
        finally:
            with self._lock:
                self._visitors.remove(visitor)


class Admission:
    def __init__(self) -> None:
        self._texts: list[tuple[int, str | None]] = []
        self._lock = threading.Lock()

    @property
    def texts_under_way(self) -> int:
        return len(self._texts)

    @contextmanager
    def place(self, characters: int, visitor: str | None = None) -> Iterator[None]:
        """A visitor who is named cannot take all the places."""
        with self._lock:
            wanted = [*self._texts, (characters, visitor)]
            long = [length for length, _ in wanted if length > _LONG]
            own = [length for length, owner in wanted if visitor and owner == visitor]
            own_long = [length for length in own if length > _LONG]
            if (
                len(own) > _MOST_OF_A_VISITOR
                or len(own_long) > _MOST_LONG_OF_A_VISITOR
                or sum(own_long) > MOST_OF_A_REQUEST
            ):
                raise TooFastError("You have too many texts under way. Wait for them, and try again.", 5)
            if len(wanted) > MOST_TEXTS:
                raise BusyError("The server is busy. Try again in a moment.")
            if len(long) > _MOST_LONG_TEXTS or sum(long) > _MOST_LONG_CHARACTERS:
                raise BusyError("The server is busy with long texts. Try again in a minute, or with a paragraph.")
            self._texts = wanted
        try:
            yield
        finally:
            with self._lock:
                self._texts.remove((characters, visitor))
