"""Shows a template to a model with something copyable in each slot, and finds those again in its output."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import regex

from translator.text.numbers import CODE, loosely
from translator.text.template import SLOT, Slot, Vocabulary

# Models differ in what they copy, so each kind is tried in turn and none is trusted.
_CODES = tuple(f"X{number}" for number in range(1, 10))
NAMES = ("Tom", "Mary", "John", "Bob", "Alice", "Ken", "Jim", "Paul")
_ROUND_NUMBERS = ("30", "20", "50", "40", "15", "25", "60", "80", "70")
_OTHER_NUMBERS = ("13", "100", "18", "19", "45", "14", "16", "17", "35")
_FOR_WORDS = (_CODES, NAMES, _ROUND_NUMBERS, NAMES[::-1])
_FOR_NUMBERS = (_ROUND_NUMBERS, _OTHER_NUMBERS, _CODES, NAMES)
ATTEMPTS = len(_FOR_WORDS)
_LIKE_A_CODE = regex.compile(r" ?(?:X|\b[xХ])\d++")
_CASED = r"[\p{Lu}\p{Ll}\p{N}]"


@dataclass(frozen=True)
class Reading:
    text: str  # The output with marks in place of what was found.
    lost: tuple[str, ...]  # The hidden marks whose placeholder is not there exactly once.


@dataclass(frozen=True)
class ModelInput:
    template: str
    shown: Mapping[str, str]  # What the model sees for each mark.
    hidden: Collection[str]  # The marks for which that is a placeholder.

    @property
    def text(self) -> str:
        def show(mark: regex.Match[str]) -> str:
            if mark[0] not in self.hidden:
                return self.shown[mark[0]]
            before, after = self.template[mark.start() - 1 : mark.start()], self.template[mark.end() : mark.end() + 1]
            # A number keeps its suffix, as in 19th; any other placeholder must be a word of its own.
            apart = r"[\p{N}\p{Co}]" if self.shown[mark[0]].isdigit() else rf"{_CASED}|\p{{Co}}"
            left, right = (" " if regex.match(apart, side) else "" for side in (before, after))
            return left + self.shown[mark[0]] + right

        return SLOT.sub(show, self.template)

    def read(self, output: str, spellings: Mapping[str, str]) -> Reading:
        """`spellings` is how the model writes each name alone, which may be in another script."""
        marks: dict[str, list[str]] = {}
        for mark, shown in self.shown.items():
            marks.setdefault(shown, []).append(mark)
        text, lost = SLOT.sub("", output), []
        # Longer first, so that the 1 of X1 is not taken for a number.
        for shown, group in sorted(marks.items(), key=lambda item: -len(item[0])):
            is_hidden = group[0] in self.hidden
            if is_hidden:
                found = _occurrences(text, shown, spellings.get(shown))
            else:  # A code gets its own spelling back. All else that the model saw stays as the model wrote it.
                is_code = CODE.fullmatch(shown) and not regex.fullmatch(r"\d+\p{L}+", shown)
                found = list(loosely(shown).finditer(text)) if is_code else []
            if len(found) != len(group):
                lost += group * is_hidden
                continue
            for mark, match in reversed(list(zip(group, found, strict=True))):
                text = text[: match.start()] + mark + text[match.end() :]
        return Reading(self._without_stray_codes(text), tuple(lost))

    def _without_stray_codes(self, text: str) -> str:
        """A model that is given X1 to X3 may well go on to X4."""
        if not any(self.shown[mark] in _CODES for mark in self.hidden):
            return text
        written = SLOT.sub(lambda mark: "" if mark[0] in self.hidden else self.shown[mark[0]], self.template).casefold()
        return _LIKE_A_CODE.sub(lambda code: code[0] if code[0].strip().casefold() in written else "", text).strip()


def with_placeholders(
    template: str, slots: Mapping[str, Slot], hidden: Collection[str], attempt: int, vocabulary: Vocabulary
) -> ModelInput | None:
    """The attempt's placeholders for the hidden slots; None if this model has too few of that kind."""
    marks = SLOT.findall(template)
    shown = {mark: slots[mark].shown for mark in marks if mark not in hidden}
    taken = Counter(regex.findall(r"\w+", SLOT.sub(lambda mark: shown.get(mark[0], " "), template).casefold()))
    for mark in (mark for mark in marks if mark in hidden):
        family = (_FOR_NUMBERS if slots[mark].is_numeric else _FOR_WORDS)[attempt]
        free = (option for option in family if not taken[option.casefold()] and vocabulary.can_spell(option))
        if (placeholder := next(free, None)) is None:
            return None
        shown[mark] = placeholder
        taken[placeholder.casefold()] += 1
    return ModelInput(template, {mark: shown[mark] for mark in marks}, frozenset(hidden))


def _occurrences(text: str, shown: str, spelling: str | None) -> list[regex.Match[str]]:
    before, after = (rf"(?<!{_CASED})" if shown[0].isalnum() else ""), (rf"(?!{_CASED})" if shown[-1].isalnum() else "")
    if shown.isdigit():  # Not a part of 30.5.
        before, after = before + r"(?<!\d[.,:])", after + r"(?![.,:]\d)"
    exact = list(regex.finditer(before + regex.escape(shown) + after, text))
    if spelling is None:
        return exact
    # A name can come back transliterated, or with a case ending.
    stems = {shown, spelling[:-1] if len(spelling) > 3 and spelling[-1].islower() else spelling}
    return list(regex.finditer(rf"{before}\L<stems>\p{{Ll}}{{0,3}}{after}", text, stems=stems)) or exact
