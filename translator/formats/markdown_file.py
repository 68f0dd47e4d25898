"""A whole Markdown file, with its front matter and its links to its own headings."""

import json
import re
from collections import Counter
from itertools import pairwise
from urllib.parse import unquote

import regex

from translator.formats import markdown
from translator.formats.files import ParsedFile, TextFile, Wanted
from translator.formats.markdown_syntax import blocks_of, inlines_of
from translator.formats.segments import Parsed, Part, Segment, Translations

_FRONT_MATTER = re.compile(r"---[ \t]*+\r?\n(?:.*+\n)*?---[ \t]*+(?=\r?\n|\Z)")
# On one line, and without escapes: any other value is left, and named.
_FIELD = re.compile(
    r"""^(title|subtitle|description|summary|lang|language):[ \t]++"""
    r"""("[^"\\\r\n]*+"|'[^'\r\n]*+'|\w(?:(?! #)[^\r\n])*+(?<![ \t]))(?=[ \t]*+(?:#.*)?\r?\n(?![ \t]))""",
    re.MULTILINE,
)
_LINKED = re.compile(r"""(?:\]\(<?|\]:[ \t]*+|href=["'])#([^\s)>"']++)""")
_HEADING_START = re.compile(r"[ \t>]*+(?:#{1,6}[ \t]++)?")


class _Field(Segment):
    def __init__(self, raw: str) -> None:
        super().__init__([raw])
        self.add_text(raw[1:-1] if raw[0] in "\"'" else raw)

    def write(self, translation: str, translations: Translations) -> str:
        if translation == self.text:
            return str(self.source[0])
        return json.dumps(self.show(self.mended(translation), {}), ensure_ascii=False)


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    file = TextFile(content)
    source = _with_anchors(file.text) if wanted.target else file.text
    front = _FRONT_MATTER.match(source)
    if not front or not (fields := list(_FIELD.finditer(source, 0, front.end()))):
        return file.read_as(markdown.parse(source))
    parts, position = list[Part](), 0
    for field in fields:
        is_language = field[1].startswith("lang")
        parts += [source[position : field.start(2)], (wanted.target or field[2]) if is_language else _Field(field[2])]
        position = field.end()
    parts.append(source[position : front.end()])
    body, rest = markdown.parse(source[front.end() :]), "".join(part for part in parts if isinstance(part, str))
    return file.read_as(Parsed([*parts, *body.parts], [rest, *body.left]))


def _with_anchors(source: str) -> str:
    """A heading's address is made of its words. One that is linked to gets that address for good."""
    linked = {unquote(name).lower() for name in _LINKED.findall(source)}
    if not linked:
        return source
    lines, seen = markdown.LINE.findall(source), Counter[str]()
    for before, token in pairwise(blocks_of(source, definitions := dict[str, object]())):
        if before.type == "heading_open" and token.map:
            words = "".join(
                t.content for t in inlines_of(token.content, definitions) if t.type in ("text", "code_inline")
            )
            slug = regex.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")  # As GitHub makes it.
            name = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
            if name in linked and f'id="{name}"' not in (line := lines[token.map[0]]):
                lines[token.map[0]] = _HEADING_START.sub(rf'\g<0><a id="{name}"></a>', line, count=1)
    return "".join(lines)
