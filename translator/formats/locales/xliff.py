"""XLIFF 1.2 and 2. Each source that lacks a translation gets a target, which is marked for review."""

import re
from functools import partial

from translator.formats.files import FileError, Left, ParsedFile, TextFile, Wanted
from translator.formats.locales.icu import Choices, Icu, has_choice
from translator.formats.locales.languages import note_on_other_language
from translator.formats.locales.messages import Message
from translator.formats.locales.plurals import Form, GettextRule, are_alike
from translator.formats.segments import Composite, Translations, joined
from translator.formats.xml import DECLARATION, Element, Xml, child, escape, local_name, text_of, value
from translator.languages import is_right_to_left, stated_language
from translator.text.marks import MarkRole

_WRAPPERS = ("g", "mrk", "pc")
_ROLES: dict[str, MarkRole] = {
    **dict.fromkeys(("bx", "bpt", "sc", "sm"), "open"),
    **dict.fromkeys(("ex", "ept", "ec", "em"), "close"),
    "it": "point",
}
_UNTRANSLATED = ("new", "needs-translation")
_FOR_REVIEW = ' state="needs-review-translation" state-qualifier="mt-suggestion"'
_STATE = re.compile(r"""\s+(?:state|state-qualifier)\s*=\s*(["']).*?\1|\s*/?>\Z""")


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    file, left, notes = TextFile(content, DECLARATION), Left(), dict[str, None]()
    xml, target = Xml(file.text), wanted.target
    if local_name(xml.root.tag) != "xliff":
        raise FileError("is XML, but no XLIFF.")
    is_first_version = value(xml.root, "version").startswith("1") or not value(xml.root, "srcLang")
    holders = list(xml.all("xliff:file")) if is_first_version else [xml.root]
    source_key, target_key = ("source-language", "target-language") if is_first_version else ("srcLang", "trgLang")
    for holder in holders:
        if other := note_on_other_language(value(holder, target_key), target):
            notes |= {other: None} if next(holder.iter("{*}target"), None) is not None else {}
        if target and (other or not value(holder, target_key)):
            xml.set(holder, target_key, target)
        for unit in holder.iter("{*}trans-unit" if is_first_version else "{*}segment"):
            _Unit(xml, unit, target, is_first_version).edit(left, keeps_target=not other)
    for element in xml.root.iter() if target and notes else ():
        if value(element, "trgDir"):
            xml.set(element, "trgDir", "rtl" if is_right_to_left(target or "") else "ltr")
    sources = {stated_language(value(holder, source_key)) for holder in holders}
    return file.read_as(xml.parsed(), [*notes, *left.notes], sources.pop() if len(sources) == 1 else None)


class _Unit:
    def __init__(self, xml: Xml, unit: Element, target: str | None, is_first_version: bool) -> None:
        self._xml, self._unit, self._target, self._is_first_version = xml, unit, target, is_first_version

    def edit(self, left: Left, *, keeps_target: bool) -> None:
        xml, unit = self._xml, self._unit
        source = next(
            (s for s in (child(unit, "xliff:seg-source"), child(unit, "xliff:source")) if s is not None), None
        )
        old = child(unit, "xliff:target")
        if source is None:
            return
        if next(filter(None, (value(e, "translate") for e in (unit, *unit.iterancestors()))), "") == "no":
            left.add("as the file asks", text_of(source))
            return
        is_filled = old is not None and (bool(text_of(old).strip()) or (len(old) > 0 and not text_of(source).strip()))
        is_copy = old is not None and value(old, "state") in _UNTRANSLATED and text_of(old) == text_of(source)
        if keeps_target and is_filled and not is_copy:
            empty = {value(part, "mid") for part in unit.iterfind("{*}target/{*}mrk") if not text_of(part).strip()}
            left.add("in partly translated units", *(text_of(part) for part in source if value(part, "mid") in empty))
            return
        left.add("inside inline codes", *map(text_of, source.iter("{*}sub")))
        forms, name = self._forms(source), xml.spelt("xliff:target", source)
        opening = self._opening(old) if old is not None else f"<{name}"

        def write(translations: Translations) -> str:
            texts = [form.translated(translations) for form in forms]
            if None in texts:
                return "" if old is None else opening + ' state="needs-translation"' * self._is_first_version + "/>"
            state = _FOR_REVIEW * self._is_first_version
            return f"{self._indent(source) * (old is None)}{opening}{state}>{'|'.join(filter(None, texts))}</{name}>"

        if old is None:
            xml.follow(source, Composite(forms, write))
        else:
            xml.replace(xml.extents[old].start, xml.extents[old].end, [Composite(forms, write)])
        if self._is_first_version:
            xml.set(unit, "approved", None)
        else:  # Tools take "initial" with a target to mean that it needs editing.
            xml.set(unit, "state", "initial")
            xml.set(unit, "subState", "mt:needs-review")

    def _opening(self, old: Element) -> str:
        """Its start tag, without its end and its state."""
        if self._target and value(old, "xml:lang"):
            self._xml.set(old, "xml:lang", self._target)
        return _STATE.sub("", joined(self._xml.tags(old)[0], {}))

    def _indent(self, source: Element) -> str:
        start = self._xml.extents[source].start
        before = self._xml.source[max(0, start - 200) : start]
        return before[len(before.rstrip()) :]

    def _forms(self, source: Element) -> list[Message | Form | Choices]:
        """Symfony has its plural forms in one text, with bars between them, in gettext's order."""
        sides = (source.text or "").split("|") if not len(source) else []
        if self._target and len(sides) == 2 and _are_forms(*sides):
            make = partial(Message, escape=escape)
            return [Form(sides[0], sides[1], samples, make) for samples in GettextRule.of(self._target).samples()]
        # In an ICU message, as Angular has them, each inline element stands as a placeholder.
        elements = {f"{{x_{number}}}": element for number, element in enumerate(source)}
        text = (source.text or "") + "".join(name + (element.tail or "") for name, element in elements.items())
        if has_choice(text) and not any(map(text_of, source)):
            markup = {name: self._xml.markup(element) for name, element in elements.items()}

            def restored(text: str) -> str:
                return re.sub(r"\{x_\d+\}", lambda name: markup.get(name[0], name[0]), escape(text))

            return [Icu(self._target, partial(Message, escape=restored), restored).message(text)]
        self._add(message := Message(escape=escape), source)
        message.source = [self._xml.inner(source)]
        return [message]

    def _add(self, message: Message, holder: Element) -> None:
        message.add_message(holder.text or "")
        for element in holder:
            name = local_name(element.tag)
            is_protected = value(element, "translate") == "no" or value(element, "mtype") == "protected"
            if name in _WRAPPERS and not is_protected and (element.text or len(element)):
                opening, closing = self._xml.tags(element)
                message.add_mark("open", opening, name)
                self._add(message, element)
                message.add_mark("close", closing, name)
            else:
                pair = value(element, "startRef") or value(element, "rid") or value(element, "id")
                role = _ROLES.get(name) or _role_of_placeholder(value(element, "ctype") or value(element, "subType"))
                label = value(element, "equiv-text") or value(element, "disp") or text_of(element)
                message.add_mark(role, self._xml.whole(element), pair, label * (role == "word"))
            message.add_message(element.tail or "")


def _role_of_placeholder(kind: str) -> MarkRole:
    return "point" if kind in ("lb", "pb", "image", "xlf:lb", "xlf:pb") else "word"


def _are_forms(singular: str, plural: str) -> bool:
    """As against "Home | Shop", and against forms that state their own numbers, as in "{0} None|]0,Inf[ Some"."""
    is_tight = singular == singular.strip() and plural == plural.strip() and not re.match(r"[\[\]]|\{\d", plural)
    return is_tight and are_alike(singular, plural)
