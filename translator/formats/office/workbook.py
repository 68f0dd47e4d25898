"""SpreadsheetML: the text of cells, comments, headers and footers. Numbers and formulas are never read."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import count

from translator.formats.archive import Archive
from translator.formats.office.references import REFERRED_TO, References
from translator.formats.office.runs import Inline, Item, Style, Text, look_of, put_paragraph
from translator.formats.segments import Segment, Translations
from translator.formats.xml import Element, Value, Xml, ancestor, child, escape, name_of, text_of, under, value
from translator.languages import is_right_to_left
from translator.text.marks import MarkRole

_FORMULA = re.compile(r"<(?:\w+:)?(?:f|formula[12]?|definedName|\w+Formula)(?: [^<>]*+)?(?<!/)>([^<]++)")
_NAMED = re.compile(r'<(?:\w+:)?(?:cacheField|filter|customFilter)\b[^<>]*?\b(?:name|val)="([^"]*+)"')
_COLUMN = re.compile(r"\[@?([^\[\]]++)\]")
_IN_NUMBER_FORMATS = re.compile(r"&quot;([^&\"]++)&quot;")
_CELLS = re.compile(r"<(?:\w+:)?sheetData>")
_OWN_STRING = re.compile(r"(<(?:\w+:)?is>.*?</(?:\w+:)?is>)", re.DOTALL)
_ESCAPED = re.compile(r"_x([0-9A-Ca-c][0-9A-Fa-f]{3})_")
_CODE = re.compile(r'(&(?:"[^"]*+"|K[0-9A-Fa-f]{2}[0-9A-Fa-f+-]{4}|\d++|P[+-]\d++|.))', re.DOTALL)
_MARGINS = [f"x:{pages}{side}" for pages in ("odd", "even", "first") for side in ("Header", "Footer")]
_LONGEST_MESSAGE, _LONGEST_TITLE = 255, 32  # Excel calls a file with longer ones damaged.


class _String(Value):
    """Without styles, and with Excel's own escapes."""

    def escape(self, text: str) -> str:
        return super().escape(_escaped(text).replace("\n", "_x000a_") if self.is_attribute else _escaped(text))


class _Margin(Segment):
    """A header or footer, with codes such as &L for its left part and &P for the page."""

    def __init__(self, raw: str, text: str) -> None:
        super().__init__([raw])
        for index, part in enumerate(_CODE.split(text)):
            if index % 2 == 0 or part == "&&":
                self.add_text(part[index % 2 :])
                continue
            role: MarkRole = "border" if part[1] in "LCR" else "word" if part[1] in "PNDTFAZ" else "point"
            self.add_mark(role, [escape(part)], label={"border": "\t", "word": part}.get(role, ""))

    def escape(self, text: str) -> str:
        return escape(text.replace("&", "&&"))

    def accepts(self, translation: str) -> bool:
        return len(html.unescape(self.show(translation, {}))) <= _LONGEST_MESSAGE


class Workbook:
    def __init__(self, archive: Archive, roots: Mapping[str, str], target: str | None) -> None:
        """`roots` has each part's root element."""
        self._archive, self._target, self._references = archive, target, References(archive.left)
        self._headers: dict[str, list[Segment]] = defaultdict(list)  # Of tables, with each place that has them.
        for name, root in roots.items():
            if root in ("worksheet", "workbook", "table", "pivotCacheDefinition"):
                self._note_references(archive.content(name).decode(errors="replace"))
            if root == "workbook":
                self._references.add_sheets(
                    *(value(own, "name") for own in Xml(archive.text(name).text).all("x:sheet"))
                )
            if root == "styleSheet":
                literals = _IN_NUMBER_FORMATS.findall(archive.content(name).decode(errors="replace"))
                archive.left.add("in number formats", *(text for text in literals if re.search(r"[^\W\dA-Z]{3}", text)))
            if root == "table":
                for column in Xml(archive.text(name).text).all("x:tableColumn"):
                    self._headers |= {_unescaped(value(column, key)): [] for key in ("name", "totalsRowLabel")}

    def _note_references(self, source: str) -> None:
        self._references.add(*map(html.unescape, _NAMED.findall(source)))
        for formula in _FORMULA.findall(source):
            if '"' in formula or "&quot;" in formula or "[" in formula or "INDIRECT" in formula:
                self._references.add_formula(formula := html.unescape(formula))
                self._references.add(*(re.sub("'(.)", r"\1", column) for column in _COLUMN.findall(formula)))

    def edit_sheet(self, name: str) -> None:
        """Of its cells, which may be millions, only the text that they hold themselves is parsed."""
        file = self._archive.text(name, is_counted=False)
        found = _CELLS.search(source := file.text)
        start, end = (found.end(), source.rfind("</" + found[0][1:])) if found else (0, 0)
        first, *pieces = _OWN_STRING.split(source[start:end])
        xml = Xml(self._archive.counted(source[:start] + "".join(pieces[::2]) + source[max(start, end) :]))
        for cells in xml.all("x:sheetData") if found else ():
            xml.insert(cells, first)
            for string, following in zip(cells, pieces[1::2], strict=True):
                xml.follow(string, following)
        self.edit(xml)
        self._archive.add(name, file, xml.parsed())

    def edit(self, xml: Xml) -> None:
        authors = {f"{author.text}:" for author in xml.all("x:author")}
        for string in xml.all("x:si", "x:is", "x:text"):
            self._edit_string(xml, string, authors)
        for margin in xml.all(*_MARGINS):
            xml.fill(margin, _Margin(xml.inner(margin), margin.text)) if margin.text else None
        for validation in xml.root.iter("{*}dataValidation"):
            xml.translate(validation, "prompt", "error", longest=_LONGEST_MESSAGE)
            xml.translate(validation, "promptTitle", "errorTitle", longest=_LONGEST_TITLE)
        for link in xml.all("x:hyperlink"):
            xml.translate(link, "tooltip", longest=_LONGEST_MESSAGE)
        for column in xml.all("x:tableColumn"):
            for key in ("name", "totalsRowLabel"):
                if _unescaped(value(column, key)) not in self._references:
                    xml.put(column, key, self._column_name)
        for comment in xml.all("thread:threadedComment"):
            if child(comment, "thread:mentions") is not None:
                self._archive.left.add("in comments that mention someone", text_of(comment))
            elif (text := child(comment, "thread:text")) is not None:
                xml.translate(text)
        for view in xml.all("x:sheetView") if self._target and name_of(xml.root) == "x:worksheet" else ():
            xml.set(view, "rightToLeft", "1" if is_right_to_left(self._target or "") else None)

    def _edit_string(self, xml: Xml, string: Element, authors: set[str]) -> None:
        text = _unescaped("".join(t.text or "" for t in under(string, "x:t") if ancestor(t, "x:rPh") is None))
        is_cell, t = name_of(string) != "x:text", xml.spelt("x:t", string)
        if is_cell and text in self._references:
            self._archive.left.add(REFERRED_TO, text)
        elif text and ((is_cell and text in self._headers) or child(string, "x:r") is None):
            xml.fill(string, plain := _String(xml.inner(string), text, around=_text_tags(t)))
            if is_cell and text in self._headers:
                self._headers[text].append(plain)
        else:
            extent = xml.extents[string]
            put_paragraph(xml, extent.inner_start, extent.inner_end, list(_items(xml, string, authors)))

    def _column_name(self, raw: str, text: str) -> Segment:
        self._headers[_unescaped(text)].append(name := _String(raw, _unescaped(text), is_attribute=True))
        return name

    def with_distinct_headers(self, translations: Translations) -> Translations:
        """Excel calls a file damaged if a table's columns share a name, or if their cells say something else."""
        settled = dict(translations)
        taken = {text.casefold() for text, places in self._headers.items() if not places}
        for places in filter(None, self._headers.values()):
            text = translations.get(places[0], places[0].text)[: _LONGEST_MESSAGE - 5]
            numbered = (f"{text} {number}" if number > 1 else text for number in count(1))
            taken.add((name := next(name for name in numbered if name.casefold() not in taken)).casefold())
            settled |= dict.fromkeys(places, name)
        return settled


def _items(xml: Xml, string: Element, authors: set[str]) -> Iterator[Item]:
    """Reading aids, which fit only the old words, are passed over."""
    r, t = xml.spelt("x:r", string), xml.spelt("x:t", string)
    for run in (run for run in string if name_of(run) in ("x:t", "x:r")):
        properties, text = child(run, "x:rPr"), _unescaped("".join(map(text_of, under(run, "x:t"))))
        raised = value(child(properties, "x:vertAlign"), "val").removesuffix("script").removesuffix("baseline")

        def write(text: str, opening: str = f"<{r}>{xml.markup(properties)}") -> str:
            return f"{opening}{escape(_escaped(text)).join(_text_tags(t))}</{r}>"

        if text.strip() in authors:
            yield Inline("border", [write(text)], label=text)
        else:
            yield Text(text, Style(look_of([] if properties is None else properties, ["charset"]), write, raised))


@lru_cache(8)
def _text_tags(name: str) -> tuple[str, str]:
    return f'<{name} xml:space="preserve">', f"</{name}>"


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text)


def _escaped(text: str) -> str:
    return re.sub(r"[\0-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)", lambda char: f"_x{ord(char[0]):04X}_", text)
