"""A table with a column for each language, as glossaries and translation memories are."""

import csv

from translator.errors import InputError
from translator.languages import base_language
from translator.tables.naming import language_of_label
from translator.tables.reading import NoHeaderError, Table, is_workbook, plain_name, read_table
from translator.tables.uploads import Upload

SOURCE, TARGET = "source", "target"  # The columns of a table that does not name its languages.
KEPT = "kept"
_ROLES = {
    **dict.fromkeys(("source", "term", "source term", "source text"), SOURCE),
    **dict.fromkeys(("target", "translation", "target term", "target text"), TARGET),
    **dict.fromkeys(("do not translate", "dnt"), KEPT),
}


def read_parallel(upload: Upload, max_rows: int) -> tuple[Table, list[str | None]]:
    """With each column's language or role, if it has one."""

    def score(cells: list[str]) -> int:
        roles = set(filter(None, map(_role, cells[:100])))
        return 100 if {SOURCE, TARGET} <= roles else len(roles) * (len(roles) > 1)

    try:
        table = read_table(_with_header(upload) or upload, score, max_rows=max_rows)
    except NoHeaderError as error:
        raise InputError(f"{error}. Name each column's language in a first row, such as en and de.") from None
    return table, list(map(_role, table.columns))


def _role(name: str) -> str | None:
    """Nearly any word of three letters is some language's code."""
    tag = None if plain_name(name) in _ROLES else language_of_label(name)
    return _ROLES.get(plain_name(name)) or (tag if tag and (len(base_language(tag)) == 2 or len(name) > 3) else None)


def _with_header(upload: Upload) -> Upload | None:
    """Two columns need none. As DeepL has it, each row may end in its two languages."""
    if is_workbook(upload) or upload.suffix not in (".csv", ".tsv", ".txt"):
        return None
    text = upload.text()
    first = text.lstrip().splitlines()[0]
    for separator in "\t;,":
        cells = [cell.strip() for cell in next(csv.reader([first[:20_000]], delimiter=separator))]
        is_pair = len(cells) == 2 or (len(cells) == 4 and all(map(_role, cells[2:])))
        if is_pair and all(cells) and not all(map(_role, cells[:2])):
            header = separator.join([SOURCE, TARGET, "first code", "second code"][: len(cells)])
            return Upload(upload.name, f"{header}\n{text}".encode())
    return None
