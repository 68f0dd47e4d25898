"""What every format makes of its input: parts that stay as they are, and segments to translate."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from translator.errors import InputError
from translator.text.marks import MARK, MOST_MARKS, MarkRole, mark_for

Part: TypeAlias = "str | Segment"
Translations = Mapping["Segment", str]  # With the marks still in them.


class Segment:
    """Running text, such as a paragraph or a cell. A mark's parts may hold further segments, as a picture's caption."""

    is_wrapped = False  # Whether its line breaks are known to be mere spaces.

    def __init__(self, source: Sequence[Part]) -> None:
        """`source` is how it was written, which comes back if the text does not change."""
        self.source = source
        self.marks: dict[str, Sequence[Part]] = {}
        self._pieces: list[str] = []
        self._open: dict[str, list[int]] = defaultdict(list)

    @cached_property
    def text(self) -> str:
        return "".join(self._pieces)

    def add_text(self, text: str) -> None:
        """A character that would pass for a mark becomes one that stands for itself."""
        self._pieces.append(MARK.sub(lambda char: self._new_mark("word", [char[0]], ""), text))

    def add_mark(self, role: MarkRole, parts: Sequence[Part], name: str = "") -> str:
        """A closing mark is the partner of the last open one of its name."""
        self._pieces.append(mark := self._new_mark(role, parts, name))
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

    def write(self, translation: str, translations: Translations) -> str:
        """What takes the place of its source."""
        return joined(self.source, translations) if translation == self.text else self.show(translation, translations)


@dataclass(frozen=True)
class Parsed:
    parts: Sequence[Part]
    left: Sequence[str] = ()  # What a reader sees and no segment has, such as code.

    @cached_property
    def segments(self) -> list[Segment]:
        return list(segments_in(self.parts))

    def join(self, translations: Sequence[str]) -> str:
        return joined(self.parts, dict(zip(self.segments, translations, strict=True)))


def segments_in(parts: Sequence[Part]) -> Iterator[Segment]:
    """Each is followed by those inside it."""
    for part in parts:
        if isinstance(part, Segment):
            yield part
            yield from segments_in(part.source)


def joined(parts: Sequence[Part], translations: Translations) -> str:
    return "".join(p if isinstance(p, str) else p.write(translations.get(p, p.text), translations) for p in parts)
