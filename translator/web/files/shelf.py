"""Keeps visitors' files, in memory only and for under an hour. Each is found by a secret key that its sender has."""

import gc
import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from translator.cancellation import Cancellation
from translator.errors import BusyError, NotFoundError, TooFastError

LIFETIME_SECONDS, _SWEEP_SECONDS = 55 * 60, 60
_MOST_BYTES, _MOST_BYTES_OF_A_VISITOR = 2_000_000_000, 600_000_000
_LEAST_BYTES = 50_000  # What even the smallest counts as, which bounds their number.
GONE = "The file is no longer on the server, which deletes each within the hour. Add it again."


@dataclass(eq=False)
class KeptFile:
    name: str
    content: bytes
    visitor: str | None  # None where visitors have no limits of their own.
    size: int = 0  # In memory, with what has been made of it.
    is_counted: bool = False  # Against its sender's rate, which happens once.
    job: Any = None  # The page's translation of it.
    deletion: Cancellation = field(default_factory=Cancellation)


class Shelf:
    def __init__(self, seconds: float = LIFETIME_SECONDS) -> None:
        self._seconds, self._lock = seconds, threading.RLock()
        self._files: dict[str, tuple[float, KeptFile]] = {}  # With when each is due to go.
        self._has_remains = False
        self._sweeper: threading.Thread | None = None

    def put(self, file: KeptFile) -> str:
        with self._lock:
            self.make_room(file, len(file.content))
            self._files[key := secrets.token_urlsafe(24)] = time.monotonic() + self._seconds, file
            self._has_remains = True
            if not self._sweeper:
                self._sweeper = threading.Thread(target=self._sweep, daemon=True)
                self._sweeper.start()
        return key

    def make_room(self, file: KeptFile, size: int) -> None:
        """Nobody's file is pushed out for another's."""
        with self._lock:
            others, size = [other for _, other in self._files.values() if other is not file], max(size, _LEAST_BYTES)
            own = sum(other.size for other in others if file.visitor and other.visitor == file.visitor)
            if own and own + size > _MOST_BYTES_OF_A_VISITOR:
                raise TooFastError("Your files of the last hour take all the room that you have. Try again later.", 600)
            if sum(other.size for other in others) + size > _MOST_BYTES:
                raise BusyError("The server has no room for more files now. Try again later.")
            file.size = size

    def get(self, key: str) -> KeptFile:
        if not (found := self._files.get(key)):
            raise NotFoundError(GONE)
        return found[1]

    def delete(self, key: str) -> None:
        with self._lock:
            found = self._files.pop(key, None)
        if found:
            found[1].deletion.cancel()
            found[1].content, found[1].job, self._has_remains = b"", None, True

    def _sweep(self) -> None:
        """A file goes when it is due, whether or not anyone comes."""
        is_empty = False
        while not is_empty:
            time.sleep(min(_SWEEP_SECONDS, self._seconds))
            with self._lock:
                for key in [key for key, (due, _) in self._files.items() if due <= time.monotonic()]:
                    self.delete(key)
                has_remains, self._has_remains, is_empty = self._has_remains, False, not self._files
                self._sweeper = None if is_empty else self._sweeper
            if has_remains:
                gc.collect()  # A translation's parts refer to each other, and an idle server would never free them.
