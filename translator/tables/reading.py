"""A whole table in memory, as a header and rows of text. A doubtful row refuses the file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from translator.errors import InputError
from translator.tables.headers import HeaderScore, Row
from translator.tables.rows import TableRows
from translator.tables.uploads import MAX_ROWS, Upload, too_many_rows

_MOST_CELLS = 50_000_000


class NoHeaderError(InputError):
    def __init__(self, upload: Upload, first_row: str) -> None:
        super().__init__(f"{upload.name} begins with {first_row.strip()[:80]!r}")


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]  # None is empty, and each is as wide as the header.
    notes: list[str]
    short_lines: Sequence[int] = ()  # Rows that had fewer cells than the header has names.

    def column(self, name: str) -> list[str]:
        index = self.columns.index(name)
        return [cells[index].strip() for _, cells in self.rows]


def are_keys(cells: Iterable[str]) -> bool:
    """Whether a column has nothing, or only numbers and keys such as "s12"."""
    return all(re.fullmatch(r"[!-~]*\d[!-~]*|", cell.strip()) for cell in cells)


def plain_name(name: str) -> str:
    """A column's name, without the case and spacing that people vary."""
    return " ".join(re.split(r"[\s_-]+", name.strip().casefold()))


def read_table(upload: Upload, score: HeaderScore, *, max_rows: int | None = MAX_ROWS) -> Table:
    rows = TableRows(upload, score, max_rows=max_rows)
    if not rows.header:
        raise NoHeaderError(upload, rows.beginning)
    return collect(upload, rows, rows.header, max_rows)


def collect(upload: Upload, rows: TableRows, header: Sequence[str], max_rows: int | None) -> Table:
    """All the rows in memory, under these names."""
    columns = [" ".join(name.split()) or f"column {index}" for index, name in enumerate(header, start=1)]
    seen = set()
    for name in columns:
        if plain_name(name) in seen:
            raise InputError(f"{upload.name} has two columns named {name!r}. Rename one.")
        seen.add(plain_name(name))

    body = list[Row]()
    short, named = [], max(index for index, name in enumerate(header, start=1) if name.strip())
    for number, cells in rows:
        if not any(map(str.strip, cells)):
            continue
        if any(map(str.strip, cells[len(columns) :])):
            raise InputError(
                f"Line {number} of {upload.name} has {len(cells)} cells, and the header has {len(columns)}. "
                "Put quotes around a cell that holds the separator, or name every column."
            )
        short += [number] * (len(cells) < named)
        body.append((number, cells[: len(columns)] + [""] * (len(columns) - len(cells))))
        if (max_rows and len(body) > max_rows) or len(body) * len(columns) > _MOST_CELLS:
            raise too_many_rows(upload)
    if not body:
        raise InputError(f"{upload.name} has a header, but no rows under it.")
    return Table(columns, body, rows.notes, short)
