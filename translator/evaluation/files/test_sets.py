"""Multi-way test sets: a table with a language per column, or aligned files with one each."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from translator.errors import InputError
from translator.evaluation.files.sentences import checked_column
from translator.tables.naming import language_of_file, language_of_label
from translator.tables.reading import NoHeaderError, Table, are_keys, read_table
from translator.tables.uploads import MAX_ROWS, Upload, read_file, suffix_of, too_many_rows
from translator.text.leftovers import quoted


@dataclass(frozen=True)
class MultiwaySet:
    name: str
    texts: dict[str, list[str]]  # By language, aligned. A text may be empty.
    notes: list[str]
    columns: dict[str, list[str]] = field(default_factory=dict)  # What is no language, aligned with the texts.

    def has_both(self, pair: tuple[str, str]) -> list[bool]:
        """For each row, whether it has a text in both languages."""
        return [all(row) for row in zip(self.texts[pair[0]], self.texts[pair[1]], strict=True)]


def left_out_note(column: str) -> str:
    """For those who have no use for further columns."""
    return f"Left out the column {column!r}, which is no language of any model."


def read_test_set(path: Path, known: Collection[str], pairs: Collection[str] = ()) -> MultiwaySet:
    """`known` has the languages of the models, which tells "de" from a column or file that is named otherwise.

    A study gives its `pairs`. One language is then enough, and a file whose name ends in a pair is a further column.
    """
    if not path.is_dir():
        return from_uploads([read_file(path)], known, pairs)
    try:
        files = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    uploads = [read_file(file) if language_of_file(file.name, known) else _if_readable(file) for file in files]
    return _from_aligned(path.resolve().name, uploads, known, pairs)


def from_uploads(uploads: Sequence[Upload], known: Collection[str], pairs: Collection[str] = ()) -> MultiwaySet:
    if len(uploads) != 1:
        return _from_aligned("the aligned files", uploads, known, pairs)
    upload = uploads[0]

    def score(cells: list[str]) -> int:
        languages = {language_of_label(cell, known) for cell in cells} - {None}
        is_source = any(pair.startswith(f"{language}-") for pair in pairs for language in languages)
        return len(languages) if len(languages) > 1 or is_source else 0

    try:
        table = read_table(upload, score)
    except NoHeaderError as error:
        raise InputError(
            f"No header names two languages: {error}. Put a code such as 'de' above each column, "
            "or give aligned files such as de.txt and fr.txt together."
        ) from None
    if table.short_lines:
        raise InputError(
            f"Line {table.short_lines[0]} of {upload.name} has fewer cells than the header, "
            "so it is unclear which language is missing. Leave an empty cell in its place."
        )
    texts: dict[str, list[str]] = {}
    columns: dict[str, list[str]] = {}
    for column in table.columns:
        language, cells = language_of_label(column, known), table.column(column)
        # Under "id" or "no" stand keys more often than Indonesian or Norwegian.
        if not language or are_keys(cells):
            columns |= {column: cells} if any(cells) else {}
        elif language in texts:
            raise InputError(f"{upload.name} has two columns for {language}. Keep one of them.")
        else:
            texts[language] = checked_column(upload.name, table, column, may_be_empty=True)
    return _with_languages(MultiwaySet(upload.name, texts, list(table.notes), columns), pairs)


def _from_aligned(name: str, uploads: Sequence[Upload], known: Collection[str], pairs: Collection[str]) -> MultiwaySet:
    texts: dict[str, list[str]] = {}
    names: dict[str, str] = {}
    endings = tuple(f".{pair.lower()}" for pair in pairs)
    for upload in uploads:
        if _stem(upload).lower().endswith(endings) or not (language := language_of_file(upload.name, known)):
            continue
        if language in texts:
            raise InputError(f"Both {names[language]} and {upload.name} are in {language}. Keep one of them.")
        rows = [(number, [line]) for number, line in enumerate(upload.lines(), start=1)]
        if len(rows) > MAX_ROWS:
            raise too_many_rows(upload)
        names[language] = upload.name
        texts[language] = checked_column(upload.name, Table([language], rows, []), language, may_be_empty=True)
    if len({len(lines) for lines in texts.values()}) > 1:
        short, *_, long = sorted(texts, key=lambda language: len(texts[language]))
        raise InputError(
            f"The files are not aligned: {names[short]} has {len(texts[short]):,} lines, "
            f"and {names[long]} has {len(texts[long]):,}."
        )
    columns: dict[str, list[str]] = {}
    left_out, count = [], max(map(len, texts.values()), default=0)
    for upload in (upload for upload in uploads if upload.name not in names.values()):
        if (stem := _stem(upload)) not in columns and len(cells := _cells(upload)) == count:
            columns[stem] = cells
        else:
            left_out.append(upload.name)
    note = f"Left out, with no language in the name, as in de.txt, and no line for each sentence: {quoted(left_out)}."
    return _with_languages(MultiwaySet(name, texts, [note] * bool(left_out), columns), pairs)


def _stem(upload: Upload) -> str:
    return PurePath(upload.name.removesuffix(".gz")).stem


def _if_readable(file: Path) -> Upload:
    """A folder may hold anything beside the test set, and that is no reason to refuse it."""
    with suppress(InputError):
        return read_file(file) if _may_be_column(file.name) else Upload(file.name, b"")
    return Upload(file.name, b"")


def _may_be_column(name: str) -> bool:
    """A README may have the right number of lines by chance."""
    return suffix_of(name) not in (".md", ".json") and not name.lower().startswith(("readme", "licen"))


def _cells(upload: Upload) -> list[str]:
    with suppress(InputError):
        return [line.strip() for line in upload.lines()] if upload.content and _may_be_column(upload.name) else []
    return []


def _with_languages(test_set: MultiwaySet, pairs: Collection[str]) -> MultiwaySet:
    if len(test_set.texts) < (1 if pairs else 2):
        raise InputError(
            f"There are fewer than two languages in {test_set.name}. "
            "Name each file or column by its language, such as de.txt, test.fr or 'es'."
        )
    return test_set
