"""The statements that SQLite and PostgreSQL spell differently."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any, Literal, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

OnConflict = Literal["fail", "keep", "replace"]
Value = TypeVar("Value")
_AT_ONCE = 5_000  # Within both databases' limits on parameters.


def batches(values: Iterable[Value]) -> Iterator[list[Value]]:
    rest = iter(values)
    return iter(lambda: list(islice(rest, _AT_ONCE)), [])


def insert(
    connection: sa.Connection, table: sa.Table, rows: Iterable[Mapping[str, Any]], on_conflict: OnConflict = "fail"
) -> None:
    for batch in batches(rows):
        connection.execute(_insertion(connection.dialect.name, table, on_conflict), batch)


def lock(connection: sa.Connection, name: str) -> None:
    """Until the transaction ends. SQLite needs none, since it has one writer at a time."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(zlib.crc32(f"translator {name}".encode()))))


@cache
def _insertion(dialect: str, table: sa.Table, on_conflict: OnConflict) -> sa.Insert:
    statement = (postgresql.insert(table) if dialect == "postgresql" else sqlite.insert(table)).inline()
    if on_conflict != "replace":
        return statement.on_conflict_do_nothing() if on_conflict == "keep" else statement
    unique = next((c for c in table.constraints if isinstance(c, sa.UniqueConstraint)), table.primary_key)
    others = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    return statement.on_conflict_do_update(index_elements=list(unique.columns), set_=others)
