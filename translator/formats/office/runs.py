"""A paragraph of styled runs as one segment. What stands out from its plain style is enclosed by a pair of marks."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, TypeAlias

import regex

from translator.formats.segments import Part, Segment, Translations, joined
from translator.formats.xml import Element, Xml, local_name
from translator.text.characters import LETTER, UNSPACED
from translator.text.marks import MARK, MarkRole, mark_for, read_mark

_IN_A_WORD = rf"[\w--[{UNSPACED}]]"
_BEGINNING, _ENDING = regex.compile(rf"{_IN_A_WORD}++", regex.V1), regex.compile(rf"(?r){_IN_A_WORD}++", regex.V1)
_STRETCH = regex.compile(rf"[\w--[{UNSPACED}\p{{Hangul}}]]++|\s++|.", regex.V1 | regex.DOTALL)
_POWER_BASE = regex.compile(r"\d+|[^\W\dI]|[kcdmµn]m|ft|yd|mi")
_ORDINAL = regex.compile(r"st|nd|rd|th|[eè]?r?e?s?|[eè]mes?|[oa]")


@dataclass(frozen=True)
class Style:
    """Two are equal if they look the same, though a spelling checker or an edit may have told them apart."""

    look: frozenset[str]
    write: Callable[[str], str] = field(compare=False)  # Text as a run in this style.
    script: str = ""  # "sub" or "super".


class Text(NamedTuple):
    text: str
    style: Style


@dataclass(frozen=True)
class Inline:
    """Anything in a paragraph that is not its text: a picture, a field, either end of a link."""

    role: MarkRole
    parts: Sequence[Part]
    name: str = ""  # What the two ends of a pair share.
    label: str = ""  # What a reader sees of it.


Item: TypeAlias = Text | Inline


def gap(parts: Sequence[Part], label: str) -> Inline:
    """A tab or a line break. It ends a sentence, unless it is a line break and a small letter follows."""
    return Inline("border", parts, "" if label == "\t" else "gap", label)


def fused(role: MarkRole, items: Iterable[Item], name: str = "") -> Inline:
    """Several items as one, which stays as it is."""
    parts, label = list[Part](), ""
    for item in items:
        parts += [item.style.write(item.text)] if isinstance(item, Text) else item.parts
        label += item.text if isinstance(item, Text) else item.label
    return Inline(role, parts, name, label)


def _has_text(items: Iterable[Item]) -> bool:
    return any(isinstance(item, Text) and LETTER.search(item.text) for item in items)


class Paragraph(Segment):
    def __init__(self, source: Sequence[Part], items: Sequence[Item]) -> None:
        super().__init__(source)
        items = _by_whole_words(_points_after_words(_scripts(_joined_texts(_empty_pairs(items)))))
        self._styles: dict[str, Style] = {}  # What each opening mark changes the style to.
        plain = _plain_styles(items)
        self._plain = plain.get(-1, Style(frozenset(), str))
        opened = [("", self._plain)]
        for index, item in enumerate(items):
            if isinstance(item, Text):
                self._add_run(item, opened[-1][1])
                continue
            following = items[index + 1] if item.name == "gap" and index + 1 < len(items) else None
            if isinstance(following, Text) and following.text.lstrip()[:1].islower():
                self.add_text("" if following.text[0].isspace() else " ")
                item = Inline("point", item.parts)
            mark = self.add_mark(item.role, item.parts, item.name, item.label)
            if index in plain:
                self._styles[mark] = plain[index]
            self._follow(mark, opened)

    def _add_run(self, run: Text, around: Style) -> None:
        if run.style == around:
            return self.add_text(run.text)
        words = run.text.strip()
        before, _, after = run.text.partition(words) if words else (run.text, "", "")
        if not words and len(before) > 2:  # A line to write on.
            self.add_mark("point", [run.style.write(before)], label=before)
            return None
        self.add_text(before)
        if words:
            self._styles[self.add_mark("open", [], "style")] = run.style
            self.add_text(words)
            self.add_mark("close", [], "style")
        return self.add_text(after)

    def _follow(self, mark: str, opened: list[tuple[str, Style]]) -> None:
        number, role = read_mark(mark)
        if mark in self._styles:
            opened.append((mark_for(number, "close"), self._styles[mark]))
        elif role == "close":
            opened[:] = [entry for entry in opened if entry[0] != mark]

    def show(self, text: str, translations: Translations) -> str:
        written, opened, position = [], [("", self._plain)], 0
        for mark in [*MARK.finditer(text), None]:
            if run := text[position : mark.start() if mark else None]:
                written.append(opened[-1][1].write(run))
            if mark:
                written.append(self._written(mark[0], opened[-1][1], translations))
                self._follow(mark[0], opened)
                position = mark.end()
        return "".join(written)

    def _written(self, mark: str, style: Style, translations: Translations) -> str:
        markup = joined(self.marks[mark], translations)
        return style.write(markup) if MARK.fullmatch(markup) else markup  # A private character stands for itself.


def put_paragraph(xml: Xml, start: int, end: int, items: Sequence[Item]) -> None:
    """In place of that stretch of the source, if there are words in it."""
    if _has_text(items):
        xml.replace(start, end, [Paragraph(xml.parts(start, end), items)])


def look_of(properties: Iterable[Element], ignored: Container[str]) -> frozenset[str]:
    """What these elements say, but for the elements and attributes with the `ignored` local names."""

    def said(element: Element) -> Iterator[str]:
        if (name := local_name(element.tag)) not in ignored:
            attributes = [f"{name} {k}={v!s}" for key, v in element.items() if (k := local_name(key)) not in ignored]
            yield from attributes if len(element.attrib) or len(element) else [name]
            yield from (f"{name} {inner}" for nested in element for inner in said(nested))

    return frozenset(fact for element in properties for fact in said(element))


def _empty_pairs(items: Sequence[Item]) -> list[Item]:
    """A pair around no text, such as the bookmark of the last edit, is one item."""
    done: list[Item] = []
    bare: list[int] = []  # The openers since the last text.
    for item in items:
        if isinstance(item, Text):
            bare = [] if item.text else bare
            done += [item] if item.text else []
        elif item.role == "close" and bare and getattr(done[bare[-1]], "name", "") == item.name:
            inside = done[(first := bare.pop()) :]
            roles = {getattr(part, "role", "") for part in inside}
            role: MarkRole = "border" if "border" in roles else "word" if "word" in roles else "point"
            done[first:] = [fused(role, [*inside, item])]
        else:
            bare = [*bare, len(done)] if item.role == "open" else [] if item.role == "close" else bare
            done.append(item)
    return done


def _joined_texts(items: Iterable[Item]) -> list[Item]:
    done: list[Item] = []
    for style, group in groupby(items, lambda item: item.style if isinstance(item, Text) else None):
        own = list(group)
        done += [Text("".join(run.text for run in own if isinstance(run, Text)), style)] if style else own
    return done


def _scripts(items: Sequence[Item]) -> list[Item]:
    """A short sub- or superscript is part of a formula or a unit, or else the mark of a note."""
    done: list[Item] = []
    for item in items:
        last = done[-1] if done else None
        formula = last if isinstance(last, Inline) and last.name == "formula" else None
        if not isinstance(item, Text):
            done.append(item)
        elif not item.style.script or regex.search(r"\p{L}{4}", item.text) or not item.text.strip():
            if formula and (rest := _beginning(item.text)):
                done[-1] = fused("word", [formula, Text(rest, item.style)], "formula")
                item = Text(item.text[len(rest) :], item.style)
            done += [item] if item.text else []
        elif formula:
            done[-1] = fused("word", [formula, item], "formula")
        elif not isinstance(last, Text) or not (base := _ending(last.text)):
            done.append(fused("point", [item]))
        elif base.isdigit() and _ORDINAL.fullmatch(item.text.strip()):
            done[-1] = Text(last.text + item.text, last.style)
        elif (item.style.script == "sub" and not regex.search(r"\p{Ll}{3}", base)) or _POWER_BASE.fullmatch(base):
            done[-1:] = [Text(last.text[: -len(base)], last.style)] * (base != last.text)
            done.append(fused("word", [Text(base, last.style), item], "formula"))
        else:
            done.append(fused("point", [item]))
    return done


def _points_after_words(items: Sequence[Item]) -> list[Item]:
    """A deleted letter or a page's end inside a word would make two words of it."""
    done: list[Item] = []
    waiting: list[Item] = []
    for item in items:
        is_in_a_word = bool(done and isinstance(done[-1], Text) and _ending(done[-1].text))
        if isinstance(item, Inline) and item.role == "point" and is_in_a_word:
            waiting.append(item)
        elif isinstance(item, Text) and waiting and (rest := _beginning(item.text)):
            done.append(Text(rest, item.style))
            if rest != item.text:
                done += [*waiting, Text(item.text[len(rest) :], item.style)]
                waiting = []
        else:
            done += [*waiting, item]
            waiting = []
    return done + waiting


def _by_whole_words(items: Sequence[Item]) -> list[Item]:
    """A word takes the style of most of its letters, and a space between two words of one style takes theirs."""
    done: list[Item] = []
    for is_text, group in groupby(items, lambda item: isinstance(item, Text)):
        own = list(group)
        done += _restyled([run for run in own if isinstance(run, Text)]) if is_text and len(own) > 1 else own
    return _joined_texts(done)


def _restyled(runs: Sequence[Text]) -> Iterator[Text]:
    styles = [run.style for run in runs for _ in run.text]
    for stretch in _STRETCH.finditer("".join(run.text for run in runs)):
        start, end = stretch.span()
        own = styles[start:end]
        if stretch[0].isspace() and len(own) < 3 and start and styles[start - 1 : start] == styles[end : end + 1]:
            own = [styles[end]]
        yield Text(stretch[0], own[0] if own[0] is own[-1] else max(own, key=lambda s: (own.count(s), len(s.look))))


def _plain_styles(items: Sequence[Item]) -> dict[int, Style]:
    """Of the text directly inside each pair, by where that opens; and at -1, of the text outside all."""
    lengths: dict[int, Counter[Style]] = {-1: Counter()}
    opened = [("", -1)]
    for index, item in enumerate(items):
        if isinstance(item, Text):
            lengths[opened[-1][1]][item.style] += len(item.text.strip())
        elif item.role == "open":
            opened.append((item.name, index))
            lengths[index] = Counter()
        elif item.role == "close":
            opened = [entry for entry in opened if entry[0] != item.name]
    lengths[-1] = +lengths[-1] or Counter(item.style for item in items if isinstance(item, Text))

    def plainest(own: Counter[Style]) -> Style:
        """Bold words are what stands out, even where they are the most."""
        usual = max(own, key=own.__getitem__)
        return min((style for style in +own if style.look <= usual.look), key=lambda s: len(s.look), default=usual)

    return {index: plainest(own) for index, own in lengths.items() if own}


def _beginning(text: str) -> str:
    return found[0] if (found := _BEGINNING.match(text)) else ""


def _ending(text: str) -> str:
    return found[0] if (found := _ENDING.match(text)) else ""
