"""Fits a remembered sentence, which is plain text, into the markup of the place where its source stands."""

from typing import NamedTuple

import regex

from translator.languages import base_language
from translator.text import checks
from translator.text.marks import MARK, mark_for, read_mark
from translator.text.placement import Markup, peel
from translator.text.rounds import Work
from translator.text.template import FIRST_SLOT, Slot
from translator.translation.document import Document
from translator.translation.memory import Memory


class Remembered(NamedTuple):
    text: str  # With the marks that stand for words, such as placeholders.
    warnings: tuple[str, ...]


def recall(memory: Memory, document: Document, place: int, languages: tuple[str, str]) -> Remembered | None:
    """It gets the check that a model's sentence does."""
    if not (text := memory.find(source := document.plain(place), *languages)):
        return None
    faults = checks.check(source, text, (base_language(languages[0]), base_language(languages[1])))
    warnings = [checks.FOR_PEOPLE.get(fault.warning, fault.warning) for fault in faults]
    labels = {mark: document.plain(place, mark) for mark in MARK.findall(document.sentences[place])}
    for mark, written in sorted(labels.items(), key=lambda item: -len(item[1])):
        if label := written if written in text else written.strip("`"):
            whole_word = regex.search(rf"(?<!\w){regex.escape(label)}(?!\w)", text)
            at = whole_word.start() if whole_word else text.find(label)
            text = text if at < 0 else text[:at] + mark + text[at + len(label) :]
            warnings += [checks.MISSING] * (at < 0 and read_mark(mark)[1] == "word")
    return Remembered(text, tuple(dict.fromkeys(warnings)))


def with_markup(text: str, source: str) -> Work[str]:
    """The source's marks that the text lacks are placed by the model's attention."""
    if not (lacking := [mark for mark in MARK.findall(source) if mark not in text]):
        return text
    names = {mark: chr(FIRST_SLOT + number) for number, mark in enumerate(dict.fromkeys(MARK.findall(source + text)))}

    def slot(mark: str) -> Slot:
        number, role = read_mark(mark)
        if mark in lacking and (role == "open" or role == "close"):
            return Slot(mark, role, names.get(mark_for(number, "close" if role == "open" else "open")))
        return Slot(mark, "point" if mark in lacking else "word")

    slots, as_slots = {name: slot(mark) for mark, name in names.items()}, str.maketrans(names)
    before, core, after = peel(source.translate(as_slots), slots)
    placed = yield from Markup(core, slots).place(text.translate(as_slots))
    around = (
        "".join(char for char in side if char in slots and slots[char].role != "word") for side in (before, after)
    )
    return placed.join(around).translate({ord(name): mark for mark, name in names.items()})
