"""A table in words, and how its cells are written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

NONE = "–"
FEWEST_PAIRS = 10  # With fewer, only the JSON gives a figure of agreement.
_WMT_FILE_NAME = re.compile(r"news[a-z]*test\d{4}\.(\S+?)\.[a-z]{2}-[a-z]{2}\.txt")


@dataclass(frozen=True)
class Section:
    key: str  # Unique in a report, and fit for a file's name.
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""
    text_columns: int = 1  # The first ones. The others hold figures.
    is_private: bool = False  # It holds sentences, comments, raters' names, or values of the owner's columns.


def p_value(p: float | None) -> str:
    return NONE if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def shortened(text: object) -> str:
    """WMT names each system by its file, as in newstest2015.online-B.0.fi-en.txt."""
    return _WMT_FILE_NAME.sub(r"\1", str(text))


def figure(value: float | None, form: str) -> str:
    return NONE if value is None else format(value, f"z{form}")


def ranks(best: int, worst: int) -> str:
    return " to ".join(map(str, sorted({best, worst})))


def part_of(part: int, whole: int) -> str:
    return f"{part} of {whole}" if whole else NONE
