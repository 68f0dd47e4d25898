"""Recent results for sentences, in memory only: typed text never reaches the disk."""

import threading
from collections.abc import Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache

Result = TypeVar("Result")
_ENTRY_CHARACTERS = 100  # What an entry takes beside its text.


class SentenceCache(Generic[Result]):
    def __init__(self, characters: int = 2_000_000) -> None:
        self._results: LRUCache[tuple[Hashable, str], tuple[Result, int]] = LRUCache(characters, lambda kept: kept[1])
        self._lock = threading.Lock()

    def get(self, scope: Hashable, sentence: str) -> Result | None:
        with self._lock:
            kept = self._results.get((scope, sentence))
        return kept[0] if kept else None

    def put(self, scope: Hashable, sentence: str, result: Result) -> None:
        size = len(sentence) + _ENTRY_CHARACTERS
        with self._lock:
            if size <= self._results.maxsize:
                self._results[scope, sentence] = result, size
