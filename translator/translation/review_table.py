"""A workbook for a reviewer: each sentence beside its translations."""

import io
from collections.abc import Mapping

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from translator.languages import is_right_to_left, language_name
from translator.results import Translation
from translator.translation.source import SourceText


def review_table(text: SourceText, versions: Mapping[str, Translation]) -> bytes:
    """`versions` are by title. The warnings are those of the first."""
    first = next(iter(versions.values()))
    columns = [(language_name(text.language), text.language, [sentence.source for sentence in first.sentences])]
    for title, version in versions.items():
        columns.append((title, text.target, [sentence.text for sentence in version.sentences]))
        if version.via:
            between = [sentence.intermediate or sentence.source for sentence in version.sentences]
            columns.append((f"{language_name(version.via)} in between", version.via, between))
    columns.append(("Warnings", "en", [" ".join(sentence.warnings) for sentence in first.sentences]))
    workbook = Workbook(write_only=True)
    sheet, bold = workbook.create_sheet("Review"), Font(bold=True)
    sheet.freeze_panes = "A2"
    for number in range(1, len(columns) + 1):
        sheet.column_dimensions[get_column_letter(number)].width = 50
    layouts = [Alignment(wrap_text=True, vertical="top", readingOrder=1 + is_right_to_left(c[1])) for c in columns]
    for number, row in enumerate(zip(*([title, *texts] for title, _, texts in columns), strict=True)):
        cells = [WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", content)) for content in row]
        for cell, layout in zip(cells, layouts, strict=True):
            cell.data_type, cell.alignment = "s", layout  # Or one that begins with = would be a formula.
            if number == 0:
                cell.font = bold
        sheet.append(cells)
    workbook.save(packed := io.BytesIO())
    return packed.getvalue()
