"""Runs several routes at once, and tells the caller how each stands."""

import logging
import queue
import threading
import traceback
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field

from translator.errors import TranslatorError
from translator.progress import Progress, Report
from translator.results import Sentence, Translation

Task = Callable[[Report, threading.Event], list[Translation]]  # The event is set once nobody waits for it.
_HEARTBEAT_SECONDS = 0.05


@dataclass(frozen=True)
class Translating(Progress):
    # By their place among all the documents' sentences. It goes on growing, so read it by key only.
    ready: Mapping[int, Sentence] = field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True)
class RouteState:
    """At work until it has either translations or an error."""

    progress: Progress | None = None
    translations: tuple[Translation, ...] | None = None
    error: TranslatorError | None = None

    @property
    def is_finished(self) -> bool:
        return self.translations is not None or self.error is not None


class _AbandonedError(Exception):
    pass


def run_side_by_side(tasks: Sequence[Task]) -> Generator[tuple[RouteState, ...], None, None]:
    """Yields all states whenever one changes, and now and then besides. One route's failure leaves the others.

    Closing the generator stops the translating; a download goes on, since its model will be wanted again.
    """
    changes: queue.SimpleQueue[tuple[int, RouteState]] = queue.SimpleQueue()
    abandoned = threading.Event()

    def work(index: int, task: Task) -> None:
        def report(progress: Progress) -> None:
            if not abandoned.is_set():
                changes.put((index, RouteState(progress)))
            elif progress.is_pause or progress.is_shared:
                raise _AbandonedError

        try:
            changes.put((index, RouteState(translations=tuple(task(report, abandoned)))))
        except TranslatorError as error:
            changes.put((index, RouteState(error=error)))
        except _AbandonedError:
            pass
        except Exception as error:
            changes.put((index, RouteState(error=internal_error(error))))

    for index, task in enumerate(tasks):
        threading.Thread(target=work, args=(index, task), daemon=True).start()
    states = [RouteState()] * len(tasks)
    try:
        while not all(state.is_finished for state in states):
            for index, change in _drain(changes):
                states[index] = change
            yield tuple(states)
    finally:
        abandoned.set()


def internal_error(error: Exception) -> TranslatorError:
    """A fault of ours. Its place is logged, but not its message, which could quote the text."""
    name = type(error).__name__
    logging.getLogger(__name__).error("%s in\n%s", name, "".join(traceback.format_tb(error.__traceback__)))
    failure = TranslatorError(f"The translator met a fault of its own ({name}). Please report it, with the log.")
    failure.__cause__ = error
    return failure


def _drain(changes: queue.SimpleQueue[tuple[int, RouteState]]) -> list[tuple[int, RouteState]]:
    try:
        first = changes.get(timeout=_HEARTBEAT_SECONDS)
    except queue.Empty:
        return []
    return [first, *(changes.get() for _ in range(changes.qsize()))]
