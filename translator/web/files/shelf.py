"""Keeps visitors' files, in memory only and for under an hour. Each is found by a secret key that its sender has."""

import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from translator.cancellation import Cancellation
from translator.errors import BusyError, NotFoundError, TooFastError

LIFETIME_SECONDS = 55 * 60
_MOST_BYTES, _MOST_BYTES_OF_A_VISITOR = 2_000_000_000, 600_000_000
_LEAST_BYTES = 500_000  # What even the smallest counts as, which bounds their number.
_GONE = "The file is no longer on the server, which deletes each within the hour. Add it again."


@dataclass(eq=False)
class KeptFile:
    name: str
    content: bytes
    visitor: str | None  # None where visitors have no limits of their own.
    size: int = 0  # In memory, with what has been made of it.
    job: Any = None  # The page's translation of it.
    deletion: Cancellation = field(default_factory=Cancellation)


class Shelf:
    def __init__(self, seconds: float = LIFETIME_SECONDS) -> None:
        self._seconds, self._lock = seconds, threading.RLock()
        self._files: dict[str, tuple[float, KeptFile]] = {}  # With when each is due to go, and so in that order.
        self._sweeper: threading.Thread | None = None

    def put(self, file: KeptFile) -> str:
        with self._lock:
            self.make_room(file, len(file.content))
            self._files[key := secrets.token_urlsafe(24)] = time.monotonic() + self._seconds, file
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
                raise TooFastError("You have too many files on the server. Remove one, or try again later.", 600)
            if sum(other.size for other in others) + size > _MOST_BYTES:
                raise BusyError("The server has no room for more files now. Try again later.")
            file.size = size

    def get(self, key: str) -> KeptFile:
        if not (found := self._files.get(key)):
            raise NotFoundError(_GONE)
        return found[1]

    def delete(self, key: str) -> None:
        with self._lock:
            found = self._files.pop(key, None)
        if found:
            found[1].deletion.cancel()
            found[1].content, found[1].job = b"", None

    def _sweep(self) -> None:
        """A file goes when it is due, whether or not anyone comes."""
        while True:
            with self._lock:
                if not self._files:
                    self._sweeper = None
                    return
                key, due = next((key, due) for key, (due, _) in self._files.items())
            time.sleep(max(0, due - time.monotonic()))
            self.delete(key)
