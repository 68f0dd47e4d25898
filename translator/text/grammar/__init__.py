"""What a language marks that English does not: politeness and gender. The README describes its file."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import regex

from translator.languages import base_language
from translator.text.grammar.endings import Endings

_FOLDER = Path(__file__).parent
_NOTHING = "(?!)"


@dataclass(frozen=True)
class Rule:
    pattern: regex.Pattern[str]
    choices: Sequence[str]


class Grammar:
    """Patterns are compiled when first needed, since most texts need few."""

    def __init__(self, content: Mapping[str, Any]) -> None:
        self._content, self._gender = content, content.get("gender", {})
        self.marks_politeness = "to_formal" in content
        self.is_polite_in_third_person = bool(content.get("is_polite_in_third_person"))
        self.has_pronouns_of_address = bool(content) and not self.is_polite_in_third_person
        self.has_familiar_plural = bool(content.get("has_familiar_plural"))
        self.endings = {name: Endings(table) for name, table in content.get("endings", {}).items()}
        self.gendered_words, self.determiners = (Endings(self._gender.get(key, "")) for key in ("words", "determiners"))
        self.rules = cache(self._rules)

    def _rules(self, address: str, certainty: str) -> list[Rule]:
        listed = self._content.get(f"to_{address}", {}).get(certainty, ())
        return [Rule(self._words(pattern), choices.split("|")) for pattern, choices in listed]

    @cached_property
    def addresses(self) -> regex.Pattern[str]:
        return self._words(self._content.get("addresses", _NOTHING))

    @cached_property
    def third_persons(self) -> regex.Pattern[str]:
        return self._words(self._content.get("third_persons", "\\w+"))

    @cached_property
    def plural(self) -> regex.Pattern[str]:
        return self._words(self._content.get("plural", _NOTHING))

    @cached_property
    def plural_orders(self) -> regex.Pattern[str]:
        return self._words(self._content.get("plural_orders", _NOTHING))

    @cached_property
    def gender_signs(self) -> dict[str, regex.Pattern[str]]:
        return {gender: self._words(self._gender.get(gender, _NOTHING)) for gender in ("feminine", "masculine")}

    def tidied(self, text: str) -> str:
        for pattern, replacement in self._content.get("tidy", ()):
            text = regex.sub(pattern, replacement, text)
        return text

    def _words(self, pattern: str) -> regex.Pattern[str]:
        return regex.compile(rf"\m(?:{self._expanded(pattern)})(?:\M|(?<=['’]))", regex.IGNORECASE)

    def _expanded(self, pattern: str) -> str:
        """A part that was called, and not written out, would forget what its groups captured."""
        return regex.sub(
            r"\(\?&(\w+)\)", lambda call: f"(?:{self._expanded(self._content['parts'][call[1]])})", pattern
        )


def grammar_of(language: str) -> Grammar:
    """A variety's own, or its language's. For a language without a file, it marks nothing."""
    return _read(next((tag for tag in (language, base_language(language)) if tag in _languages()), None))


@cache
def _languages() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


@cache
def _read(tag: str | None) -> Grammar:
    return Grammar(tomllib.loads((_FOLDER / f"{tag}.toml").read_text(encoding="utf-8")) if tag else {})
