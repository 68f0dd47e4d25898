"""A study's file: source sentences, perhaps references, perhaps other systems' output."""

from dataclasses import dataclass
from functools import partial

from translator.errors import InputError
from translator.languages import base_language, language_name, name_in, native_name, other_names
from translator.tables.cells import was_quoted_by_a_spreadsheet
from translator.tables.delimited import split_quoted
from translator.tables.naming import language_of_label
from translator.tables.reading import NoHeaderError, Table, are_keys, plain_name, read_table
from translator.tables.rows import is_workbook, refuse
from translator.tables.uploads import MAX_ROWS, Upload, too_many_rows

LONGEST_CELL = 5_000
_SURELY_SOURCE = {"source", "src", "sources", "source text", "source sentence", "source sentences"}
_SOURCE = _SURELY_SOURCE | {"sentence", "sentences", "text", "original"}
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
        elif "\0" in text:
            problem = f"a NUL character in column {column!r}. Remove it."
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
    source_names = {plain_name(source_column)} if source_column else _SOURCE | _names_of(source, target)
    reference_names = {plain_name(reference_column)} if reference_column else _REFERENCE | _names_of(target, source)

    def name_of(label: str) -> str:
        is_wanted = plain_name(label) in source_names | reference_names
        return plain_name(label) if is_wanted else _name_of(label, source, target)

    def score(cells: list[str]) -> int:
        names = {name_of(cell) for cell in cells[:100]}
        return len(names & (source_names | reference_names)) if names & source_names else 0

    def find(names: set[str], role: str) -> str | None:
        return _one_of(upload, table, [c for c in table.columns if name_of(c) in names], role)

    try:
        table = read_table(upload, score)
        if _is_plain_text(upload) and len(table.columns) == 1:
            is_header = source_column or plain_name(table.columns[0]) in {*_SURELY_SOURCE, source}
            table = _lines(upload, has_header=bool(is_header) and not table.notes)
        elif not source_column and len(table.columns) > 1:
            # The languages may stand above the header. In the reference's column, "Source" is a French word.
            first = zip(table.columns, table.rows[0][1], strict=True)
            under = (plain_name(cell) for name, cell in first if name_of(name) not in reference_names)
            if _SURELY_SOURCE & set(under) and not _SURELY_SOURCE & set(map(plain_name, table.columns)):
                table = read_table(upload, lambda cells: bool(_SURELY_SOURCE & set(map(plain_name, cells))))
    except NoHeaderError as error:
        if source_column or not _is_plain_text(upload):
            raise InputError(
                f"No column is named {source_column or 'source'!r}: {error}. Put that name above the sentences, "
                "name their column, or use a .txt file with one sentence a line."
            ) from None
        table = _lines(upload, has_header=False)
    found_source = table.columns[0] if len(table.columns) == 1 else find(source_names, "source")
    found_reference = find(reference_names, "reference")
    if not found_source:
        raise InputError(f"The source column of {upload.name} holds no sentences. Name the one that does.")
    if not source_column and _is_origin(table, found_source):
        raise InputError(
            f"The column {found_source!r} of {upload.name} seems to say where the sentences are from, such as "
            f"{table.column(found_source)[0][:40]!r}. Name the source column: {', '.join(table.columns)}."
        )
    if reference_column and not found_reference:
        raise InputError(f"{upload.name} has no column {reference_column!r}, only {', '.join(table.columns)}.")
    if found_reference == found_source:
        raise InputError(f"The column {found_source!r} cannot be both the source and the reference.")
    return SentenceFile(upload.name, table, found_source, found_reference)


def _is_plain_text(upload: Upload) -> bool:
    return upload.suffix not in (".csv", ".tsv") and not is_workbook(upload)


def _lines(upload: Upload, *, has_header: bool) -> Table:
    lines = list(enumerate(upload.lines(), start=1))
    # A quotation in a plain list is text. Only a spreadsheet doubles the marks.
    if '""' in upload.text() and was_quoted_by_a_spreadsheet("\n" + upload.text()):
        unwrapped = split_quoted(upload.stream(), "\t", partial(refuse, upload.name))
        lines = [(number, "\t".join(cells)) for number, cells in unwrapped]
    rows = [(number, [line]) for number, line in lines if line.strip()][has_header:]
    if len(rows) > MAX_ROWS:
        raise too_many_rows(upload)
    if not rows:
        raise InputError(f"{upload.name} has no sentences.")
    if tabbed := next((number for number, (line,) in rows if "\t" in line.strip()), None):
        raise InputError(
            f"Line {tabbed} of {upload.name} has a tab. If the file has columns, name them in a first line, "
            "such as 'source' and 'reference'; if not, replace the tab by a space."
        )
    return Table(["source"], rows, ["Took the first line for a header."] * has_header)


def _names_of(tag: str, other: str) -> set[str]:
    """Also in the pair's other language."""
    tags = (tag, base_language(tag))
    names = (name for t in tags for name in (t, language_name(t), native_name(t), name_in(t, other), *other_names(t)))
    return {plain_name(name) for name in names if name}


def _name_of(label: str, source: str, target: str) -> str:
    """ "Source (DE)" is source, but "Source (DeepL)" is not."""
    name, _, rest = (part.strip(" )]") for part in plain_name(label).replace("[", "(").partition("("))
    languages = {base_language(tag): plain_name(tag) for tag in (source, target)}

    def language_of(text: str) -> str | None:
        return languages.get(base_language(tag)) if (tag := language_of_label(text)) else None

    if name in _SOURCE | _REFERENCE and language_of(rest) == plain_name(source if name in _SOURCE else target):
        return name
    return plain_name(label)


def _is_origin(table: Table, column: str) -> bool:
    """A few labels, such as Wikipedia, beside a column whose texts all differ."""
    labels = set(table.column(column))
    is_few = 2 * len(labels) <= len(table.rows) and all(label[-1:].isalnum() and len(label) < 40 for label in labels)
    return is_few and any(
        len(set(own)) > 2 * len(labels) and not are_keys(own) for own in map(table.column, table.columns)
    )


def _one_of(upload: Upload, table: Table, columns: list[str], role: str) -> str | None:
    """Under "sentence" or "ref" there may be keys."""
    matches = [column for column in columns if not are_keys(table.column(column))]
    if len(matches) > 1:
        raise InputError(
            f"In {upload.name}, either {matches[0]!r} or {matches[1]!r} could be meant. Name the {role} column."
        )
    return next(iter(matches), None)
