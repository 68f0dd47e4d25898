"""The lasting folder: each change to a study as a file that is never rewritten, for a disk that gets wiped.

    studies/STUDY/TIME-RANDOM.json     {"format": 1, ...}; see changes.py

The database notes in `lasting_files` which of them it holds. Only a database with a lasting folder has that table.
"""

import json
import logging
import os
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from translator.errors import StorageError
from translator.evaluation.studies import changes, coverage

FORMAT = 1
_READERS, _READ_AT_ONCE = 16, 256  # A mounted bucket is slow to give each file.
_WRITTEN_WITHOUT = ""  # In place of a file's name: the database was changed while it had no lasting folder.


class LastingFolder:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():  # Making it would hide that the bucket is not mounted.
            raise StorageError(f"TRANSLATOR_LASTING_FOLDER is {path}, which is no folder. Mount or create it.")
        self._studies = path / "studies"

    def record(self, connection: Connection) -> None:
        """Writes what the transaction has changed, ahead of its commit."""
        for study, change in changes.collect(connection).items():
            self._write(connection, study, change)

    def catch_up(self, connection: Connection) -> None:
        """Takes in the files that the database lacks, and writes out the studies that the folder lacks."""
        connection.execute("CREATE TABLE IF NOT EXISTS lasting_files (name TEXT PRIMARY KEY, study TEXT NOT NULL)")
        held = dict(connection.execute("SELECT name, study FROM lasting_files").fetchall())
        files = sorted(self._list(), key=lambda path: path.name)
        new = self._replay(connection, [path for path in files if path.name not in held])
        if new and new[0].name < max(held, default=""):  # It came late, and must not undo what followed it.
            self._replay(connection, [path for path in files if path.name >= new[0].name and path.exists()])

        stored, kept = changes.studies(connection), {path.parent.name for path in files}
        is_behind = connection.execute("DELETE FROM lasting_files WHERE name = ?", (_WRITTEN_WITHOUT,)).rowcount
        for study in stored:
            if is_behind or study not in kept:
                self._write(connection, study, changes.whole(connection, stored[study]))
        for study in kept & set(held.values()) - stored.keys():
            self._write(connection, study, changes.DELETION)

    def _list(self) -> list[Path]:
        """Unlike a glob, this fails on a folder that cannot be read."""
        self._studies.mkdir(mode=0o700, exist_ok=True)
        folders = [path for path in self._studies.iterdir() if path.is_dir()]
        return [path for folder in folders for path in folder.iterdir() if path.match("[0-9]*-*.json")]

    def _replay(self, connection: Connection, paths: list[Path]) -> list[Path]:
        """Returns those that were whole."""
        applied = []
        with ThreadPoolExecutor(_READERS) as readers:
            for start in range(0, len(paths), _READ_AT_ONCE):
                some = paths[start : start + _READ_AT_ONCE]
                for path, change in zip(some, readers.map(_read, some), strict=True):
                    if change:
                        changes.apply(connection, path.parent.name, change)
                        self._note(connection, path, change)
                        applied.append(path)
        touched = {path.parent.name for path in applied}
        for study, study_id in changes.studies(connection).items():
            if study in touched:
                coverage.recount(connection, study_id)
        return applied

    def _write(self, connection: Connection, study: str, change: changes.Change) -> None:
        (last,) = connection.execute("SELECT max(name) FROM lasting_files").fetchone()
        moment = max(time.time_ns(), int((last or "0").partition("-")[0]) + 1)  # In order, whatever the clock does.
        path = self._studies / study / f"{moment:020d}-{secrets.token_hex(4)}.json"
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
        self._note(connection, path, change)

    def _note(self, connection: Connection, path: Path, change: changes.Change) -> None:
        if not change.get("deleted"):
            connection.execute("INSERT OR IGNORE INTO lasting_files VALUES (?, ?)", (path.name, path.parent.name))
            return
        # The file that says so goes last, so that an interrupted erasing is finished at the next start.
        for earlier in sorted(other for other in path.parent.iterdir() if other.name <= path.name):
            earlier.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()
        connection.execute("DELETE FROM lasting_files WHERE study = ?", (path.parent.name,))


def note_unrecorded_change(connection: Connection) -> None:
    if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'lasting_files'").fetchone():
        connection.execute("INSERT OR IGNORE INTO lasting_files VALUES (?, '')", (_WRITTEN_WITHOUT,))


def _read(path: Path) -> changes.Change | None:
    try:
        change: dict[str, Any] = json.loads(path.read_bytes())
    except ValueError:  # Its writer was killed, or is still at work. Either way, nobody was told that it is stored.
        logging.getLogger(__name__).warning("%s is incomplete, and is passed over.", path)
        return None
    if change.get("format") != FORMAT:
        raise StorageError(f"{path} has format {change.get('format')}, and this release reads {FORMAT}. Upgrade it.")
    return change
