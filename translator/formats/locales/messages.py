"""A program's message. A translation that lacks one of its placeholders would crash the program, and is refused."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import count

from translator.formats.segments import Segment, Translations
from translator.text.spans import is_one_protected_word

_CONVERSION = r"[-+#0']?(?:\d++|\*)?(?:\.(?:\d++|\*))?(?:hh?|ll?|[zjtLq])?[a-zA-Z@]"
_PRINTF = rf"%(?:\([^()\s]++\)|\d++\$)?{_CONVERSION}"
PLACEHOLDER = re.compile(
    rf"%(?![sd]%)[A-Za-z_]\w++%|%%|{_PRINTF}(?<!\d%[a-z])|%\d++|[$%#]?\{{\{{[^{{}}]*+\}}\}}|[$%#]?\{{[^{{}}]*+\}}"
    r"|\$t\([^()]*+\)|\$\w++\$|@(?:\.\w++)?:[\w.-]*\w"
)
_UNNUMBERED = re.compile(rf"%{_CONVERSION}|\{{\}}")
_SYNTAX = "{}|"
_TAG = re.compile(r"</?\w[^<>]*+>")


class Message(Segment):
    def __init__(self, text: str = "", *, escape: Callable[[str], str] = str, can_reorder: bool = True) -> None:
        """`can_reorder` is whether the program understands `%2$s`, for a language that needs another order."""
        super().__init__([escape(text)])
        self._escape, self._can_reorder = escape, can_reorder
        self._unnumbered: dict[str, str] = {}  # By the numbered forms that tell them apart in the translation.
        self.add_message(text)

    def add_message(self, text: str) -> None:
        placeholders, numbers, position = list(PLACEHOLDER.finditer(text)), count(len(self._unnumbered)), 0
        has_several = sum(bool(_UNNUMBERED.fullmatch(found[0])) for found in placeholders) > 1
        for found in placeholders:
            self.add_text(text[position : found.start()])
            placeholder, position = found[0], found.end()
            if has_several and _UNNUMBERED.fullmatch(placeholder):
                number = next(numbers)
                placeholder = f"{{{number}}}" if placeholder == "{}" else f"%{number + 1}${placeholder[1:]}"
                self._unnumbered[placeholder] = found[0]
            is_known = is_one_protected_word(placeholder) and not text[: found.start()][-1:].isdigit()
            if is_known or placeholder in self._unnumbered:  # The text layer tells a number's from a word's.
                self.add_text(placeholder)
            else:
                self.add_mark("word", [self._escape(placeholder)], label=placeholder)
        self.add_text(text[position:])

    def escape(self, text: str) -> str:
        return self._escape(text)

    def accepts(self, translation: str) -> bool:
        is_ordered = self._can_reorder or self._order(translation) == list(self._unnumbered)
        source = self.plain(self.text)
        return is_ordered and _syntax(self.plain(translation), source) == _syntax(source, source)

    def _order(self, translation: str) -> list[str]:
        return [found for found in PLACEHOLDER.findall(translation) if found in self._unnumbered]

    def show(self, text: str, translations: Translations) -> str:
        if self._order(text) == list(self._unnumbered):
            text = PLACEHOLDER.sub(lambda found: self._unnumbered.get(found[0], found[0]), text)
        # In ICU's messages, the apostrophe of "l'{name}" would make plain text of the placeholder.
        return super().show(text if "'{" in self.text else re.sub("'(?=[{#])", "’", text), translations)

    def translated(self, translations: Translations) -> str | None:
        """As the file needs it. None where there is no translation that it can take."""
        translation = translations.get(self)
        if translation is None:
            return None if self.has_words else self.write(self.text, translations)
        return self.write(translation, translations) if self.accepts(translation) else None


def _syntax(text: str, source: str) -> Counter[str]:
    signs = _SYNTAX + "%" * ("%" in "".join(PLACEHOLDER.findall(source)))
    return Counter([*PLACEHOLDER.findall(text), *_TAG.findall(text), *(char for char in text if char in signs)])
