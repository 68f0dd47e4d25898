"""A PDF's text, without its layout, as a Word document or as Markdown."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import docx

from translator.errors import InputError
from translator.formats.files import FileError, Left, ParsedFile, Wanted
from translator.formats.office import openxml
from translator.formats.pdf_layout import Block, read_pdf
from translator.formats.segments import Parsed, Segment, Translations
from translator.languages import is_right_to_left

LAYOUT_NOTE = "Only the text of a PDF is translated. Its layout and pictures are not kept."
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<|~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)|^[#>+=-]")


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    try:
        pdf = read_pdf(content)
    except InputError as error:
        raise FileError(str(error)) from None
    segments = {text: _segment(text) for block in pdf.blocks for text in block.cells}

    def translated(translations: Translations) -> list[Block]:
        texts = {text: own.write(translations.get(own, own.text), {}) for text, own in segments.items()}
        return [replace(block, cells=tuple(map(texts.__getitem__, block.cells))) for block in pdf.blocks]

    (left := Left()).add("and left out, as running headers and footers", *pdf.running)
    notes = [LAYOUT_NOTE, *left.notes]
    if pages := pdf.picture_pages:
        listed = ", ".join(map(str, pages[:20])) + "…" * (len(pages) > 20)
        notes.append(f"Left out: {len(pages)} scanned page(s), which need OCR first: {listed}.")
    return ParsedFile(
        Parsed(list(segments.values())),
        lambda translations: _as_word(translated(translations), wanted),
        notes,
        other_forms={".md": lambda translations: "\n".join(_as_markdown(translated(translations))).encode()},
    )


def _segment(text: str) -> Segment:
    (segment := Segment([text])).add_text(text)
    return segment


def _groups(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Neighbours of one kind, such as the rows of a table."""
    return (list(group) for _, group in groupby(blocks, lambda block: (block.kind, len(block.cells))))


def _as_word(blocks: Sequence[Block], wanted: Wanted) -> bytes:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    # Before a last paragraph, and by the style's id: adding at the end, or by name, searches the whole document.
    end = document.add_paragraph()
    for group in _groups(blocks):
        if group[0].kind == "row":
            table = document.add_table(len(group), len(group[0].cells), "Table Grid")
            for row, block in zip(table.rows, group, strict=True):
                for cell, text in zip(row.cells, block.cells, strict=True):
                    cell.text = text
            end = document.add_paragraph()
            continue
        for block in group:
            style = {"heading": f"Heading{block.level}", "item": "ListBullet"}.get(block.kind)
            end.insert_paragraph_before(block.cells[0])._p.style = style  # noqa: SLF001
    document.save(packed := io.BytesIO())
    # Our reader sets the language and direction. Its runs learn theirs only if their text changes, hence the space.
    file, is_rtl = openxml.read(packed.getvalue(), ".docx", wanted), is_right_to_left(wanted.target or "und")
    return file.write({segment: segment.text + " " for segment in file.segments if is_rtl})


def _as_markdown(blocks: Sequence[Block]) -> Iterator[str]:
    for group in _groups(blocks):
        for block in group:
            cells = [_MARKDOWN_SIGNS.sub(r"\\\g<0>", cell) for cell in block.cells]
            if block.kind == "row":
                yield f"| {' | '.join(cells)} |" + f"\n|{' --- |' * len(cells)}" * (block is group[0])
            else:
                yield {"heading": f"{'#' * block.level} {{}}\n", "item": "- {}"}.get(block.kind, "{}\n").format(*cells)
        if group[0].kind in ("row", "item"):
            yield ""
