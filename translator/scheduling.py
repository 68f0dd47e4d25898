"""Decides what the cores do next, for all models and callers. It knows nothing of models or text.

A task is a generator: it yields what it asks of models, and is sent the answers. A lane is a thread that runs one
batch at a time and then advances that batch's tasks itself, so their next asks are in line before it chooses again.
"""

import queue
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

Result = TypeVar("Result")
Operation = Callable[[list[Any]], Sequence[Any]]

_WINDOW = 256  # Tasks that may be begun past a job's first unfinished one.
_BEGUN_AT_ONCE = 64
_SHORT_TASKS, _SHORT_SIZE = 4, 1_000  # A job that has asked for no more than this goes first.
_PATIENCE_SECONDS = 1.0  # However many short jobs come, long ones get a batch this often.
_LEAST_TO_SHARE = 8
_MOST_PASSINGS = 3
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Ask:
    operation: Operation
    item: Hashable
    size: int
    room: int  # For sizes in a batch of this operation, each counted as the largest.
    band: int = 0

    @property
    def line(self) -> Hashable:
        """Asks of one line may share a batch."""
        return self.operation, self.band


Task = Generator[list[Ask], list[Any], Result]


@dataclass(eq=False)
class _Job:
    finished: queue.SimpleQueue[tuple[int, Any] | Exception] = field(default_factory=queue.SimpleQueue)
    waiting: dict[Hashable, list["_Entry"]] = field(default_factory=dict)
    answers: LRUCache[Ask, Any] = field(default_factory=lambda: LRUCache(4 * _WINDOW))
    tasks_asking: int = 0
    size_asked: int = 0
    served: float = 0
    top_passed_over: int = 0

    @property
    def is_short(self) -> bool:
        return self.tasks_asking <= _SHORT_TASKS and self.size_asked <= _SHORT_SIZE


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
    ask: Ask


class Scheduler:
    def __init__(self, lanes: int) -> None:
        self._lanes, self._open_lanes, self._busy_lanes = lanes, 0, 0
        self._jobs: list[_Job] = []  # The oldest first.
        self._long_served = 0.0
        self._lock = threading.Lock()

    def run(self, tasks: Iterable[Task[Result]]) -> Generator[dict[int, Result], None, None]:
        """Yields results by their task's index as they come, and nothing now and then. Closing it drops the rest."""
        job, unbegun = _Job(), enumerate(tasks)
        unfinished: dict[int, None] = {}
        begun = 0
        with self._lock:
            self._jobs.append(job)
        try:
            while True:
                room = min(_BEGUN_AT_ONCE, next(iter(unfinished), begun) + _WINDOW - begun)
                new = [_Running(job, index, task) for index, task in islice(unbegun, room)]
                begun += len(new)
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
                job.waiting.clear()

    def finish(self, tasks: Iterable[Task[Result]]) -> list[Result]:
        results = {index: result for some in self.run(tasks) for index, result in some.items()}
        return [results[index] for index in range(len(results))]

    def _advance(self, ready: list[_Running[Any]]) -> None:
        """Runs each task up to its next asks that need a model, and puts those in line."""
        while ready:
            asking = [(running, asks) for running in ready if (asks := _next_asks(running)) is not None]
            with self._lock:
                for running, asks in asking:
                    _line_up(running, asks)
                ready = [running for running, _ in asking if not running.missing]
                while self._open_lanes < self._lanes and len(ready) < len(asking):
                    self._open_lanes += 1
                    threading.Thread(target=self._work, name="lane", daemon=True).start()

    def _work(self) -> None:
        while self._run_batch():
            pass

    def _run_batch(self) -> bool:
        with self._lock:
            if not (batch := self._take_batch()):
                self._open_lanes -= 1
                return False
            self._busy_lanes += 1
        items = list(dict.fromkeys(entry.ask.item for entry in batch))
        try:
            answers = dict(zip(items, batch[0].ask.operation(items), strict=True))
        except Exception as error:  # It is raised in the callers.
            for job in {entry.running.job for entry in batch}:
                job.finished.put(error)
            batch = []
        with self._lock:
            self._busy_lanes -= 1
            wanted = [entry for entry in batch if entry.running.job in self._jobs]
            ready = [entry.running for entry in wanted if _answer(entry, answers[entry.ask.item])]
        self._advance(ready)
        return True

    def _take_batch(self) -> list[_Entry]:
        """Short jobs in the order they came, then long ones in turn. Only jobs of one kind share a batch."""
        now = time.monotonic()
        short = [job for job in self._jobs if job.waiting and job.is_short]
        long = sorted((job for job in self._jobs if job.waiting and not job.is_short), key=lambda job: job.served)
        jobs = long if long and (not short or now - self._long_served > _PATIENCE_SECONDS) else short
        if not jobs:
            return []
        if jobs is long:
            jobs[0].served = self._long_served = now
        line = _next_line(jobs[0])
        first = min(jobs[0].waiting[line], key=lambda entry: entry.running.index)
        batch = _like(first, [entry for job in jobs for entry in job.waiting.get(line, ())])
        is_all = len(batch) == sum(len(entries) for job in self._jobs for entries in job.waiting.values())
        if is_all and len(batch) >= _LEAST_TO_SHARE and self._busy_lanes + 1 < self._lanes:
            batch = batch[: len(batch) // 2]  # Another lane would stand idle.
        taken = set(batch)
        for job in {entry.running.job for entry in batch}:
            job.waiting[line] = [entry for entry in job.waiting[line] if entry not in taken]
            if not job.waiting[line]:
                del job.waiting[line]
        return batch


def _next_line(job: _Job) -> Hashable:
    """The fullest, and of those the latest step. But a text is read from its top, which must not come last."""
    fullest = max(reversed(job.waiting), key=lambda line: _fullness(job.waiting[line]))
    topmost = min(job.waiting, key=lambda line: min(entry.running.index for entry in job.waiting[line]))
    job.top_passed_over = 0 if fullest == topmost or job.top_passed_over == _MOST_PASSINGS else job.top_passed_over + 1
    return fullest if job.top_passed_over else topmost


def _fullness(entries: list[_Entry]) -> float:
    return min(1, sum(entry.ask.size for entry in entries) / entries[0].ask.room)


def _like(first: _Entry, entries: list[_Entry]) -> list[_Entry]:
    """A batch of `first` and the entries nearest to it in size, with any that ask the very same."""
    alike: dict[Ask, list[_Entry]] = defaultdict(list, {first.ask: []})
    for entry in entries:
        alike[entry.ask].append(entry)
    batch: list[_Entry] = []
    largest = 0
    for count, ask in enumerate(sorted(alike, key=lambda ask: abs(ask.size - first.ask.size)), start=1):
        largest = max(largest, ask.size)
        if batch and count * largest > ask.room:
            break
        batch += alike[ask]
    return batch


def _next_asks(running: _Running[Any]) -> list[Ask] | None:
    """None where the task has ended, which its job is told."""
    try:
        return next(running.task) if running.answers is None else running.task.send(running.answers)
    except StopIteration as end:
        running.job.finished.put((running.index, end.value))
    except Exception as error:  # It is raised in the caller.
        running.job.finished.put(error)
    return None


def _line_up(running: _Running[Any], asks: list[Ask]) -> None:
    job = running.job
    job.tasks_asking += running.answers is None
    running.answers, running.missing = [job.answers.get(ask) for ask in asks], 0
    for place, ask in enumerate(asks):
        if ask not in job.answers:
            running.missing += 1
            job.size_asked += ask.size
            job.waiting.setdefault(ask.line, []).append(_Entry(running, place, ask))


def _answer(entry: _Entry, answer: Any) -> bool:
    """Whether it was the last one that its task waited for."""
    running = entry.running
    assert running.answers is not None
    running.job.answers[entry.ask] = running.answers[entry.place] = answer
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
