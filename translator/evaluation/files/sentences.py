"""A study's file: source sentences, perhaps references, perhaps other systems' output."""

import csv
import io
from dataclasses import dataclass

from translator.errors import InputError
from translator.languages import base_language, language_name, native_name, other_names
from translator.tables.cells import was_quoted_by_a_spreadsheet
from translator.tables.reading import (
    NoHeaderError,
    Table,
    are_keys,
    is_workbook,
    plain_name,
    read_table,
)
from translator.tables.uploads import MAX_ROWS, Upload, too_many_rows

LONGEST_CELL = 5_000
_SOURCE = {"source", "src", "sources", "source text", "source sentence", "source sentences"}
_SOURCE |= {"sentence", "sentences", "text", "original"}
_REFERENCE = {"reference", "ref", "references", "reference text", "reference translation"}


@dataclass(frozen=True)
class SentenceFile:
    name: str
    table: Table
    source_column: str
    reference_column: str | None

    @property
    def other_columns(self) -> list[str]:
        names = (name for name in self.table.columns if name not in (self.source_column, self.reference_column))
        return [name for name in names if any(self.table.column(name))]

    def texts(self, column: str, *, may_be_empty: bool = False) -> list[str]:
        return checked_column(self.name, self.table, column, may_be_empty=may_be_empty)


def checked_column(file_name: str, table: Table, column: str, *, may_be_empty: bool) -> list[str]:
    texts = table.column(column)
    for (line, _), text in zip(table.rows, texts, strict=True):
        if len(text) > LONGEST_CELL:
            problem = f"{len(text):,} characters in column {column!r}, and the limit is {LONGEST_CELL:,}. Split it."
        elif text in ("#NAME?", "#VALUE!", "#REF!", "#N/A", "#ERROR!"):
            problem = f"a formula's error in column {column!r}. Format the cell as text, and type it again."
        elif not text and not may_be_empty:
            problem = f"nothing in column {column!r}. Fill the cell, or delete the row."
        else:
            continue
        raise InputError(f"Line {line} of {file_name} has {problem}")
    return texts


def read_sentences(
    upload: Upload, source: str, target: str, source_column: str | None = None, reference_column: str | None = None
) -> SentenceFile:
    """Columns are told by the names given, else by usual names or those of the two languages."""
    source_names = {plain_name(source_column)} if source_column else _SOURCE | _names_of(source)
    reference_names = {plain_name(reference_column)} if reference_column else _REFERENCE | _names_of(target)

    def score(cells: list[str]) -> int:
        names = set(map(plain_name, cells))
        return len(names & (source_names | reference_names)) if names & source_names else 0

    try:
        table = read_table(upload, score)
        if _is_plain_text(upload) and len(table.columns) == 1:
            table = _lines(upload, has_header=not table.notes)
    except NoHeaderError as error:
        if source_column or not _is_plain_text(upload):
            raise InputError(
                f"No column is named {source_column or 'source'!r}: {error}. Put that name above the sentences, "
                "name their column, or use a .txt file with one sentence a line."
            ) from None
        table = _lines(upload, has_header=False)
    found_source = table.columns[0] if len(table.columns) == 1 else _find(upload, table, source_names, "source")
    found_reference = _find(upload, table, reference_names, "reference")
    if not found_source:
        raise InputError(f"The source column of {upload.name} holds no sentences. Name the one that does.")
    if reference_column and not found_reference:
        raise InputError(f"{upload.name} has no column {reference_column!r}, only {', '.join(table.columns)}.")
    if found_reference == found_source:
        raise InputError(f"The column {found_source!r} cannot be both the source and the reference.")
    return SentenceFile(upload.name, table, found_source, found_reference)


def _is_plain_text(upload: Upload) -> bool:
    return upload.suffix not in (".csv", ".tsv") and not is_workbook(upload)


def _lines(upload: Upload, *, has_header: bool) -> Table:
    lines = upload.lines()
    # A quotation in a plain list is text. Only a spreadsheet doubles the marks.
    if any('""' in line for line in lines) and was_quoted_by_a_spreadsheet("\n" + upload.text()):
        lines = ["\t".join(cells) for cells in csv.reader(io.StringIO(upload.text(), newline=""), delimiter="\t")]
    rows = [(number, [line]) for number, line in enumerate(lines, start=1) if line.strip()][has_header:]
    if len(rows) > MAX_ROWS:
        raise too_many_rows(upload)
    if not rows:
        raise InputError(f"{upload.name} has no sentences.")
    if tabbed := next((number for number, (line,) in rows if "\t" in line.strip()), None):
        raise InputError(
            f"Line {tabbed} of {upload.name} has a tab. If the file has columns, name them in a first line, "
            "such as 'source' and 'reference'; if not, replace the tab by a space."
        )
    return Table(["source"], rows, [])


def _names_of(tag: str) -> set[str]:
    tags = (tag, base_language(tag))
    return {plain_name(name) for t in tags for name in (t, language_name(t), native_name(t), *other_names(t)) if name}


def _find(upload: Upload, table: Table, names: set[str], role: str) -> str | None:
    """Under "sentence" or "ref" there may be keys, and under "source" where a text came from."""
    matches = [column for column in table.columns if plain_name(column) in names and not are_keys(table.column(column))]
    if len(matches) > 1:
        raise InputError(
            f"In {upload.name}, either {matches[0]!r} or {matches[1]!r} could be meant. Name the {role} column."
        )
    return next(iter(matches), None)
