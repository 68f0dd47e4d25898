"""An EPUB book: its chapters, both kinds of table of contents, and its title and description."""

import posixpath
from urllib.parse import unquote

from translator.formats import html_file
from translator.formats.archive import Archive
from translator.formats.files import FileError, ParsedFile, Wanted
from translator.formats.xml import Xml, ancestor, value
from translator.languages import is_right_to_left

_CHAPTER, _CONTENTS, _DRAWING = "application/xhtml+xml", "application/x-dtbncx+xml", "image/svg+xml"


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    archive, target = Archive(content, suffix), wanted.target
    packages = _values(archive, "META-INF/container.xml", "rootfile", "full-path")
    if not packages:
        raise FileError("is damaged: it does not say where its contents are listed.")
    with archive.editing(packages[0]) as package:
        parts, spine = _parts(package, posixpath.dirname(packages[0]))
        _edit_package(package, target)
    if "META-INF/encryption.xml" in archive.names:  # Fonts are listed there too, and do no harm.
        encrypted = _values(archive, "META-INF/encryption.xml", "CipherReference", "URI")
        if any(parts.get(name) == _CHAPTER for name in encrypted):
            raise FileError("is copy-protected (DRM), so its text cannot be read.")
    for name, kind in parts.items():
        if name not in archive.names and name not in spine:
            continue
        if kind in (_CHAPTER, "text/html"):
            file = archive.text(name, html_file.DECLARATION)
            archive.add(name, file, html_file.parse_page(file.text, target, is_xml=True))
        elif kind == _CONTENTS:
            with archive.editing(name) as contents:
                _edit_contents(contents, target)
        elif kind == _DRAWING and b"<text" in archive.content(name):
            archive.left.add("in drawings", name)
    return archive.file()


def _values(archive: Archive, name: str, element: str, attribute: str) -> list[str]:
    return [unquote(value(found, attribute)) for found in Xml(archive.text(name).text).root.iter(f"{{*}}{element}")]


def _parts(package: Xml, folder: str) -> tuple[dict[str, str], list[str]]:
    """Each one's media type, in the order of reading; and those that are read in that order."""
    items = {value(item, "id"): item for item in package.all("opf:item")}
    names = {
        key: posixpath.normpath(posixpath.join(folder, unquote(value(item, "href")))) for key, item in items.items()
    }
    spine = [key for place in package.all("opf:itemref") if (key := value(place, "idref")) in items]
    return {names[key]: value(items[key], "media-type") for key in (*spine, *items)}, [names[key] for key in spine]


def _edit_package(package: Xml, target: str | None) -> None:
    for element in package.all("dc:title", "dc:description", "dc:subject"):
        package.translate(element)
    for reference in package.all("opf:reference"):
        package.translate(reference, "title")
    if not target:
        return
    _restate_language(package, target)
    for language in list(package.all("dc:language"))[:1]:
        package.fill(language, target)
    for spine in package.all("opf:spine"):
        is_rtl = is_right_to_left(target) and value(package.root, "version") >= "3"
        package.set(spine, "page-progression-direction", "rtl" if is_rtl else None)


def _edit_contents(contents: Xml, target: str | None) -> None:
    for label in contents.all("ncx:text"):
        if ancestor(label, "ncx:docAuthor") is None:
            contents.translate(label)
    if target:
        _restate_language(contents, target)


def _restate_language(xml: Xml, target: str) -> None:
    if value(xml.root, "xml:lang"):
        xml.set(xml.root, "xml:lang", target)
