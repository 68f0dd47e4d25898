"""Finds Word's fields, which begin and end among the runs and may span paragraphs."""

import re
from dataclasses import dataclass
from typing import Literal

from translator.formats.xml import Element, Xml, name_of, value

# Their results are the author's words. Word computes any other again, and would lose a translation.
_SHOWS_OWN_TEXT = re.compile(r"\s*(?:HYPERLINK|TOC|FORMTEXT)\b", re.IGNORECASE)
_DEEPEST = 20  # Word nests no further.


@dataclass(eq=False)
class Field:
    instruction: str = ""
    has_result: bool = False  # So far.

    @property
    def is_translated(self) -> bool:
        return self.has_result and shows_own_text(self.instruction)


# A field whose result is translated is a pair around that. Any other is one word.
Share = tuple[Field, Literal["open", "close", "word"]]


def shows_own_text(instruction: str) -> bool:
    return bool(_SHOWS_OWN_TEXT.match(instruction))


def find_fields(xml: Xml) -> dict[Element, Share]:
    """For each thing in a run that belongs to a field and stays as it is, the outermost such field."""
    if next(xml.all("w:fldChar"), None) is None:
        return {}
    found: dict[Element, list[tuple[Field, str]]] = {}
    opened: list[Field] = []
    ended: set[Field] = set()
    for element in (element for run in xml.all("w:r") for element in run):
        kind = value(element, "w:fldCharType") if name_of(element) == "w:fldChar" else ""
        opened += [Field()] * (kind == "begin")
        if not opened:
            continue
        places = [(field, "result" if field.has_result else "open") for field in opened[:_DEEPEST]]
        if name_of(element) == "w:instrText":
            opened[-1].instruction += element.text or ""
        elif kind == "separate":
            opened[-1].has_result = True
        elif kind == "end":
            places[-1] = places[-1][0], "close"
            ended.add(opened.pop())
        found[element] = places
    shares: dict[Element, Share] = {}
    for element, places in found.items():
        for field, place in (place for place in places if place[0] in ended):  # One without an end hides nothing.
            if not field.is_translated or place != "result":
                shares[element] = field, "word" if not field.is_translated else "open" if place == "open" else "close"
                break
    return shares
