"""Rows as CSV or JSON Lines. In a spreadsheet, text stays text."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from translator.tables.cells import escape_cell

Format = Literal["csv", "jsonl"]
Part = Literal["votes", "report"]


def write_rows(columns: Sequence[str], rows: Iterable[Mapping[str, object]], form: Format) -> Iterator[str]:
    if form == "jsonl":
        # Readers that split with `str.splitlines` would also break at these.
        separators = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
        yield from (json.dumps(row, ensure_ascii=False).translate(separators) + "\n" for row in rows)
        return
    yield from write_table(columns, ([row.get(column) for column in columns] for row in rows))


def write_table(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield "\ufeff" + csv_line(list(map(_cell, columns)), quote_texts=True)  # Without the mark, Excel reads no UTF-8.
    yield from (csv_line(list(map(_cell, row)), quote_texts=True) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, bool | Mapping | list | tuple):
        return json.dumps(value, ensure_ascii=False)
    return escape_cell(value) if isinstance(value, str) else value


def csv_line(cells: Sequence[object], *, quote_texts: bool = False) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC if quote_texts else csv.QUOTE_MINIMAL).writerow(cells)
    return line.getvalue()
