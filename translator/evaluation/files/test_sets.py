"""Multi-way test sets: a table with a language per column, or aligned files with one each."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from translator.errors import InputError, UnknownLanguageError
from translator.evaluation.files.sentences import checked_column
from translator.evaluation.files.tables import NoHeaderError, Table, read_table
from translator.evaluation.files.uploads import MAX_ROWS, Upload, read_file, too_many_rows
from translator.languages import base_language, parse_language

# Each is some language's code too.
_NOT_LANGUAGES = {
    "txt",
    "tsv",
    "csv",
    "gz",
    "dev",
    "src",
    "ref",
    "tgt",
    "doc",
    "log",
    "sgm",
    "xml",
    "url",
    "key",
    "tag",
}


@dataclass(frozen=True)
class MultiwaySet:
    name: str
    texts: dict[str, list[str]]  # By language, aligned. A text may be empty.
    notes: list[str]


def read_test_set(path: Path, known: Collection[str]) -> MultiwaySet:
    """`known` has the languages of the models, which tells "de" from a column or file that is named otherwise."""
    if not path.is_dir():
        return from_uploads([read_file(path)], known)
    try:
        files = sorted(file for file in path.iterdir() if file.is_file() and _file_language(file.name, known))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return _from_aligned(path.resolve().name, [read_file(file) for file in files], known)


def from_uploads(uploads: Sequence[Upload], known: Collection[str]) -> MultiwaySet:
    if len(uploads) != 1:
        return _from_aligned("the aligned files", uploads, known)
    upload = uploads[0]

    def score(cells: list[str]) -> int:
        count = len({_language(cell, known) for cell in cells} - {None})
        return count if count > 1 else 0

    try:
        table = read_table(upload, score)
    except NoHeaderError as error:
        raise InputError(
            f"No header names two languages: {error}. Put a code such as 'de' above each column, "
            "or give aligned files such as de.txt and fr.txt together."
        ) from None
    texts: dict[str, list[str]] = {}
    notes = list(table.notes)
    for column in table.columns:
        language, cells = _language(column, known), table.column(column)
        # Under "id" or "no" stand keys more often than Indonesian or Norwegian.
        if not language or all(re.fullmatch(r"\S*\d\S*|", cell, re.ASCII) and cell.isascii() for cell in cells):
            notes += [f"Left out the column {column!r}, which is no language of any model."] if any(cells) else []
        elif language in texts:
            raise InputError(f"{upload.name} has two columns for {language}. Keep one of them.")
        else:
            texts[language] = checked_column(upload.name, table, column, may_be_empty=True)
    return _of_two_or_more(MultiwaySet(upload.name, texts, notes))


def _from_aligned(name: str, uploads: Sequence[Upload], known: Collection[str]) -> MultiwaySet:
    texts: dict[str, list[str]] = {}
    names: dict[str, str] = {}
    for upload in uploads:
        if not (language := _file_language(upload.name, known)):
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
    return _of_two_or_more(MultiwaySet(name, texts, []))


def _of_two_or_more(test_set: MultiwaySet) -> MultiwaySet:
    if len(test_set.texts) < 2:
        raise InputError(
            f"There are fewer than two languages in {test_set.name}. "
            "Name each file or column by its language, such as de.txt, test.fr or 'es'."
        )
    return test_set


def _file_language(name: str, known: Collection[str]) -> str | None:
    """From names such as de.txt, newstest.de, deu_Latn.devtest and test_de.txt."""
    if name.startswith(".") or name.lower().endswith((".md", ".json")):
        return None
    parts = [part for part in reversed(name.split(".")) if part.lower() not in _NOT_LANGUAGES]
    endings = [re.split(r"[-_ ]", part)[-1] for part in parts]
    found = (_language(part, known) for part in (*parts, *(ending for ending in endings if len(ending) == 2)))
    return next(filter(None, found), None)


def _language(name: str, known: Collection[str]) -> str | None:
    with suppress(UnknownLanguageError):
        if name.strip().lower() not in _NOT_LANGUAGES and base_language(tag := parse_language(name)) in known:
            return tag
    return None
