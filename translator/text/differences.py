"""Which words of two translations differ."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

import regex

from translator.text.characters import UNSPACED

# A word where words are spaced; otherwise one character with its combining marks.
_UNIT = regex.compile(rf"\s+|[\w--[{UNSPACED}]]+|\X", regex.V1)
_MOST_UNITS_COMPARED_EXACTLY = 1_000


@dataclass(frozen=True)
class Run:
    text: str
    differs: bool


def mark_differences(left: str, right: str) -> tuple[list[Run], list[Run]]:
    """Each text as runs that join to give it back. Spacing alone is no difference."""
    units = _UNIT.findall(left), _UNIT.findall(right)
    words = [[unit for unit in side if not unit.isspace()] for side in units]
    # Ignoring frequent units keeps a huge sentence from taking quadratic time.
    matcher = SequenceMatcher(None, words[0], words[1], autojunk=len(words[1]) > _MOST_UNITS_COMPARED_EXACTLY)
    blocks = matcher.get_matching_blocks()
    shared_left = {block.a + offset for block in blocks for offset in range(block.size)}
    shared_right = {block.b + offset for block in blocks for offset in range(block.size)}
    return _runs(units[0], shared_left), _runs(units[1], shared_right)


def _runs(units: list[str], shared: set[int]) -> list[Run]:
    flags, word = [], 0
    for index, unit in enumerate(units):
        if unit.isspace():
            flags.append(0 < index < len(units) - 1 and word - 1 not in shared and word not in shared)
        else:
            flags.append(word not in shared)
            word += 1
    grouped = groupby(zip(units, flags, strict=True), key=lambda pair: pair[1])
    return [Run("".join(unit for unit, _ in group), differs) for differs, group in grouped]
