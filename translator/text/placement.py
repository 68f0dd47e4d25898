"""Puts markup and emoji back into a translation that was made without them.

A pair goes around the words that the model's attention links to those that it enclosed. The sentence stays whole.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np
import regex
from numpy.typing import NDArray

from translator.text.characters import QUOTES, UNSPACED
from translator.text.links import Extent, Links, link, units_of
from translator.text.rounds import Work
from translator.text.template import SLOT, Slot

_SPACED_LETTER = regex.compile(rf"[\w--[{UNSPACED}]]", regex.V1)
_LAST_WORD, _FIRST_WORD = regex.compile(r"(?r)\S{1,20}\s*$"), regex.compile(r"\s*\S{1,20}")
_SURPLUS_COST = 0.3  # For more words than the source has there: an added article looks at its noun too.
_EDGE_BONUS = 0.15  # For punctuation where the source has it, and none where it has none. A perfect link scores 1.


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
        self._slots = slots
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
        self.has_marks = bool(self._marks)
        self.links: Links | None = None  # Those by which it was last placed.

    @cached_property
    def _unit_count(self) -> int:
        return len(units_of(self.plain))

    def place(self, translation: str) -> Work[str]:
        text, marks = self._restore_lookalikes(translation)
        if not marks:
            return text
        self.links = links = yield from link(self.plain, text, self._slots)
        places = {mark.char: round(mark.offset * len(text) / max(1, len(self.plain))) for mark in marks}
        is_linked = links and self._align(marks, places, text, links)
        ordered = sorted(marks, key=lambda mark: (places[mark.char], mark.leans_right))
        if not is_linked or _enclosures(ordered) != _enclosures(marks):
            ordered, places = marks, _in_source_order(marks, places, units_of(text))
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

    def _align(self, marks: list[_Mark], places: dict[str, int], text: str, links: Links) -> bool:
        """Outer pairs first, and of neighbours the surest. False if some pair found no words left for it."""
        by_char, enclosures = {mark.char: mark for mark in marks}, _enclosures(marks)
        pairs = {
            mark.char: (mark.offset, by_char[mark.slot.partner].offset)
            for mark in marks
            if mark.slot.role == "open" and mark.slot.partner in by_char
        }
        is_punctuation = np.array([_is_punctuation(text[start:end]) for start, end in links.units])
        merits = {char: self._phrase_merits(inside, links, is_punctuation) for char, inside in pairs.items()}
        owners = np.full(len(links.units), "")  # The innermost pair around each unit so far.
        has_room = True
        for char in sorted(pairs, key=lambda char: (len(enclosures[char]), -merits[char].max())):
            parent = max(enclosures[char], key=lambda outer: len(enclosures[outer]), default="")
            taken = np.cumsum([0, *(owners != parent)])
            free = np.where(taken[None, 1:] == taken[:-1, None], merits[char], -np.inf)
            has_room &= bool(np.isfinite(free.max()))
            first, last = divmod(int((free if has_room else merits[char]).argmax()), len(owners))
            owners[first : last + 1] = char
            places[char], places[by_char[char].slot.partner or ""] = links.units[first][0], links.units[last][1]
        for mark in marks:
            if mark.char not in pairs and mark.slot.partner not in pairs:
                places[mark.char] = self._best_point(mark, text, links)
                for char, inside in pairs.items():
                    placed = places[char], places[by_char[char].slot.partner or ""]
                    places[mark.char] = _kept_outside(mark, places[mark.char], inside, placed)
        return has_room

    def _phrase_merits(self, inside: Extent, links: Links, is_punctuation: NDArray[np.bool_]) -> NDArray[np.float64]:
        """By first and last unit: Dice's coefficient of the weight that leaves the phrase and that reaches `inside`."""
        linked, all_told = (np.cumsum([0, *weights]) for weights in (links.to(*inside), links.totals))
        shared, own = (sums[None, 1:] - sums[:-1, None] for sums in (linked, all_told))
        words = self.plain[inside[0] : inside[1]].strip()
        opens, closes = (is_punctuation == _is_punctuation(edge) for edge in (words[:1], words[-1:]))
        merits = 2 * shared / (abs(own) + linked[-1] + 1e-9) + _EDGE_BONUS * (1.0 * opens[:, None] + closes)
        lengths = np.arange(len(opens))[None] - np.arange(len(opens))[:, None] + 1
        expected = max(1, len(units_of(words)) * len(opens) / self._unit_count)
        surplus = np.log(np.maximum(1, lengths / expected))
        return np.where(lengths > 0, merits - _SURPLUS_COST * surplus, -np.inf)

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

    def _best_point(self, mark: _Mark, text: str, links: Links) -> int:
        """Where the fewest links cross it, and beside the word that it leant on."""
        before, after = self.plain[: mark.offset].rstrip(), self.plain[mark.offset :].lstrip()
        if not before or not after:
            return len(text) if before else 0
        if not regex.search(r"[\w\p{Co}]", after):
            return len(regex.sub(r"(?r)[\p{P}\s]*$", "", text))
        earlier = links.to(0, mark.offset)
        uncrossed = np.cumsum([0, *(2 * earlier - links.totals)])
        word = _FIRST_WORD.match(self.plain, mark.offset) if mark.leans_right else _LAST_WORD.search(before)
        assert word
        beside = links.to(*word.span())
        places = [unit[0 if mark.leans_right else 1] for unit in links.units]

        def fit(place: int) -> int:
            sides = (text[:place].rstrip()[-1:], before[-1]), (text[place:].lstrip()[:1], after[0])
            return sum(_is_punctuation(ours) == _is_punctuation(theirs) for ours, theirs in sides)

        merits = (uncrossed[:-1] if mark.leans_right else uncrossed[1:]) / 2 + beside + np.array(list(map(fit, places)))
        return places[int(merits.argmax())]


def peel(text: str, slots: Mapping[str, Slot]) -> tuple[str, str, str]:
    """Marks at the ends stay there, unless they enclose only some of the words."""

    def is_beside(char: str) -> bool:
        return char == " " or (char in slots and slots[char].role != "word")

    inner = [index for index, char in enumerate(text) if not is_beside(char)]
    start, end = inner[0], inner[-1] + 1
    # An address after a colon is no part of the sentence either.
    if text[:end].endswith(": ", 0, end - 1) and SLOT.match(text[end - 1]):
        end -= 2
    core = text[start:end]
    tied = [index for index, char in enumerate(text) if char in slots and (slots[char].partner or "\0") in core]
    start, end = min([start, *tied]), max([end, *(index + 1 for index in tied)])
    return text[:start], text[start:end], text[end:]


def _kept_outside(mark: _Mark, place: int, source: Extent, placed: Extent) -> int:
    """What stood outside a pair stays outside, and above all the half of another pair that spans sentences."""
    is_inside = placed[0] < place < placed[1] or (place == placed[0] and mark.leans_right)
    if not is_inside or source[0] < mark.offset < source[1]:
        return place
    return placed[1] if mark.offset >= source[1] else placed[0]


def _restore_quote(text: str, mark: _Mark) -> tuple[str, bool]:
    """The model may have closed the quotation, or opened it. Only our half of it stays."""
    opens = not mark.space_after
    pieces = regex.split(rf"«\s?|\s?»|[{QUOTES}]", text)
    at = 1 if opens else len(pieces) - 1
    if len(pieces) == 1 or not "".join(pieces[:at]).strip():
        return "".join(pieces).strip(), False
    return "".join(pieces[:at]) + mark.char + "".join(pieces[at:]), True


def _is_punctuation(char: str) -> bool:
    return bool(regex.match(r"\p{P}", char))


def _enclosures(marks: list[_Mark]) -> dict[str, frozenset[str]]:
    """For each half of a pair, the pairs that are open there. Pairs may change places, but not how they nest."""
    opened: set[str] = set()
    enclosures = {}
    for mark in marks:
        if mark.slot.partner:
            enclosures[mark.char] = frozenset(opened)
            opened = opened | {mark.char} if mark.slot.role == "open" else opened - {mark.slot.partner}
    return enclosures


def _in_source_order(marks: list[_Mark], places: Mapping[str, int], units: list[Extent]) -> dict[str, int]:
    """The same places, dealt out so that the marks keep their order and each touches its word."""
    result, position, previous = {}, 0, None
    for mark, place in zip(marks, sorted(places.values()), strict=True):
        encloses = previous is not None and previous.leans_right and not mark.leans_right
        edges = (unit[0 if mark.leans_right else 1] for unit in units)
        position = next((edge for edge in edges if edge >= max(place, position + encloses)), units[-1][1])
        result[mark.char], previous = position, mark
    return result
