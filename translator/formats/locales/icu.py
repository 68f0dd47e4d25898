"""An ICU message such as "You have {n, plural, one {# file} other {# files}}", as a whole sentence for each case."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import regex

from translator.formats.locales.messages import Message
from translator.formats.locales.plurals import Form, categories_of
from translator.formats.segments import Composite, Part, Translations, joined

_BRANCH = r"\s*+(?P<key>=?[\w-]++)\s*+\{(?P<text>(?:[^{}]++|(?P<braces>\{(?:[^{}]++|(?&braces))*+\}))*+)\}"
_CHOICE = regex.compile(
    rf"(?P<head>\{{\s*+(?P<name>\w++)\s*+,\s*+(?P<kind>plural|select|selectordinal)\s*+,(?P<offset>\s*+offset:\s*+\d++)?)"
    rf"(?:{_BRANCH})++\s*+\}}"
)
_KINDS = re.compile(r",\s*+(?:plural|select)")
_TIED = re.compile(r"selectordinal|offset:")  # Their # means another number than a moved one would.
_MOST_CHOICES, _LONGEST = 4, 5_000  # Each choice multiplies the sentences.


class Choices(Composite):
    def __init__(self, parts: list[Part]) -> None:
        super().__init__(parts, self.translated)

    def translated(self, translations: Translations) -> str:
        return joined(self.source, translations)


@dataclass(frozen=True)
class Icu:
    target: str | None
    make: Callable[[str], Message]
    escape: Callable[[str], str]

    def message(self, text: str) -> Message | Choices:
        if not self.target or len(text) > _LONGEST or not has_choice(text):
            return self.make(text)
        can_spread = len(_KINDS.findall(text)) <= _MOST_CHOICES and not _TIED.search(text)
        is_sign_plain = "#" not in _CHOICE.sub(lambda choice: choice[0] * (choice["kind"] == "select"), text)
        return Choices(list(self._spread(text) if can_spread and is_sign_plain else self._in_place(text)))

    def _spread(self, text: str) -> Iterator[Part]:
        """The words around a choice move into each of its branches, where they can agree with the number."""
        if not (choice := _CHOICE.search(text)):
            yield self.make(text)
            return
        before, after, counter = text[: choice.start()], text[choice.end() :], _counter_of(choice)
        branches = {key: before + own + after for key, own in _branches(choice)}
        is_plural = choice["kind"] == "plural" and "other" in branches
        categories = categories_of(self.target) if self.target and is_plural else {}
        yield self.escape(choice["head"])
        for key in [*(key for key in branches if key.startswith("=") or not categories), *categories]:
            own = branches[key if key in branches else "other"]
            if _CHOICE.search(own):
                yield from (f" {key} {{", *self._spread(own), "}")
            elif key in categories and own.strip():
                plural = branches["other"]
                form = Form(branches.get("one", plural), plural, categories[key], self.make, counter)
                yield _branch(key, [form], counter)
            else:
                yield _branch(key, [self.make(own)], counter)
        yield "}"

    def _in_place(self, text: str) -> Iterator[Part]:
        position = 0
        for choice in _CHOICE.finditer(text):
            yield from (self.make(text[position : choice.start()]), self.escape(choice["head"]))
            yield from (_branch(key, list(self._in_place(own)), _counter_of(choice)) for key, own in _branches(choice))
            yield "}"
            position = choice.end()
        yield self.make(text[position:])


def has_choice(text: str) -> bool:
    return bool(_KINDS.search(text) and _CHOICE.search(text))


def _counter_of(choice: regex.Match[str]) -> str:
    return "" if choice["kind"] == "select" else f"{{{choice['name']}, number}}"


def _branches(choice: regex.Match[str]) -> Iterator[tuple[str, str]]:
    for key, text in zip(choice.captures("key"), choice.captures("text"), strict=True):
        yield key, _with_counter(text, _counter_of(choice) or "#")


def _branch(key: str, parts: list[Part], counter: str) -> Part:
    def write(translations: Translations) -> str:
        return f" {key} {{{joined(parts, translations).replace(counter or '#', '#')}}}"

    return Composite(parts, write)


def _with_counter(branch: str, counter: str) -> str:
    """A # means the number of the nearest plural, so it is spelt out before anything moves."""
    inner = [choice.span() for choice in _CHOICE.finditer(branch) if choice["kind"] != "select"]
    return re.sub("#", lambda sign: "#" if any(a < sign.start() < b for a, b in inner) else counter, branch)
