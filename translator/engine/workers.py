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
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

from cachetools import LRUCache

Result = TypeVar("Result")

_WINDOW = 256  # Tasks that may be begun past a job's first unfinished one.
_BEGUN_AT_ONCE = 128
_SHORT_TASKS, _SHORT_SIZE = 4, 400  # A job that has asked for no more than this goes first.
_LONG_SHARE = 0.5  # However many short jobs come, long ones get this much time for each second of theirs.
_MOST_DEBT, _MOST_CREDIT = 0.05, 0.02  # Seconds of that time, so that neither kind saves up much.
_LEAST_TO_SHARE = 6
_STEPS_BETWEEN_ARRIVALS = 3  # Each arrival costs a pass through the encoder, however few arrive.
_SHORT_BATCHES, _LONG_BATCHES = 4, 2  # The most for each worker, which bounds memory.
_POLL_SECONDS = 0.05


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
class _Job:
    abandoned: threading.Event
    finished: queue.SimpleQueue[tuple[int, Any] | Exception] = field(default_factory=queue.SimpleQueue)
    waiting: dict[Hashable, list["_Entry"]] = field(default_factory=dict)  # By the kind of batch.
    answers: LRUCache[Request, Any] = field(default_factory=lambda: LRUCache(4 * _WINDOW))
    is_closed: bool = False
    tasks_asking: int = 0
    size_asked: int = 0
    served: float = 0
    has_unbegun: bool = True
    kinds_served: set[Hashable] = field(default_factory=set)

    @property
    def is_short(self) -> bool:
        return self.tasks_asking <= _SHORT_TASKS and self.size_asked <= _SHORT_SIZE

    @property
    def is_wanted(self) -> bool:
        return not (self.is_closed or self.abandoned.is_set())


@dataclass(eq=False)
class _Running(Generic[Result]):
    job: _Job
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
    arrivals: dict[Hashable, int] = field(default_factory=dict)  # The step at which each came, the first first.
    jobs: set[_Job] = field(default_factory=set)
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
        self._jobs: list[_Job] = []  # The oldest first.
        self._active: list[_Active] = []
        self._long_credit = -_MOST_DEBT
        self._lock = threading.Lock()

    def run(
        self, tasks: Iterable[Task[Result]], abandoned: threading.Event | None = None
    ) -> Generator[dict[int, Result], None, None]:
        """Yields results by their task's index as they come, and nothing now and then.

        Closing it, or setting `abandoned`, stops its work within a step. A request that fails raises in its task.
        """
        job, unbegun = _Job(abandoned or threading.Event()), enumerate(tasks)
        unfinished: dict[int, None] = {}
        begun = 0
        with self._lock:
            self._jobs.append(job)
        try:
            while True:
                room = min(_BEGUN_AT_ONCE, next(iter(unfinished), begun) + _WINDOW - begun)
                new = [_Running(job, index, task) for index, task in islice(unbegun, room)]
                begun += len(new)
                job.has_unbegun = len(new) == room
                unfinished |= dict.fromkeys(running.index for running in new)
                if not unfinished:
                    return
                self._advance(new)
                results = _collect(job, may_wait=not new)
                for index in results:
                    del unfinished[index]
                yield results
        finally:
            with self._lock:
                self._jobs.remove(job)
                job.is_closed = True
                job.waiting.clear()

    def finish(self, tasks: Iterable[Task[Result]]) -> list[Result]:
        results = {index: result for some in self.run(tasks) for index, result in some.items()}
        return [results[index] for index in range(len(results))]

    def stop(self) -> None:
        """For good. It returns when the steps under way have ended."""
        with self._lock:
            self._most_workers, workers = 0, list(self._workers)
        for worker in workers:
            worker.join()

    def _advance(self, ready: list[_Running[Any]]) -> None:
        """Runs each task up to its next requests that need a model, and puts those in line."""
        while ready:
            asking = [(running, requests) for running in ready if (requests := _next_requests(running)) is not None]
            with self._lock:
                for running, requests in asking:
                    _line_up(running, requests)
                ready = [running for running, _ in asking if not running.missing]
                while len(self._workers) < self._most_workers and len(ready) < len(asking):
                    self._workers.add(worker := threading.Thread(target=self._work, name="worker", daemon=True))
                    _AT_WORK.add(self)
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
            self._long_credit = min(max(credit, -_MOST_DEBT), _MOST_CREDIT)
            ready = self._deliver(active, answers)
        self._advance(ready)
        return True

    def _deliver(self, active: _Active, answers: Mapping[Any, Any]) -> list[_Running[Any]]:
        """Returns the tasks that have all their answers. Where several items failed together, each is tried alone."""
        ready = []
        for item, answer in answers.items():
            entries = [entry for entry in active.remove(item) if entry.running.job.is_wanted]
            if isinstance(answer, Exception) and len(answers) > 1:
                for entry in entries:
                    entry.running.job.waiting.setdefault((active.kind, item), []).append(entry)
            else:
                ready += [entry.running for entry in entries if _answer(entry, answer)]
        if not active.entries:
            self._active.remove(active)
        return ready

    def _drop_unwanted(self) -> None:
        for active in [a for a in self._active if not a.is_stepping and not all(job.is_wanted for job in a.jobs)]:
            assert active.batch
            for item, entries in list(active.entries.items()):
                if not any(entry.running.job.is_wanted for entry in entries):
                    active.batch.drop(item)
                    active.remove(item)
            active.jobs = {job for job in active.jobs if job.is_wanted}
            if not active.entries:
                self._active.remove(active)

    def _choose(self) -> tuple[_Active | None, list[Hashable]]:
        """The batch to step, and its new items. Short jobs go first, and never share a batch with long ones."""
        for is_short in (False, True) if self._long_credit > 0 else (True, False):
            active, newcomers = self._choose_among(is_short)
            if active:
                return active, newcomers
        return None, []

    def _choose_among(self, is_short: bool) -> tuple[_Active | None, list[Hashable]]:
        """Batches take turns. A new one costs a reading of the weights at each step, so requests rather join one."""
        active = [batch for batch in self._active if batch.is_short == is_short]
        due = min((batch for batch in active if not batch.is_stepping), key=lambda batch: batch.stepped, default=None)
        jobs = [job for job in self._jobs if job.waiting and job.is_short == is_short and job.is_wanted]
        jobs.sort(key=lambda job: job.served)
        if not due:
            return self._open(_next_kind(jobs[0]), jobs) if jobs else (None, [])
        for job in jobs:
            if (kind := _kind_without_a_batch(job, active)) is not None:
                if len(active) >= (_SHORT_BATCHES if is_short else _LONG_BATCHES) * self._most_workers:
                    return due, []  # Nobody joins meanwhile, or no batch would ever end.
                return self._open(kind, [job, *(other for other in jobs if other is not job)])
        if due.takes_arrivals and (waiting := [job for job in jobs if due.kind in job.waiting]):
            for groups in reversed(_cohorts(due.kind, waiting)):
                if due.has_room([group[0].request for group in groups]):
                    return due, _admit(due, groups)
        return due, []

    def _open(self, kind: Hashable, jobs: list[_Job]) -> tuple[_Active, list[Hashable]]:
        """It is the first job's turn. A text is read from its top, which therefore comes first.

        After that the longest requests do, so that no worker is left alone with them at the end.
        """
        job, cohorts = jobs[0], _cohorts(kind, jobs)
        is_from_top = job.has_unbegun or kind not in job.kinds_served
        first = min(job.waiting[kind], key=_place if is_from_top else lambda entry: -entry.request.size)
        groups = next(groups for groups in cohorts if any(first in group for group in groups))
        is_last = len(cohorts) == 1 and all(other.waiting.keys() <= {kind} for other in self._jobs)
        is_worker_free = len(self._active) + 1 < self._most_workers
        if is_last and self._most_workers > 1 and len(groups) >= _LEAST_TO_SHARE * (1 if is_worker_free else 4):
            groups = groups[: len(groups) * 2 // 5]  # The longer ones. Another worker would have nothing to do.
        self._active.append(active := _Active(kind, job.is_short, first.request.new_batch))
        return active, _admit(active, groups)


# Python ends a daemon thread at exit by unwinding it, which aborts the process if it is inside a library in C++.
_AT_WORK: weakref.WeakSet[Scheduler] = weakref.WeakSet()


@atexit.register
def _stop_all() -> None:
    for scheduler in list(_AT_WORK):
        scheduler.stop()


def _place(entry: _Entry) -> int:
    return entry.running.index


def _kind_without_a_batch(job: _Job, active: list[_Active]) -> Hashable:
    """None where the job can join batches that are under way, or is long and has one already."""
    if not job.is_short and any(job in batch.jobs for batch in active):
        return None
    for kind, entries in job.waiting.items():
        if not any(batch.kind == kind and batch.has_room([entries[0].request]) for batch in active):
            return kind
    return None


def _next_kind(job: _Job) -> Hashable:
    """The fullest batch first. But while a job has more to begin, its first sentence holds that up, and decides."""
    if job.has_unbegun:
        return min(job.waiting, key=lambda kind: min(map(_place, job.waiting[kind])))
    return max(job.waiting, key=lambda kind: _fullness(job.waiting[kind]))


def _fullness(entries: list[_Entry]) -> float:
    return min(1, sum(entry.request.size for entry in entries) / entries[0].request.room)


def _cohorts(kind: Hashable, jobs: list[_Job]) -> list[list[list[_Entry]]]:
    """The waiting entries in batches of like size, the longest first. Those that ask the same form one group."""
    groups: dict[Hashable, list[_Entry]] = defaultdict(list)
    for job in jobs:
        for entry in job.waiting.get(kind, ()):
            groups[entry.request.item].append(entry)
    ordered = sorted(groups.values(), key=lambda group: -group[0].request.size)
    cohorts = []
    while ordered:
        count = max(1, ordered[0][0].request.room // max(1, ordered[0][0].request.size))
        cohorts.append(ordered[:count])
        del ordered[:count]
    return cohorts


def _admit(active: _Active, groups: list[list[_Entry]]) -> list[Hashable]:
    """Returns the items that are new to the batch."""
    newcomers = [item for group in groups if (item := group[0].request.item) not in active.entries]
    active.arrivals |= dict.fromkeys(newcomers, active.steps)
    for group in groups:
        active.entries.setdefault(group[0].request.item, []).extend(group)
    taken = {entry for group in groups for entry in group}
    for job in {entry.running.job for entry in taken}:
        active.jobs.add(job)
        job.served = time.monotonic()
        job.kinds_served.add(active.kind)
        job.waiting[active.kind] = [entry for entry in job.waiting[active.kind] if entry not in taken]
        if not job.waiting[active.kind]:
            del job.waiting[active.kind]
    return newcomers


def _next_requests(running: _Running[Any]) -> list[Request] | None:
    """None where the task has ended, which its job is told."""
    try:
        if running.answers is None:
            return next(running.task)
        failure = next((answer for answer in running.answers if isinstance(answer, Exception)), None)
        return running.task.throw(failure) if failure else running.task.send(running.answers)
    except StopIteration as end:
        running.job.finished.put((running.index, end.value))
    except Exception as error:  # It is raised in the caller.
        running.job.finished.put(error)
    return None


def _line_up(running: _Running[Any], requests: list[Request]) -> None:
    job = running.job
    job.tasks_asking += running.answers is None
    running.answers, running.missing = [job.answers.get(request) for request in requests], 0
    for place, request in enumerate(requests):
        if running.answers[place] is None:
            running.missing += 1
            job.size_asked += request.size
            job.waiting.setdefault(request.new_batch, []).append(_Entry(running, place, request))


def _answer(entry: _Entry, answer: Any) -> bool:
    """Whether it was the last one that its task waited for."""
    running = entry.running
    assert running.answers is not None
    running.job.answers[entry.request] = running.answers[entry.place] = answer
    running.missing -= 1
    return not running.missing


def _collect(job: _Job, *, may_wait: bool) -> dict[int, Any]:
    try:
        first = job.finished.get(may_wait, _POLL_SECONDS)
    except queue.Empty:
        return {}
    results = {}
    for outcome in [first, *(job.finished.get() for _ in range(job.finished.qsize()))]:
        if isinstance(outcome, Exception):
            raise outcome
        results[outcome[0]] = outcome[1]
    return results
