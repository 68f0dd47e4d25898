"""The XML namespaces of the formats, by the prefixes that our code calls them."""


def _office(transitional: str, strict: str) -> tuple[str, ...]:
    return f"http://schemas.openxmlformats.org/{transitional}", f"http://purl.oclc.org/ooxml/{strict}"


def _open_document(name: str) -> tuple[str, ...]:
    return (f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0",)


NAMESPACES: dict[str, tuple[str, ...]] = {
    "xml": ("http://www.w3.org/XML/1998/namespace",),
    "dc": ("http://purl.org/dc/elements/1.1/",),
    "w": _office("wordprocessingml/2006/main", "wordprocessingml/main"),
    "a": _office("drawingml/2006/main", "drawingml/main"),
    "c": _office("drawingml/2006/chart", "drawingml/chart"),
    "p": _office("presentationml/2006/main", "presentationml/main"),
    "x": _office("spreadsheetml/2006/main", "spreadsheetml/main"),
    "m": _office("officeDocument/2006/math", "officeDocument/math"),
    "cx": ("http://schemas.microsoft.com/office/drawing/2014/chartex",),
    "p14": ("http://schemas.microsoft.com/office/powerpoint/2010/main",),
    "thread": ("http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments",),
    "v": ("urn:schemas-microsoft-com:vml",),
    **{name: _open_document(name) for name in ("office", "text", "table", "style", "form")},
    "draw": _open_document("drawing"),
    "svg": _open_document("svg-compatible"),
    "fo": _open_document("xsl-fo-compatible"),
    "opf": ("http://www.idpf.org/2007/opf",),
    "ncx": ("http://www.daisy.org/z3986/2005/ncx/",),
    "xliff": (*(f"urn:oasis:names:tc:xliff:document:{version}" for version in ("1.1", "1.2", "2.0", "2.2")), ""),
}
