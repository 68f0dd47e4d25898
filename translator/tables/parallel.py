"""A table with a column for each language, as glossaries and translation memories are."""

from translator.errors import InputError
from translator.languages import base_language
from translator.tables.delimited import SEPARATORS
from translator.tables.naming import language_of_label
from translator.tables.reading import NoHeaderError, Table, collect, plain_name
from translator.tables.rows import TableRows
from translator.tables.uploads import Upload

SOURCE, TARGET = "source", "target"  # The columns of a table that does not name its languages.
KEPT = "kept"
_SURE = 100
_ROLES = {
    **dict.fromkeys(("source", "term", "source term", "source text"), SOURCE),
    **dict.fromkeys(("target", "translation", "target term", "target text"), TARGET),
    **dict.fromkeys(("do not translate", "dnt"), KEPT),
}


def read_parallel(upload: Upload, max_rows: int) -> tuple[Table, list[str | None]]:
    """With each column's language or role, if it has one."""

    def score(cells: list[str]) -> int:
        roles = set(filter(None, map(_role, cells[:100])))
        return _SURE if {SOURCE, TARGET} <= roles else len(roles) * (len(roles) > 1)

    rows = TableRows(upload, score, guesses=SEPARATORS, max_rows=max_rows)
    if rows.header and score(rows.header) < _SURE and (rows.is_header_among_rows or _are_coded(rows)):
        plain = TableRows(upload, lambda _: 0, guesses=SEPARATORS, max_rows=max_rows)
        rows = plain if _implied_header(plain) else rows
    if not (header := rows.header or _implied_header(rows)):
        error = NoHeaderError(upload, rows.beginning)
        raise InputError(f"{error}. Name each column's language in a first row, such as en and de.")
    table = collect(upload, rows, header, max_rows)
    if line := next((line for line, cells in table.rows if "\0" in "".join(cells)), None):
        raise InputError(f"Line {line} of {upload.name} has a NUL character. Remove it.")
    return table, list(map(_role, table.columns))


def _role(name: str) -> str | None:
    """Nearly any word of three letters is some language's code."""
    tag = None if plain_name(name) in _ROLES else language_of_label(name)
    return _ROLES.get(plain_name(name)) or (tag if tag and (len(base_language(tag)) == 2 or len(name) > 3) else None)


def _are_coded(rows: TableRows) -> bool:
    """Whether the languages that seem to make a header end the next row too."""
    return all(len(cells) == 4 and all(map(_role, cells[2:])) for cells in [rows.header or [], *rows.first_rows[:1]])


def _implied_header(rows: TableRows) -> list[str] | None:
    """Two columns need none. As DeepL has it, each row may end in its two languages."""
    cells = [cell.strip() for cell in next(iter(rows.first_rows), [])]
    while cells and not cells[-1]:
        cells.pop()
    is_pair = len(cells) == 2 or (len(cells) == 4 and all(map(_role, cells[2:])))
    if is_pair and all(cells) and not all(map(_role, cells[:2])):
        return [SOURCE, TARGET, "first code", "second code"][: len(cells)]
    return None
