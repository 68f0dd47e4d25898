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
    yield "\ufeff" + _csv_line(columns)  # Without the mark, Excel does not read UTF-8.
    yield from (_csv_line([_cell(row.get(column)) for column in columns]) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, bool | Mapping | list | tuple):
        return json.dumps(value, ensure_ascii=False)
    return escape_cell(value) if isinstance(value, str) else value


def _csv_line(cells: Sequence[object]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
    return line.getvalue()
