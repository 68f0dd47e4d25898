"""CSV and TSV. Chosen cells are replaced where they stand, since a library would quote and end all rows anew."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import regex

from translator.formats.files import FileError, Left, ParsedFile, TextFile, Wanted
from translator.formats.segments import Parsed, Part, Segment, Translations
from translator.tables.cells import QUOTED, escape_cell, was_quoted_by_a_spreadsheet
from translator.text.characters import UNSPACED
from translator.text.layout import prose_of

_SEPARATORS = "\t;,|"
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?(?:\r\n?|\n)')  # Excel's.
_SAMPLE_ROWS, _HEADER_WITHIN = 500, 6
# As against names, keys and addresses: a word in small letters beside another, or the end of a sentence.
_PROSE = regex.compile(
    rf"\p{{L}},? [\p{{Ll}}\p{{Lo}}]{{2}}|\b\p{{Ll}}++ \p{{L}}|\p{{L}}{{2}}[!?]|\p{{Ll}}{{4}}\. ?$|[{UNSPACED}]{{5}}"
)
_SENTENCE = regex.compile(r"\p{Sentence_Terminal}\W*$|(?:\S++ ){5}")


class _Field(NamedTuple):
    start: int
    end: int
    text: str
    is_quoted: bool


class _Cell(Segment):
    def __init__(self, raw: str, field: _Field, separator: str, has_quoting: bool) -> None:
        super().__init__([raw])
        self._is_quoted, self._separator, self._has_quoting = field.is_quoted, separator, has_quoting
        self.add_text(field.text)

    def show(self, text: str, translations: Translations) -> str:
        cell = escape_cell(super().show(text, translations))
        if not self._has_quoting:
            return re.sub(r"[\t\r\n]", " ", cell)
        needs_quotes = any(sign in cell for sign in ('"', "\n", "\r", self._separator or ","))
        return '"' + cell.replace('"', '""') + '"' if self._is_quoted or needs_quotes else cell


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    file, left = TextFile(content), Left()
    stated = _STATED_SEPARATOR.match(source := file.text)
    separator = stated[1] if stated else _separator(source, suffix)
    has_quoting = separator != "\t" or was_quoted_by_a_spreadsheet(source)
    rows = _rows(source, stated.end() if stated else 0, separator, has_quoting)
    if not (sample := list(islice(rows, _SAMPLE_ROWS))):
        return file.read_as(Parsed([source]))
    named = {_key(column) for column in wanted.columns if not column.strip().isdigit()}
    first = _first_row(sample, named)
    has_header = len(sample) > first + 1 and not any(_SENTENCE.search(field.text) for field in sample[first])
    has_header |= any(_key(field.text) in named for field in sample[first])
    width, body = len(sample[first]), sample[first + has_header :]
    names = [field.text.strip() * has_header or f"column {n}" for n, field in enumerate(sample[first], start=1)]
    chosen = _named(wanted.columns, names) if wanted.columns else _with_prose(body, names)
    left.add("above the table", *(field.text for row in sample[:first] for field in row))
    left.add("as the header, which programs rely on", *(names[column] for column in chosen if has_header))
    cells: dict[str, _Cell] = {}  # A repeated one is kept once.
    parts, position = list[Part](), 0
    for row in chain(body, rows):
        if any(field.text.strip() for field in row[width:]):
            cause = f"has {len(row)} cells on line {_line(source, row[0].start)}, and {width} in its first row"
            raise FileError(f"{cause}. Put quotes around a cell that holds the separator.")
        for field in (row[column] for column in chosen if column < len(row) and row[column].text):
            if re.match(r"=[A-Z][A-Z.\d]*[(!:]", field.text):
                left.add("as formulas", field.text)
                continue
            if (raw := source[field.start : field.end]) not in cells:
                cells[raw] = _Cell(raw, field, separator, has_quoting)
            parts += [source[position : field.start], cells[raw]]
            position = field.end
    others = ", ".join(name for column, name in enumerate(names) if column not in chosen)
    choice = f"Columns translated: {', '.join(names[column] for column in chosen)}. Left as they are: {others}."
    return file.read_as(Parsed([*parts, source[position:]]), [choice] * bool(others) + left.notes)


def _rows(source: str, position: int, separator: str, has_quoting: bool) -> Iterator[list[_Field]]:
    """Those that are not empty. Without a separator, each is one cell."""
    quoted = rf" *+({QUOTED}) *+|(?! *+\")" if has_quoting else "()(?!)|"
    ends = rf"[{re.escape(separator)}\r\n]"
    pattern, row = re.compile(rf"(?:{quoted}([^{ends[1:]}*+))({ends}|\Z)"), list[_Field]()
    while position < len(source) or row:
        if not (found := pattern.match(source, position)):
            remedy = "Put the cell in quotes and double those inside it, or save it as xlsx."
            raise FileError(f"has a quotation mark out of place on line {_line(source, position)}. {remedy}")
        is_quoted, position = bool(found[1]), found.end()
        text = found[1][1:-1].replace('""', '"') if is_quoted else found[2]
        row.append(_Field(*found.span(1 if is_quoted else 2), text, is_quoted))
        if not separator or found[3] != separator:
            yield from [row] if any(field.text.strip() for field in row) else []
            row = []


def _separator(source: str, suffix: str) -> str:
    """The one that gives most rows the same number of cells."""

    def evenness(separator: str) -> float:
        try:
            widths = list(map(len, islice(_rows(source, 0, separator, separator != "\t"), _SAMPLE_ROWS)))
        except FileError:
            widths = [line.count(separator) + 1 for line in source[:100_000].splitlines() if line.strip()]
        width, count = Counter(widths).most_common(1)[0] if widths else (1, 0)
        # In a file of one column, the sentences have commas, and the first line has none.
        is_table = width > 1 and (widths[0] > 1 or widths[-1] == width == max(widths))
        return count / len(widths) if is_table else 0

    best = max(_SEPARATORS, key=evenness)
    if suffix == ".tsv" and ("\t" in source or evenness(best) < 1):
        return "\t"
    return best if evenness(best) else ""


def _first_row(sample: Sequence[list[_Field]], named: set[str]) -> int:
    """The header, or else the first row that is as full as those after it. A title may stand above."""
    head = sample[:_HEADER_WITHIN]
    naming = (index for index, row in enumerate(head) if any(_key(field.text) in named for field in row))
    filled = [sum(bool(field.text.strip()) for field in row) for row in sample]
    # pandas and R leave the name of the first column empty.
    filled[0] += not sample[0][0].text and filled[0] == len(sample[0]) - 1
    usual = Counter(filled).most_common(1)[0][0]
    return next(chain(naming, (index for index, count in enumerate(filled[: len(head)]) if count >= min(2, usual))), 0)


def _named(columns: Sequence[str], names: Sequence[str]) -> list[int]:
    places = {str(number): [number - 1] for number in range(1, len(names) + 1)}
    places |= {_key(name): [index for index, other in enumerate(names) if _key(other) == _key(name)] for name in names}
    if unknown := [column for column in columns if _key(column) not in places]:
        raise FileError(f"has no column {unknown[0]!r}. It has: {', '.join(names)}.")
    return sorted({index for column in columns for index in places[_key(column)]})


def _with_prose(body: Sequence[list[_Field]], names: Sequence[str]) -> list[int]:
    def is_prose(column: int) -> bool:
        texts = {row[column].text for row in body if column < len(row) and row[column].text.strip()}
        return 3 * sum(bool(_PROSE.search(prose_of(text[:300]))) for text in texts) > len(texts)

    if chosen := [0] if len(names) == 1 else list(filter(is_prose, range(len(names)))):
        return chosen
    raise FileError(f"has no column of sentences. Name the columns to translate, out of: {', '.join(names)}.")


def _key(name: str) -> str:
    return " ".join(name.casefold().split())


def _line(source: str, position: int) -> int:
    return len(re.findall(r"\r\n?|\n", source[:position])) + 1
