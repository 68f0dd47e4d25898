"""A workbook's sheets as rows of the text that a spreadsheet shows."""

import io
import re
import zipfile
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter

from translator.errors import InputError
from translator.tables.headers import Row
from translator.tables.number_formats import shown
from translator.tables.uploads import MAX_BYTES, Upload, too_many_rows

_MOST_COLUMNS, _MOST_CELLS = 1_000, 10_000_000
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d+)"')


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]  # Those that are not empty, with their numbers, and all as wide.
    hidden: set[int]
    far: dict[int, str]  # By row, a cell such as XFD2, which is left out so that no row is padded up to it.


def read_sheets(upload: Upload, max_rows: int | None) -> dict[str, Sheet]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(upload.content))
        if sum(part.file_size for part in archive.infolist()) > 10 * MAX_BYTES:
            raise InputError(f"{upload.name} unpacks to over {10 * MAX_BYTES // 2**20} MB. Use a smaller file.")
        sheets = {}
        with closing(load_workbook(io.BytesIO(upload.content), read_only=True, data_only=True)) as workbook:
            for sheet in workbook.worksheets:
                rows, far = _rows(upload, sheet, max_rows)
                width = max((len(cells) for _, cells in rows), default=0)
                # Read row by row, openpyxl does not tell which are hidden.
                hidden = _HIDDEN_ROW.findall(archive.read(sheet._worksheet_path))  # noqa: SLF001
                padded = [(number, cells + [""] * (width - len(cells))) for number, cells in rows]
                sheets[sheet.title] = Sheet(padded, set(map(int, hidden)), far)
    except InputError:
        raise
    except Exception:  # A damaged workbook surfaces as any exception of three libraries.
        raise InputError(f"{upload.name} is damaged, has a password, or is no xlsx file.") from None
    return sheets


def _rows(upload: Upload, sheet: Any, max_rows: int | None) -> tuple[list[Row], dict[int, str]]:
    sheet.reset_dimensions()  # The size that a file states may be wrong, and would pad each row to it.
    rows, far, width, read = list[Row](), dict[int, str](), 0, 0
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        if stray := next((cell for cell in cells[_MOST_COLUMNS:] if cell.value not in (None, "")), None):
            far[number] = stray.coordinate
        texts = {
            cell.column: shown(cell.value, cell.number_format)
            for cell in cells[:_MOST_COLUMNS]
            if cell.value not in (None, "")
        }
        if any(map(str.strip, texts.values())):
            rows.append((number, [texts.get(column, "") for column in range(1, max(texts) + 1)]))
        width, read = max([width, *texts]), read + len(cells)
        if max(read, width * len(rows)) > _MOST_CELLS:
            place = f"{get_column_letter(max(width, len(cells)))}{number}"
            raise InputError(f"{upload.name} reaches to the cell {place}. Delete the columns without sentences.")
        if max_rows and len(rows) > max_rows + _MOST_COLUMNS:
            raise too_many_rows(upload)
    return rows, far
