"""Converted models on disk, shared safely between processes.

    converted/ENTRY/          complete or absent: it appears by one rename
    staging/ENTRY/RANDOM/     work in progress
    downloads/                unfinished downloads; see downloads.py
    locks/ENTRY.lock          held while an entry is built, checked or removed
    locks/ENTRY/RANDOM.lock   a lease: held by each process that has the entry loaded

The system frees a dead process's locks, so a kill leaves only litter, which the next load sweeps up.
"""

import hashlib
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

from translator.errors import ModelError, TranslatorError
from translator.models.disk import explain_disk_errors
from translator.progress import Progress, Report
from translator.routing.cards import short_name

_MANIFEST, _KEPT = "manifest.json", "kept"

Build = Callable[[Path], None]  # Fills the folder that it is given.


class Manifest(BaseModel):
    format: Literal[1]
    model: str
    size: int
    sha256: dict[str, str]


@dataclass(frozen=True)
class Entry:
    folder: Path
    model: str
    size: int
    is_kept: bool
    last_used: float


@dataclass(frozen=True)
class Lease:
    """While it is held, no process removes the entry."""

    folder: Path
    size: int
    _lock: BaseFileLock

    def mark_used(self) -> None:
        with suppress(OSError):  # Only the order of eviction depends on it.
            (self.folder / _MANIFEST).touch()

    def keep(self) -> None:
        with explain_disk_errors():
            (self.folder / _KEPT).touch()

    def release(self) -> None:
        self._lock.release()
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()


class Store:
    def __init__(self, home: Path, budget: int) -> None:
        """`budget` is the bytes that entries fetched on demand may take; kept ones are outside it."""
        self._converted, self._staging, self._locks = (home / "store" / n for n in ("converted", "staging", "locks"))
        self._budget = budget

    def has(self, name: str) -> bool:
        return (self._converted / name).is_dir()

    def entries(self) -> list[Entry]:
        """The entries, least recently used first. A folder without our manifest is not ours."""
        found = []
        for path in self._converted.glob(f"*/{_MANIFEST}"):
            with suppress(OSError, ValidationError):
                manifest, folder = Manifest.model_validate_json(path.read_bytes()), path.parent
                found.append(
                    Entry(folder, manifest.model, manifest.size, (folder / _KEPT).exists(), path.stat().st_mtime)
                )
        return sorted(found, key=lambda entry: entry.last_used)

    def checksum(self, name: str) -> str | None:
        """One SHA-256 for all of an entry's files."""
        with suppress(OSError, ValidationError):
            manifest = Manifest.model_validate_json((self._converted / name / _MANIFEST).read_bytes())
            return hashlib.sha256(repr(sorted(manifest.sha256.items())).encode()).hexdigest()
        return None

    def lease(self, name: str, model_id: str, build: Build, report: Report) -> Lease:
        """The entry, built first if it is absent or damaged."""
        folder = self._converted / name
        with explain_disk_errors(), self._locked(name, lambda: report(Progress(f"Waiting for {short_name(model_id)}"))):
            return self._lease(folder, _verified_manifest(folder) or self._build(folder, model_id, build))

    def lease_if_intact(self, name: str) -> Lease | None:
        folder = self._converted / name
        if not folder.is_dir():
            return None
        with explain_disk_errors(), self._lock(name):
            manifest = _verified_manifest(folder)
            return self._lease(folder, manifest) if manifest else None

    def replace(self, name: str, successor: Lease) -> None:
        """Remove an entry for its successor, which is kept if it was."""
        if (self._converted / name / _KEPT).exists():
            successor.keep()
        if self.has(name):
            self.remove(name, even_if_kept=True)

    def remove(self, name: str, *, even_if_kept: bool = False) -> bool:
        """False where the entry is in use."""
        folder = self._converted / name
        with explain_disk_errors(), suppress(Timeout), self._lock(name).acquire(timeout=0):
            if self._is_leased(name) or ((folder / _KEPT).exists() and not even_if_kept):
                return False
            with self._scratch(name) as scratch, suppress(FileNotFoundError):
                folder.rename(scratch / "removed")
            return True
        return False

    def trim(self) -> None:
        """Bring the entries fetched on demand within the budget, as far as they are not in use."""
        self._sweep()
        on_demand = [entry for entry in self.entries() if not entry.is_kept]
        excess = sum(entry.size for entry in on_demand) - self._budget
        for entry in on_demand:
            if excess > 0 and self.remove(entry.folder.name):
                excess -= entry.size

    def _lease(self, folder: Path, manifest: Manifest) -> Lease:
        lock = FileLock(self._locks / folder.name / f"{uuid.uuid4().hex}.lock", thread_local=False)
        lock.acquire()
        lease = Lease(folder, manifest.size, lock)
        lease.mark_used()
        return lease

    def _build(self, folder: Path, model_id: str, build: Build) -> Manifest:
        shutil.rmtree(self._staging / folder.name, ignore_errors=True)
        self._sweep()
        with self._scratch(folder.name) as scratch:
            output = scratch / "output"
            output.mkdir()
            try:
                build(output)
            except TranslatorError as error:
                if not folder.exists():
                    raise
                raise ModelError(
                    f"The stored copy of {short_name(model_id)} is corrupt, and could not be replaced. {error}"
                ) from error
            files = sorted(output.iterdir())
            size = sum(path.stat().st_size for path in files)
            manifest = Manifest(
                format=1, model=model_id, size=size, sha256={path.name: _digest(path) for path in files}
            )
            (output / _MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
            if (folder / _KEPT).exists():
                (output / _KEPT).touch()
            if folder.exists():
                folder.rename(scratch / "damaged")
            self._converted.mkdir(exist_ok=True)
            output.rename(folder)
        return manifest

    def _sweep(self) -> None:
        """Delete what killed processes left."""
        for litter in self._staging.glob("*"):
            with suppress(Timeout), self._lock(litter.name).acquire(timeout=0):
                shutil.rmtree(litter, ignore_errors=True)

    @contextmanager
    def _scratch(self, name: str) -> Iterator[Path]:
        # A random name, because a killed process's converter may still be writing to the last one.
        (self._staging / name).mkdir(parents=True, exist_ok=True)
        try:
            yield Path(tempfile.mkdtemp(dir=self._staging / name))
        finally:
            shutil.rmtree(self._staging / name, ignore_errors=True)

    def _lock(self, name: str) -> BaseFileLock:
        (self._locks / name).mkdir(parents=True, exist_ok=True)
        return FileLock(self._locks / f"{name}.lock")

    @contextmanager
    def _locked(self, name: str, on_wait: Callable[[], None]) -> Iterator[None]:
        lock = self._lock(name)
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _is_leased(self, name: str) -> bool:
        for path in (self._locks / name).glob("*.lock"):
            try:
                FileLock(path).acquire(timeout=0).lock.release()
            except Timeout:
                return True
            path.unlink(missing_ok=True)
        return False


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _verified_manifest(folder: Path) -> Manifest | None:
    """Damaged weights can load without complaint and translate badly, so every file is checked."""
    with suppress(OSError, ValidationError):
        manifest = Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
        if all(_digest(folder / name) == digest for name, digest in manifest.sha256.items()):
            return manifest
    return None
