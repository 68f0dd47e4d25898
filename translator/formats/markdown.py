"""Markdown. The parser says what is prose, and all else is cut from the source as it was written."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from markdown_it.token import Token
from markdown_it.utils import EnvType

from translator.formats import html
from translator.formats.markdown_syntax import blocks_of, inlines_of
from translator.formats.segments import Parsed, Part, Segment, Translations, joined
from translator.text.marks import MARK, Role

_Extent = tuple[int, int]
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|\Z)")
_EMPHASES = ("em", "strong", "s")
_SPECIAL = re.compile(r"[\\`*_\[\]<>|~]")
_BLOCK_MARKER = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[-+=#]+(?: |$)))", re.MULTILINE)
_TITLE = re.compile(r"""\s("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')\s*+\)\Z""")


class _Label(Segment):
    """A picture's description or a link's title, which none of `ends` may end early."""

    def __init__(self, text: str, ends: str) -> None:
        super().__init__([text])
        self._ends = ends
        self.add_text(text)

    def escape(self, text: str) -> str:
        return re.sub(rf"(?<!\\)[{re.escape(self._ends)}]", r"\\\g<0>", text)


class _Inline(Segment):
    """The content of a paragraph, a heading or a cell."""

    is_wrapped = True

    def __init__(self, lines: list[str], breaks: list[str], definitions: EnvType, *, is_paragraph: bool) -> None:
        """`breaks` stand between the lines in the source, with the marks of the quotes and lists around them."""
        content, source, position = "\n".join(lines), list[Part](), 0
        super().__init__(source)
        self._breaks, self._definitions, self._is_paragraph = breaks, definitions, is_paragraph
        self._tags: dict[str, str] = {}  # The HTML for each mark of emphasis.
        self.code: list[str] = []
        for token, role, (start, end) in _markup_of(content, definitions):
            self.add_text(content[position:start])
            parts = _parts_of(token, content[start:end])
            source += [content[position:start], *parts]
            if token.type == "link_close" and content[start:end] in ("]", "][]"):
                parts = [
                    f"][{content[token.meta['extent'][0] + 1 : start]}]".replace("\n", " ")
                ]  # It names its address.
            mark, position = self.add_mark(role, parts, token.tag), end
            if token.type == "code_inline":
                self.code.append(token.content)
            elif token.tag in _EMPHASES:
                self._tags[mark] = f"<{'/' * (role == 'close')}{token.tag}>"
        self.add_text(content[position:])
        source.append(content[position:])

    def add_text(self, text: str) -> None:
        super().add_text(text.replace(" &amp; ", " & "))  # The same to a reader, and a word to a model.

    def write(self, translation: str, translations: Translations) -> str:
        if translation == self.text:
            return self._with_breaks(joined(self.source, translations))
        written = self.show(translation, translations)
        if self._structure(written) != self._structure(joined(self.source, {})):
            written = self.show(self._made_safe(translation), translations)
        return self._with_breaks(written)

    def _structure(self, content: str) -> Counter[str]:
        tokens = inlines_of(content, self._definitions) + (blocks_of(content, {}) if self._is_paragraph else [])
        return Counter(token.type for token in tokens if not token.type.startswith(("text", "softbreak")))

    def _made_safe(self, translation: str) -> str:
        """For one that reads otherwise than its source: "1. Mai" as a list, or `_` beside a Chinese word as text."""
        escaped = _SPECIAL.sub(lambda char: "\\" * (char[0] not in self.text) + char[0], translation)
        escaped = _BLOCK_MARKER.sub(r"\g<0>\\", escaped) if self._is_paragraph else escaped
        tokens = inlines_of(self.show(escaped, {}), self._definitions)
        if sum(token.tag in _EMPHASES for token in tokens) == len(self._tags):
            return escaped
        return MARK.sub(lambda mark: self._tags.get(mark[0], mark[0]), escaped)

    def _with_breaks(self, content: str) -> str:
        breaks = iter(self._breaks)
        return re.sub("\n", lambda _: next(breaks, " "), content)


def parse(source: str) -> Parsed:
    parts, left, position = list[Part](), list[str](), 0
    starts = [line.start() for line in _LINE.finditer(source)] + [len(source)]
    seen, definitions = source.replace("\0", "\ufffd"), dict[str, object]()  # As the parser sees it.
    for before, token in pairwise([Token("", "", 0), *blocks_of(source, definitions)]):
        is_cell = before.type in ("th_open", "td_open")
        if token.type not in ("inline", "html_block") or not token.map or not token.content.strip():
            continue
        bounds = [(max(position, start), end) for start, end in pairwise(starts[token.map[0] : token.map[1] + 1])]
        content = token.content.replace("|", r"\|") if is_cell else token.content.rstrip("\n")
        if not (extents := _find_lines(content, seen, bounds, from_left=is_cell)):
            continue
        left.append(source[position : extents[0][0]])
        parts.append(left[-1])
        lines = [source[start:end] for start, end in extents]
        breaks = [source[end:start] for (_, end), (start, _) in pairwise(extents)]
        if token.type == "inline":
            parts.append(inline := _Inline(lines, breaks, definitions, is_paragraph=before.type == "paragraph_open"))
            left += inline.code
        else:
            is_quoted = ">" in "".join(breaks)  # Those marks must not be read as the HTML's text.
            whole = source[extents[0][0] : extents[-1][1]]
            for stretch, after in zip(
                lines if is_quoted else [whole], [*breaks, ""] if is_quoted else [""], strict=True
            ):
                block = html.parse(stretch)
                parts += [*block.parts, after]
                left += block.left
        position = extents[-1][1]
    return Parsed([*parts, source[position:]], [*left, source[position:]])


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


def _markup_of(content: str, definitions: EnvType) -> Iterator[tuple[Token, Role, _Extent]]:
    """Inline HTML is the text layer's, which pairs tags, unless it is a picture."""
    tokens = iter(inlines_of(content, definitions))
    for token in tokens:
        start, end = token.meta.get("extent", (0, 0))
        if token.markup == "autolink":
            next(closing for closing in tokens if closing.type == "link_close")
            yield token, "word", (start, end)
        elif token.type == "code_inline":
            yield token, "word", (start, end)
        elif token.type == "image" or (token.type == "html_inline" and token.content.lower().startswith("<img")):
            yield token, "point", (start, end)
        elif token.type == "link_open":
            yield token, "open", (start, start + 1)
        elif token.type == "link_close":
            yield token, "close", (token.meta["label_end"], end)
        elif token.tag in _EMPHASES:  # Of its delimiters, a token lies on the innermost.
            width = len(token.markup)
            yield (token, "open", (end - width, end)) if token.nesting > 0 else (token, "close", (start, start + width))


def _parts_of(token: Token, markup: str) -> list[Part]:
    if token.type == "html_inline":
        return list(html.parse(markup).parts) if "\n" not in markup else [markup]
    parts: list[Part] = []
    if token.type == "image":
        end = token.meta["label_end"] - token.meta["extent"][0]
        if markup[end:] not in ("]", "][]") and not re.search(r"[\[\]\n]", markup[2:end]):
            parts, markup = ["![", _Label(markup[2:end], "[]")], markup[end:]
    if token.type in ("image", "link_close") and (title := _TITLE.search(markup)):
        start, end = title.start(1) + 1, title.end(1) - 1
        return [*parts, markup[:start], _Label(markup[start:end], markup[end]), markup[end:]]
    return [*parts, markup]
