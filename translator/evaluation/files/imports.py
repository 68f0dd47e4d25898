"""Tells which kind of judgements a file holds, and reads them."""

import re
import tarfile
from collections.abc import Iterator
from io import BytesIO
from typing import IO, Any

from pydantic import TypeAdapter, ValidationError

from translator.errors import InputError
from translator.evaluation.files import appraise, exports, mqm, wmt
from translator.evaluation.files.segments import part_in_pair
from translator.evaluation.records import Contents
from translator.tables.cells import unescape_cell
from translator.tables.reading import NoHeaderError, Table, collect
from translator.tables.rows import TableRows
from translator.tables.uploads import MAX_BYTES, Upload, read_upload

# Our exports and Google's files repeat the texts in every row, so they outgrow any file of sentences.
MAX_EXPORT_BYTES = 25 * MAX_BYTES
_EXPORT_MARKS = {"record", "format", "origin"}
_REPORT = re.compile(rb'"?table"?[,;\t]|\{\s*"(?:table|study)"\s*:')


def read_judgements(name: str, file_name: str, stream: IO[bytes], pair: str | None = None) -> Contents:
    """`name` is for the study. `pair` gives an MQM file's languages, and picks a part of any other file."""
    upload = _unpacked(read_upload(file_name, stream, MAX_EXPORT_BYTES))
    head = upload.head(1_000).lstrip(b"\xef\xbb\xbf \t\r\n")
    if _REPORT.match(head):
        raise InputError(f"{file_name} is a study's report, which holds no votes. Import the export of its votes.")
    if head.startswith(b"{"):
        return part_in_pair(exports.read_export(name, file_name, _json_rows(upload)), pair)
    rows = TableRows(upload, _header_score, guesses="\t,;|")
    if rows.header:
        keys = {wmt.column_key(cell) for cell in rows.header}
        if "record" not in keys and len(keys & mqm.NAMES) > len(keys & set(wmt.COLUMNS)):
            return mqm.read_mqm(name, file_name, rows.header, rows, pair)
        table = collect(upload, rows, rows.header, None)
        if (last := table.rows[-1][0]) in table.short_lines[-1:] and not upload.content.rstrip(b"\0").endswith(b"\n"):
            raise InputError(f"{file_name} ends in the middle of line {last}, so it may be cut short.")
        return part_in_pair(_read_table(name, file_name, table), pair)
    if any(map(appraise.is_row, rows.first_rows)):
        return part_in_pair(appraise.read_appraise(name, file_name, rows), pair)
    if any(map(mqm.is_row, rows.first_rows)):
        return mqm.read_mqm(name, file_name, None, rows, pair)
    raise InputError(
        "This is neither an export of votes, Google's MQM ratings, Appraise's ESA ratings nor WMT's rankings: "
        f"{NoHeaderError(upload, rows.beginning)}."
    )


def _unpacked(upload: Upload) -> Upload:
    """Google publishes its largest files as archives of one file."""
    if not upload.name.lower().removesuffix(".gz").endswith(".tar"):
        return upload
    try:
        with tarfile.open(fileobj=BytesIO(upload.content), mode="r:") as archive:
            # macOS adds a hidden file for each one that it packs.
            members = [
                member for member in archive if member.isfile() and "/." not in f"/{member.name.removeprefix('./')}"
            ]
            if len(members) != 1 or not (stream := archive.extractfile(members[0])):
                raise InputError(f"{upload.name} holds {len(members)} files. Unpack it, and import one at a time.")
            return read_upload(members[0].name, stream, MAX_EXPORT_BYTES)
    except tarfile.TarError:
        raise InputError(f"{upload.name} is damaged, or is no tar archive.") from None


def _read_table(name: str, file_name: str, table: Table) -> Contents:
    by_key = {wmt.column_key(column): column for column in (*exports.COLUMNS, *exports.ADDED_COLUMNS)}
    columns = [by_key.get(wmt.column_key(column), column) for column in table.columns]
    if "record" not in columns:
        return wmt.read_wmt(name, file_name, table)
    rows = [(line, dict(zip(columns, map(unescape_cell, cells), strict=True))) for line, cells in table.rows]
    needed = exports.COLUMNS + exports.ADDED_COLUMNS * (rows[0][1].get("format", "").strip() == "2")
    if missing := [column for column in needed if column not in columns]:
        raise InputError(f"{file_name} looks like an export of votes, but lacks the column {missing[0]}.")
    return exports.read_export(name, file_name, rows)


def _header_score(cells: list[str]) -> int:
    keys = {wmt.column_key(cell) for cell in cells[:100] if len(cell) < 50}
    ours, googles = len(keys & {*wmt.COLUMNS, *_EXPORT_MARKS}), len(keys & mqm.NAMES)
    # A header that someone put on Appraise's rows has some of MQM's names, but neither of these.
    return max(ours * (ours > 2), googles * (googles > 3 and bool(keys & {"category", "severity"})))


def _json_rows(upload: Upload) -> Iterator[tuple[int, dict[str, Any]]]:
    as_row = TypeAdapter(dict[str, Any])
    for number, line in enumerate(upload.lines(), start=1):
        try:
            if line.strip():
                yield number, as_row.validate_json(line)
        except ValidationError:
            raise InputError(f"Line {number} of {upload.name} is not a whole JSON object.") from None
