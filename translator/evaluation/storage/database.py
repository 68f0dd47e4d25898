"""The way in: transactions on SQLite, with or without a lasting folder, or on PostgreSQL."""

import secrets
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

import sqlalchemy as sa

from translator.errors import DiskFullError, InputError, StorageError
from translator.evaluation.storage import lasting, statements, tables
from translator.evaluation.storage.postgres import Postgres
from translator.evaluation.storage.sqlite import Sqlite
from translator.evaluation.storage.transaction import Transaction
from translator.settings import Settings

FILE_NAME, _MOVED = "studies.sqlite3", ".moved"
# A server that is being replaced may take votes while the new one starts, so that looks for them for a while.
_OVERLAP_SECONDS, _LOOK_SECONDS = 15 * 60, 15
_WOULD_BE_LOST = (
    "Rating is off, because this Space loses its disk at every restart. Its owner can switch it on: mount a storage "
    "bucket, and set the variable `TRANSLATOR_LASTING_FOLDER` to the path of the mount."
)


class Database:
    """Safe to share between threads, and to open from several processes."""

    def __init__(self, place: Path | str, lasting_folder: Path | None = None, refusal: str | None = None) -> None:
        """`place` is SQLite's file or PostgreSQL's address. A `refusal` says why no study can be stored."""
        self._backend: Sqlite | Postgres = Sqlite(place) if isinstance(place, Path) else Postgres(place)
        self.path = place if isinstance(place, Path) else None
        self.is_shared, self.refusal = not self.path, refusal
        self._lasting = lasting.LastingFolder(lasting_folder) if lasting_folder else None
        self._next_look, self._last_look = 0.0, time.monotonic() + _OVERLAP_SECONDS
        with suppress(DiskFullError):
            self._catch_up()

    @classmethod
    def of(cls, settings: Settings) -> "Database":
        if not settings.database_url:
            return cls.of_home(settings)
        if settings.lasting_folder:
            raise InputError(
                "TRANSLATOR_DATABASE_URL takes the place of TRANSLATOR_LASTING_FOLDER. "
                "Bring the folder's studies along with `translator database move`, and then unset the folder."
            )
        return cls(settings.database_url.get_secret_value())

    @classmethod
    def of_home(cls, settings: Settings) -> "Database":
        is_wiped = settings.on_space and not settings.lasting_folder
        return cls(settings.home / FILE_NAME, settings.lasting_folder, _WOULD_BE_LOST if is_wiped else None)

    def __str__(self) -> str:
        return str(self._backend)

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One consistent view, which waits for no writer and needs no room on any disk."""
        with ExitStack() as stack:
            try:
                self._catch_up()
                transaction = Transaction(stack.enter_context(self._backend.transaction(writes=False)), writes=False)
            except DiskFullError:
                transaction = stack.enter_context(self.read_copy())
            yield transaction

    @contextmanager
    def read_copy(self) -> Iterator[Transaction]:
        """SQLite's file is brought up to date in memory, and stays as it is."""
        assert isinstance(self._backend, Sqlite)
        with self._backend.copy_in_memory() as connection:
            if self._lasting:
                self._lasting.take_in(Transaction(connection, writes=True))
            yield Transaction(connection, writes=False)

    @contextmanager
    def write(self, *, must_last: bool = True) -> Iterator[Transaction]:
        """All of it is on disk when the block ends, and in the lasting folder; or none of it, then or later."""
        if must_last and self.refusal:
            raise StorageError(self.refusal)
        with self._write() as transaction:
            self._check_has_not_moved()  # Only now, since it may have waited for the move.
            yield transaction

    @contextmanager
    def leaving_for(self, other: "Database") -> Iterator[Transaction]:
        """The last write. After it, a server that still runs here takes no vote that nobody would see."""
        assert self.path
        with self._write() as transaction:
            yield transaction
            self.path.with_suffix(_MOVED).write_text(str(other), encoding="utf-8")

    @contextmanager
    def _write(self) -> Iterator[Transaction]:
        self._catch_up()
        folder = self._lasting
        unless_refused: AbstractContextManager[list[Path]] = folder.unless_refused() if folder else nullcontext([])
        # The second commits, so that the first learns of a commit that fails.
        with unless_refused as written, self._backend.transaction(writes=True) as connection:
            is_noted = bool(folder) or (not self.is_shared and lasting.has_had_a_folder(connection))
            yield (transaction := Transaction(connection, writes=True, notes_changes=is_noted))
            folder.record(transaction, written) if folder else lasting.owe(transaction)

    def check_can_store(self) -> None:
        if self.refusal:
            raise StorageError(self.refusal)
        self._check_has_not_moved()

    def _check_has_not_moved(self) -> None:
        if self.path and (mark := self.path.with_suffix(_MOVED)).exists():
            raise StorageError(
                f"The studies have moved to {mark.read_text(encoding='utf-8')}. "
                f"Set TRANSLATOR_DATABASE_URL, or delete {mark} to use SQLite again."
            )

    def left_behind(self, settings: Settings) -> str | None:
        """A note on the home's studies, where PostgreSQL has taken their place."""
        if self.is_shared and (path := settings.home / FILE_NAME).exists():
            with suppress(StorageError), Database(path).read_copy() as transaction:
                if count := len(transaction.studies()):
                    return f"{path} is not in use, and has studies ({count}). `translator database move` brings them."
        return None

    def secret(self, name: str) -> str:
        """A random key: the same for all who share the database, and else a new one."""
        new = secrets.token_hex(16)
        if not self.is_shared:
            return new
        with self.write() as transaction:
            statements.insert(transaction.connection, tables.secrets, [{"name": name, "value": new}], "keep")
            return str(transaction.connection.scalar(sa.select(tables.secrets.c.value).filter_by(name=name)))

    def erase_deleted(self) -> None:
        """From the lasting folder and the database's log."""
        if self._lasting:
            with self._backend.transaction(writes=True) as connection:
                self._lasting.erase_deleted(Transaction(connection, writes=True))
        self._backend.erase_deleted()

    def close(self) -> None:
        self._backend.close()

    def _catch_up(self) -> None:
        if self._lasting and self._next_look <= min(time.monotonic(), self._last_look):
            with self._lasting.unless_refused() as written, self._backend.transaction(writes=True) as connection:
                if self._next_look > time.monotonic():
                    return
                self._lasting.write_out(transaction := Transaction(connection, writes=True), written)
                self._lasting.take_in(transaction)
            self._next_look = time.monotonic() + _LOOK_SECONDS
            with suppress(StorageError):  # It is tried again at the next start, and must not hold up a vote.
                self.erase_deleted()
