"""HTML as tokens that join to give it back, each with the part that it plays in a sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html.parser import HTMLParser
from itertools import accumulate
from typing import Literal

from translator.errors import InputError
from translator.text.spans import MENU_GAP, is_one_protected_word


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
_UNSEEN = _names("rp rt script style")  # No part of the running text.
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
_SCOPES, _LISTS = _names("button select table"), _names("dl menu ol ul")  # An implied end reaches no further out.
_DEEPEST = 50
_READ_ATTRIBUTES = _names("alt aria-label placeholder title")
_ATTRIBUTE = re.compile(r"""([^\s/>=]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>"'][^\s>]*+))?""")
# The parser would end it at its first ">".
_SERVER_CODE = re.compile(r"<\?(?:php\b|=)(?:(?!<\?|\?>|</script).)*+\?>", re.DOTALL)
_BASE = {"sub": re.compile(r"(?<![&\w])\w{1,12}$"), "sup": re.compile(r"(?<![&\w])(?:\d{1,9}|\w{1,2})$")}

# A "kept" one is read as a word of its sentence; a "point" stands beside the words, a "break" after a space.
_Role = Literal["text", "open", "close", "point", "kept", "break", "block"]


@dataclass(frozen=True)
class Token:
    raw: str
    role: _Role
    name: str = ""


@dataclass(frozen=True)
class Reading:
    source: str
    tokens: list[Token]
    attributes: list[tuple[int, int]]  # Where the values lie that are to be translated, in order.
    left: list[str]  # Text that is shown, and is no part of any sentence.


class _Reader(HTMLParser):
    """Notes where each token starts, so that it can be cut from the source as it is."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.starts: list[tuple[int, _Role, str]] = []
        self.attributes: list[tuple[int, int]] = []
        self.left: list[str] = []
        self._lines = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self._open: list[tuple[str, _Role]] = []  # Each element, with the role of the text in it.
        self._open_counts = Counter[str]()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._end_implied(tag)
        given, inside = _lowered(attrs), self.inside()
        is_kept = tag in _KEPT or _opts_out(given)
        if inside == "text" and is_kept:
            inside = "block" if tag in _BLOCKS else "point" if tag in _UNSEEN else "kept"
        elif inside == "block" and given.get("translate") in ("yes", "") and not is_kept:
            inside = "block" if any(self._open_counts[name] for name in _KEPT) else "text"
        if tag in _VOID:
            self._note_tag(tag, self.inside(), "point")
        else:
            self._open.append((tag, inside))
            self._open_counts[tag] += 1
            self._note_tag(tag, inside, "open")
        self._note_attributes(tag, given, inside)

    def _note_attributes(self, tag: str, given: dict[str, str], inside: _Role) -> None:
        if _opts_out(given) or (inside != "text" and tag != "textarea"):
            return
        is_button = tag == "input" and given.get("type") in ("button", "reset", "submit") and "name" not in given
        is_summary = tag == "meta" and given.get("name") == "description"
        wanted = _READ_ATTRIBUTES | {"value" if is_button else "content" if is_summary else "title"}
        start = self.starts[-1][0]
        for found in _ATTRIBUTE.finditer(self.get_starttag_text() or "", len(tag) + 1):
            if found[2] and found[1].lower() in wanted and "<?" not in found[2]:
                self.attributes.append((start + found.start(2), start + found.end(2)))

    def _end_implied(self, tag: str) -> None:
        for depth in reversed(range(max(0, len(self._open) - _DEEPEST), len(self._open))):
            name = self._open[depth][0]
            if tag in _ENDED_BY.get(name, ()):
                self._end_from(depth)
            elif name in _SCOPES or (name in _LISTS and tag not in _ENDED_BY["td"]):
                return

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note_tag(tag, self.inside(), "point")
        self._note_attributes(tag, _lowered(attrs), self.inside())

    def handle_endtag(self, tag: str) -> None:
        if not self._open_counts[tag]:
            return self._note_tag(tag, self.inside(), "close")
        depth = next(depth for depth in reversed(range(len(self._open))) if self._open[depth][0] == tag)
        self._note_tag(tag, self._open[depth][1], "close")
        return self._end_from(depth)

    def _end_from(self, depth: int) -> None:
        self._open_counts.subtract(name for name, _ in self._open[depth:])
        del self._open[depth:]

    def handle_data(self, data: str) -> None:
        self._note(self.inside())
        if self.inside() != "text" and self._open[-1][0] not in _UNSEEN:
            self.left.append(data)

    def handle_comment(self, data: str) -> None:
        self._note("point" if self.inside() == "text" else self.inside())

    def handle_decl(self, decl: str) -> None:
        self._note("block")

    def unknown_decl(self, data: str) -> None:
        self._note("block")
        self.left += [data.removeprefix("CDATA[")] * data.startswith("CDATA[")

    def handle_pi(self, data: str) -> None:
        self._note("kept" if self.inside() == "text" else self.inside())

    def inside(self) -> _Role:
        return self._open[-1][1] if self._open else "text"

    def _note_tag(self, tag: str, inside: _Role, role: _Role) -> None:
        self._note(inside if inside != "text" else "block" if tag in _BLOCKS else role, tag)

    def _note(self, role: _Role, name: str = "") -> None:
        line, column = self.getpos()
        self.starts.append((self._lines[line - 1] + column, role, name))


def _lowered(attributes: list[tuple[str, str | None]]) -> dict[str, str]:
    return {name: (value or "").lower() for name, value in attributes}


def _opts_out(given: dict[str, str]) -> bool:
    return given.get("translate") == "no" or "notranslate" in given.get("class", "").split()


def tokenize(source: str) -> Reading:
    reading = _read(source)
    # Empty elements twice: a link around a note's mark is empty once that is a point.
    tokens = _empty_elements(_counters(_scripts(_empty_elements(reading.tokens))))
    return replace(reading, tokens=list(_soft_breaks(list(_menus(list(_labels(_address_links(tokens))))))))


def _read(source: str) -> Reading:
    if re.search(r"&#\d{100}", source):  # The library fails on it.
        raise InputError("The HTML cannot be read: a character's number has a hundred digits or more.")
    reader = _Reader(source)
    try:
        reader.feed(_SERVER_CODE.sub(lambda code: code[0][:-1].replace(">", " ") + ">", source))
    except AssertionError:  # How the parser refuses a marked section that it does not know.
        raise InputError(f"The HTML cannot be read past line {reader.getpos()[0]}: a <![ begins nothing.") from None
    # What is left is a tag, comment or script that never ends, or text that might have ended in an entity.
    rest = reader.rawdata
    role: _Role = "block" if re.match(r"<[a-zA-Z/!?]", rest) else reader.inside()
    starts = [(0, "block", ""), *reader.starts, (len(source) - len(rest), role, "")]
    ends = [*(start for start, _, _ in starts[1:]), len(source)]
    tokens = [
        Token(source[start:end], role, name)
        for (start, role, name), end in zip(starts, ends, strict=True)
        if start < end
    ]
    return Reading(source, tokens, reader.attributes, reader.left + [rest] * (role != "text"))


def _empty_elements(tokens: list[Token]) -> list[Token]:
    """An icon or an anchor is one point. As a pair, it would be put around some word."""
    done: list[Token] = []
    for token in tokens:
        start = len(done) - 1
        while token.role == "close" and start >= 0 and (done[start].role == "point" or done[start].raw.isspace()):
            start -= 1
        if token.role == "close" and start >= 0 and (done[start].role, done[start].name) == ("open", token.name):
            done[start:] = [Token("".join(part.raw for part in (*done[start:], token)), "point")]
        else:
            done.append(token)
    return done


def _scripts(tokens: list[Token]) -> list[Token]:
    """A short sub- or superscript is part of a formula or a unit, or else the mark of a note."""
    done: list[Token] = []
    for token in tokens:
        if token.role == "text" and done and done[-1].name == "sub formula" and (rest := re.match(r"\w+", token.raw)):
            done += [part for part in (Token(rest[0], "kept"), Token(token.raw[rest.end() :], "text")) if part.raw]
            continue
        done.append(token)
        roles = [(part.role, part.name) for part in done[-3:]]
        if token.name not in ("sub", "sup") or roles != [("open", token.name), ("text", ""), ("close", token.name)]:
            continue
        if re.search(r"[^\W\d]{4}", done[-2].raw):
            continue
        script = "".join(part.raw for part in done[-3:])
        del done[-3:]
        base = _BASE[token.name].search(done[-1].raw) if done and done[-1].role == "text" else None
        if base:
            done[-1] = Token(base.string[: base.start()], "text")
        is_formula = base or (done and done[-1].role == "kept")
        done.append(
            Token(
                (base[0] if base else "") + script,
                "kept" if is_formula else "point",
                f"{token.name} formula" if is_formula else "",
            )
        )
    return done


def _counters(tokens: list[Token]) -> list[Token]:
    """A number in an element of its own that touches a word counts a line or a note, and is no part of that word."""
    done: list[Token] = []
    for token in tokens:
        done.append(token)
        is_element = token.role == "close" and [part.role for part in done[-4:-1]] == ["text", "open", "text"]
        if is_element and done[-2].raw.isdigit() and re.search(r"[^\W\d]{2}[.,;:!?]?\Z", done[-4].raw[-3:]):
            done[-3:] = [Token("".join(part.raw for part in done[-3:]), "point")]
    return done


def _address_links(tokens: list[Token]) -> list[Token]:
    """A link whose text is an address, a tag or a mention is one word, however many elements it is cut into."""
    done: list[Token] = []
    start = None
    for token in tokens:
        if (token.role, token.name) == ("open", "a"):
            start = len(done)
        elif token.role == "block":
            start = None
        done.append(token)
        if (token.role, token.name) == ("close", "a") and start is not None:
            if is_one_protected_word("".join(part.raw for part in done[start:] if part.role == "text")):
                done[start:] = [Token("".join(part.raw for part in done[start:]), "kept")]
            start = None
    return done


def _labels(tokens: list[Token]) -> Iterator[Token]:
    """Spans or links that touch, where the second begins with a capital, are set apart by a style sheet."""
    for index, token in enumerate(tokens):
        near = tokens[max(0, index - 2) : index + 2]
        is_joint = [part.role for part in near] == ["text", "close", "open", "text"]
        outside = (*tokens[max(0, index - 4) : max(0, index - 3)], *tokens[index + 3 : index + 4])
        is_in_a_sentence = any(part.role == "text" and part.raw.strip() for part in outside)
        if is_joint and not is_in_a_sentence and {near[1].name, token.name} <= {"a", "span"}:
            last, first = near[0].raw[-2:], near[3].raw[:2]
            if first.istitle() and len(last.strip()) == len(first.strip()) == 2 and not last.isupper():
                yield Token("", "block")
        yield token


def _menus(tokens: list[Token]) -> Iterator[Token]:
    """Links with nothing between them but space or a separator are no sentence."""
    kinds = [(token.role, token.name) for token in tokens]
    for index, token in enumerate(tokens):
        if kinds[max(0, index - 1) : index + 2] == [("close", "a"), ("text", ""), ("open", "a")]:
            yield replace(token, role="block") if re.fullmatch(MENU_GAP, token.raw) else token
        else:
            yield token
        if kinds[index : index + 2] == [("close", "a"), ("open", "a")]:
            yield Token("", "block")


def _soft_breaks(tokens: list[Token]) -> Iterator[Token]:
    """A line break before a small letter is inside a sentence. Others end one, as in an address."""
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        is_between_words = before and after and before.role == after.role == "text"
        is_soft = token.name == "br" and is_between_words and after and after.raw.lstrip()[:1].islower()
        yield Token(token.raw, "break") if is_soft else token
