"""Gives a Word document the target's language and writing direction. The schema fixes the order of all properties."""

import re
from collections.abc import Callable, Container

import regex

from translator.formats.xml import Element, Xml, ancestor, child, escape, name_of, value
from translator.languages import is_right_to_left, office_script, with_region


def _names(text: str) -> set[str]:
    return {f"w:{name}" for name in text.split()}


_AFTER_LANGUAGE = _names("eastAsianLayout specVanish oMath rPrChange")
_AFTER_RTL = re.compile(r"<(?:\w+:)?(?:cs|em|lang|eastAsianLayout|specVanish|oMath|rPrChange)\b|<w14:|</(?:\w+:)?rPr>")
_AFTER_PARAGRAPH_DIRECTION = _names(
    "adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc textDirection "
    "textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr sectPr pPrChange"
)
_AFTER_TABLE_DIRECTION = _names(
    "tblStyleRowBandSize tblStyleColBandSize tblW jc tblCellSpacing tblInd tblBorders shd tblLayout tblCellMar tblLook "
    "tblCaption tblDescription tblPrChange"
)
_AFTER_SECTION_DIRECTION = _names("rtlGutter docGrid printerSettings sectPrChange")
_HISTORY = ("w:del", "w:moveFrom", "w:rPrChange", "w:pPrChange", "w:sectPrChange", "w:tblPrChange")
_SLOTS = {"asian": "eastAsia", "complex": "bidi"}
_LEFT_TO_RIGHT = regex.compile(r"(\p{Bidi_Class=L}(?:[^\p{Bidi_Class=R}\p{Bidi_Class=AL}]*[\p{Bidi_Class=L}\d])?)")


def set_language(xml: Xml, target: str) -> None:
    if not name_of(xml.root).startswith("w:"):
        return

    def current(*names: str) -> list[Element]:
        return [element for element in xml.all(*names) if ancestor(element, *_HISTORY) is None]

    w, tag = xml.spelt("w:x", xml.root).removesuffix("x"), with_region(target)
    slots = list(filter(None, ["val", _SLOTS.get(office_script(target))]))
    for language in current("w:lang"):
        for slot in slots:
            xml.set(language, f"w:{slot}", tag)
    if name_of(xml.root) == "w:styles":
        attributes = "".join(f' {w}{slot}="{tag}"' for slot in slots)
        _ensure(xml, xml.root, ["w:docDefaults", "w:rPrDefault", "w:rPr", "w:lang"], attributes, _AFTER_LANGUAGE)
    if office_script(target) == "complex":  # Word keeps bold, italics and the size apart for these scripts.
        for usual in current("w:b", "w:i", "w:sz"):
            if (properties := usual.getparent()) is not None and name_of(properties) == "w:rPr":
                _twin(xml, usual, child(properties, f"{name_of(usual)}Cs"))
    if not is_right_to_left(target):
        for direction in current("w:bidi", "w:rtl", "w:bidiVisual"):
            xml.remove(direction)
        return
    for paragraph in current("w:p"):
        _ensure(xml, paragraph, ["w:pPr", "w:bidi"], "", _AFTER_PARAGRAPH_DIRECTION)
    for table in current("w:tbl"):
        _ensure(xml, table, ["w:tblPr", "w:bidiVisual"], "", _AFTER_TABLE_DIRECTION)
    for section in current("w:sectPr"):
        _ensure(xml, section, ["w:bidi"], "", _AFTER_SECTION_DIRECTION)
    for direction in current("w:bidi", "w:bidiVisual"):
        xml.set(direction, "w:val", None)


def _twin(xml: Xml, usual: Element, twin: Element | None) -> None:
    if twin is not None:
        return xml.set(twin, "w:val", value(usual, "w:val") or None)
    name = xml.spelt(name_of(usual), usual)
    return xml.follow(usual, xml.markup(usual).replace(name, f"{name}Cs"))


def _ensure(xml: Xml, element: Element, path: list[str], attributes: str, later: Container[str]) -> None:
    """Adds what is missing of a path of children. All but the last come first among their siblings."""
    while path and (found := child(element, path[0])) is not None:
        element, path = found, path[1:]
    if path:
        *outer, last = (xml.spelt(name, element) for name in path)
        markup = "".join([*(f"<{n}>" for n in outer), f"<{last}{attributes}/>", *(f"</{n}>" for n in outer[::-1])])
        xml.insert(element, markup, before=None if outer else later)


def run_writer(w: str, properties: str, target: str | None) -> Callable[[str], str]:
    """`w` is the prefix of the file's elements. Word must be told which runs go from right to left."""

    def run(properties: str, text: str) -> str:
        return f'<{w}r>{properties}<{w}t xml:space="preserve">{escape(text)}</{w}t></{w}r>'

    if not (target and is_right_to_left(target)):
        return lambda text: run(properties, text)
    usual = re.sub(f"<{w}rtl\\b[^<>]*/>", "", properties if "</" in properties else f"<{w}rPr></{w}rPr>")
    versions = _AFTER_RTL.sub(rf"<{w}rtl/>\g<0>", usual, count=1), usual
    if "rPrChange" in properties:  # Its id must not be doubled.
        return lambda text: run(versions[0], text)
    return lambda text: "".join(run(versions[n % 2], part) for n, part in enumerate(_LEFT_TO_RIGHT.split(text)) if part)
