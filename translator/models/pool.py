"""Loaded models, within a memory budget."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from translator import allocator
from translator.models.loaded import LoadedModel
from translator.models.store import Lease
from translator.progress import Progress, Report

# The tokenizers and the vocabulary take this much more in memory than on disk.
OVERHEAD_BYTES = 30_000_000


@dataclass
class _Slot:
    loading: threading.Lock = field(default_factory=threading.Lock)
    users: int = 0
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
    def use(self, name: str, fetch: Callable[[Report], Lease], report: Report) -> Iterator[LoadedModel]:
        with self._lock:
            slot = self._slots.setdefault(name, _Slot())
            slot.users += 1
        try:
            yield self._model(slot, fetch, report)
        finally:
            with self._lock:
                slot.users -= 1
                self._slots.move_to_end(name)
                if slot.lease:
                    slot.lease.mark_used()
            self._shrink(self._budget)

    def clear(self) -> None:
        """Unload every idle model."""
        self._shrink(0)

    def _model(self, slot: _Slot, fetch: Callable[[Report], Lease], report: Report) -> LoadedModel:
        def share(progress: Progress) -> None:
            slot.progress = progress
            report(progress)

        # Whoever waits for the same model sees its download too.
        while not slot.loading.acquire(timeout=0.2):
            report(replace(slot.progress or Progress("Getting ready"), is_shared=True))
        try:
            if slot.model is None:
                slot.lease = slot.lease or fetch(share)
                self._shrink(self._budget)
                slot.model = self._load(slot.lease.folder)
                allocator.return_freed_memory()  # What building its graphs took.
            return slot.model
        finally:
            slot.loading.release()

    def _shrink(self, budget: int) -> None:
        leaving = []
        with self._lock:
            total = sum(slot.lease.size + OVERHEAD_BYTES for slot in self._slots.values() if slot.lease)
            for name, slot in list(self._slots.items()):
                if slot.users == 0 and (total > budget or slot.model is None):
                    leaving.append(self._slots.pop(name))
                    if slot.lease:
                        total -= slot.lease.size + OVERHEAD_BYTES
                        slot.lease.release()
        for slot in leaving:
            slot.model = None
            allocator.return_freed_memory()
