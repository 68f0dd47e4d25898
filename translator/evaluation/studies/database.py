"""The SQLite file of studies and votes. What a transaction has committed survives a kill and a power cut."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from translator.errors import StorageError
from translator.evaluation.studies.lasting import LastingFolder, owing

SCHEMA_VERSION = 1
_WAIT_SECONDS = 60
# A server that is being replaced may take votes while the new one starts, so that looks for them for a while.
_OVERLAP_SECONDS, _LOOK_SECONDS = 15 * 60, 15


class Database:
    def __init__(self, home: Path, lasting: Path | None = None, refusal: str | None = None) -> None:
        """With a `refusal`, nothing can be stored, and that says why."""
        self.path, self.refusal = home / "studies.sqlite3", refusal
        self._writing = threading.Lock()  # SQLite's own waiting sleeps in steps, and favours nobody.
        self._lasting = LastingFolder(lasting) if lasting else None
        self._next_look, self._last_look = 0.0, time.monotonic() + _OVERLAP_SECONDS
        self._catch_up()

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, which waits for no writer."""
        self._catch_up()
        with self._connect() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """All of it is on disk when the block ends, and in the lasting folder; or none of it."""
        self.check_can_store()
        self._catch_up()
        with self._transaction() as connection, (self._lasting.recording if self._lasting else owing)(connection):
            yield connection

    def check_can_store(self) -> None:
        if self.refusal:
            raise StorageError(self.refusal)

    def _catch_up(self) -> None:
        if self._lasting and self._next_look <= min(time.monotonic(), self._last_look):
            with self._transaction() as connection:
                if self._next_look > time.monotonic():
                    return
                self._lasting.catch_up(connection)
                self._next_look = time.monotonic() + _LOOK_SECONDS
            with suppress(StorageError):  # It is tried again at the next start, and must not hold up a vote.
                self.erase_deleted()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._writing, self._connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    def erase_deleted(self) -> None:
        """From the lasting folder, and from SQLite's log, which keeps old pages until it is cut."""
        with self._writing, self._connect() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            if self._lasting:
                self._lasting.erase_deleted(connection)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.exists():
                self._create()
            with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)) as connection:
                connection.row_factory = sqlite3.Row
                for setting in ("synchronous = FULL", "fullfsync = ON", "foreign_keys = ON", "secure_delete = ON"):
                    connection.execute(f"PRAGMA {setting}")
                version = connection.execute("PRAGMA user_version").fetchone()[0]
                if version != SCHEMA_VERSION:
                    remedy = "Upgrade the translator" if version > SCHEMA_VERSION else "It is not the translator's"
                    raise StorageError(
                        f"{self.path} has schema version {version}, and this release reads {SCHEMA_VERSION}. {remedy}."
                    )
                yield connection
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            raise StorageError(f"The studies in {self.path} cannot be read or written: {error}.") from error

    def _create(self) -> None:
        """The file appears whole, so that no other process meets it without its tables."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            if self.path.exists():
                return
            draft = self.path.with_suffix(".new")
            draft.unlink(missing_ok=True)
            draft.touch(mode=0o600)
            schema = (Path(__file__).parent / "schema.sql").read_text(encoding="utf-8")
            with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                connection.executescript(f"BEGIN; {schema} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;")
                connection.execute("PRAGMA journal_mode = WAL")
            draft.rename(self.path)
