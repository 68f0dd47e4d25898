"""Puts markup and emoji back into a translation that was made without them.

The words in or beside each mark are translated alone, and the mark goes where the translation looks most like that.
This needs nothing from a model but translations, and the sentence itself stays whole.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest

import regex

from translator.text.characters import LETTER, QUOTES, UNSPACED
from translator.text.template import Slot

_UNIT = regex.compile(rf"[\w--[{UNSPACED}]]++(?:-\w++|(?<=\d)[.,:/' \u00a0\u202f]\d\w*+)*+|(?=\S)\X", regex.V1)
_SEPARATORS = regex.compile(r"[\p{P}\s]++")
_SPACED_LETTER = regex.compile(rf"[\w--[{UNSPACED}]]", regex.V1)
_CONTEXT_UNITS = 5
_LONGEST_PHRASE_UNITS = 8
_MOST_MARKS = 24  # Past this a sentence is more markup than words, and marks just keep their share of it.
_REACH = 150  # How many characters from its proportional place a mark is looked for.
_PULL = 0.4  # How much a place loses for lying a whole sentence from the proportional one.


@dataclass(frozen=True)
class _Mark:
    char: str
    slot: Slot
    offset: int  # In the plain source.
    space_before: bool
    space_after: bool

    @property
    def leans_right(self) -> bool:
        is_lone_opener = self.slot.role == "point" and self.space_before and not self.space_after
        return self.slot.role == "open" or is_lone_opener


class Markup:
    def __init__(self, template: str, slots: Mapping[str, Slot]) -> None:
        self._marks: list[_Mark] = []
        plain = ""
        for index, char in enumerate(template):
            slot = slots.get(char)
            if slot is None or slot.role == "word":
                plain += "" if char == " " and plain[-1:] in ("", " ") else char
                continue
            before, after = template[index - 1 : index], template[index + 1 : index + 2]
            is_at_end = not regex.match(r"[\w\p{Co}\p{Ps}\p{Pi}\"'¿¡]", after)
            if (slot.lookalike not in ("", '"') or regex.match(r"[.,]", after)) and slot.role != "open":
                plain = plain.rstrip()
            self._marks.append(_Mark(char, slot, len(plain), before == " ", is_at_end))
            if slot.lookalike:
                plain += slot.lookalike + " " * (after.isalnum() and slot.lookalike == "...")
            elif slot.role == "point" and _SPACED_LETTER.match(before) and _SPACED_LETTER.match(after):
                plain += " "
        self.plain = plain.strip()
        self._by_char = {mark.char: mark for mark in self._marks}

    @property
    def probes(self) -> list[str]:
        """The phrases whose translations `place` wants."""
        if len(self._marks) > _MOST_MARKS:
            return []
        phrases = [phrase for mark in self._marks for phrase in self._phrases(mark) if not mark.slot.lookalike]
        return [phrase for phrase in dict.fromkeys(phrases) if LETTER.search(phrase)]

    def place(self, translation: str, probes: Mapping[str, str]) -> str:
        text, marks = self._restore_lookalikes(translation)
        units = [unit.span() for unit in _UNIT.finditer(text)] or [(0, 0)]
        is_crowded = len(self._marks) > _MOST_MARKS
        places = {mark.char: round(self._expected(mark, text)) for mark in marks}
        if not is_crowded:
            self._align(marks, places, text, units, probes)
        ordered = sorted(marks, key=lambda mark: (places[mark.char], mark.leans_right))
        if is_crowded or _enclosures(ordered) != _enclosures(marks):
            ordered, places = marks, _in_source_order(marks, places, units)
        parts, position = [], 0
        for mark in ordered:
            is_spaced = mark.slot.role == "point" and mark.space_before and not mark.leans_right
            parts += [text[position : places[mark.char]], " " * is_spaced, mark.char]
            position = places[mark.char]
        placed = "".join(parts) + text[position:]
        for mark in marks:
            if mark.slot.lookalike == " - ":  # The model chose a comma for the dash that it lacks.
                placed = regex.sub(f",? ?{mark.char},?", " " * mark.space_before + mark.char, placed)
        return placed

    def _align(
        self,
        marks: list[_Mark],
        places: dict[str, int],
        text: str,
        units: list[tuple[int, int]],
        probes: Mapping[str, str],
    ) -> None:
        for mark in marks:
            looks = [probes.get(phrase, phrase) for phrase in self._phrases(mark)]
            if len(looks) == 2:
                places[mark.char] = self._best_point(mark, text, units, *looks)
            elif mark.slot.role == "open" and mark.slot.partner:
                places[mark.char], places[mark.slot.partner] = self._best_phrase(mark, text, units, looks[0])
        _widen_outer_pairs(marks, places)

    def _restore_lookalikes(self, text: str) -> tuple[str, list[_Mark]]:
        """Where the model kept every "...", dash or lone quote, those are the places. Other marks are returned."""
        marks = list(self._marks)
        for lookalike in dict.fromkeys(mark.slot.lookalike for mark in marks if mark.slot.lookalike):
            group = [mark for mark in marks if mark.slot.lookalike == lookalike]
            if lookalike == '"':
                text, is_placed = _restore_quote(text, group[0])
            else:
                pieces = regex.split(r" ?\.{3,}+" if lookalike == "..." else r" [-–—](?= )", text)
                joints = [" " * (mark.space_before or lookalike[0] == " ") + mark.char for mark in group]
                is_placed = len(pieces) == len(group) + 1
                text = "".join(chain(*zip_longest(pieces, joints if is_placed else [], fillvalue="")))
            marks = [mark for mark in marks if not (is_placed and mark in group)]
        return text, marks

    def _phrases(self, mark: _Mark) -> tuple[str, ...]:
        """A short pair's inside; for any other mark, the words on its left and on its right."""
        if partner := self._by_char.get(mark.slot.partner or ""):
            inside = self.plain[min(mark.offset, partner.offset) : max(mark.offset, partner.offset)].strip()
            if 0 < len(_UNIT.findall(inside)) <= _LONGEST_PHRASE_UNITS:
                return (inside,)
        left, right = self.plain[max(0, mark.offset - 200) : mark.offset], self.plain[mark.offset : mark.offset + 200]
        first = [unit.start() for unit in _UNIT.finditer(left)][-_CONTEXT_UNITS:]
        last = [unit.end() for unit in _UNIT.finditer(right)][:_CONTEXT_UNITS]
        return left[min(first, default=0) :].strip(), right[: max(last, default=0)].strip()

    def _expected(self, mark: _Mark, text: str) -> float:
        return mark.offset * len(text) / max(1, len(self.plain))

    def _best_point(self, mark: _Mark, text: str, units: list[tuple[int, int]], left: str, right: str) -> int:
        before, after = self.plain[: mark.offset].rstrip(), self.plain[mark.offset :].lstrip()
        if not before or not after:
            return len(text) if before else 0
        if not regex.search(r"[\w\p{Co}]", after):
            return len(regex.sub(r"(?r)[\p{P}\s]*$", "", text))
        expected = self._expected(mark, text)

        def merit(place: int) -> float:
            ours, theirs = text[:place].rstrip(), text[place:].lstrip()
            alike = _likeness(ours[-len(left) - 1 :], left) + _likeness(theirs[: len(right) + 1], right)
            sides = ((ours[-1:], before[-1]), (theirs[:1], after[0]))
            punctuation = sum(_is_punctuation(one) == _is_punctuation(other) for one, other in sides)
            return alike / 2 + 0.3 * punctuation - _PULL * abs(place - expected) / max(1, len(text))

        return max(_near([unit[0 if mark.leans_right else 1] for unit in units], expected), key=merit)

    def _best_phrase(self, mark: _Mark, text: str, units: list[tuple[int, int]], look: str) -> tuple[int, int]:
        (inside,), expected = self._phrases(mark), self._expected(mark, text)
        starts = set(_near([start for start, _ in units], expected))
        length = len(inside) * len(text) / max(1, len(self.plain))

        def merit(window: tuple[int, int]) -> float:
            phrase = text[window[0] : window[1]] or " "
            # Models pad a bare phrase, so `look` has words to spare. Names are often just copied.
            alike = max(_likeness(phrase, look, 0.65), _likeness(phrase, inside))
            edges = sum(_is_punctuation(phrase[side]) == _is_punctuation(inside[side]) for side in (0, -1))
            misfit = abs(math.log((len(phrase) + 2) / (length + 2)))
            distance = abs(sum(window) / 2 - expected - length / 2) / max(1, len(text))
            return alike + 0.1 * (alike > 0.99) + 0.3 * edges - 0.3 * misfit - _PULL * distance

        windows = [
            (start, end)
            for index, (start, _) in enumerate(units)
            if start in starts
            for _, end in units[index : index + 2 * _LONGEST_PHRASE_UNITS]
        ]
        return max(windows, key=merit)


def _restore_quote(text: str, mark: _Mark) -> tuple[str, bool]:
    """The model may have closed the quotation, or opened it. Only our half of it stays."""
    opens = not mark.space_after
    pieces = regex.split(rf"«\s?|\s?»|[{QUOTES}]", text)
    at = 1 if opens else len(pieces) - 1
    if len(pieces) == 1 or not "".join(pieces[:at]).strip():
        return "".join(pieces).strip(), False
    return "".join(pieces[:at]) + mark.char + "".join(pieces[at:]), True


def _near(places: list[int], expected: float) -> list[int]:
    return [place for place in places if abs(place - expected) <= _REACH] or places


def _is_punctuation(char: str) -> bool:
    return bool(regex.match(r"\p{P}", char))


def _likeness(one: str, other: str, share: float = 0.5) -> float:
    """The character pairs in common, against both texts' pairs, of which `one` counts with this share."""
    padded = (f" {_SEPARATORS.sub(' ', text.casefold()).strip()} " for text in (one, other))
    ours, theirs = ({text[index : index + 2] for index in range(len(text) - 1)} for text in padded)
    return len(ours & theirs) / (share * len(ours) + (1 - share) * len(theirs))


def _widen_outer_pairs(marks: list[_Mark], places: dict[str, int]) -> None:
    for inner, outers in _enclosures(marks).items():
        for mark in marks:
            if mark.char in outers and mark.slot.partner:
                places[mark.char] = min(places[mark.char], places[inner])
                places[mark.slot.partner] = max(places[mark.slot.partner], places[inner])


def _enclosures(marks: list[_Mark]) -> dict[str, frozenset[str]]:
    """For each half of a pair, the pairs that are open there. Pairs may change places, but not how they nest."""
    opened: set[str] = set()
    enclosures = {}
    for mark in marks:
        if mark.slot.partner:
            enclosures[mark.char] = frozenset(opened)
            opened = opened | {mark.char} if mark.slot.role == "open" else opened - {mark.slot.partner}
    return enclosures


def _in_source_order(marks: list[_Mark], places: Mapping[str, int], units: list[tuple[int, int]]) -> dict[str, int]:
    """The same places, dealt out so that the marks keep their order and each touches its word."""
    result, position, previous = {}, 0, None
    for mark, place in zip(marks, sorted(places.values()), strict=True):
        encloses = previous is not None and previous.leans_right and not mark.leans_right
        edges = (unit[0 if mark.leans_right else 1] for unit in units)
        position = next((edge for edge in edges if edge >= max(place, position + encloses)), units[-1][1])
        result[mark.char], previous = position, mark
    return result
