"""Typed or pasted text. It is one segment, whose lines, lists and light markup the text layer tells by their looks."""

import regex

from translator.formats.files import ParsedFile, TextFile, Wanted
from translator.formats.segments import Parsed, Segment

_DEFINITION = regex.compile(r"^ {0,3}\[([^\[\]^\n][^\[\]\n]{0,200}+)\]:[ \t]++(?=\S*[/#<]|\S+\.\w)", regex.MULTILINE)
_SHORT_LINK = regex.compile(r"(?<![\]\\\w])\[([^\[\]\n]{1,200}+)\](?:\[\]|(?![(\[:]))")


def parse(source: str) -> Parsed:
    """A link such as [the book] finds its address by its words, so a translated one must name them."""
    segment, position = Segment([source]), 0
    labels = {label.casefold() for label in _DEFINITION.findall(source)}
    for link in _SHORT_LINK.finditer(source) if labels else ():
        if link[1].casefold() in labels:
            segment.add_text(source[position : link.start()])
            segment.add_mark("open", ["["])
            segment.add_text(link[1])
            segment.add_mark("close", [f"][{link[1]}]"])
            position = link.end()
    segment.add_text(source[position:])
    return Parsed([segment])


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    file = TextFile(content)
    return file.read_as(parse(file.text))
