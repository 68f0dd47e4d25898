"""A docx, pptx or xlsx file. Each part is searched for all kinds of text, since any may hold a chart or a text box."""

import re

from translator.formats.archive import Archive
from translator.formats.files import Left, ParsedFile, Wanted
from translator.formats.office import drawing, word, word_language
from translator.formats.office.workbook import Workbook
from translator.formats.xml import Xml, name_of
from translator.languages import with_region

_ROOT = re.compile(rb"<(?:[\w.-]+:)?(\w+)")
# By their root elements, in the order of reading. Any other part follows these.
_FIRST = ["document", "sld", "sst", "worksheet", "footnotes", "endnotes", "notes"]
_WITHOUT_TEXT = {
    "calcChain", "colorsDef", "externalLink", "fonts", "layoutDef", "pivotCacheDefinition", "pivotCacheRecords",
    "Properties", "styleDef", "styleSheet", "tblStyleLst", "theme", "themeOverride", "Types", "webSettings",
}  # fmt: skip
_CAPTION = re.compile(r"<font\b[^<>]*+>([^<]++)")
_EMBEDDED = re.compile(r"(?i)/embeddings/.|/afchunk")


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    archive = Archive(content, suffix)
    names = [name for name in archive.names if name.endswith(".xml")]
    roots = {name: _root(archive.head(name)) for name in names}
    names = [name for name in names if not name.startswith("customXml/") or roots[name] == "CoverPageProperties"]
    roots = {name: roots[name] for name in names}
    workbook = Workbook(archive, roots, wanted.target)
    for name in sorted(names, key=lambda name: [*_FIRST, roots[name]].index(roots[name])):
        if roots[name] == "worksheet":
            workbook.edit_sheet(name)
        elif roots[name] not in _WITHOUT_TEXT:
            with archive.editing(name) as xml:
                _edit(xml, wanted.target, archive.left)
                workbook.edit(xml)
    for name in (name for name in archive.names if name.endswith(".vml")):
        captions = _CAPTION.findall(archive.content(name).decode(errors="replace"))
        archive.left.add("on buttons and other controls", *captions)
    embedded = sum(bool(_EMBEDDED.search(name)) for name in archive.names)
    notes = [f"Left untranslated: {embedded} embedded file(s), such as a chart's data."] if embedded else []
    return archive.file(notes, workbook.with_distinct_headers)


def _root(head: bytes) -> str:
    found = _ROOT.search(head.replace(b"\0", b""))  # It may be in UTF-16.
    return found[1].decode() if found else ""


def _edit(xml: Xml, target: str | None, left: Left) -> None:
    if target:
        drawing.set_language(xml, target)
        word_language.set_language(xml, target)
    if name_of(xml.root) == ":coreProperties":
        for element in xml.all("dc:title", "dc:subject"):
            xml.translate(element)
        for element in xml.all("dc:language") if target else ():
            xml.fill(element, with_region(target or ""))
    for abstract in xml.root.iterchildren("{*}Abstract"):  # Word fills a cover page from it.
        xml.translate(abstract)
    drawing.edit(xml, left)
    word.edit(xml, target, left)
