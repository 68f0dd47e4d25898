"""The one way to stop work that nobody waits for any more."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from typing import TypeVar

Result = TypeVar("Result")


class Cancellation:
    """Any thread may cancel. The work then raises `concurrent.futures.CancelledError`, also where it is waiting."""

    def __init__(self) -> None:
        self._signal: Future[None] = Future()

    def cancel(self) -> None:
        self._signal.cancel()

    @property
    def is_cancelled(self) -> bool:
        return self._signal.cancelled()

    def check(self) -> None:
        if self.is_cancelled:
            raise CancelledError

    def each(self, items: Iterable[Result]) -> Iterator[Result]:
        for item in items:
            self.check()
            yield item

    def on_cancel(self, callback: Callable[[], object]) -> None:
        self._signal.add_done_callback(lambda _: callback())

    def wait_for(self, future: Future[Result]) -> Result:
        ended = threading.Event()
        future.add_done_callback(lambda _: ended.set())
        self.on_cancel(ended.set)
        ended.wait()
        self.check()
        return future.result()
