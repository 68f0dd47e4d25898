"""How spreadsheets quote a cell, and which cells they would run as formulas."""

import re

QUOTED = r'"(?:[^"]++|"")*+"'
SPREADSHEET_CELLS = re.compile(rf'(?:(?:{QUOTED}|[^"\t\r\n]*+)(?:[\t\r\n]|\Z))*+')
# With apostrophes in front too, so that escaping can be undone.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def escape_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def was_quoted_by_a_spreadsheet(text: str) -> bool:
    """In the field's TSV files a quotation mark is part of the sentence; in a spreadsheet's, it wraps a cell."""
    if '"' not in text or not SPREADSHEET_CELLS.fullmatch(text):
        return False
    if text.startswith('"'):
        return True
    quoted = [cell[1:-1] for cell in re.findall(QUOTED, text)]
    widths = {line.count("\t") for line in re.split(r"[\r\n]+", text) if line.strip()}
    if len(widths) == 1 and any("\t" in cell for cell in quoted):
        return False  # A quotation that runs over several rows.
    # A writer that wraps a cell for its comma wraps every such cell.
    bare = re.sub(QUOTED, "", text)
    reasons = ['"', "\n", "\r", "\t", *(mark for mark in ",;" if mark not in bare)]
    return all(not cell or any(reason in cell for reason in reasons) for cell in quoted)
