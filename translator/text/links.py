"""How strongly each word of a translation hangs on each character of its source."""

from collections.abc import Mapping

import numpy as np
import regex
from numpy.typing import NDArray

from translator.text.characters import UNSPACED
from translator.text.rounds import Alignment, Pairing, Work
from translator.text.template import SLOT, Slot

Extent = tuple[int, int]
_WORD = rf"[\w--[{UNSPACED}]]++(?:-\w++|(?<=\d)[.,:/' \u00a0\u202f]\d\w*+)*+"
# An apostrophe belongs to the shortened word: the d' of d'eau, the 's of Tom's.
_UNIT = regex.compile(rf"(?i){_WORD}(?:['’](?=[aeiouhàâéèêîôœ]))?|(?<=\w)['’]{_WORD}|(?=\S)\X", regex.V1)


def units_of(text: str) -> list[Extent]:
    """What no mark may split: a word, a number, or a character of a script without spaces."""
    return [unit.span() for unit in _UNIT.finditer(text)] or [(0, 0)]


def words_of(text: str) -> list[Extent]:
    """The units that are no punctuation."""
    return [
        (start, end)
        for start, end in units_of(text)
        if text[start : start + 1].isalnum() or text[end - 1 : end].isalnum()
    ]


class Links:
    def __init__(self, units: list[Extent], pieces: NDArray[np.int64], weights: NDArray[np.float64]) -> None:
        """`weights` has a row for each unit of the translation, and a column for each of the source's `pieces`."""
        self.units, self._pieces = units, pieces
        # Some pieces draw attention from everywhere, and a long word has many pieces. Neither should count for more.
        weights = weights / np.sqrt(weights.sum(axis=0) * weights.sum(axis=1, keepdims=True) + 1e-9)
        self._weights, self.totals = weights, weights.sum(axis=1)

    def to(self, start: int, end: int) -> NDArray[np.float64]:
        """Each unit's weight on a part of the source."""
        first, last = self._pieces.T
        inside = (np.minimum(last, end) - np.maximum(first, start)).clip(0) / (last - first)
        weights: NDArray[np.float64] = self._weights @ inside
        return weights


def link(source: str, translation: str, slots: Mapping[str, Slot]) -> Work[Links | None]:
    """Both texts may have slots. None where the model cannot read them whole."""
    marks = dict.fromkeys(SLOT.findall(source + translation))
    names = {mark: slots[mark].shown or f" X{number} " for number, mark in enumerate(marks, start=1)}
    (source_shown, source_places), (shown, places) = _shown(source, names), _shown(translation, names)
    alignment: Alignment | None
    (alignment,) = yield [Pairing(source_shown, shown)]
    if not alignment:
        return None
    units, written = units_of(translation), _extents(alignment.translation, places)
    starts, ends = np.array(units).T[..., None]
    overlaps = (np.minimum(ends, written[:, 1]) - np.maximum(starts, written[:, 0])).clip(0)
    weights = overlaps / (written[:, 1] - written[:, 0]) @ alignment.weights
    return Links(units, _extents(alignment.source, source_places), weights)


def _shown(text: str, names: Mapping[str, str]) -> tuple[str, list[int]]:
    """The text with something readable in each slot, and for each of its characters, its place in `text`."""
    parts = [names.get(char, char) for char in text]
    return "".join(parts), [place for place, part in enumerate(parts) for _ in part]


def _extents(spans: list[Extent], places: list[int]) -> NDArray[np.int64]:
    """A piece without characters, such as a lone word start, belongs to the next one."""
    firsts = [places[min(start, len(places) - 1)] for start, _ in spans]
    return np.array(
        [(first, max(first, places[end - 1] if end else 0) + 1) for first, (_, end) in zip(firsts, spans, strict=True)]
    )
