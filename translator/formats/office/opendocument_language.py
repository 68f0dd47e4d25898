"""Gives an OpenDocument file the target's language and writing direction."""

from translator.formats.xml import Element, Xml, child, escape_attribute, value
from translator.languages import base_language, is_right_to_left, office_script, with_region

_LAYOUTS = ("style:paragraph-properties", "style:table-properties", "style:page-layout-properties")
_MIRRORED = {"start": "end", "end": "start", "left": "right", "right": "left"}


def set_language(xml: Xml, target: str) -> None:
    script, tag = office_script(target), with_region(target)
    language, country = (f"style:{name}-{script}" if script else f"fo:{name}" for name in ("language", "country"))
    stated = {language: base_language(tag), country: tag.rpartition("-")[2] if "-" in tag else "none"}
    for properties in xml.all("style:text-properties"):
        if value(properties, language) not in ("", "zxx"):  # That one marks code, and what else has no language.
            for name, text in (stated | {"style:rfc-language-tag": None, "fo:script": None}).items():
                xml.set(properties, name, text) if text or value(properties, name) else None
    for element in xml.all("dc:language"):
        xml.fill(element, tag)
    is_rtl = is_right_to_left(target)
    for defaults in xml.all("style:default-style"):
        if value(defaults, "style:family") in ("paragraph", "graphic", "table-cell"):
            if is_rtl:
                _ensure(
                    xml, defaults, "style:paragraph-properties", {"style:writing-mode": "rl-tb", "fo:text-align": "end"}
                )
            _ensure(xml, defaults, "style:text-properties", stated)
    # The office programs take "start" for left, whichever way the text runs.
    was_rtl = any(value(layout, "style:writing-mode").startswith("rl") for layout in xml.all(*_LAYOUTS))
    for layout in xml.all(*_LAYOUTS):
        if value(layout, "style:writing-mode").startswith("lr" if is_rtl else "rl"):
            xml.set(layout, "style:writing-mode", "rl-tb" if is_rtl else "lr-tb")
        if was_rtl != is_rtl and (mirrored := _MIRRORED.get(value(layout, "fo:text-align"))):
            xml.set(layout, "fo:text-align", mirrored)


def _ensure(xml: Xml, style: Element, name: str, attributes: dict[str, str]) -> None:
    if (properties := child(style, name)) is None:
        written = "".join(f' {xml.spelt(key, style)}="{escape_attribute(text)}"' for key, text in attributes.items())
        return xml.insert(style, f"<{xml.spelt(name, style)}{written}/>", before=["style:text-properties"])
    for key, text in attributes.items():
        if not value(properties, key) or value(properties, key) == "page":
            xml.set(properties, key, text)
    return None
