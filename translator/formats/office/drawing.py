"""DrawingML: the text of slides, charts, diagrams and shapes, and the descriptions of pictures."""

from collections.abc import Iterator

from translator.formats.files import Left
from translator.formats.office.runs import Inline, Item, Style, Text, gap, look_of, put_paragraph
from translator.formats.xml import Element, Xml, ancestor, child, escape, name_of, text_of, under, value
from translator.languages import is_right_to_left, with_region

_UNSEEN = {"lang", "altLang", "dirty", "err", "noProof", "smtClean", "smtId", "kern", "spc", "bmk"}
_PARAGRAPH_STYLES = ("a:pPr", "a:defPPr", *(f"a:lvl{level}pPr" for level in range(1, 10)))
_CHART_TEXTS = ("c:strCache", "c:multiLvlStrCache", "c:strLit", "cx:strDim", "cx:txData")


def edit(xml: Xml, left: Left) -> None:
    for element in xml.root.iter("{*}docPr", "{*}cNvPr"):
        xml.translate(element, "descr", "title")
    for element in xml.all("a:hlinkClick"):
        xml.translate(element, "tooltip")
    for element in xml.all("p14:section"):
        xml.translate(element, "name")
    for element in xml.all("c:v", "cx:v", "cx:pt"):
        if ancestor(element, *_CHART_TEXTS, "c:tx") is not None:
            xml.translate(element)
    for element in xml.all("p:text", "c:name"):
        if ancestor(element, "c:pivotSource") is None:
            xml.translate(element)
    is_template = name_of(xml.root) in ("p:sldLayout", "p:sldMaster", "p:notesMaster", "p:handoutMaster")
    for paragraph in xml.all("a:p"):
        runs = [element for element in paragraph if name_of(element) not in ("a:pPr", "a:endParaRPr")]
        if is_template and _is_prompt(paragraph):
            left.add("as prompts of slide layouts, which no slide shows", *map(text_of, under(paragraph, "a:r")))
        elif runs:
            put_paragraph(xml, xml.extents[runs[0]].start, xml.extents[runs[-1]].end, list(_items(xml, runs)))


def _is_prompt(paragraph: Element) -> bool:
    placeholder = child(ancestor(paragraph, "p:sp"), "p:nvSpPr", "p:nvPr", "p:ph")
    return placeholder is not None and value(placeholder, "type") not in ("ftr", "hdr")


def _items(xml: Xml, runs: list[Element]) -> Iterator[Item]:
    for run in runs:
        if name_of(run) == "a:r":
            yield Text("".join(map(text_of, under(run, "a:t"))), _style(xml, run))
        elif name_of(run) == "a:br":
            yield gap(xml.whole(run), "\n")
        else:
            yield Inline("word", xml.whole(run), label=text_of(run).strip())


def _style(xml: Xml, run: Element) -> Style:
    properties, r, t = child(run, "a:rPr"), xml.spelt("a:r", run), xml.spelt("a:t", run)
    opening = "".join(map(str, xml.tags(run)[0])) + xml.markup(properties)
    raised = value(properties, "baseline").strip("0.%")
    return Style(
        look_of([] if properties is None else [properties], _UNSEEN) - {"rPr", "rPr baseline=0"},
        lambda text: f"{opening}<{t}>{escape(text)}</{t}></{r}>",
        "sub" if raised.startswith("-") else "super" if raised else "",
    )


def set_language(xml: Xml, target: str) -> None:
    tag, is_rtl = with_region(target), is_right_to_left(target)
    for properties in xml.all("a:rPr", "a:endParaRPr", "a:defRPr"):
        if name_of(properties) == "a:rPr" or value(properties, "lang"):
            xml.set(properties, "lang", tag)
    for run in xml.all("a:r"):
        if child(run, "a:rPr") is None:
            xml.insert(run, f'<{xml.spelt("a:rPr", run)} lang="{tag}"/>')
    for language in xml.all("c:lang"):
        xml.set(language, "val", tag)
    # Left and right are meant as they are here, whichever way the text runs.
    start, new_start = ("l", "r") if is_rtl else ("r", "l")
    for properties in xml.all(*_PARAGRAPH_STYLES):
        if (value(properties, "rtl") in ("1", "true")) != is_rtl:
            xml.set(properties, "rtl", str(int(is_rtl)))
            if value(properties, "algn") == start:
                xml.set(properties, "algn", new_start)
    for paragraph in xml.all("a:p") if is_rtl else ():
        if child(paragraph, "a:pPr") is None:
            xml.insert(paragraph, f'<{xml.spelt("a:pPr", paragraph)} rtl="1"/>')
    for table in xml.all("a:tblPr"):
        xml.set(table, "rtl", "1" if is_rtl else None)
