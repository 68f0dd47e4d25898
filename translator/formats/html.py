"""An HTML page or fragment. Its markup comes back as it was written."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby

from translator.formats.html_tokens import Reading, Token, tokenize
from translator.formats.segments import Parsed, Part, Segment, Translations
from translator.text.marks import Role

_SPACES = " \t\r\n\f"
_SPACE = re.compile(f"[{_SPACES}]+")
# A template's code, which must not be escaped; and an entity that is being talked about.
_VERBATIM = re.compile(r"(<%[^%]{1,500}+%>|\{%[^%]{1,500}+%\}|\{\{[^{}]{1,500}+\}\}|&amp;#?\w{1,32}+;)")
_ROLES: dict[str, Role] = {"open": "open", "close": "close", "point": "point", "break": "point", "kept": "word"}


class _Text(Segment):
    def add_source(self, raw: str) -> None:
        for index, part in enumerate(_VERBATIM.split(raw)):
            if index % 2:
                self.add_mark("point" if re.match(r"\{%|<%(?!=)", part) else "word", [part])
            else:
                self.add_text(_SPACE.sub(" ", html.unescape(part)))

    def escape(self, text: str) -> str:
        return html.escape(text, quote=False).replace("\xa0", "&nbsp;")


class _Attribute(_Text):
    def __init__(self, value: str, quote: str) -> None:
        """`quote` stands around it in the source. It is empty where none does."""
        super().__init__([value])
        self._quote = quote
        self.add_source(value)

    def escape(self, text: str) -> str:
        quote = self._quote or '"'
        return super().escape(text).replace(quote, html.escape(quote))

    def write(self, translation: str, translations: Translations) -> str:
        value = super().write(translation, translations)
        return value if self._quote or translation == self.text else f'"{value}"'


def parse(source: str) -> Parsed:
    reading, parts, start = tokenize(source), list[Part](), 0
    for _, group in groupby(reading.tokens, lambda token: token.role == "block"):
        run = list(group)
        end = start + sum(len(token.raw) for token in run)
        has_text = any(token.role == "text" and token.raw.strip() for token in run)
        parts += _running_text(run, start, reading) if has_text else _markup(start, end, reading)
        start = end
    return Parsed(parts, reading.left)


def _markup(start: int, end: int, reading: Reading) -> list[Part]:
    """A stretch of the source, with a segment for each attribute that people read."""
    parts: list[Part] = []
    first, last = (bisect_left(reading.attributes, (place,)) for place in (start, end))
    for opening, closing in reading.attributes[first:last]:
        quote = reading.source[opening] if reading.source[opening] in "\"'" else ""
        opening, closing = opening + len(quote), closing - len(quote)
        parts += [reading.source[start:opening], _Attribute(reading.source[opening:closing], quote)]
        start = closing
    return [*parts, reading.source[start:end]]


def _running_text(run: list[Token], start: int, reading: Reading) -> list[Part]:
    """A segment on one line, and the space around it."""
    tokens = list(_merged(run))
    first, last = (token.raw if token.role == "text" else "" for token in (tokens[0], tokens[-1]))
    before, after = first[: len(first) - len(first.lstrip(_SPACES))], last[len(last.rstrip(_SPACES)) :]
    end = start + sum(len(token.raw) for token in tokens) - len(after)
    source: list[Part] = []
    segment, position = _Text(source), start
    for token in tokens:
        extent = max(position, start + len(before)), min(position + len(token.raw), end)
        source += (parts := _markup(*extent, reading))
        position += len(token.raw)
        if token.role == "text":
            segment.add_source(reading.source[slice(*extent)])
        else:
            segment.add_text(" " * (token.role == "break"))
            segment.add_mark(_ROLES[token.role], parts, token.name)
    return [before, segment, after]


def _merged(run: list[Token]) -> Iterator[Token]:
    for role, group in groupby(run, lambda token: token.role):
        tokens = list(group)
        yield from [Token("".join(t.raw for t in tokens), role)] if role in ("text", "kept", "point") else tokens
