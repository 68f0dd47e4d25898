"""The SQLite file of studies and votes. What a transaction has committed survives a kill and a power cut."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from translator.errors import StorageError

SCHEMA_VERSION = 1
_WAIT_SECONDS = 60


class Database:
    def __init__(self, home: Path) -> None:
        self.path = home / "studies.sqlite3"
        self._writing = threading.Lock()  # SQLite's own waiting sleeps in steps, and favours nobody.

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, which waits for no writer."""
        with self._connect() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """All of it is on disk when the block ends, or none of it."""
        with self._writing, self._connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    def erase_deleted(self) -> None:
        """The log keeps old pages, with their texts, until it is cut."""
        with self._writing, self._connect() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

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
