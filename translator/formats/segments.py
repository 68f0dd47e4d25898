"""What every format makes of its input: parts that stay as they are, and segments to translate."""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from translator.errors import InputError
from translator.text.characters import LETTER
from translator.text.marks import MARK, MOST_MARKS, MarkRole, mark_for, read_mark

_LONE_LETTER = re.compile(r"\W*+[A-Za-z][.):]?\s*+")

Part: TypeAlias = "str | Segment"
Translations = Mapping["Segment", str]  # With the marks still in them.


class Segment:
    """Running text, such as a paragraph or a cell. A mark's parts may hold further segments, as a picture's caption."""

    is_wrapped = False  # Whether its line breaks are known to be mere spaces.

    def __init__(self, source: Sequence[Part]) -> None:
        """`source` is how it was written, which comes back if the text does not change."""
        self.source = source
        self.marks: dict[str, Sequence[Part]] = {}
        self._labels: dict[str, str] = {}
        self._pieces: list[str] = []
        self._open: dict[str, list[int]] = defaultdict(list)

    @cached_property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def has_words(self) -> bool:
        """A lone letter is a grade, a tick or a label."""
        return bool(LETTER.search(self.text)) and not _LONE_LETTER.fullmatch(self.text)

    def add_text(self, text: str) -> None:
        """A character that would pass for a mark becomes one that stands for itself."""
        self._pieces.append(MARK.sub(lambda char: self._new_mark("word", [char[0]], ""), text))

    def add_mark(self, role: MarkRole, parts: Sequence[Part], name: str = "", label: str | None = None) -> str:
        """A closing mark is the partner of the last open one of its name. `label` is what a reader sees of it."""
        self._pieces.append(mark := self._new_mark(role, parts, name))
        if label is not None:
            self._labels[mark] = label
        return mark

    def _new_mark(self, role: MarkRole, parts: Sequence[Part], name: str) -> str:
        if (number := len(self.marks)) >= MOST_MARKS:
            raise InputError(f"A paragraph has over {MOST_MARKS:,} tags or links. Split it.")
        if role == "open":
            self._open[name].append(number)
        elif role == "close" and self._open[name]:
            number = self._open[name].pop()
        self.marks[mark := mark_for(number, role)] = parts
        return mark

    def escape(self, text: str) -> str:
        """So that what a model writes stays text."""
        return text

    def show(self, text: str, translations: Translations) -> str:
        """Some of its text, or a translation of that, with real markup in place of the marks."""
        return MARK.sub(lambda mark: joined(self.marks.get(mark[0], [mark[0]]), translations), self.escape(text))

    def plain(self, text: str) -> str:
        """The same as a reader sees it, without markup."""
        return MARK.sub(lambda mark: self._label(mark[0]), text)

    def _label(self, mark: str) -> str:
        if mark in self._labels or read_mark(mark)[1] != "word":
            return self._labels.get(mark, "")
        return html.unescape(re.sub("<[^<>]*>", "", joined(self.marks.get(mark, ()), {})))

    def accepts(self, translation: str) -> bool:
        """Whether the format can take this translation. One that it cannot is left out, and counted."""
        return True

    def write(self, translation: str, translations: Translations) -> str:
        """What takes the place of its source."""
        if translation == self.text or not self.accepts(translation):
            return joined(self.source, translations)
        return self.show(self.mended(translation), translations)

    def mended(self, translation: str) -> str:
        """With each mark once, and pairs nested as in the source, so that the markup is well-formed."""
        missing = dict.fromkeys(self.marks, True)
        text = MARK.sub(lambda mark: mark[0] * missing.pop(mark[0], False), translation) + "".join(missing)
        halves = [mark for mark in self.marks if read_mark(mark)[1] in ("open", "close")]
        placed = [mark for mark in MARK.findall(text) if read_mark(mark)[1] in ("open", "close")]
        return text if placed == halves or _nesting(placed) == _nesting(halves) else in_order(text, halves)


class Composite(Segment):
    """A place that is written from the translations of several segments, such as a message with its plural forms."""

    def __init__(self, segments: Sequence[Part], write: Callable[[Translations], str]) -> None:
        super().__init__(segments)
        self._write = write

    def write(self, translation: str, translations: Translations) -> str:
        return self._write(translations)


@dataclass(frozen=True)
class Parsed:
    parts: Sequence[Part]
    left: Sequence[str] = ()  # What a reader sees and no segment has, such as code.

    @cached_property
    def segments(self) -> list[Segment]:
        return list(segments_in(self.parts))

    def join(self, translations: Sequence[str]) -> str:
        return joined(self.parts, dict(zip(self.segments, translations, strict=True)))


def in_order(text: str, marks: Sequence[str]) -> str:
    """These marks, dealt out again in this order to the places that they have."""
    remaining, dealt = iter(marks), set(marks)
    return MARK.sub(lambda mark: next(remaining) if mark[0] in dealt else mark[0], text)


def _nesting(halves: Iterable[str]) -> dict[str, int]:
    """For each, the pairs that are open there, as bits. A half without a partner changes that for good."""
    nesting, opened = {}, 0
    for half in halves:
        nesting[half] = opened = opened ^ (1 << read_mark(half)[0])
    return nesting


def segments_in(parts: Sequence[Part]) -> Iterator[Segment]:
    """Each is followed by those inside it."""
    for part in parts:
        if isinstance(part, Segment):
            yield part
            yield from segments_in(part.source)


def joined(parts: Sequence[Part], translations: Translations) -> str:
    return "".join(p if isinstance(p, str) else p.write(translations.get(p, p.text), translations) for p in parts)
