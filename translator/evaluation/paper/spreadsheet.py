"""A table as CSV to compute with: each figure is a number, in a column of its own."""

import re

from translator.evaluation.files.writing import write_table
from translator.evaluation.wording import NONE, Section

_NUMBER = re.compile(r"(?<![\w.])[+-]?\d[\d,]*(?:\.\d+)?")
_BETWEEN = re.compile(r"(?:[\s%()±+–]|to|of|s)*")  # What may stand around figures. "< 0.001" is none.


def table(section: Section) -> str:
    """A cell of several figures, such as an interval, is spread over numbered columns."""
    header, rows = list[str](), [list[object]() for _ in section.rows]
    for index, name in enumerate(section.columns):
        cells = [_parts(str(row[index])) if index >= section.text_columns else [row[index]] for row in section.rows]
        width = max(1, *map(len, cells))
        header += [name] if width == 1 else [f"{name} ({number})" for number in range(1, width + 1)]
        for row, parts in zip(rows, cells, strict=True):
            row += [*parts, *[None] * (width - len(parts))]
    return "".join(write_table(header, rows))


def _parts(cell: str) -> list[object]:
    if cell != NONE and not _BETWEEN.fullmatch(_NUMBER.sub("", cell)):
        return [cell]
    return [(float if "." in number else int)(number.replace(",", "")) for number in _NUMBER.findall(cell)]
