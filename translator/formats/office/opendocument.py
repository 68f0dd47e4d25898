"""An odt, odp or ods file, with the charts and other objects that it holds."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from translator.formats.archive import Archive
from translator.formats.files import FileError, Left, ParsedFile, Wanted
from translator.formats.office.opendocument_language import set_language
from translator.formats.office.references import REFERRED_TO, References
from translator.formats.office.runs import Inline, Item, Style, Text, gap, look_of, put_paragraph
from translator.formats.segments import joined
from translator.formats.xml import Element, Xml, ancestor, child, escape, name_of, text_of, under, value
from translator.text.marks import MarkRole

_PARTS = ("content.xml", "styles.xml", "meta.xml")
_PARAGRAPHS = ("text:p", "text:h")
_TEXTS = ("svg:title", "svg:desc", "text:index-title-template", "dc:title", "dc:subject")
_ATTRIBUTES = {
    "text:a": ("office:title",),
    "table:help-message": ("table:title",),
    "table:error-message": ("table:title",),
    **{f"form:{name}": ("form:label", "form:title") for name in ("button", "checkbox", "radio", "fixed-text")},
}
_UNSEEN = {"rsid", "paragraph-rsid", "letter-spacing", "letter-kerning"} | {
    name + script
    for name in ("language", "country", "script", "rfc-language-tag")
    for script in ("", "-asian", "-complex")
}
_GAPS = {"text:tab": "\t", "text:line-break": "\n"}
_RANGE = re.compile(r"(text:[\w-]+)-(start|end)")
_BESIDE = re.compile(r"text:note|office:annotation.*|draw:.*")  # Text in these is no part of the sentence around.
_SPACE = re.compile(r"[ \t\r\n]+")
_FORMULAS = ("table:formula", "table:condition", "table:expression", "style:condition")


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    archive = Archive(content, suffix)
    if b"encryption-data" in archive.content("META-INF/manifest.xml"):
        raise FileError("has a password. Save a copy without one.")
    archive.content("content.xml")
    names = [name for name in archive.names if PurePosixPath(name).name in _PARTS]
    for name in sorted(names, key=lambda name: (_PARTS.index(PurePosixPath(name).name), len(name))):
        with archive.editing(name) as xml:
            if wanted.target:
                set_language(xml, wanted.target)
            _Part(xml, archive.left).edit()
    return archive.file()


class _Part:
    def __init__(self, xml: Xml, left: Left) -> None:
        self._xml, self._left = xml, left
        styles = (style for styles in xml.all("office:automatic-styles") for style in under(styles, "style:style"))
        self._automatic = {value(style, "style:name"): style for style in styles}
        self._styles: dict[tuple[str, ...], Style] = {}

    def edit(self) -> None:
        xml = self._xml
        for element in xml.all(*_TEXTS):
            xml.translate(element)
        for element in xml.all(*_ATTRIBUTES):
            xml.translate(element, *_ATTRIBUTES[name_of(element)])
        marks = xml.all("text:alphabetical-index-mark", "text:toc-mark", "text:user-index-mark")
        self._left.add("in marks for an index", *(value(mark, "text:string-value") for mark in marks))
        skipped = {paragraph for holder in self._kept() for paragraph in under(holder, *_PARAGRAPHS)}
        skipped -= {p for note in xml.all("office:annotation", "draw:frame") for p in _in_cell(note)}
        for paragraph in reversed(list(xml.all(*_PARAGRAPHS))):  # A note comes before the paragraph that holds it.
            if paragraph not in skipped:
                extent = xml.extents[paragraph]
                put_paragraph(xml, extent.inner_start, extent.inner_end, _collapsed(self._items(paragraph, ())))

    def _kept(self) -> Iterator[Element]:
        """Deleted text, and cells that hold a value or that a formula needs as they are."""
        xml, references = self._xml, References(self._left)
        yield from xml.all("text:tracked-changes", "table:tracked-changes")
        for sheets in xml.all("office:spreadsheet"):
            references.add_sheets(*(value(sheet, "table:name") for sheet in under(sheets, "table:table")))
            for element in xml.root.iter():
                for formula in filter(None, (value(element, name) for name in _FORMULAS)):
                    references.add_formula(formula)
            references.add(*(value(filter_, "table:value") for filter_ in xml.all("table:filter-condition")))
            references.add(*(value(field, "table:source-field-name") for field in xml.all("table:data-pilot-field")))
        for cell in xml.all("table:table-cell", "table:covered-table-cell"):
            if value(cell, "table:formula") or value(cell, "office:value-type") not in ("", "string"):
                yield cell
            elif (text := "\n".join(text_of(p) for p in cell if name_of(p) == "text:p")) and text in references:
                self._left.add(REFERRED_TO, text)
                yield cell
            else:
                xml.translate(cell, "office:string-value")

    def _items(self, holder: Element, spans: tuple[Element, ...]) -> Iterator[Item]:
        style = self._style(spans)
        yield Text(holder.text or "", style)
        for element in holder:
            name = name_of(element)
            if name == "text:span":
                yield from self._items(element, (*spans, element))
            elif name in ("text:a", "text:meta") and (element.text or len(element)):
                opening, closing = self._xml.tags(element)
                yield Inline("open", opening, pair := str(self._xml.extents[element]))
                yield from self._items(element, spans)
                yield Inline("close", closing, pair)
            elif name == "text:ruby" and (base := child(element, "text:ruby-base")) is not None:
                yield from self._items(base, spans)  # The reading aid fits only the old words.
            elif (
                name == "text:s" and value(element, "text:c") in ("", "1") and (holder.text or holder[0] is not element)
            ):
                yield Text("\0", style)
            elif name != "text:soft-page-break":
                yield self._object(element, spans)
            yield Text(element.tail or "", style)

    def _object(self, element: Element, spans: tuple[Element, ...]) -> Inline:
        xml, name = self._xml, name_of(element)
        tags = [xml.tags(span) for span in spans]
        parts = [*(p for tag, _ in tags for p in tag), *xml.whole(element), *(p for _, tag in tags[::-1] for p in tag)]
        if name in _GAPS or name == "text:s":
            return gap(parts, _GAPS.get(name, " "))
        if edge := _RANGE.fullmatch(name):
            role: MarkRole = "open" if edge[2] == "start" else "close"
            key = "".join(value(element, f"text:{key}") for key in ("name", "change-id", "id"))
            return Inline(role, parts, f"{edge[1]} {key}")
        if name == "office:annotation-end" or (name == "office:annotation" and value(element, "office:name")):
            return Inline("close" if name.endswith("end") else "open", parts, value(element, "office:name"))
        if _BESIDE.fullmatch(name) or not (shown := text_of(element)):
            return Inline("point", parts)
        self._left.add("in fields, which are filled in again", shown.strip("<>") * (name != "text:page-number"))
        return Inline("word", parts, label=shown)

    def _style(self, spans: tuple[Element, ...]) -> Style:
        tags = [self._xml.tags(span) for span in spans]
        openings = tuple(joined(opening, {}) for opening, _ in tags)
        if openings not in self._styles:
            opening, closing = "".join(openings), "".join(joined(closing, {}) for _, closing in tags[::-1])
            space, look = f"<{self._xml.spelt('text:s', self._xml.root)}/>", set[str]()
            for span in spans:
                automatic = self._automatic.get(name := value(span, "text:style-name"))
                look |= {name} if automatic is None else look_of(automatic, _UNSEEN)
                look |= {value(automatic, "style:parent-style-name")}
            position = next((fact.partition("=")[2] for fact in look if " text-position=" in fact), "0")
            self._styles[openings] = Style(
                frozenset(look - {"", "text-properties"}),
                lambda text: opening + re.sub("(?<= ) ", space, escape(text)) + closing,
                "" if position.startswith("0") else "sub" if position.startswith(("sub", "-")) else "super",
            )
        return self._styles[openings]


def _in_cell(note: Element) -> Iterator[Element]:
    """A comment or a shape on a cell is translated, though the cell is not."""
    is_deleted = ancestor(note, "text:tracked-changes", "table:tracked-changes") is not None
    return iter(()) if is_deleted else under(note, *_PARAGRAPHS)


def _collapsed(items: Iterator[Item]) -> list[Item]:
    """White space in a row is one space. A NUL stands for a space that is written as an element."""
    done, is_after_space = list[Item](), True
    for item in items:
        if isinstance(item, Text):
            text = _SPACE.sub(" ", item.text)
            text = text.lstrip(" ") if is_after_space else text
            is_after_space = text.endswith(" ") if text else is_after_space
            item = Text(text.replace("\0", " "), item.style)
        elif item.role in ("word", "border", "point"):
            is_after_space = False
        done.append(item)
    return done
