"""Loaded models, within a memory budget."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from translator import allocator
from translator.cancellation import Cancellation
from translator.models.loaded import LoadedModel
from translator.models.store import Lease
from translator.progress import Progress, Report

# The tokenizers and the vocabulary take this much more in memory than on disk.
OVERHEAD_BYTES = 30_000_000


@dataclass
class _Slot:
    loading: Future[None] | None = None
    users: list[Report] = field(default_factory=list)  # All of them hear how the loading goes.
    progress: Progress | None = None
    lease: Lease | None = None
    model: LoadedModel | None = None


class Pool:
    """Idle models leave, least recently used first. A model at work never does, even if that exceeds the budget."""

    def __init__(self, budget: int, load: Callable[[Path], LoadedModel]) -> None:
        self._budget = budget
        self._load = load
        self._slots: OrderedDict[str, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    def loaded(self) -> list[str]:
        with self._lock:
            return [name for name, slot in self._slots.items() if slot.model]

    @contextmanager
    def use(
        self, name: str, fetch: Callable[[Report], Lease], report: Report, cancellation: Cancellation
    ) -> Iterator[LoadedModel]:
        """Cancelling ends a wait for another's download, but not one's own: the model will be wanted again."""
        with self._lock:
            slot = self._slots.setdefault(name, _Slot())
            slot.users.append(report)
        try:
            while not slot.model:
                self._load_or_wait(slot, fetch, report, cancellation)
            yield slot.model
        finally:
            with self._lock:
                slot.users.remove(report)
                self._slots.move_to_end(name)
                if slot.lease:
                    slot.lease.mark_used()
            self._shrink(self._budget)

    def clear(self) -> None:
        """Unload every idle model."""
        self._shrink(0)

    def _load_or_wait(
        self, slot: _Slot, fetch: Callable[[Report], Lease], report: Report, cancellation: Cancellation
    ) -> None:
        def report_to_all(progress: Progress) -> None:
            slot.progress = progress
            for user in list(slot.users):
                user(progress)

        own: Future[None] = Future()
        with self._lock:
            loading = slot.loading = slot.loading or own
        if loading is not own:
            report(slot.progress or Progress("Getting ready"))
            return cancellation.wait_for(loading)
        try:
            slot.lease = slot.lease or fetch(report_to_all)
            self._shrink(self._budget)
            slot.model = slot.model or self._load(slot.lease.folder)
            allocator.return_freed_memory()  # What building its graphs took.
        finally:
            slot.loading = slot.progress = None
            own.set_result(None)

    def _shrink(self, budget: int) -> None:
        leaving = []
        with self._lock:
            total = sum(slot.lease.size + OVERHEAD_BYTES for slot in self._slots.values() if slot.lease)
            for name, slot in list(self._slots.items()):
                if not slot.users and (total > budget or slot.model is None):
                    leaving.append(self._slots.pop(name))
                    if slot.lease:
                        total -= slot.lease.size + OVERHEAD_BYTES
                        slot.lease.release()
        for slot in leaving:
            slot.model = None
            allocator.return_freed_memory()
