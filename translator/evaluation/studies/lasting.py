"""The lasting folder: each change to a study as a file that is never rewritten, for a disk that gets wiped.

    studies/STUDY/TIME-RANDOM.json     {"format": 1, ...}; see changes.py
    studies/STUDY/TIME-deleted.json    all that stays of a deleted study, so that no older disk brings it back

A database that has had a lasting folder has two more tables: the files that it holds, and deletions yet to write.
"""

import json
import logging
import os
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection

from translator.errors import StorageError
from translator.evaluation.studies import changes, coverage

FORMAT = 1
_READERS, _READ_AT_ONCE = 16, 256  # A mounted bucket is slow to give each file.
_DELETED = "deleted"


class LastingFolder:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():  # Making it would hide that the bucket is not mounted.
            raise StorageError(f"TRANSLATOR_LASTING_FOLDER is {path}, which is no folder. Mount or create it.")
        self._studies = path / "studies"

    @contextmanager
    def recording(self, connection: Connection) -> Iterator[None]:
        """Writes what the block changes, ahead of its commit."""
        changes.watch(connection)
        yield
        for study, change in changes.collect(connection).items():
            self._write(connection, study, change)

    def catch_up(self, connection: Connection) -> None:
        """Writes out what the folder lacks, and then takes in the files that the database lacks."""
        is_new = not _has_had_a_folder(connection)
        connection.execute("CREATE TABLE IF NOT EXISTS lasting_files (name TEXT PRIMARY KEY, study TEXT NOT NULL)")
        connection.execute("CREATE TABLE IF NOT EXISTS lasting_owed (study TEXT NOT NULL, removal TEXT NOT NULL)")
        files = self._list()
        files += self._write_pending(connection, set() if is_new else {path.parent.name for path in files})
        files.sort(key=lambda path: path.name)
        held = {name for (name,) in connection.execute("SELECT name FROM lasting_files")}
        new = self._replay(connection, [path for path in files if path.name not in held])
        if new and new[0].name < max(held, default=""):  # It came late, and must not undo what followed it.
            self._replay(connection, [path for path in files if path.name >= new[0].name])

    def erase_deleted(self, connection: Connection) -> None:
        """After the commit, so that a failure here leaves the study deleted, and only the erasing to try again."""
        stored = changes.studies(connection)
        marks = connection.execute(
            "SELECT study, max(name) FROM lasting_files WHERE name LIKE ? GROUP BY 1", (f"%{_DELETED}%",)
        )
        for study, mark in marks.fetchall():
            folder = self._studies / study
            for path in folder.iterdir() if folder.exists() else ():
                # Later files count only if they have made the study anew, as the next quick vote does.
                if path.name < mark or (path.name > mark and study not in stored and _is_orphan(path)):
                    path.unlink(missing_ok=True)

    def _list(self) -> list[Path]:
        """Unlike a glob, this fails on a folder that cannot be read."""
        self._studies.mkdir(mode=0o700, exist_ok=True)
        folders = [path for path in self._studies.iterdir() if path.is_dir()]
        return [path for folder in folders for path in folder.iterdir() if path.match("[0-9]*-*.json")]

    def _write_pending(self, connection: Connection, kept: set[str]) -> list[Path]:
        written = []
        undone: dict[str, list[str]] = defaultdict(list)
        for study, removal in connection.execute("SELECT * FROM lasting_owed ORDER BY rowid").fetchall():
            undone[study] += json.loads(removal).get("undone", [])
            if json.loads(removal).get("deleted"):
                written.append(self._write(connection, study, changes.DELETION))
        connection.execute("DELETE FROM lasting_owed")
        for study, study_id in changes.studies(connection).items():
            if study in undone or study not in kept:
                whole = {"undone": undone[study], **changes.whole(connection, study_id)}
                written.append(self._write(connection, study, whole))
        return written

    def _replay(self, connection: Connection, paths: list[Path]) -> list[Path]:
        """Returns those that could be applied."""
        applied, firsts = [], dict[str, int]()
        with ThreadPoolExecutor(_READERS) as readers:
            for start in range(0, len(paths), _READ_AT_ONCE):
                some = paths[start : start + _READ_AT_ONCE]
                for path, change in zip(some, readers.map(_read, some), strict=True):
                    if change and changes.apply(connection, path.parent.name, change, firsts):
                        _note(connection, path)
                        applied.append(path)
        if passed_over := len(paths) - len(applied):
            message = "%d file(s) in %s are cut short or lack their study, and are passed over."
            logging.getLogger(__name__).warning(message, passed_over, self._studies)
        touched = {path.parent.name for path in applied}
        for study, study_id in changes.studies(connection).items():
            if study in touched:
                coverage.recount(connection, study_id)
        return applied

    def _write(self, connection: Connection, study: str, change: changes.Change) -> Path:
        (last,) = connection.execute("SELECT max(name) FROM lasting_files").fetchone()
        moment = max(time.time_ns(), int((last or "0").partition("-")[0]) + 1)  # In order, whatever the clock does.
        ending = _DELETED if change.get("deleted") else secrets.token_hex(4)
        path = self._studies / study / f"{moment:020d}-{ending}.json"
        path.parent.mkdir(exist_ok=True)
        try:
            with path.open("x", encoding="utf-8") as file:
                json.dump({"format": FORMAT, **change}, file, ensure_ascii=False)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):
                path.unlink()
            raise
        _note(connection, path)
        return path


@contextmanager
def owing(connection: Connection) -> Iterator[None]:
    """For a write without the folder. The study will be written whole, so only what it loses needs noting."""
    if not _has_had_a_folder(connection):
        yield
        return
    changes.watch(connection)
    yield
    for study, change in changes.collect(connection).items():
        removal = json.dumps({key: change[key] for key in ("undone", "deleted") if change.get(key)})
        connection.execute("DELETE FROM lasting_owed WHERE study = ? AND removal = ?", (study, removal))
        connection.execute("INSERT INTO lasting_owed VALUES (?, ?)", (study, removal))


def _has_had_a_folder(connection: Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'lasting_files'").fetchone())


def _note(connection: Connection, path: Path) -> None:
    connection.execute("INSERT OR IGNORE INTO lasting_files VALUES (?, ?)", (path.name, path.parent.name))


def _is_orphan(path: Path) -> bool:
    change = _read(path)
    return bool(change and not change.get("deleted") and not changes.can_make_study(change))


def _read(path: Path) -> changes.Change | None:
    try:
        change: changes.Change = json.loads(path.read_bytes())
    except (ValueError, FileNotFoundError):  # Its writer was killed or is still at work; or it has just been erased.
        return None
    if change.get("format") != FORMAT:
        raise StorageError(f"{path} has format {change.get('format')}, and this release reads {FORMAT}. Upgrade it.")
    return change
