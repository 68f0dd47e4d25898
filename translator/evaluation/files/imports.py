"""Tells which kind of judgements a file holds, and reads them."""

from collections.abc import Iterator
from typing import IO, Any

from pydantic import TypeAdapter, ValidationError

from translator.errors import InputError
from translator.evaluation.files import exports, wmt
from translator.evaluation.records import Contents
from translator.tables.cells import unescape_cell
from translator.tables.reading import NoHeaderError, read_table
from translator.tables.uploads import MAX_BYTES, Upload, read_upload

# An export repeats the texts for every vote, so it outgrows the file that the study was made from.
MAX_EXPORT_BYTES = 25 * MAX_BYTES
_EXPORT_MARKS = ("record", "format", "origin")


def read_judgements(name: str, file_name: str, stream: IO[bytes]) -> Contents:
    """`name` is for the study. The stream must be able to seek."""
    head = stream.read(1_000).lower()
    stream.seek(0)
    is_export = all(mark.encode() in head for mark in _EXPORT_MARKS)
    upload = read_upload(file_name, stream, MAX_EXPORT_BYTES if is_export else MAX_BYTES)
    if upload.content[:1_000].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return exports.read_export(name, file_name, _json_rows(upload))
    try:
        table = read_table(upload, _header_score, max_rows=None)
    except NoHeaderError as error:
        raise InputError(f"This is neither an export of votes nor WMT's judgements: {error}.") from None
    by_key = {wmt.column_key(column): column for column in exports.COLUMNS}
    columns = [by_key.get(wmt.column_key(column), column) for column in table.columns]
    if "record" not in columns:
        return wmt.read_wmt(name, file_name, table)
    if missing := [column for column in exports.COLUMNS if column not in columns]:
        raise InputError(f"{file_name} looks like an export of votes, but lacks the column {missing[0]}.")
    rows = ((line, dict(zip(columns, map(unescape_cell, cells), strict=True))) for line, cells in table.rows)
    return exports.read_export(name, file_name, rows)


def _header_score(cells: list[str]) -> int:
    count = len({wmt.column_key(cell) for cell in cells} & {*wmt.COLUMNS, *_EXPORT_MARKS})
    return count if count > 2 else 0


def _json_rows(upload: Upload) -> Iterator[tuple[int, dict[str, Any]]]:
    as_row = TypeAdapter(dict[str, Any])
    for number, line in enumerate(upload.lines(), start=1):
        try:
            if line.strip():
                yield number, as_row.validate_json(line)
        except ValidationError:
            raise InputError(f"Line {number} of {upload.name} is not a whole JSON object.") from None
