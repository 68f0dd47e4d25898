"""A database in one file. What a transaction has committed survives a kill and a power cut."""

import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from translator.errors import DiskFullError, StorageError
from translator.evaluation.storage import schema

_WAIT_SECONDS = 60
_LEAST_FREE_BYTES = 100_000  # With less, SQLite may fail to open a file, and does not say why.
# Sorting in memory keeps a full /tmp out of it.
_SETTINGS = ("synchronous = FULL", "fullfsync = ON", "foreign_keys = ON", "secure_delete = ON", "temp_store = MEMORY")


class Sqlite:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._writing = threading.Lock()  # SQLite's own waiting sleeps in steps, and favours nobody.
        self._engine = _engine(path)

    def __str__(self) -> str:
        return str(self.path)

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[sa.Connection]:
        with self._explained():
            if not self.path.exists():
                self._create()
            with self._writing if writes else nullcontext(), self._engine.begin() as connection:
                _begin(connection, "IMMEDIATE" if writes else "DEFERRED")
                if self._version(connection) != schema.VERSION:
                    _begin(connection, "IMMEDIATE")
                    _upgrade(connection, self._version(connection))
                    _begin(connection, "IMMEDIATE" if writes else "DEFERRED")
                yield connection

    @contextmanager
    def copy_in_memory(self) -> Iterator[sa.Connection]:
        """It works on a disk so full that the file can be neither opened as usual nor migrated."""
        with self._explained(), _engine(":memory:").begin() as connection:
            if exists := self.path.exists():
                try:
                    self._back_up(connection, "NORMAL")
                except sqlite3.OperationalError:  # Alone with the file, SQLite keeps its log's index in memory.
                    self._back_up(connection, "EXCLUSIVE")
            _begin(connection, "IMMEDIATE")
            _upgrade(connection, self._version(connection) if exists else None)
            yield connection

    def erase_deleted(self) -> None:
        """SQLite's log keeps old pages until it is cut."""
        with self._explained(), self._writing, self._engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    def _back_up(self, copy: sa.Connection, locking: str) -> None:
        with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as stored:
            stored.execute(f"PRAGMA locking_mode = {locking}")
            stored.backup(copy.connection.driver_connection)  # type: ignore[arg-type]

    def _version(self, connection: sa.Connection) -> str:
        """The file's header has it too, where every release looks."""
        version = str(connection.exec_driver_sql("PRAGMA user_version").scalar())
        schema.check_is_known(version, self)
        if version != "1":
            schema.check_is_known(version := schema.stored_version(connection), self)
        return version

    def _create(self) -> None:
        """The file appears whole, so that no other process meets it without its tables."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            if self.path.exists():
                return
            draft = self.path.with_suffix(".new")
            draft.unlink(missing_ok=True)
            draft.touch(mode=0o600)
            with _engine(draft).begin() as connection:
                _begin(connection, "IMMEDIATE")
                _upgrade(connection, None)
                connection.exec_driver_sql("COMMIT")
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            draft.rename(self.path)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.IntegrityError, sa.exc.ProgrammingError):
            raise
        except (sa.exc.DatabaseError, sqlite3.DatabaseError, OSError) as error:
            cause, folder = getattr(error, "orig", error), next(filter(Path.exists, self.path.parents))
            is_full = getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
            if is_full or shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
                raise DiskFullError(f"The disk with {self} is full. Free some space there, and try again.") from None
            raise StorageError(f"The studies in {self} cannot be read or written: {cause}.") from None


def _engine(path: Path | str) -> sa.Engine:
    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
        try:
            for setting in _SETTINGS:
                connection.execute(f"PRAGMA {setting}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    # Without a pool, the log is folded in whenever nobody is at work, and the one file then holds everything.
    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.NullPool, hide_parameters=True)


def _begin(connection: sa.Connection, mode: str) -> None:
    """Commits what went before. Left to itself, Python's driver would run reads and DDL outside a transaction."""
    connection.connection.commit()
    connection.exec_driver_sql(f"BEGIN {mode}")


def _upgrade(connection: sa.Connection, version: str | None) -> None:
    schema.upgrade(connection, version)
    connection.exec_driver_sql(f"PRAGMA user_version = {schema.VERSION}")
