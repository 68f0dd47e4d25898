"""Recent sentence translations, in memory only: typed text never reaches the disk."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from cachetools import LRUCache

Result = TypeVar("Result")


class SentenceCache(Generic[Result]):
    def __init__(self, capacity: int = 20_000) -> None:
        self._results: LRUCache[tuple[Hashable, str], Result] = LRUCache(capacity)
        self._lock = threading.Lock()

    def translate(
        self, scope: Hashable, sentences: Sequence[str], work: Callable[[list[str]], list[Result]]
    ) -> list[Result]:
        """One result per sentence. `work` gets each sentence that is new to `scope`, once."""
        with self._lock:
            known = {text: self._results[scope, text] for text in sentences if (scope, text) in self._results}
        if new := [text for text in dict.fromkeys(sentences) if text not in known]:
            fresh = dict(zip(new, work(new), strict=True))
            known |= fresh
            with self._lock:
                self._results.update({(scope, text): result for text, result in fresh.items()})
        return [known[text] for text in sentences]
