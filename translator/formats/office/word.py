"""WordprocessingML: the paragraphs of a document's body, headers, footers, notes, comments and text boxes."""

import re
from collections.abc import Iterator, Sequence

from translator.formats.files import Left
from translator.formats.office.runs import Inline, Item, Style, Text, fused, gap, look_of, put_paragraph
from translator.formats.office.word_fields import Share, find_fields, shows_own_text
from translator.formats.office.word_language import run_writer
from translator.formats.segments import Part
from translator.formats.xml import Element, Xml, child, local_name, name_of, text_of, under, value
from translator.text.marks import MarkRole

_UNSEEN = {"lang", "noProof", "webHidden", "hint", "rtl", "cs", "kern", "spacing"}
_WRAPPERS = {"w:hyperlink", "w:ins", "w:moveTo", "w:smartTag", "w:customXml", "w:dir", "w:bdo", "w:fldSimple"}
_RANGE = re.compile(r"w:(\w+)(Start|End)")
_BUTTON = re.compile(r"\s*MACROBUTTON\s+\S+(.*)")
_GAPS = {"w:tab": "\t", "w:ptab": "\t", "w:br": "\n", "w:cr": "\n"}
_OUTDATED = {"w:proofErr", "w:lastRenderedPageBreak", "w:softHyphen", "w:rPr"}  # They mean nothing for other words.
_ATTRIBUTES = {
    "w:hyperlink": ("w:tooltip",),
    "w:tblCaption": ("w:val",),
    "w:tblDescription": ("w:val",),
    "w:listItem": ("w:displayText",),
    **dict.fromkeys(("w:listEntry", "w:statusText", "w:helpText"), ("w:val",)),
    "v:textpath": ("string",),
    **dict.fromkeys(("v:shape", "v:rect", "v:group"), ("alt",)),
}
_TRANSLATED_PROPERTY = re.compile(r"coreProperties.*:(?:title|subject)\b|CoverPageProperties.*:Abstract\b")
# Hidden text, and letters that their font draws as pictures.
_NO_WORDS = re.compile(r"vanish|rFonts ascii=(?:Wingdings.*|Webdings|Symbol|Zapf ?Dingbats)")
_COMPUTED = "in fields, which Word fills in"

_Shared = tuple[Item, Share | None]


def edit(xml: Xml, target: str | None, left: Left) -> None:
    for element in xml.all(*_ATTRIBUTES):
        xml.translate(element, *_ATTRIBUTES[name_of(element)])
    for label in xml.all("w:lvlText"):
        if re.search(r"[^\W\d]{2}", value(label, "w:val")):  # "Chapter %1", as against a bullet.
            xml.translate(label, "w:val")
    left.add("in equations", *(_shown(run) for run in xml.all("m:r") if child(run, "m:rPr", "m:nor") is not None))
    left.add(_COMPUTED, *(found[1] for code in xml.all("w:instrText") if (found := _BUTTON.match(code.text or ""))))
    reader = _Reader(xml, target, left)
    skipped = {p for deleted in xml.all("w:del", "w:moveFrom") for p in under(deleted, "w:p")}
    for control in filter(_is_computed, xml.all("w:sdt")):
        skipped.update(under(control, "w:p"))
        left.add(_COMPUTED, _shown(control))
    for paragraph in reversed(list(xml.all("w:p"))):  # A text box comes before the paragraph that holds it.
        content = [element for element in paragraph if name_of(element) != "w:pPr"]
        if content and paragraph not in skipped:
            put_paragraph(xml, xml.extents[content[0]].start, xml.extents[content[-1]].end, reader.items(content))


def _is_computed(control: Element) -> bool:
    """Word overwrites such a content control, from a date or from a property that is not translated."""
    properties = child(control, "w:sdtPr")
    source = value(child(properties, "w:dataBinding"), "w:xpath")
    return child(properties, "w:date") is not None or bool(source and not _TRANSLATED_PROPERTY.search(source))


def _shown(element: Element) -> str:
    return "".join(map(text_of, under(element, "w:t", "m:t")))


class _Reader:
    def __init__(self, xml: Xml, target: str | None, left: Left) -> None:
        self._xml, self._target, self._left = xml, target, left
        self._fields = find_fields(xml)
        self._styles: dict[str, Style] = {}

    def items(self, content: Sequence[Element]) -> list[Item]:
        """What belongs to one field becomes one item, with whatever stands in between."""
        found = [shared for element in content for shared in self._items(element)]
        last = {share: index for index, (_, share) in enumerate(found)}
        items, index = list[Item](), 0
        while index < len(found):
            item, share = found[index]
            end = last[share] + 1 if share else index + 1
            items.append(self._field([item for item, _ in found[index:end]], share) if share else item)
            index = end
        return items

    def _field(self, items: list[Item], share: Share) -> Inline:
        roles = [item.role for item in items if isinstance(item, Inline)]
        role: MarkRole = share[1] if roles.count("open") == roles.count("close") else "border"
        field = fused(role, items, f"field {id(share[0])}")
        self._left.add(_COMPUTED, field.label)
        return Inline("point", field.parts) if role == "word" and not field.label else field

    def _items(self, element: Element) -> Iterator[_Shared]:
        xml, name = self._xml, name_of(element)
        is_computed = name == "w:fldSimple" and not shows_own_text(value(element, "w:instr"))
        if name == "w:r":
            yield from self._run(element)
        elif is_computed or name == "m:oMath" or (name == "w:sdt" and _is_computed(element)):
            self._left.add(_COMPUTED, _shown(element) * is_computed)
            yield Inline("word", xml.whole(element), label=_shown(element)), None
        elif content := self._wrapped(element):
            outer, first, last = xml.extents[element], xml.extents[content[0]], xml.extents[content[-1]]
            yield Inline("open", xml.parts(outer.start, first.start), str(outer)), None
            for inner in content:
                yield from self._items(inner)
            yield Inline("close", xml.parts(last.end, outer.end), str(outer)), None
        elif edge := _RANGE.fullmatch(name):
            role: MarkRole = "open" if edge[2] == "Start" else "close"
            yield Inline(role, xml.whole(element), f"{edge[1]} {value(element, 'w:id')}"), None
        elif name not in _OUTDATED:
            yield Inline("border" if name == "m:oMathPara" else "point", xml.whole(element)), None

    def _wrapped(self, element: Element) -> list[Element]:
        holder = element if name_of(element) in _WRAPPERS else child(element, "w:sdtContent")
        return [] if holder is None else [inner for inner in holder if not local_name(inner.tag).endswith("Pr")]

    def _run(self, run: Element) -> Iterator[_Shared]:
        xml, style = self._xml, self._style(run)
        if any(value(element, "w:customMarkFollows") for element in run):  # Its text is the mark of a note.
            yield Inline("point", xml.whole(run)), None
            return
        for element in run:
            name, share = name_of(element), self._fields.get(element)
            if name == "w:t" and any(map(_NO_WORDS.fullmatch, style.look)):
                self._left.add("as hidden text", text_of(element) * ("vanish" in style.look))
                yield Inline("point", [style.write(text_of(element))]), share
            elif name in ("w:t", "w:noBreakHyphen"):
                yield Text(element.text or "" if name == "w:t" else "\u2011", style), share
            elif name == "w:ruby":  # The reading aid fits only the old words.
                yield Text("".join(map(_shown, under(element, "w:rubyBase"))), style), share
            elif name not in _OUTDATED:
                opening, closing = xml.tags(run)
                parts: list[Part] = [*opening, xml.markup(child(run, "w:rPr")), *xml.whole(element), *closing]
                yield self._object(element, parts), share

    def _object(self, element: Element, parts: list[Part]) -> Inline:
        if (name := name_of(element)) in _GAPS:
            return gap(parts, _GAPS[name])
        return Inline("word" if name in ("w:sym", "w:object") else "point", parts)

    def _style(self, run: Element) -> Style:
        properties = child(run, "w:rPr")
        if (markup := self._xml.markup(properties)) not in self._styles:
            raised = value(child(properties, "w:vertAlign"), "w:val").removesuffix("script")
            self._styles[markup] = Style(
                look_of([] if properties is None else properties, _UNSEEN),
                run_writer(self._xml.spelt("w:r", run).removesuffix("r"), markup, self._target),
                raised if raised in ("sub", "super") else "",
            )
        return self._styles[markup]
