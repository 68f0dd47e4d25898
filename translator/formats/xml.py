"""An XML file to find one's way in with lxml, and to edit in its source, so that all else stays byte for byte."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from lxml import etree

from translator.formats.files import FileError
from translator.formats.namespaces import NAMESPACES
from translator.formats.segments import Parsed, Part, Segment, Translations, joined

Element: TypeAlias = etree._Element  # noqa: SLF001

DECLARATION = re.compile(r"""\A<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_MOST_TAGS = 6_000_000
_PREFIXES = {uri: prefix for prefix, uris in NAMESPACES.items() for uri in uris}
_TAG = re.compile(r"""<!--.*?-->|<\?.*?\?>|<!\[CDATA\[.*?\]\]>|<([/!]?)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""", re.DOTALL)
_ATTRIBUTE = re.compile(r"""\s++([^\s=]++)\s*+=\s*+(["'])(.*?)\2""", re.DOTALL)
_NAME = re.compile(r"[^\s/>]++")
_FORBIDDEN = [*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF]
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}) | dict.fromkeys(_FORBIDDEN, "")
_IN_ATTRIBUTES = _IN_TEXT | str.maketrans({'"': "&quot;", "'": "&apos;", "\n": "&#10;", "\t": "&#9;"})


def escape(text: str) -> str:
    return text.translate(_IN_TEXT)


def escape_attribute(text: str) -> str:
    return text.translate(_IN_ATTRIBUTES)


def name_of(element: Element) -> str:
    """With our prefix for its namespace, whichever the file has chosen: "w:p"."""
    return _short(element.tag)


def local_name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


@lru_cache(4096)
def _short(tag: str) -> str:
    uri, _, local = tag.removeprefix("{").rpartition("}")
    return f"{_PREFIXES.get(uri, '')}:{local}"


@lru_cache(4096)
def _long(*names: str) -> tuple[str, ...]:
    split = (name.rpartition(":") for name in names)
    return tuple(f"{{{uri}}}{local}" if uri else local for p, _, local in split for uri in NAMESPACES.get(p, [""]))


def under(element: Element, *names: str) -> Iterator[Element]:
    """At any depth, itself included."""
    return element.iter(*_long(*names))


def child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        element = None if element is None else next(element.iterchildren(*_long(name)), None)
    return element


def ancestor(element: Element, *names: str) -> Element | None:
    return next(element.iterancestors(*_long(*names)), None)


def value(element: Element | None, attribute: str) -> str:
    return "" if element is None else next(filter(None, map(element.get, _long(attribute))), "")


def text_of(element: Element) -> str:
    return "".join(map(str, element.itertext()))


class Value(Segment):
    """An attribute's value, or the text of an element that has no others in it."""

    def __init__(
        self,
        raw: str,
        text: str,
        *,
        is_attribute: bool = False,
        longest: int | None = None,
        around: tuple[str, str] = ("", ""),
    ) -> None:
        """`around` is markup that `raw` has, and that a translation needs too."""
        super().__init__([raw])
        self.is_attribute, self._longest, self._around = is_attribute, longest, around
        self.add_text(text)

    def escape(self, text: str) -> str:
        return escape_attribute(text) if self.is_attribute else escape(text)

    def show(self, text: str, translations: Translations) -> str:
        return super().show(text, translations).join(self._around)

    def accepts(self, translation: str) -> bool:
        return self._longest is None or len(translation) <= self._longest


class Extent(NamedTuple):
    start: int
    inner_start: int
    inner_end: int
    end: int


class Xml:
    """Edits nest: what is read from the source has those that were made inside it. So make the inner ones first."""

    def __init__(self, source: str) -> None:
        self.source, self.root = source, parse(source)
        self.extents = dict(zip(self.root.iter(), _extents(source), strict=True))
        self._edits: dict[int, tuple[int, list[Part]]] = {}
        self._starts = bytearray(len(source))  # A 1 where an edit starts, to find the next one quickly.
        self._prefixes = {_PREFIXES.get(uri): prefix for prefix, uri in self.root.nsmap.items()} | {"xml": "xml"}

    def all(self, *names: str) -> Iterator[Element]:
        return under(self.root, *names)

    def parsed(self) -> Parsed:
        return Parsed(self.parts(0, len(self.source)))

    def parts(self, start: int, end: int) -> list[Part]:
        parts: list[Part] = []
        while (edit := self._starts.find(1, start, end)) >= 0:
            parts += [self.source[start:edit], *self._edits[edit][1]]
            start = self._edits[edit][0]
        return [*parts, self.source[start:end]]

    def whole(self, element: Element) -> list[Part]:
        return self.parts(self.extents[element].start, self.extents[element].end)

    def inner(self, element: Element) -> str:
        """As it was written."""
        return self.source[self.extents[element].inner_start : self.extents[element].inner_end]

    def markup(self, element: Element | None) -> str:
        return "" if element is None else joined(self.whole(element), {})

    def tags(self, element: Element) -> tuple[list[Part], list[Part]]:
        extent = self.extents[element]
        return self.parts(extent.start, extent.inner_start), self.parts(extent.inner_end, extent.end)

    def spelt(self, name: str, near: Element) -> str:
        """One of our names as the file spells it, in or beside that element."""
        ours, _, local = name.rpartition(":")
        if not ours:
            return local
        if ours == name_of(near).partition(":")[0]:
            return f"{near.prefix}:{local}" if near.prefix else local
        if ours not in self._prefixes:
            self._prefixes[ours] = ours
            self._add_attribute(self.root, f"xmlns:{ours}", NAMESPACES[ours][0])
        return f"{self._prefixes[ours]}:{local}"

    def replace(self, start: int, end: int, parts: Sequence[Part]) -> None:
        if start < end:
            self._edits[start], self._starts[start] = (end, list(parts)), 1

    def remove(self, element: Element) -> None:
        self.replace(self.extents[element].start, self.extents[element].end, [])

    def fill(self, element: Element, *parts: Part) -> None:
        """In place of what is inside it."""
        _, start, end, _ = self.extents[element]
        self.replace(start, end, parts) if start < end else self.insert(element, *parts)

    def insert(self, parent: Element, *parts: Part, before: Container[str] | None = None) -> None:
        """As the first child, or else as late as it can stand before those with these names."""
        extent, previous = self.extents[parent], None
        for sibling in parent if before is not None else ():
            if before is not None and name_of(sibling) in before:
                break
            previous = sibling
        if previous is not None:
            self.follow(previous, *parts)
        elif extent.inner_start < extent.end:
            self._append_at(extent.inner_start - 1, parts)
        else:  # The slash of an empty element becomes the end of its start tag, and its end tag.
            name = self.source[extent.start + 1 : self._name_end(parent)]
            *earlier, closing = self._edits.get(extent.end - 2, (0, [">", f"</{name}"]))[1]
            self.replace(extent.end - 2, extent.end - 1, [*earlier, *parts, closing])

    def follow(self, element: Element, *parts: Part) -> None:
        self._append_at(self.extents[element].end - 1, parts)

    def _append_at(self, place: int, parts: Sequence[Part]) -> None:
        self.replace(place, place + 1, [*self.parts(place, place + 1), *parts])

    def set(self, element: Element, attribute: str, text: str | None) -> None:
        """None takes the attribute away."""
        name = self.spelt(attribute, element)
        if not (found := self._attribute(element, name)):
            return None if text is None else self._add_attribute(element, name, text)
        if text is None:
            return self.replace(*found.span(), [])
        return self.replace(found.start(2), found.end(), [found[2] + escape_attribute(text) + found[2]])

    def translate(self, element: Element, *attributes: str, longest: int | None = None) -> None:
        """These attributes, or without any, its text."""
        for attribute in attributes:
            self.put(element, attribute, lambda raw, text: Value(raw, text, is_attribute=True, longest=longest))
        if not attributes and element.text and not len(element):
            self.fill(element, Value(self.inner(element), element.text, longest=longest))

    def put(self, element: Element, attribute: str, segment: Callable[[str, str], Segment]) -> None:
        """`segment` is made from how the attribute's value is written, and what it says."""
        if (text := value(element, attribute)) and (found := self._attribute(element, self.spelt(attribute, element))):
            self.replace(*found.span(3), [segment(found[3], text)])

    def _attribute(self, element: Element, name: str) -> re.Match[str] | None:
        found = _ATTRIBUTE.finditer(self.source, self._name_end(element), self.extents[element].inner_start)
        return next((attribute for attribute in found if attribute[1] == name), None)

    def _add_attribute(self, element: Element, name: str, text: str) -> None:
        self._append_at(self._name_end(element) - 1, [f' {name}="{escape_attribute(text)}"'])

    def _name_end(self, element: Element) -> int:
        name = _NAME.match(self.source, self.extents[element].start + 1)
        assert name
        return name.end()


def parse(source: str) -> Element:
    if source.count("<") > _MOST_TAGS:
        raise FileError(f"has over {_MOST_TAGS:,} tags in one part. Split it.")
    if re.search(r"<!DOCTYPE[^>\[]{0,1000}+\[", source):
        raise FileError("defines XML entities of its own, which are not resolved. Save it again without them.")
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(source.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise FileError(f"is damaged: its XML is not well-formed at line {error.lineno}.") from None
    if next(root.iter(etree.Entity), None) is not None:
        raise FileError("uses XML entities, which are not resolved. Save it again without them.")
    return root


def _extents(source: str) -> list[Extent]:
    """Of the elements of well-formed XML, in their order. lxml knows only their lines."""
    extents: list[Extent] = []
    opened: list[int] = []
    for tag in _TAG.finditer(source):
        start, end = tag.span()
        if tag[1] == "/":
            first = extents[index := opened.pop()]
            extents[index] = Extent(first.start, first.inner_start, start, end)
        elif tag[1] == "":
            if source[end - 2] != "/":
                opened.append(len(extents))
            extents.append(Extent(start, end, end, end))
    return extents
