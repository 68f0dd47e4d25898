"""An HTML page or fragment as passages to translate, and the way back. Its markup stays as it was written."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import accumulate, count, groupby
from typing import Literal

from translator.errors import InputError


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENDS_A_PARAGRAPH = _names(
    "address article aside blockquote center dd details dialog div dl dt fieldset figcaption figure footer form h1 h2 "
    "h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre section summary table ul"
)
_BLOCKS = _ENDS_A_PARAGRAPH | _names(
    "base body br button caption col colgroup head html iframe label legend link meta noscript optgroup option select "
    "tbody td template textarea tfoot th thead title tr"
)
_VOID = _names("area base br col embed hr img input link meta source track wbr")
_UNSEEN = _names("script style")
_KEPT = _UNSEEN | _names("code kbd math pre samp svg textarea var")
# An element whose end tag may be left out, and the start tags that end it.
_ENDED_BY = {
    "p": _ENDS_A_PARAGRAPH,
    "li": {"li"},
    "option": {"option", "optgroup"},
    "tr": {"tr", "tbody", "tfoot"},
    **dict.fromkeys(("dt", "dd"), ("dt", "dd")),
    **dict.fromkeys(("td", "th"), ("td", "th", "tr", "tbody", "tfoot")),
}
_SPACE = re.compile(r"[ \t\r\n\f]+")

# A "kept" one is read as a word of its sentence; a "point" stands beside the words.
_Role = Literal["text", "open", "close", "point", "kept", "block"]


@dataclass(frozen=True)
class _Token:
    raw: str
    role: _Role
    name: str = ""


class Page:
    def __init__(self, source: str) -> None:
        tokens = _tokenize(source)
        seen = html.unescape(source).lower()
        self._mark = next(mark for length in count(1) if not re.search(rf"[ >]{(mark := 'k' * length)}\d", seen))
        self._raw: list[str] = []  # What each stand-in is for.
        self._parts: list[tuple[str, str | None]] = []  # As written, and as a passage where it has text.
        for _, group in groupby(tokens, lambda token: token.role == "block"):
            run = list(group)
            has_text = any(token.role == "text" and token.raw.strip() for token in run)
            self._parts.append(("".join(token.raw for token in run), self._passage(run) if has_text else None))
        self.passages = [passage for _, passage in self._parts if passage]

    def join(self, translations: Sequence[str]) -> str:
        remaining = iter(translations)
        return "".join(self._restore(raw, passage, next(remaining)) if passage else raw for raw, passage in self._parts)

    def _passage(self, run: list[_Token]) -> str:
        """On one line, with short tags in place of the real ones, whose attributes may hold anything."""
        return _SPACE.sub(" ", "".join(self._stand_ins(run))).strip(" ")

    def _stand_ins(self, run: list[_Token]) -> Iterator[str]:
        forms = {"open": "<{0} {1}>", "close": "</{0} {1}>", "point": "<img {1}/>", "kept": "<code>{1}</code>"}
        for is_kept, group in groupby(run, lambda token: token.role == "kept"):
            for token in [_Token("".join(token.raw for token in group), "kept")] if is_kept else group:
                if token.role == "text":
                    yield html.unescape(token.raw)
                    continue
                name = token.name if re.fullmatch(r"[a-z]{1,12}", token.name) and token.name not in _KEPT else "span"
                yield forms[token.role].format(name, f"{self._mark}{len(self._raw)}")
                self._raw.append(token.raw)

    def _restore(self, raw: str, passage: str, translation: str) -> str:
        if translation == passage:
            return raw
        parts = re.split(rf"</?[a-z]+ {self._mark}(\d+)/?>|<code>{self._mark}(\d+)</code>", translation)
        texts = [html.escape(text, quote=False).replace("\xa0", "&nbsp;") for text in parts[::3]]
        markup = [self._raw[int(tag or kept)] for tag, kept in zip(parts[1::3], parts[2::3], strict=True)]
        before, after = raw[: len(raw) - len(raw.lstrip(" \t\r\n\f"))], raw[len(raw.rstrip(" \t\r\n\f")) :]
        return before + "".join(text + tag for text, tag in zip(texts, [*markup, ""], strict=True)) + after


class _Reader(HTMLParser):
    """Notes where each token starts, so that it can be cut from the source as it is."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.starts: list[tuple[int, _Role, str]] = []
        self._lines = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self._open: list[tuple[str, _Role]] = []  # Each element, with the role of the text in it.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while self._open and tag in _ENDED_BY.get(self._open[-1][0], ()):
            self._open.pop()
        given = {name: (value or "").lower() for name, value in attrs}
        inside = self._inside()
        if inside == "point" or tag in _UNSEEN:
            inside = "point"
        elif tag in _KEPT or given.get("translate") == "no" or "notranslate" in given.get("class", "").split():
            inside = "kept"
        elif given.get("translate") in ("yes", "") and not any(name in _KEPT for name, _ in self._open):
            inside = "text"
        if tag in _VOID:
            self._note_tag(tag, self._inside(), "point")
        else:
            self._open.append((tag, inside))
            self._note_tag(tag, inside, "open")

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note_tag(tag, self._inside(), "point")

    def handle_endtag(self, tag: str) -> None:
        depth = next((depth for depth in reversed(range(len(self._open))) if self._open[depth][0] == tag), None)
        self._note_tag(tag, self._inside() if depth is None else self._open[depth][1], "close")
        del self._open[len(self._open) if depth is None else depth :]

    def handle_data(self, data: str) -> None:
        self._note(self._inside())

    def handle_comment(self, data: str) -> None:
        self._note("kept" if self._inside() == "kept" else "point")

    def handle_decl(self, decl: str) -> None:
        self._note("block")

    def unknown_decl(self, data: str) -> None:
        self._note("block")

    def handle_pi(self, data: str) -> None:
        self._note("kept")

    def _inside(self) -> _Role:
        return self._open[-1][1] if self._open else "text"

    def _note_tag(self, tag: str, inside: _Role, role: _Role) -> None:
        self._note("block" if tag in _BLOCKS else role if inside == "text" else inside, tag)

    def _note(self, role: _Role, name: str = "") -> None:
        line, column = self.getpos()
        self.starts.append((self._lines[line - 1] + column, role, name))


def _tokenize(source: str) -> list[_Token]:
    reader = _Reader(source)
    try:
        reader.feed(source)
    except AssertionError:  # How the parser refuses a marked section that it does not know.
        raise InputError(f"The HTML cannot be read past line {reader.getpos()[0]}: a <![ begins nothing.") from None
    # What is left is a tag, comment or script that never ends, or text that might have ended in an entity.
    rest = reader.rawdata
    role: _Role = "block" if re.match(r"<[a-zA-Z/!?]", rest) else reader._inside()
    starts = [(0, "block", ""), *reader.starts, (len(source) - len(rest), role, "")]
    ends = [*(start for start, _, _ in starts[1:]), len(source)]
    return [
        _Token(source[start:end], role, name)
        for (start, role, name), end in zip(starts, ends, strict=True)
        if start < end
    ]
