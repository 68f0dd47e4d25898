"""The one reader of CSV, TSV and xlsx as people save them: finds the header, and gives the rows one at a time."""

from collections.abc import Iterator, Sequence
from functools import partial

from translator.errors import InputError
from translator.tables.delimited import STRAY_QUOTE, Reject, find_layout, read_rows
from translator.tables.headers import FIRST_ROWS, HeaderScore, Row, count_filled, find_header
from translator.tables.sources import Source, in_memory

OTHER_KINDS = {
    ".xls", ".ods", ".numbers", ".doc", ".docx", ".odt", ".rtf", ".pdf", ".json", ".jsonl", ".xml", ".sgm", ".tmx",
    ".html",
}  # fmt: skip
WORKBOOKS = (".xlsx", ".xlsm")
_LISTED = 10
_FENCE = ["```"]  # Ends a table that was copied from a chat.


def is_workbook(source: Source) -> bool:
    return source.suffix in WORKBOOKS or source.head(4) == b"PK\x03\x04"


def refuse(name: str, line: int, cause: str, _cells: Sequence[str]) -> None:
    remedy = " Put the cell in quotes and double those inside it, or save it as xlsx." * (cause == STRAY_QUOTE)
    raise InputError(f"Line {line} of {name} has {cause}.{remedy}")


class TableRows:
    """The rows under the header, or all where there is none. They can be read once, and some may be empty."""

    def __init__(
        self,
        source: Source,
        score: HeaderScore,
        *,
        guesses: str = "",
        reject: Reject | None = None,
        max_rows: int | None = None,
    ) -> None:
        """`guesses` are the separators of a table that needs no header. Without `reject`, a broken row is an error."""
        if source.suffix in OTHER_KINDS:
            raise InputError(
                f"{source.name} is of a kind that cannot be read. Save it as xlsx, CSV, TSV or plain text."
            )
        self._reject = reject or partial(refuse, source.name)
        self._sheet_notes: list[str] = []
        self._repeats: list[int] = []
        self._repeat_count = 0
        if is_workbook(source):
            first, header, self._rows = self._open_sheet(source, score, max_rows, needs_header=not guesses)
            separator = ", "
        else:
            layout = find_layout(source, score, guesses)
            first, header, separator = layout.first_rows, layout.header, layout.separator
            self._rows = read_rows(source, layout, self._reject)
        self.beginning = separator.join(filter(None, first[0][1])) if first else ""
        self._header_line = header[0] if header else 0
        self._above = [row for row in first if row[0] < self._header_line]
        self.header = next(self._rows, header)[1] if header else None
        self.first_rows = [cells for line, cells in first if line > self._header_line]  # A rough reading, to judge by.

    def __iter__(self) -> Iterator[Row]:
        # Files that were joined repeat their header. A single word may be a text too.
        return self._without_repeats(self.header) if self.header and count_filled(self.header) > 1 else self._rows

    @property
    def is_header_among_rows(self) -> bool:
        """Whether the row just above is as full. Then "it" beside "es" may be words, and not languages."""
        line, cells = self._above[-1] if self._above else (-1, [])
        return line == self._header_line - 1 and count_filled(cells) == count_filled(self.header or ())

    @property
    def notes(self) -> list[str]:
        """Complete once the rows are read."""
        above = [f"Left out {len(self._above)} row(s) above the header."] * bool(self._above)
        repeats = _on_rows(self._repeats, self._repeat_count, "the header again, and left out")
        return above + self._sheet_notes + repeats

    def _without_repeats(self, header: list[str]) -> Iterator[Row]:
        for row in self._rows:
            line, cells = row
            # Each of the joined files may have had a byte order mark.
            if header[-1] in cells and [cells[0].removeprefix("\ufeff"), *cells[1:]] == header:
                self._repeat_count += 1
                self._repeats += [line] * (len(self._repeats) < _LISTED)
            elif cells != _FENCE:
                yield row

    def _open_sheet(
        self, source: Source, score: HeaderScore, max_rows: int | None, *, needs_header: bool
    ) -> tuple[list[Row], Row | None, Iterator[Row]]:
        from translator.tables.workbooks import read_sheets  # openpyxl takes longer to import than a CSV file to read.

        sheets = {name: sheet for name, sheet in read_sheets(in_memory(source), max_rows).items() if sheet.rows}
        headers = {name: header for name, sheet in sheets.items() if (header := find_header(sheet.rows, score))}
        names = list(headers or sheets)
        if len(names) > 1 and (headers or not needs_header):
            raise InputError(
                f"{source.name} has such a table on several sheets ({', '.join(names)}). Keep one of them."
            )
        if not names:
            return [], None, iter(())
        sheet, header = sheets.pop(names[0]), headers.get(names[0])
        start = header[0] if header else 0
        for line, place in sheet.far.items():
            self._reject(line, f"a value far to the right of the table, in the cell {place}", [])
        rows = [row for row in sheet.rows if row is header or (row[0] > start and row[0] not in sheet.far)]
        hidden = [line for line, _ in rows[bool(header) :] if line in sheet.hidden]
        self._sheet_notes = _on_rows(hidden, len(hidden), "hidden in the sheet, and read all the same")
        self._sheet_notes += [f"Read the sheet {names[0]}, and left out {', '.join(sheets)}."] * bool(sheets)
        return sheet.rows[:FIRST_ROWS], header, iter(rows)


def listing(first: Sequence[object], count: int) -> str:
    """The first few of `count` things."""
    return ", ".join(map(str, first[:_LISTED])) + f" and {count - _LISTED:,} more" * (count > _LISTED)


def _on_rows(numbers: Sequence[int], count: int, what: str) -> list[str]:
    listed = listing(numbers, count)
    return [f"Row {listed} is {what}." if count == 1 else f"Rows {listed} are {what}."] if count else []
