"""Markdown. The parser says what is prose, and all else is cut from the source as it was written."""

import re
from itertools import pairwise

from markdown_it.token import Token

from translator.errors import InputError
from translator.formats import html
from translator.formats.markdown_inline import Inline, Lines, Place
from translator.formats.markdown_syntax import blocks_of
from translator.formats.segments import Parsed, Part

_Extent = tuple[int, int]
LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|\Z)")
_PLACES: dict[str, Place] = {"heading_open": "heading", "th_open": "cell", "td_open": "cell"}


def parse(source: str) -> Parsed:
    text = source.removeprefix("\ufeff")
    parts, left, position = list[Part]([source[: len(source) - len(text)]]), list[str](), 0
    starts = [line.start() for line in LINE.finditer(text)] + [len(text)]
    seen, definitions = text.replace("\0", "\ufffd"), dict[str, object]()  # As the parser sees it.
    for before, token in pairwise([Token("", "", 0), *blocks_of(text, definitions)]):
        if token.type not in ("inline", "html_block") or not token.map or not token.content.strip():
            continue
        place = _PLACES.get(before.type, "paragraph")
        bounds = [(max(position, start), end) for start, end in pairwise(starts[token.map[0] : token.map[1] + 1])]
        wanted = token.content.replace("|", r"\|") if place == "cell" else token.content.rstrip("\n")
        if not (extents := _find_lines(wanted, seen, bounds, from_left=place == "cell")):
            continue
        content = "\n".join(text[start:end] for start, end in extents)
        breaks = [text[end:start] for (_, end), (start, _) in pairwise(extents)]
        if token.type == "inline":
            block = Parsed([inline := Inline(content, breaks, definitions, place)], inline.left)
        else:
            block = _html_block(text[extents[0][0] : extents[-1][1]], content, breaks)
        parts += [text[position : extents[0][0]], *block.parts]
        left += [text[position : extents[0][0]], *block.left]
        position = extents[-1][1]
    return Parsed([*parts, text[position:]], [*left, text[position:]])


def _html_block(source: str, content: str, breaks: list[str]) -> Parsed:
    try:
        if not any(">" in between for between in breaks):
            return html.parse(source)
        unquoted = html.parse(content)
    except InputError:  # The rest of the document is sound.
        return Parsed([source], [source])
    return Parsed([Lines(unquoted.parts, breaks)], unquoted.left)


def _find_lines(content: str, source: str, bounds: list[_Extent], *, from_left: bool) -> list[_Extent]:
    """Where each line of a token's content lies, within the bounds of its line of the source."""
    lines = [line.lstrip(" \t") for line in content.split("\n")]
    find = source.find if from_left else source.rfind
    starts = [
        find(line, start, end) if line else start + len(source[start:end].rstrip("\r\n"))
        for line, (start, end) in zip(lines, bounds, strict=False)
    ]
    is_found = len(starts) == len(lines) and -1 not in starts
    return [(start, start + len(line)) for start, line in zip(starts, lines, strict=True)] if is_found else []
