"""Which of a table's first rows is its header."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

Row = tuple[int, list[str]]  # With its line in the file, or its row in the sheet.
HeaderScore = Callable[[list[str]], int]  # How many of a row's cells are names that are looked for; 0 if no header.

FIRST_ROWS = 50
_HEADER_WITHIN = 6  # Rows that are not empty. Any further down, a sentence could be taken for the header.


def count_filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_header(rows: Sequence[Row], score: HeaderScore) -> Row | None:
    """Among rows that are not empty. Under a long title, it is the first row with several cells."""
    candidates = list(rows[:_HEADER_WITHIN])
    wide = next((row for row in islice(rows, FIRST_ROWS) if count_filled(row[1]) > 1), None)
    if wide and score(wide[1]) > 1:
        candidates.append(wide)
    best = max(candidates, key=lambda row: rank(row, score), default=None)
    return best if best and score(best[1]) else None


def rank(row: Row, score: HeaderScore) -> tuple[int, int, int]:
    """The most names win, then the most cells, then the earlier row."""
    line, cells = row
    return score(cells), count_filled(cells), -line
