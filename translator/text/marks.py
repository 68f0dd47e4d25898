"""How a format shows its inline markup to the text layer: as private-use characters that tell their roles."""

from typing import Literal, get_args

import regex

# A "word" takes part in the sentence's grammar. The others stand beside its words, and the sentence reads without them.
Role = Literal["word", "open", "close", "point"]
MarkRole = Role | Literal["border"]  # No sentence runs across a border.

MOST_MARKS = 13_000
_FIRST = 0x100000
_ROLES: tuple[MarkRole, ...] = (*get_args(Role), "border")
MARKS = rf"\U{_FIRST:08x}-\U{_FIRST + len(_ROLES) * MOST_MARKS - 1:08x}"  # The inside of a character class.
MARK = regex.compile(f"[{MARKS}]")


def mark_for(number: int, role: MarkRole) -> str:
    """The two halves of a pair share their number."""
    return chr(_FIRST + number * len(_ROLES) + _ROLES.index(role))


def read_mark(mark: str) -> tuple[int, MarkRole]:
    number, index = divmod(ord(mark) - _FIRST, len(_ROLES))
    return number, _ROLES[index]
