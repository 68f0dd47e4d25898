"""A database that several servers share."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa

from translator.errors import InputError, StorageError
from translator.evaluation.storage import schema, statements

_CONNECTIONS = 10  # For each process.
_RESTART_SECONDS = 5  # A call waits this long for a server that is starting again.
# libpq's own defaults would wait for a machine that has vanished for a quarter of an hour or more.
_CONNECTING = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "20000"}
_SESSION = """
SET lock_timeout = '60s';
SET idle_in_transaction_session_timeout = '60s';  -- So that a frozen replica gives up the study that it has locked.
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""


class Postgres:
    def __init__(self, address: str) -> None:
        url = _parse(address)
        self._name = (
            f"the database {url.database or url.username} at {url.host or url.query.get('host', 'this machine')}"
        )
        try:
            self._engine = sa.create_engine(
                url.update_query_dict({**_CONNECTING, **url.query, "client_encoding": "utf8"}),
                isolation_level="READ COMMITTED",  # After a lock, the next statement must see what its holder wrote.
                pool_size=_CONNECTIONS,
                max_overflow=0,
                pool_pre_ping=True,
                hide_parameters=True,
                use_native_hstore=False,
            )
        except ImportError:
            raise InputError("PostgreSQL needs psycopg. Install the extra: `pip install '.[postgres]'`.") from None
        sa.event.listen(self._engine, "connect", self._prepare)
        self._is_current, self._down_since = False, 0.0

    def __str__(self) -> str:
        return self._name

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[sa.Connection]:
        with self._explained(), self._connect() as connection:
            if not self._is_current:
                self._upgrade(connection)
            if not writes:
                connection.execution_options(isolation_level="REPEATABLE READ")
            with connection.begin():
                # A newer replica may have migrated it since.
                schema.check_is_known(schema.stored_version(connection), self._subject)
                yield connection

    def erase_deleted(self) -> None:
        """That is left to the server's own vacuuming."""

    def close(self) -> None:
        self._engine.dispose()

    @property
    def _subject(self) -> str:
        return f"T{self._name[1:]}"

    def _connect(self) -> sa.Connection:
        """Only the first seconds of an outage are waited out, or waiting calls would take every thread."""
        while True:
            try:
                connection = self._engine.connect()
            except sa.exc.OperationalError:
                self._down_since = down_since = self._down_since or time.monotonic()
                if not self._is_current or time.monotonic() > down_since + _RESTART_SECONDS:
                    raise
                time.sleep(0.2)
            else:
                self._down_since = 0
                return connection

    def _prepare(self, connection: Any, _: object) -> None:
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            connection.close()
            raise StorageError(f"{self._subject} is in {encoding}. Make one with `createdb -E UTF8 -T template0`.")
        connection.execute(_SESSION)
        connection.commit()

    def _upgrade(self, connection: sa.Connection) -> None:
        with connection.begin():
            statements.lock(connection, "schema")
            version = None
            if sa.inspect(connection).has_table("alembic_version"):
                schema.check_is_known(version := schema.stored_version(connection), self._subject)
            if version != schema.VERSION:
                schema.upgrade(connection, version)
        self._is_current = True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.TimeoutError:
            raise StorageError(f"{self._subject} is too busy. Try again.") from None
        except sa.exc.IntegrityError:
            raise
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0].rstrip(".")  # Further lines may quote a row.
            raise StorageError(f"{self._subject} cannot be read or written: {cause}.") from None


def _parse(address: str) -> sa.URL:
    """The address is never quoted, since it may hold a password."""
    with suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(address.strip())
        after_host = address.partition("@")[2]
        # A bare @ in the password would make the rest of it the host's or database's name, which messages give.
        if url.get_backend_name() in ("postgresql", "postgres") and "@" not in after_host:
            return url.set(drivername="postgresql+psycopg")
    raise InputError(
        "TRANSLATOR_DATABASE_URL must look like postgresql://user:password@host/database, with %40 for an @ in the "
        "password. Unset it for SQLite."
    )
