"""An ICU message such as "You have {n, plural, one {# file} other {# files}}", as a whole sentence for each case."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import regex

from translator.formats.locales.messages import Message
from translator.formats.locales.plurals import Form, categories_of
from translator.formats.segments import Composite, Part, joined

_BRANCH = r"\s*+(?P<key>=?[\w-]++)\s*+\{(?P<text>(?:[^{}]++|(?P<braces>\{(?:[^{}]++|(?&braces))*+\}))*+)\}"
_CHOICE = regex.compile(
    rf"(?P<head>\{{\s*+(?P<name>\w++)\s*+,\s*+(?P<kind>plural|select|selectordinal)\s*+,(?P<offset>\s*+offset:\s*+\d++)?)"
    rf"(?:{_BRANCH})++\s*+\}}"
)
_MOST_CHOICES, _LONGEST = 4, 5_000  # Each choice multiplies the sentences.


@dataclass(frozen=True)
class Icu:
    target: str | None
    make: Callable[[str], Message]
    escape: Callable[[str], str]

    def parts(self, text: str) -> list[Part]:
        if len(text) > _LONGEST or len(re.findall(r",\s*(?:plural|select)", text)) > _MOST_CHOICES:
            return [self.make(text)]
        return list(self._parts(text))

    def _parts(self, text: str) -> Iterator[Part]:
        """The words around a choice move into each of its branches, where they can agree with the number."""
        if not (choice := _CHOICE.search(text)):
            yield self.make(text)
            return
        before, after, counter = text[: choice.start()], text[choice.end() :], f"{{{choice['name']}, number}}"
        if choice["offset"] or choice["kind"] == "selectordinal" or "#" in before + after:
            yield self.make(text)
            return
        is_plural = choice["kind"] == "plural"
        branches = {
            key: before + (_with_counter(own, counter) if is_plural else own) + after
            for key, own in zip(choice.captures("key"), choice.captures("text"), strict=True)
        }
        categories = categories_of(self.target) if self.target and is_plural and "other" in branches else {}
        yield self.escape(choice["head"])
        for key in [*(key for key in branches if key.startswith("=") or not categories), *categories]:
            yield f" {key} {{"
            if key in categories and not _CHOICE.search(plural := branches["other"]):
                yield _with_sign(
                    Form(branches.get("one", plural), plural, categories[key], self.make, counter), counter
                )
            else:
                yield from self._parts(branches.get(key) or branches.get("other", ""))
            yield "}"
        yield "}"


def _with_sign(form: Form, counter: str) -> Part:
    return Composite([form], lambda translations: joined([form], translations).replace(counter, "#"))


def _with_counter(branch: str, counter: str) -> str:
    """A # means the number of the nearest plural, so it is spelt out before anything moves."""
    inner = [choice.span() for choice in _CHOICE.finditer(branch) if choice["kind"] != "select"]
    return re.sub("#", lambda sign: "#" if any(a < sign.start() < b for a, b in inner) else counter, branch)
