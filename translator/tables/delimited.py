"""CSV and TSV: finds the separator, decides on quoting, and splits rows, in constant memory."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from translator.tables.cells import SPREADSHEET_CELLS, was_quoted_by_a_spreadsheet
from translator.tables.headers import FIRST_ROWS, HeaderScore, Row, find_header, rank
from translator.tables.sources import Source

Reject = Callable[[int, str, Sequence[str]], None]  # Is given a broken row's line, what it has, and its text.

SEPARATORS = "\t;|,"  # A tie goes to the earlier, which is the rarer in sentences.
STRAY_QUOTE = "a quotation mark out of place"
_SAMPLE_LINES, _SPREADSHEET_ROWS = 2_000, 2**20


@dataclass(frozen=True)
class Layout:
    separator: str
    first_rows: list[Row]  # Those that are not empty, each read from one line.
    header: Row | None


def find_layout(source: Source, score: HeaderScore, guesses: str) -> Layout:
    """By the header. Without one, by which of `guesses` parts the most lines alike."""
    worded = ((number, line) for number, line in enumerate(source.stream(), start=1) if re.search(r"\w", line))
    head = [(number, re.sub(r"[\r\n]+", " ", line[:20_000]).rstrip(" ")) for number, line in islice(worded, FIRST_ROWS)]
    readings = {
        separator: [(n, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])) for n, line in head]
        for separator in SEPARATORS
    }

    def beyond_doubt(cells: list[str]) -> int:
        """In a text file, "Text, der ..." begins a sentence."""
        return found if (found := score(cells)) > 1 else 0

    headers = {
        separator: header
        for separator, rows in readings.items()
        if (header := find_header(rows, beyond_doubt if source.suffix == ".txt" and separator != "\t" else score))
    }
    if headers:
        separator = max(headers, key=lambda separator: rank(headers[separator], score))
    else:
        separator = max(guesses or "\t", key=lambda separator: _rows_alike(readings[separator]))
    return Layout(separator, readings[separator], headers.get(separator))


def _rows_alike(rows: Iterable[Row]) -> int:
    return max(Counter(len(cells) for _, cells in rows if len(cells) > 1).values(), default=0)


def read_rows(source: Source, layout: Layout, reject: Reject) -> Iterator[Row]:
    """From the header on, or from the first line. Empty rows are among them."""
    above = layout.header[0] - 1 if layout.header else 0
    lines = islice(source.stream(), above, None)
    if layout.separator != "\t" or _is_quoted(source, above, has_header=bool(layout.header)):
        return split_quoted(lines, layout.separator, reject, first_line=above + 1)
    return enumerate((line.rstrip("\r\n").split("\t") for line in lines), start=above + 1)


def _is_quoted(source: Source, above: int, *, has_header: bool) -> bool:
    lines = islice(source.stream(), above, _SPREADSHEET_ROWS)
    head = list(islice(lines, _SAMPLE_LINES))
    # A first cell in quotes is a sign only in a header, or where every row begins so.
    is_sign = has_header or (len(head) > 2 and all(line.startswith('"') for line in head[:20] if line.strip()))
    marked = (line for line in lines if '"' in line)  # The first quotation mark may come late.

    def may_be_quoted(sample: str) -> bool:
        if source.suffix == ".csv" and "\t" not in sample:  # Of one column.
            return bool(SPREADSHEET_CELLS.fullmatch(sample))
        return was_quoted_by_a_spreadsheet(sample if is_sign else f"\n{sample}")

    sample = _with_cell_closed("".join(head), marked)
    if '"' in sample and not may_be_quoted(sample):
        return False
    return may_be_quoted(_with_cell_closed("".join([sample, *islice(marked, _SAMPLE_LINES)]), marked))


def _with_cell_closed(sample: str, lines: Iterator[str]) -> str:
    """A sample may end inside a cell of several lines."""
    if sample.count('"') % 2:
        return sample + next((line for line in lines if line.count('"') % 2), "")
    return sample


def split_quoted(lines: Iterable[str], separator: str, reject: Reject, *, first_line: int = 1) -> Iterator[Row]:
    """A broken row costs one line: those that its open quotation swallowed are read again."""
    unread, again, taken = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(unread, ""):
            taken.append(line)
            yield line

    number = first_line
    while True:
        try:
            # The csv module rather than pandas, which pads, cuts or skips a broken row without naming its line.
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 and separator == "\t" and _are_whole_rows(taken, cells):
                    raise csv.Error
                yield number, cells
                number += len(taken)
                taken.clear()
        except csv.Error as error:
            reject(number, _cause(str(error), len(taken)), taken[:1])
            again.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()
        else:
            return


def _are_whole_rows(lines: Sequence[str], cells: Sequence[str]) -> bool:
    """Then a quotation runs over several rows, and is no cell."""
    return len({line.count("\t") for line in lines}) == 1 and any("\t" in cell for cell in cells)


def _cause(message: str, lines: int) -> str:
    if "limit" in message and lines == 1:
        return "a cell that is too long"
    return "a line break outside quotes" if "new-line" in message else STRAY_QUOTE
