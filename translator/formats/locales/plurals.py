"""A message in each of a language's plural forms. Each is translated with a number that takes that form."""

import gettext
import re
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Self

from babel import Locale, UnknownLocaleError
from babel.messages.plurals import get_plural

from translator.formats.locales.messages import PLACEHOLDER, Message
from translator.formats.segments import Composite, Translations
from translator.languages import base_language

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
# Large ones first, which a model does not spell out.
_SAMPLES = (25, 27, 23, 24, 21, 31, 22, 12, 13, 100, 7, 4, 3, 6, 2, 1, 0)
_COUNT = re.compile(r"#|%\S*[diu]|\W*(?:n|count|num\w*|total|0)\W*(?:, number\W*)?")
_MILLIONS = re.compile(r"^\(?(.*?)\)? \? 0 : n != 0 && n % 1000000 == 0 \? 1 : 2\)?$")
_GETTEXT_RULES = {"n == 1": "(n != 1)", "n == 0 || n == 1": "(n > 1)"}
_HEADER = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")


@dataclass(frozen=True)
class GettextRule:
    count: int
    expression: str

    @classmethod
    def of(cls, target: str) -> Self:
        rule = get_plural(_locale(target))
        if usual := _MILLIONS.match(rule.plural_expr):  # gettext's own rules have no form for a million.
            return cls(2, _GETTEXT_RULES[usual[1]])
        return cls(rule.num_plurals, rule.plural_expr)

    @classmethod
    def read(cls, header: str) -> Self | None:
        with suppress(ValueError, ZeroDivisionError):
            if found := _HEADER.match(header):
                rule = cls(int(found[1]), found[2].strip())
                return rule if rule.samples() else None
        return None

    def __str__(self) -> str:
        return f"nplurals={self.count}; plural={self.expression};"

    def samples(self) -> list[list[int]]:
        rule = gettext.c2py(self.expression)
        return [_samples(rule, form) for form in range(self.count)]


@lru_cache(64)
def categories_of(target: str) -> Mapping[str, list[int]]:
    """CLDR's, each with its sample numbers."""
    rule = _locale(target).plural_form
    return {name: _samples(rule, name) for name in CATEGORIES if name in rule.tags or name == "other"}


def are_alike(singular: str, plural: str) -> bool:
    """Enough to be forms of one message."""
    return SequenceMatcher(None, singular[:300], plural[:300]).ratio() > 0.6


def _locale(target: str) -> Locale:
    for tag in (target, base_language(target)):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(tag, sep="-")
    return Locale("en")


def _samples(rule: Callable[[int], Hashable], form: Hashable) -> list[int]:
    return [number for number in _SAMPLES if rule(number) == form]


class Form(Composite):
    """Where the model loses the sample number, the message as it is written serves."""

    def __init__(
        self, singular: str, plural: str, samples: list[int], make: Callable[[str], Message], counter: str | None = None
    ) -> None:
        """`counter` is the placeholder of the number, where the format tells it."""
        number = next((number for number in samples if not re.search(rf"(?<!\d){number}(?!\d)", plural)), None)
        text = singular if number == 1 else plural
        self._usual, self._number = make(text), re.compile(rf"(?<![\w$%{{.,]){number}(?![\d$}}]|[.,]\d)")
        self._counter = counter or _counter_in(plural)
        has_sample = number is not None and self._counter and text.count(self._counter) == 1
        self._sample = make(text.replace(self._counter, str(number))) if has_sample else None
        if self._sample and len(self._number.findall(self._sample.text)) != 1:
            self._sample = None
        super().__init__(list(filter(None, [self._sample, self._usual])), self._written)

    def translated(self, translations: Translations) -> str | None:
        if self._sample and (text := self._sample.translated(translations)) and len(self._number.findall(text)) == 1:
            return self._number.sub(lambda _: self._usual.escape(self._counter), text)
        return self._usual.translated(translations)

    def _written(self, translations: Translations) -> str:
        return self.translated(translations) or self._usual.write(self._usual.text, {})


def _counter_in(text: str) -> str:
    """Empty where it cannot be told, or where taking it out would number the others wrongly."""
    placeholders = [found for found in PLACEHOLDER.findall(text) if found != "%%"]
    counters = placeholders if len(placeholders) == 1 else list(filter(_COUNT.fullmatch, placeholders))
    is_positional = len(placeholders) > 1 and any(re.fullmatch(r"%[^($]*|\{\}", found) for found in placeholders)
    return counters[0] if len(counters) == 1 and not is_positional else ""
