"""Decides what the cores do next, for all models and callers. It knows nothing of models or text.

A task is a generator: it yields its requests to models, and is sent the answers. A worker is a thread that takes one
step of one batch, advances the tasks which that step answered, and then chooses again.
"""

import atexit
import queue
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

from cachetools import LRUCache

from translator.cancellation import Cancellation

Result = TypeVar("Result")

_WINDOW = 256  # Tasks that may be begun past a caller's first unfinished one.
_BEGUN_AT_ONCE = 128
_SHORT_TASKS, _SHORT_SIZE = 4, 400  # A caller who has requested no more than this goes first.
_LONG_SHARE = 0.5  # However many short callers come, long ones get this much time for each second of theirs.
_MOST_AHEAD, _MOST_BEHIND = 0.05, 0.02  # Seconds by which long callers may be ahead of that share, or behind.
_LEAST_TO_SHARE = 6
_STEPS_BETWEEN_ARRIVALS = 3  # Each arrival costs a pass through the encoder, however few arrive.
_SHORT_BATCHES, _LONG_BATCHES = 4, 2  # The most for each worker, which bounds memory.


class Batch(Protocol):
    is_open: bool  # To more items.

    def add(self, items: Sequence[Any]) -> None: ...

    def drop(self, item: Any) -> None: ...

    def advance(self) -> Mapping[Any, Any]:
        """Takes one step, and returns the answers for the items that it finished."""


@dataclass(frozen=True)
class Request:
    new_batch: Callable[[], Batch]  # Requests that agree in this may share a batch.
    item: Hashable
    size: int
    room: int  # For sizes in a batch, each counted as the largest.


Task = Generator[list[Request], list[Any], Result]


@dataclass(eq=False)
class _Caller:
    """One call of `Scheduler.run`."""

    cancellation: Cancellation
    finished: queue.SimpleQueue[tuple[int, Any] | Exception] = field(default_factory=queue.SimpleQueue)
    waiting: dict[Hashable, list["_Entry"]] = field(default_factory=dict)  # By the kind of batch.
    answers: LRUCache[Request, Any] = field(default_factory=lambda: LRUCache(4 * _WINDOW))
    is_closed: bool = False
    tasks_requesting: int = 0
    size_requested: int = 0
    served: float = 0
    has_unbegun: bool = True
    kinds_served: set[Hashable] = field(default_factory=set)

    @property
    def is_short(self) -> bool:
        return self.tasks_requesting <= _SHORT_TASKS and self.size_requested <= _SHORT_SIZE

    @property
    def is_wanted(self) -> bool:
        return not (self.is_closed or self.cancellation.is_cancelled)


@dataclass(eq=False)
class _Running(Generic[Result]):
    caller: _Caller
    index: int
    task: Task[Result]
    answers: list[Any] | None = None
    missing: int = 0


@dataclass(frozen=True, eq=False)
class _Entry:
    running: _Running[Any]
    place: int
    request: Request


@dataclass(eq=False)
class _Active:
    """A batch under way, with those who wait for it."""

    kind: Hashable
    is_short: bool
    new_batch: Callable[[], Batch]
    batch: Batch | None = None
    entries: dict[Hashable, list[_Entry]] = field(default_factory=dict)  # By item.
    arrivals: dict[Hashable, int] = field(default_factory=dict)  # The step at which each came, in order of arrival.
    callers: set[_Caller] = field(default_factory=set)
    steps: int = 0
    is_stepping: bool = False
    stepped: float = 0

    def remove(self, item: Hashable) -> list[_Entry]:
        del self.arrivals[item]
        return self.entries.pop(item)

    def has_room(self, requests: list[Request]) -> bool:
        """Newcomers are padded to the longest source and to what the oldest item has written."""
        if not (self.batch and self.batch.is_open):
            return False
        present = [entries[0].request for entries in self.entries.values()]
        age = self.steps - next(iter(self.arrivals.values()))
        largest = max(request.size for request in (*present, *requests))
        room, is_thin = requests[0].room, 4 * sum(request.size for request in present) <= requests[0].room
        return (self.is_short or is_thin) and (len(present) + len(requests)) * (largest + age // 2) <= room

    @property
    def takes_arrivals(self) -> bool:
        return not self.is_stepping and self.steps - next(reversed(self.arrivals.values())) >= _STEPS_BETWEEN_ARRIVALS


class Scheduler:
    def __init__(self, workers: int) -> None:
        self._most_workers = workers
        self._workers: set[threading.Thread] = set()
        self._callers: list[_Caller] = []  # The oldest first.
        self._active: list[_Active] = []
        self._long_credit = -_MOST_AHEAD
        self._lock = threading.Lock()
        self._exit_hook: object = None

    def run(
        self, tasks: Iterable[Task[Result]], cancellation: Cancellation | None = None
    ) -> Generator[dict[int, Result], None, None]:
        """Yields results by their task's index as they come, and once, perhaps none, after beginning more tasks.

        Closing or cancelling it stops its work within a step. A request that fails raises in its task.
        """
        caller, unbegun = _Caller(cancellation or Cancellation()), enumerate(tasks)
        finished = caller.finished
        caller.cancellation.on_cancel(lambda: finished.put(CancelledError()))
        unfinished: dict[int, None] = {}
        begun = 0
        with self._lock:
            self._callers.append(caller)
        try:
            while True:
                room = min(_BEGUN_AT_ONCE, next(iter(unfinished), begun) + _WINDOW - begun)
                new = [_Running(caller, index, task) for index, task in islice(unbegun, room)]
                begun += len(new)
                caller.has_unbegun = len(new) == room
                unfinished |= dict.fromkeys(running.index for running in new)
                if not unfinished:
                    return
                self._advance(new)
                results = _collect(caller, may_wait=not new)
                for index in results:
                    del unfinished[index]
                yield results
        finally:
            with self._lock:
                self._callers.remove(caller)
                caller.is_closed = True
                caller.waiting.clear()

    def finish(self, tasks: Iterable[Task[Result]]) -> list[Result]:
        results = {index: result for some in self.run(tasks) for index, result in some.items()}
        return [results[index] for index in range(len(results))]

    def stop(self) -> None:
        """Takes no further step, and returns when those under way have ended."""
        with self._lock:
            self._most_workers, workers = 0, list(self._workers)
        for worker in workers:
            worker.join()

    def _advance(self, ready: list[_Running[Any]]) -> None:
        """Runs each task up to its next requests that need a model, and puts those in line."""
        while ready:
            requesting = [(running, requests) for running in ready if (requests := _next_requests(running)) is not None]
            with self._lock:
                for running, requests in requesting:
                    _line_up(running, requests)
                ready = [running for running, _ in requesting if not running.missing]
                while len(self._workers) < self._most_workers and len(ready) < len(requesting):
                    self._workers.add(worker := threading.Thread(target=self._work, name="worker", daemon=True))
                    self._exit_hook = self._exit_hook or atexit.register(_stop_if_alive, weakref.ref(self))
                    worker.start()

    def _work(self) -> None:
        while self._take_step():
            pass

    def _take_step(self) -> bool:
        with self._lock:
            self._drop_unwanted()
            active, newcomers = self._choose() if self._most_workers else (None, [])
            if not active:
                self._workers.remove(threading.current_thread())
                return False
            active.is_stepping, started = True, time.monotonic()
        try:
            active.batch = active.batch or active.new_batch()
            active.batch.add(newcomers)
            answers = active.batch.advance()
        except Exception as error:
            answers = dict.fromkeys(active.entries, error)
        with self._lock:
            active.is_stepping, active.stepped, active.steps = False, time.monotonic(), active.steps + 1
            credit = self._long_credit + (active.stepped - started) * (_LONG_SHARE if active.is_short else -1)
            self._long_credit = min(max(credit, -_MOST_AHEAD), _MOST_BEHIND)
            ready = self._deliver(active, answers)
        self._advance(ready)
        return True

    def _deliver(self, active: _Active, answers: Mapping[Any, Any]) -> list[_Running[Any]]:
        """Returns the tasks that have all their answers. Where several items failed together, each is tried alone."""
        ready = []
        for item, answer in answers.items():
            entries = [entry for entry in active.remove(item) if entry.running.caller.is_wanted]
            if isinstance(answer, Exception) and len(answers) > 1:
                for entry in entries:
                    entry.running.caller.waiting.setdefault((active.kind, item), []).append(entry)
            else:
                ready += [entry.running for entry in entries if _answer(entry, answer)]
        if not active.entries:
            self._active.remove(active)
        return ready

    def _drop_unwanted(self) -> None:
        for active in [
            a for a in self._active if not a.is_stepping and not all(caller.is_wanted for caller in a.callers)
        ]:
            assert active.batch
            for item, entries in list(active.entries.items()):
                if not any(entry.running.caller.is_wanted for entry in entries):
                    active.batch.drop(item)
                    active.remove(item)
            active.callers = {caller for caller in active.callers if caller.is_wanted}
            if not active.entries:
                self._active.remove(active)

    def _choose(self) -> tuple[_Active | None, list[Hashable]]:
        """The batch to step, and its new items. Short callers go first, and never share a batch with long ones."""
        for is_short in (False, True) if self._long_credit > 0 else (True, False):
            active, newcomers = self._choose_among(is_short)
            if active:
                return active, newcomers
        return None, []

    def _choose_among(self, is_short: bool) -> tuple[_Active | None, list[Hashable]]:
        """Batches take turns. A new one costs a reading of the weights at each step, so requests rather join one."""
        active = [batch for batch in self._active if batch.is_short == is_short]
        due = min((batch for batch in active if not batch.is_stepping), key=lambda batch: batch.stepped, default=None)
        callers = [
            caller for caller in self._callers if caller.waiting and caller.is_short == is_short and caller.is_wanted
        ]
        callers.sort(key=lambda caller: caller.served)
        if not due:
            return self._open(_next_kind(callers[0]), callers) if callers else (None, [])
        for caller in callers:
            if (kind := _kind_without_a_batch(caller, active)) is not None:
                if len(active) >= (_SHORT_BATCHES if is_short else _LONG_BATCHES) * self._most_workers:
                    return due, []  # Nobody joins meanwhile, or no batch would ever end.
                return self._open(kind, [caller, *(other for other in callers if other is not caller)])
        if due.takes_arrivals and (waiting := [caller for caller in callers if due.kind in caller.waiting]):
            for groups in reversed(_by_size(due.kind, waiting)):
                if due.has_room([group[0].request for group in groups]):
                    return due, _admit(due, groups)
        return due, []

    def _open(self, kind: Hashable, callers: list[_Caller]) -> tuple[_Active, list[Hashable]]:
        """It is the first caller's turn. A text is read from its top, which therefore comes first.

        After that the longest requests do, so that no worker is left alone with them at the end.
        """
        caller, buckets = callers[0], _by_size(kind, callers)
        is_from_top = caller.has_unbegun or kind not in caller.kinds_served
        first = min(caller.waiting[kind], key=_place if is_from_top else lambda entry: -entry.request.size)
        groups = next(groups for groups in buckets if any(first in group for group in groups))
        is_last = len(buckets) == 1 and all(other.waiting.keys() <= {kind} for other in self._callers)
        is_worker_free = len(self._active) + 1 < self._most_workers
        if is_last and self._most_workers > 1 and len(groups) >= _LEAST_TO_SHARE * (1 if is_worker_free else 4):
            groups = groups[: len(groups) * 2 // 5]  # The longer ones. Another worker would have nothing to do.
        self._active.append(active := _Active(kind, caller.is_short, first.request.new_batch))
        return active, _admit(active, groups)


def _stop_if_alive(reference: weakref.ref[Scheduler]) -> None:
    """Python ends a daemon thread at exit by unwinding it, which aborts the process inside a library in C++."""
    if scheduler := reference():
        scheduler.stop()


def _place(entry: _Entry) -> int:
    return entry.running.index


def _kind_without_a_batch(caller: _Caller, active: list[_Active]) -> Hashable:
    """None where the caller can join batches that are under way, or is long and has one already."""
    if not caller.is_short and any(caller in batch.callers for batch in active):
        return None
    for kind, entries in caller.waiting.items():
        if not any(batch.kind == kind and batch.has_room([entries[0].request]) for batch in active):
            return kind
    return None


def _next_kind(caller: _Caller) -> Hashable:
    """The fullest batch first. But while a caller has more to begin, its first sentence holds that up, and decides."""
    if caller.has_unbegun:
        return min(caller.waiting, key=lambda kind: min(map(_place, caller.waiting[kind])))
    return max(caller.waiting, key=lambda kind: _fullness(caller.waiting[kind]))


def _fullness(entries: list[_Entry]) -> float:
    return min(1, sum(entry.request.size for entry in entries) / entries[0].request.room)


def _by_size(kind: Hashable, callers: list[_Caller]) -> list[list[list[_Entry]]]:
    """The waiting entries in batches of like size, the longest first. Those for the same item form one group."""
    groups: dict[Hashable, list[_Entry]] = defaultdict(list)
    for caller in callers:
        for entry in caller.waiting.get(kind, ()):
            groups[entry.request.item].append(entry)
    ordered = sorted(groups.values(), key=lambda group: -group[0].request.size)
    buckets = []
    while ordered:
        count = max(1, ordered[0][0].request.room // max(1, ordered[0][0].request.size))
        buckets.append(ordered[:count])
        del ordered[:count]
    return buckets


def _admit(active: _Active, groups: list[list[_Entry]]) -> list[Hashable]:
    """Returns the items that are new to the batch."""
    newcomers = [item for group in groups if (item := group[0].request.item) not in active.entries]
    active.arrivals |= dict.fromkeys(newcomers, active.steps)
    for group in groups:
        active.entries.setdefault(group[0].request.item, []).extend(group)
    taken = {entry for group in groups for entry in group}
    for caller in {entry.running.caller for entry in taken}:
        active.callers.add(caller)
        caller.served = time.monotonic()
        caller.kinds_served.add(active.kind)
        caller.waiting[active.kind] = [entry for entry in caller.waiting[active.kind] if entry not in taken]
        if not caller.waiting[active.kind]:
            del caller.waiting[active.kind]
    return newcomers


def _next_requests(running: _Running[Any]) -> list[Request] | None:
    """None where the task has ended, which its caller is told."""
    try:
        if running.answers is None:
            return next(running.task)
        failure = next((answer for answer in running.answers if isinstance(answer, Exception)), None)
        return running.task.throw(failure) if failure else running.task.send(running.answers)
    except StopIteration as end:
        running.caller.finished.put((running.index, end.value))
    except Exception as error:  # It is raised in the caller.
        running.caller.finished.put(error)
    return None


def _line_up(running: _Running[Any], requests: list[Request]) -> None:
    caller = running.caller
    caller.tasks_requesting += running.answers is None
    running.answers, running.missing = [caller.answers.get(request) for request in requests], 0
    for place, request in enumerate(requests):
        if running.answers[place] is None:
            running.missing += 1
            caller.size_requested += request.size
            caller.waiting.setdefault(request.new_batch, []).append(_Entry(running, place, request))


def _answer(entry: _Entry, answer: Any) -> bool:
    """Whether it was the last one that its task waited for."""
    running = entry.running
    assert running.answers is not None
    running.caller.answers[entry.request] = running.answers[entry.place] = answer
    running.missing -= 1
    return not running.missing


def _collect(caller: _Caller, *, may_wait: bool) -> dict[int, Any]:
    try:
        first = caller.finished.get(block=may_wait)
    except queue.Empty:
        return {}
    results = {}
    for outcome in [first, *(caller.finished.get() for _ in range(caller.finished.qsize()))]:
        if isinstance(outcome, Exception):
            raise outcome
        results[outcome[0]] = outcome[1]
    return results
