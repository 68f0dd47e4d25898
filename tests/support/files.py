"""Makes small files of each kind, and translates them without a model."""

import io
import re
import zipfile

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import strategies as st

from translator.formats.files import Wanted
from translator.formats.kinds import read_file
from translator.formats.namespaces import NAMESPACES

WORDS = st.sampled_from(["house", "grün", "дом", "fish&chips", "<small", 'say"so', "it's", "x>y", "walks", "12"])
PHRASES = st.lists(WORDS, min_size=1, max_size=5).map(" ".join)


def shout(text):
    """A translator that writes capitals, and keeps placeholders."""
    return re.sub(r"(%\S+|\{+[^{}]*\}+|@:\S+)|[^\W\d]+", lambda found: found[1] or found[0].upper(), text)


def translated(name, content, change=shout, target=None, columns=()):
    """`change` is a function of a segment's text, or some texts' translations."""
    file = read_file(name, content.encode() if isinstance(content, str) else content, Wanted(target, columns))
    translate = change if callable(change) else lambda text: change.get(text, text)
    output = file.write({segment: translate(segment.text) for segment in file.segments})
    return output.decode() if isinstance(content, str) else output


def read(name, content, target=None, columns=()):
    return read_file(name, content.encode() if isinstance(content, str) else content, Wanted(target, columns))


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return packed.getvalue()


def saved(document):
    document.save(packed := io.BytesIO())
    return packed.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word_file(*paragraphs):
    """Each is a paragraph's text, or the markup inside it. The template's large parts are left out, for speed."""
    body = "".join(f"<w:p>{inner if inner.startswith('<') else run(inner)}</w:p>" for inner in paragraphs)
    types = (
        '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType='
        '"application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
    )
    relations = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        '<Relationship Id="r1" Target="word/document.xml" '
        'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>'
    )
    document = f"<w:document {nsdecls('w', 'r', 'wp', 'm')}><w:body>{body}<w:sectPr/></w:body></w:document>"
    parse_xml(document)
    return zipped({"[Content_Types].xml": types, "_rels/.rels": relations, "word/document.xml": document})


def paragraphs_of(content):
    return docx.Document(io.BytesIO(content)).paragraphs


def open_document(kind, body, styles=""):
    names = " ".join(
        f'xmlns:{p}="{NAMESPACES[p][0]}"' for p in ("office", "text", "table", "style", "fo", "draw", "svg")
    )
    defaults = '<office:styles><style:default-style style:family="paragraph"/></office:styles>'
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {names}><office:automatic-styles>{styles}"
            f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body>"
            "</office:document-content>",
            "styles.xml": f"<office:document-styles {names}>{defaults}</office:document-styles>",
        }
    )


def book(chapter, **more):
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf" version="3.0" xml:lang="en">'
        '<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>The title</dc:title>'
        "<dc:creator>An author</dc:creator><dc:language>en</dc:language></metadata><manifest>"
        '<item id="c" href="the%20text.xhtml" media-type="application/xhtml+xml"/>'
        '<item id="n" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
        '</manifest><spine><itemref idref="c"/></spine></package>'
    )
    contents = (
        '<!DOCTYPE ncx PUBLIC "-//NISO//DTD ncx 2005-1//EN" "ncx.dtd">'
        '<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/"><navLabel><text>First chapter</text></navLabel></ncx>'
    )
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
            "book/a.opf": package,
            "book/toc.ncx": contents,
            "book/the text.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml" xml:lang="en">'
            f"<body>{chapter}</body></html>",
            **more,
        }
    )
