"""Subtitle lines that are translated as one text, and spread over their cues and lines again."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

import regex

from translator.formats.segments import Segment, Translations, in_order
from translator.text.characters import UNSPACED, space_between
from translator.text.marks import MARK, MARKS, MarkRole, mark_for, read_mark

WORD_TIME = re.compile(r"<\d[\d:.]++>")
TAG = re.compile(rf"</?([A-Za-z]\w*+)[^<>\r\n]*+>|{WORD_TIME.pattern}|\{{(?:/?[biu]|(?:\\|[A-Za-z]:)[^{{}}\r\n]*+)\}}")
_BEGINNING = regex.compile(rf"(?:\s|{TAG.pattern}|[-–—](?!\d)|>>)*+")
_JOINT = regex.compile(rf" ++(?![?!:;»])(?<!« )|(?<=[{UNSPACED}，、。？！])(?=\p{{Lo}})")
_PAUSE = regex.compile(rf"(?r)\p{{Terminal_Punctuation}}[{MARKS}\"”»]*")
_ELLIPSES = ("...", "…")
_PAUSE_BONUS = 0.12  # Of the text's length: how far a break moves to stand after punctuation.


@dataclass(frozen=True)
class Line:
    """Where its words lie. Styling that covers the whole line stays outside, and so stays with the line."""

    start: int
    end: int
    cue: int

    @classmethod
    def inside(cls, source: str, start: int, end: int, cue: int) -> Self:
        line = source[start:end]
        first = found.end() if (found := _BEGINNING.match(line)) else 0
        last = max(first, len(TAG.sub(lambda tag: " " * len(tag[0]), line).rstrip()))
        opened: list[re.Match[str]] = []
        for tag in (tag for tag in TAG.finditer(line) if tag[1]):
            if not tag[0].startswith("</"):
                opened.append(tag)
            elif partner := next((other for other in reversed(opened) if other[1].lower() == tag[1].lower()), None):
                opened.remove(partner)
                if partner.start() >= first or tag.end() <= last:  # It styles only some of the words.
                    first, last = min(first, partner.start()), max(last, tag.end())
        return cls(start + first, start + last, cue)


class Flow(Segment):
    def __init__(self, source: str, lines: Sequence[Line], is_vtt: bool) -> None:
        super().__init__([source[lines[0].start : lines[-1].end]])
        self._is_vtt = is_vtt
        extents = [[line.start, line.end] for line in lines]
        for before, after in pairwise(extents):  # Dots that only say that the sentence goes on stay with their cues.
            for dots in _ELLIPSES:
                before[1] -= len(dots) * source.endswith(dots, *before)
                after[0] += len(dots) * source.startswith(dots, *after)
        self._between = [source[before[1] : after[0]] for before, after in pairwise(extents)]
        texts = [source[start:end].strip() for start, end in extents]
        self._lengths: dict[int, list[int]] = {}  # Of each cue's lines.
        for index, text in enumerate(texts):
            self._lengths.setdefault(lines[index].cue, []).append(len(TAG.sub("", text)) + 1)
            self.add_text(space_between(texts[index - 1], text) if index else "")
            self._add_line(text)
        self._has_times = any(map(WORD_TIME.search, texts))

    def _add_line(self, line: str) -> None:
        position = 0
        for tag in [*TAG.finditer(line), None]:
            text = line[position : tag.start() if tag else None]
            self.add_text(html.unescape(text) if self._is_vtt else text)
            if tag:
                role: MarkRole = "point" if not tag[1] else "close" if tag[0].startswith("</") else "open"
                self.add_mark(role, [tag[0]], (tag[1] or "").lower())
                position = tag.end()

    def escape(self, text: str) -> str:
        return html.escape(text, quote=False) if self._is_vtt else text.replace("-->", "->")

    def show(self, text: str, translations: Translations) -> str:
        text = in_order(text, list(self.marks)) if self._has_times else text  # Times must rise.
        spread = _cut(text, list(map(sum, cues := list(self._lengths.values()))))
        spread += spread[-1:] * (len(cues) - len(spread))  # With fewer words than cues, the last stay on the screen.
        lines, opened = list[str](), list[str]()
        for piece, lengths in zip(spread, cues, strict=True):
            own = _cut(self._closed(piece, opened), lengths)
            lines += own + [""] * (len(lengths) - len(own))
        written = [super(Flow, self).show(line, translations) for line in lines]
        return written[0] + "".join(
            (between if line else re.sub(r"\s*[\r\n]\s*", "", between)) + line
            for between, line in zip(self._between, written[1:], strict=True)
        )

    def _closed(self, piece: str, opened: list[str]) -> str:
        """Styling ends with its cue, so a pair that runs on is closed there and opened again in the next."""
        reopened = "".join(opened)
        for mark in MARK.findall(piece):
            number, role = read_mark(mark)
            if role == "open" and mark_for(number, "close") in self.marks:
                opened.append(mark)
            elif role == "close" and mark_for(number, "open") in opened:
                opened.remove(mark_for(number, "open"))
        return reopened + piece + "".join(mark_for(read_mark(mark)[0], "close") for mark in reversed(opened))


def _cut(text: str, lengths: Sequence[int]) -> list[str]:
    """Into pieces that relate as the lengths do, or into fewer where it has too few words."""
    seen = [index for index, char in enumerate(text) if char != " " and not MARK.match(char)] or [0]
    joints = [joint for joint in _JOINT.finditer(text) if seen[0] < joint.start() and joint.end() <= seen[-1]]
    chosen, free = list[int](), 0
    ends = list(accumulate(lengths))[:-1][: len(joints)]
    for number, end in enumerate(ends):

        def distance(index: int, share: float = end / sum(lengths)) -> float:
            place = joints[index].start()
            return abs(place / len(text) - share) - _PAUSE_BONUS / len(ends) * bool(_PAUSE.match(text, 0, place))

        free = min(range(free, len(joints) - len(ends) + number + 1), key=distance) + 1
        chosen += joints[free - 1].span()
    edges = [0, *chosen, len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
