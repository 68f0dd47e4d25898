"""The lasting folder: each change as a file that is never rewritten, for a disk that gets wiped.

studies/STUDY/TIME-RANDOM.json     {"format": 2, ...}; see changes.py
studies/STUDY/TIME-deleted.json    all that stays of a deleted study, so that no older disk brings it back
scores/ID.json                     {"format": 2, "scores": its row}
"""

import errno
import json
import logging
import os
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from translator.errors import DiskFullError, StorageError
from translator.evaluation.storage import changes, scores, statements
from translator.evaluation.storage.study import DELETION, Change
from translator.evaluation.storage.tables import lasting_files, lasting_owed
from translator.evaluation.storage.transaction import Transaction

FORMAT = 2  # It has more columns than 1.
_READERS, _READ_AT_ONCE = 16, 256  # A mounted bucket is slow to give each file.
_DELETED = "deleted"
_NEWEST_FILE = sa.select(sa.func.max(lasting_files.c.name))


class LastingFolder:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():  # Making it would hide that the bucket is not mounted.
            raise StorageError(f"TRANSLATOR_LASTING_FOLDER is {path}, which is no folder. Mount or create it.")
        self._path, self._studies, self._scores = path, path / "studies", path / "scores"

    @contextmanager
    def unless_refused(self) -> Iterator[list[Path]]:
        """The files that are added to the list go again if the block fails, or they would take effect later."""
        written: list[Path] = []
        try:
            yield written
        except BaseException:
            for path in written:
                with suppress(OSError):
                    path.unlink()
            raise

    def record(self, transaction: Transaction, written: list[Path]) -> None:
        """Writes what the transaction has changed, ahead of its commit."""
        with self._explained():
            for study, change in (transaction.changes or {}).items():
                written.append(self._write_change(transaction, study, change))
            for scores_id, row in transaction.changed_scores.items():
                (path := self._scores / f"{scores_id}.json").unlink(missing_ok=True)
                written += [_write(path, {"scores": row})] if row else []

    def write_out(self, transaction: Transaction, written: list[Path]) -> None:
        """What the database has and the folder lacks."""
        connection, undone = transaction.connection, defaultdict[str, list[str]](list)
        with self._explained():
            kept = {path.parent.name for path in self._list()} if has_had_a_folder(connection) else set()
            for study, removal in connection.execute(sa.select(lasting_owed)).all():
                undone[study] += json.loads(removal).get("undone", [])
                if json.loads(removal).get("deleted"):
                    written.append(self._write_change(transaction, study, DELETION))
            if undone:
                connection.execute(sa.delete(lasting_owed))
            for stored in transaction.studies():
                if stored.key in undone or stored.key not in kept:
                    whole = {"undone": undone[stored.key], **changes.whole(stored)}
                    written.append(self._write_change(transaction, stored.key, whole))
            for listed in scores.listed(transaction):
                if not _read(path := self._scores / f"{listed.id}.json"):
                    path.unlink(missing_ok=True)
                    _write(path, {"scores": vars(scores.find(transaction, listed.id))})

    def take_in(self, transaction: Transaction) -> None:
        """What the folder has and the database lacks."""
        with self._explained():
            files = sorted(self._list(), key=lambda path: path.name)
            held = set(transaction.connection.execute(sa.select(lasting_files.c.name)).scalars())
            new = self._replay(transaction, [path for path in files if path.name not in held])
            if new and new[0].name < max(held, default=""):  # It came late, and must not undo what followed it.
                self._replay(transaction, [path for path in files if path.name >= new[0].name])
            known = {listed.id for listed in scores.listed(transaction)}
            for file in filter(None, (_read(path) for path in self._scores.glob("*.json") if path.stem not in known)):
                scores.add(transaction, scores.StoredScores(**file["scores"]))

    def erase_deleted(self, transaction: Transaction) -> None:
        """After the commit, so that a failure here leaves the study deleted, and only the erasing to try again."""
        stored, name = {study.key for study in transaction.studies()}, lasting_files.c.name
        marks = sa.select(lasting_files.c.study, sa.func.max(name)).where(name.contains(_DELETED)).group_by("study")
        with self._explained():
            for study, mark in transaction.connection.execute(marks).all():
                folder = self._studies / study
                for path in folder.iterdir() if folder.exists() else ():
                    # Later files count only if they have made the study anew, as the next quick vote does.
                    if path.name < mark or (path.name > mark and study not in stored and _is_orphan(path)):
                        path.unlink(missing_ok=True)

    def _list(self) -> list[Path]:
        """Unlike a glob, this fails on a folder that cannot be read."""
        folders = [path for path in self._studies.iterdir() if path.is_dir()] if self._studies.exists() else []
        return [path for folder in folders for path in folder.iterdir() if path.match("[0-9]*-*.json")]

    def _replay(self, transaction: Transaction, paths: Sequence[Path]) -> list[Path]:
        """Returns those that could be applied."""
        applied, replay = [], changes.Replay(transaction, transaction.studies())
        with ThreadPoolExecutor(_READERS) as readers:
            for start in range(0, len(paths), _READ_AT_ONCE):
                some = paths[start : start + _READ_AT_ONCE]
                for path, change in zip(some, list(readers.map(_read, some)), strict=True):
                    if change and replay.apply(path.parent.name, change):
                        applied.append(path)
        replay.finish()
        _note(transaction, applied)
        if passed_over := len(paths) - len(applied):
            message = "%d file(s) in %s are cut short or lack their study, and are passed over."
            logging.getLogger(__name__).warning(message, passed_over, self._studies)
        return applied

    def _write_change(self, transaction: Transaction, study: str, change: Change) -> Path:
        last = transaction.connection.execute(_NEWEST_FILE).scalar() or "0"
        moment = max(time.time_ns(), int(last.partition("-")[0]) + 1)  # In order, whatever the clock does.
        ending = _DELETED if change.get("deleted") else secrets.token_hex(4)
        path = self._studies / study / f"{moment:020d}-{ending}.json"
        _note(transaction, [path])
        self._studies.mkdir(mode=0o700, exist_ok=True)
        return _write(path, change)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                remedy = "Free some space there, and try again."
                raise DiskFullError(f"The disk with the lasting folder {self._path} is full. {remedy}") from None
            raise StorageError(f"The lasting folder {self._path} cannot be used: {error.strerror}.") from None


def has_had_a_folder(connection: sa.Connection) -> bool:
    return connection.execute(_NEWEST_FILE).scalar() is not None


def owe(transaction: Transaction) -> None:
    """For a write without the folder. The study will be written whole, so only what it loses needs noting."""
    for study, change in (transaction.changes or {}).items():
        owed = {"study": study, "removal": json.dumps({k: change[k] for k in ("undone", "deleted") if change.get(k)})}
        transaction.connection.execute(sa.delete(lasting_owed).filter_by(**owed))
        statements.insert(transaction.connection, lasting_owed, [owed])


def _note(transaction: Transaction, paths: Sequence[Path]) -> None:
    rows = ({"name": path.name, "study": path.parent.name} for path in paths)
    statements.insert(transaction.connection, lasting_files, rows, "keep")


def _is_orphan(path: Path) -> bool:
    change = _read(path)
    return bool(change and not change.get("deleted") and not changes.can_make_study(change))


def _write(path: Path, content: Change) -> Path:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(json.dumps({"format": FORMAT, **content}, ensure_ascii=False))
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        with suppress(OSError):
            path.unlink()
        raise
    return path


def _read(path: Path) -> Change | None:
    try:
        change: Change = json.loads(path.read_bytes())
    except (ValueError, FileNotFoundError):  # Its writer was killed or is still at work; or it has just been erased.
        return None
    if change.get("format") not in range(1, FORMAT + 1):
        raise StorageError(
            f"{path} has format {change.get('format')}, and this release reads up to {FORMAT}. Upgrade it."
        )
    return change
