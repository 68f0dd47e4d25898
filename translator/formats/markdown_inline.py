"""The content of a Markdown paragraph, heading or cell, as a segment."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it.token import Token
from markdown_it.utils import EnvType

from translator.formats import html, html_tokens
from translator.formats.markdown_syntax import blocks_of, inlines_of
from translator.formats.segments import Part, Segment, Translations, joined
from translator.text.marks import MARK, MARKS, MarkRole
from translator.text.spans import MENU_GAP

Place = Literal["paragraph", "heading", "cell"]

_EMPHASES = ("em", "strong", "s")
_SPECIAL = re.compile(rf"\\[!-/:-@\[-`{{-~]|([\\`*_\[\]<>~])|(!)(?=[{MARKS}])")
_BLOCK_MARKER = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[-+=#]+(?: |$)))", re.MULTILINE)
_TITLE = re.compile(r"""\s("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')\s*+\)\Z""")


@dataclass(frozen=True)
class _Markup:
    token: Token
    role: MarkRole
    start: int
    end: int


class Lines(Segment):
    """It is read without what stands between its lines in the source: the marks of the quotes and lists around it."""

    def __init__(self, source: Sequence[Part], breaks: list[str]) -> None:
        super().__init__(source)
        self._breaks = breaks

    def write(self, translation: str, translations: Translations) -> str:
        breaks = iter(self._breaks)
        return re.sub("\n", lambda _: next(breaks, " "), self._content(translation, translations))

    def _content(self, translation: str, translations: Translations) -> str:
        return super().write(translation, translations)


class _Label(Segment):
    """A picture's description or a link's title, which none of `ends` may end early."""

    is_wrapped = True

    def __init__(self, text: str, ends: str) -> None:
        super().__init__([text])
        self._ends = ends
        self.add_text(text)

    def escape(self, text: str) -> str:
        return _escaped(text, self._ends)


class Inline(Lines):
    is_wrapped = True

    def __init__(self, content: str, breaks: list[str], definitions: EnvType, place: Place) -> None:
        super().__init__(source := list[Part](), breaks)
        self._definitions, self._place = definitions, place
        self._tags: dict[str, str] = {}  # The HTML for each mark of emphasis.
        self.left: list[str] = []
        position, is_after_link = 0, False
        for markup in _markup_of(content, definitions):
            token, between, raw = markup.token, content[position : markup.start], content[markup.start : markup.end]
            if is_after_link and token.type == "link_open" and re.fullmatch(MENU_GAP, between):
                self.add_mark("border", [between])
            else:
                self.add_text(between)
            source += [between, *(parts := _parts_of(markup, raw))]
            if token.type == "link_close" and raw in ("]", "][]"):  # Its words were also the name of its address.
                parts = [f"][{' '.join(content[token.meta['extent'][0] + 1 : markup.start].split())}]"]
            mark = self.add_mark(markup.role, parts, token.type.partition("_")[0] + token.tag)
            if token.type.partition("_")[0] in _EMPHASES:
                self._tags[mark] = f"<{'/' * (markup.role == 'close')}{token.tag}>"
            if markup.role == "word" or token.type == "image":
                self.left += (part for part in parts if isinstance(part, str))
            position, is_after_link = markup.end, token.type == "link_close"
        self.add_text(content[position:])
        source.append(content[position:])

    def add_text(self, text: str) -> None:
        super().add_text(text.replace(" &amp; ", " & "))  # The same to a reader, and a word to a model.

    def escape(self, text: str) -> str:
        return _escaped(text, "|") if self._place == "cell" else text

    def _content(self, translation: str, translations: Translations) -> str:
        written = super()._content(translation, translations)
        if translation == self.text or self._structure(written) == self._structure(joined(self.source, {})):
            return written
        return self.show(self._made_safe(translation), translations)

    def _structure(self, content: str) -> Counter[str]:
        blocks = blocks_of(content, {}) if self._place == "paragraph" else []
        types = (token.type for token in inlines_of(content, self._definitions) + blocks)
        return Counter(kind for kind in types if not kind.startswith(("text", "softbreak")))

    def _made_safe(self, translation: str) -> str:
        """For one that reads otherwise than its source: "1. Mai" as a list, or `_` beside a Chinese word as text."""
        added = Counter(translation) - Counter(self.text)
        escaped = _SPECIAL.sub(lambda found: "\\" * bool(found[2] or added[found[1]]) + found[0], translation)
        escaped = _BLOCK_MARKER.sub(r"\g<0>\\", escaped) if self._place == "paragraph" else escaped
        tokens = inlines_of(self.show(escaped, {}), self._definitions)
        if sum(token.tag in _EMPHASES for token in tokens) == len(self._tags):
            return escaped
        return MARK.sub(lambda mark: self._tags.get(mark[0], mark[0]), escaped)


def _escaped(text: str, characters: str) -> str:
    """And a backslash at the end, which would escape what follows."""
    return re.sub(rf"\\.|([{re.escape(characters)}]|\\\Z)", lambda found: "\\" * bool(found[1]) + found[0], text)


def _markup_of(content: str, definitions: EnvType) -> Iterator[_Markup]:
    tokens, position = inlines_of(content, definitions), 0
    tags = _tags_of([token for token in tokens if token.type == "html_inline"])
    for token in tokens:
        markup = next(tags) if token.type == "html_inline" else _own_markup(token)
        if markup and markup.start >= position:  # Else it lies inside the last, as an autolink's end does.
            position = markup.end
            yield markup


def _own_markup(token: Token) -> _Markup | None:
    start, end = token.meta.get("extent", (0, 0))
    if token.markup == "autolink" or token.type == "code_inline":
        return _Markup(token, "word", start, end)
    if token.type == "image":
        return _Markup(token, "point", start, end)
    if token.type == "link_open":
        return _Markup(token, "open", start, start + 1)
    if token.type == "link_close":
        return _Markup(token, "close", token.meta["label_end"], end)
    if token.tag not in _EMPHASES:
        return None
    width = len(token.markup)  # Of its delimiters, a token lies on the innermost.
    return (
        _Markup(token, "open", end - width, end) if token.nesting > 0 else _Markup(token, "close", start, start + width)
    )


def _tags_of(tokens: list[Token]) -> Iterator[_Markup]:
    """An element such as `kbd` is one word. So is a tag that is never closed, as in "replace <name>"."""
    read = [html_tokens.tokenize(token.content).tokens[0] for token in tokens]
    ends, waiting = {}, defaultdict[str, list[int]](list)
    for index, (token, tag) in enumerate(zip(tokens, read, strict=True)):
        token.tag = tag.name
        if tag.role != "close":
            waiting[tag.name].append(index)
        elif waiting[tag.name]:
            ends[waiting[tag.name].pop()] = token.meta["extent"][1]
    for index, (token, tag) in enumerate(zip(tokens, read, strict=True)):
        start, end = token.meta["extent"]
        if tag.role in ("kept", "point"):
            yield _Markup(token, "word" if tag.role == "kept" else "point", start, ends.get(index, end))
        elif tag.role == "block":
            yield _Markup(token, "border", start, end)
        else:
            yield _Markup(token, "close" if tag.role == "close" else "open" if index in ends else "word", start, end)


def _parts_of(markup: _Markup, raw: str) -> list[Part]:
    token, parts = markup.token, list[Part]()
    if token.type == "html_inline":
        return list(html.parse(raw).parts) if raw == token.content else [raw]
    if token.type == "image":
        end = token.meta["label_end"] - markup.start
        if raw[end:] not in ("]", "][]") and not re.search(r"[\[\]]", raw[2:end]):
            parts, raw = ["![", _Label(raw[2:end], "[]")], raw[end:]
    if token.type in ("image", "link_close") and (title := _TITLE.search(raw)):
        start, end = title.start(1) + 1, title.end(1) - 1
        return [*parts, raw[:start], _Label(raw[start:end], raw[end]), raw[end:]]
    return [*parts, raw]
