"""CSV, TSV and xlsx as people save them, read as a header and rows of text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from translator.errors import InputError
from translator.tables.cells import SPREADSHEET_CELLS, was_quoted_by_a_spreadsheet
from translator.tables.uploads import MAX_ROWS, Upload, too_many_rows

Row = tuple[int, list[str]]  # With its line in the file, or its row in the sheet.
HeaderScore = Callable[[list[str]], int]  # How many of a row's cells are names that are looked for; 0 if no header.

OTHER_KINDS = {
    ".xls", ".ods", ".numbers", ".doc", ".docx", ".odt", ".rtf", ".pdf", ".json", ".jsonl", ".xml", ".sgm", ".tmx",
    ".html",
}  # fmt: skip
_SEPARATORS = "\t,;|"
_HEADER_WITHIN = 6  # Rows that are not empty. Any further down, a sentence could be taken for the header.
_MOST_CELLS = 10_000_000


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
    if upload.suffix in OTHER_KINDS:
        raise InputError(f"{upload.name} is of a kind that cannot be read. Save it as xlsx, CSV, TSV or plain text.")
    rows, notes = _from_workbook(upload, score, max_rows) if is_workbook(upload) else _from_text(upload, score)
    filled = (row for row in rows if any(map(str.strip, row[1])))
    _, header = next(filled)
    columns = [" ".join(name.split()) or f"column {index}" for index, name in enumerate(header, start=1)]
    seen = set()
    for name in columns:
        if plain_name(name) in seen:
            raise InputError(f"{upload.name} has two columns named {name!r}. Rename one.")
        seen.add(plain_name(name))

    body, repeats = list[Row](), list[int]()
    short, named = [], max(index for index, name in enumerate(header, start=1) if name.strip())
    for number, cells in filled:
        if any(map(str.strip, cells[len(columns) :])):
            raise InputError(
                f"Line {number} of {upload.name} has {len(cells)} cells, and the header has {len(columns)}. "
                "Put quotes around a cell that holds the separator, or name every column."
            )
        short += [number] * (len(cells) < named)
        if cells == header and named > 1:  # Files that were joined repeat it. A single word may be a text too.
            repeats.append(number)
        else:
            body.append((number, cells[: len(columns)] + [""] * (len(columns) - len(cells))))
        if (max_rows and len(body) > max_rows) or len(body) * len(columns) > 5 * _MOST_CELLS:
            raise too_many_rows(upload)
    if not body:
        raise InputError(f"{upload.name} has a header, but no rows under it.")
    return Table(columns, body, notes + _on_rows(repeats, "the header again, and left out"), short)


def is_workbook(upload: Upload) -> bool:
    return upload.suffix in (".xlsx", ".xlsm") or upload.content.startswith(b"PK\x03\x04")


def _skipped(count: int) -> list[str]:
    return [f"Left out {count} row(s) above the header."] if count else []


def _on_rows(numbers: Sequence[int], what: str) -> list[str]:
    listed = ", ".join(map(str, numbers[:10])) + f" and {len(numbers) - 10:,} more" * (len(numbers) > 10)
    return [f"Row {listed} is {what}." if len(numbers) == 1 else f"Rows {listed} are {what}."] if numbers else []


def _from_text(upload: Upload, score: HeaderScore) -> tuple[Iterable[Row], list[str]]:
    text = upload.text()
    text = text.replace("\r\r\n", "\r\n") if "\r\r\n" in text[:500] else text
    head = list(islice((line for line in re.finditer(r"[^\r\n]+", text) if re.search(r"\w", line[0])), _HEADER_WITHIN))
    readings = [
        (index, separator, next(csv.reader([line[0][:20_000]], delimiter=separator, skipinitialspace=True)))
        for index, line in enumerate(head)
        for separator in _SEPARATORS
    ]
    # In a text file, "Text, der ..." begins a sentence.
    readings = [r for r in readings if upload.suffix != ".txt" or r[1] == "\t" or score(r[2]) > 1]
    best = max(readings, key=lambda reading: (score(reading[2]), len(reading[2])), default=None)
    if not best or not score(best[2]):
        raise NoHeaderError(upload, head[0][0] if head else text)
    index, separator, _ = best
    start = head[index].start()
    lines_above = len(re.findall(r"\r\n|\r|\n", text[:start]))
    return _split(upload, text[start:], separator, lines_above), _skipped(index)


def _split(upload: Upload, text: str, separator: str, lines_above: int) -> Iterator[Row]:
    is_csv = upload.suffix == ".csv" and "\t" not in text and SPREADSHEET_CELLS.fullmatch(text)  # Of one column.
    is_quoted = separator != "\t" or is_csv or was_quoted_by_a_spreadsheet(text)
    # The csv module rather than pandas, which pads, cuts or skips a broken row without naming its line.
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = lines_above + 1
    try:
        for cells in reader:
            yield line, cells
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        cause = "a cell that is too long" if "limit" in str(error) else "a quotation mark out of place"
        remedy = " Put the cell in quotes and double those inside it, or save it as xlsx." if "mark" in cause else ""
        raise InputError(f"Line {line} of {upload.name} has {cause}.{remedy}") from None


def _from_workbook(upload: Upload, score: HeaderScore, max_rows: int | None) -> tuple[Iterable[Row], list[str]]:
    from translator.tables.workbooks import read_sheets  # openpyxl takes longer to import than a CSV file to read.

    found, first_row = {}, ""
    for name, sheet in read_sheets(upload, max_rows).items():
        rows = [row for row in sheet.rows if any(map(str.strip, row[1]))]
        first_row = first_row or (", ".join(filter(None, rows[0][1])) if rows else "")
        header = max(rows[:_HEADER_WITHIN], key=lambda row: (score(row[1]), sum(map(bool, row[1]))), default=None)
        if header and score(header[1]):
            hidden = [number for number, _ in rows if number in sheet.hidden and number > header[0]]
            notes = _skipped(above := rows.index(header)) + _on_rows(
                hidden, "hidden in the sheet, and read all the same"
            )
            found[name] = rows[above:], notes
    if not found:
        raise NoHeaderError(upload, first_row)
    if len(found) > 1:
        raise InputError(f"{upload.name} has such a table on several sheets ({', '.join(found)}). Keep one of them.")
    return next(iter(found.values()))
