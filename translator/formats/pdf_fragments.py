"""What a PDF's pages show: runs of text with their places, in the order in which they are drawn."""

import ctypes
import math
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

import pypdfium2 as pdfium
import regex
from pypdfium2 import raw

from translator.errors import InputError
from translator.text.characters import CJK

Point = tuple[float, float]

MOST_PAGES = 2000
SPACE = 0.14  # A gap of this many ems parts two words.
GUTTER = 0.75  # A gap of this many may part two columns.
RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
BULLETS = "•◦▪▫■□●○‣⁃∙·►▶➢➤✓✔❖◆◇\ue000-\uf8ff"  # Symbol fonts map theirs to private use.

_LOCK = threading.Lock()  # No two threads may be inside pdfium, even for different documents.
_LONGEST_STAMP = 400  # A page with more characters is not searched for pictures.
_LINE = regex.compile(r"[^\r\n\ufffe]+\ufffe?|\ufffe")  # U+FFFE stands for a hyphen and the line break after it.
_WORD = regex.compile(r" ?(\d+|[^\s\d]+)")  # Digits go apart, since they may be a footnote's raised mark.
_MARKER = regex.compile(rf"[{BULLETS}*o–—-]|\(?(?:\d{{1,3}}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]+)[.)]")
_BOLD = regex.compile(rb"(?i)bold|black|demi|heavy|-medi$|bx\d")
_CJK = regex.compile(f"[{CJK}]")
_MARKS = regex.compile(r"\p{M}+")
_SPELT_OUT = regex.compile(r"ل[اأإآ]|الله")  # pdfium gives a ligature's letters backwards, unless it spelt them out.
_CONTROLS = regex.compile(r"[\p{Cc}\p{Noncharacter_Code_Point}\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_UNREADABLE = regex.compile(r"[\x00-\x08\x0e-\x1f\p{Co}\ufffd]")


@dataclass(slots=True)
class Fragment:
    """Its place is measured with the text upright, from the left and from the top."""

    text: str  # As seen from left to right, in any script.
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    angle: int
    order: int


@dataclass
class Page:
    fragments: list[Fragment]
    box: tuple[float, float, float, float]
    is_pictured: bool

    def extent(self, angle: int) -> tuple[float, float]:
        """Where its top and bottom are for text at this angle."""
        edges = [_upright(x, y, angle)[1] for x in self.box[::2] for y in self.box[1::2]]
        return min(edges), max(edges)


def read_pages(content: bytes) -> list[Page]:
    pages, readable, garbled = [], 0, 0
    with _LOCK:
        try:
            with closing(pdfium.PdfDocument(content)) as document:
                if len(document) > MOST_PAGES:
                    raise InputError(f"has {len(document):,} pages, and the limit is {MOST_PAGES:,}. Split it first.")
                for index in range(len(document)):
                    with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
                        text = _Text(text_page)
                        is_pictured = len(text.units) <= _LONGEST_STAMP and _is_pictured(page, text)
                        pages.append(Page(text.fragments(), page.get_bbox(), is_pictured))
                        garbled += len(text.units) * (is_garbled := text.is_garbled())
                        readable += len(text.units) * (not is_garbled)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InputError("has a password. Save a copy without one.") from None
            raise InputError("is damaged: it cannot be read as a PDF.") from None
    if garbled > readable:
        raise InputError("has fonts that do not say which letters they show. Run OCR on it first.")
    return pages


def _is_pictured(page: pdfium.PdfPage, text: "_Text") -> bool:
    """Whether pictures fill the page, and no OCR has laid invisible text over them."""
    area = 0.0
    for item in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_TEXT]):
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            while item.container:  # Only the outermost form is measured on the page.
                item = item.container
            left, bottom, right, top = item.get_bounds()
            area += (right - left) * (top - bottom)
        elif text.units.strip() and raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return False
    return bool(area > math.prod(page.get_size()) * (0.5 if text.units.strip() else 0.1))


def _upright(x: float, y: float, angle: int) -> Point:
    if not angle:
        return x, -y
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cosine + y * sine, x * sine - y * cosine


def _leads(run: Fragment, word: Fragment) -> bool:
    """Whether the run is a list's marker, a drop cap or a short word, and belongs to the word, whose style counts."""
    gap, drop = (word.left - run.right) / word.size, run.baseline - word.baseline
    if run.angle != word.angle or gap < -1:
        return False
    if abs(drop) < 0.2 * word.size:
        return gap < GUTTER or (gap < 3 and bool(_MARKER.fullmatch(run.text.strip())))
    return len(run.text.strip()) == 1 and run.text.isupper() and gap < 1 and 0 < drop < run.size > 2 * word.size


class _Text:
    """Calls into pdfium take most of the time, so it is asked for places by the word and for fonts by the fragment."""

    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._handle, count = text_page.raw, text_page.count_chars()
        self._box, self._x, self._y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        self._matrix, self._font = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        self._height = 0  # Of the last word whose size was asked for.
        self.units: str = text_page.get_text_range() if count else ""
        if len(self.units) != count:  # It left out control characters, or surrogates were paired: indices are off.
            codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
            self.units = "".join(
                "\ufffe" if code == 2 and raw.FPDFText_IsHyphen(self._handle, index) else chr(min(code, 0x10FFFF))
                for index, code in enumerate(codes)
            )

    def is_garbled(self) -> bool:
        """Without a mapping pdfium gives the font's own codes, which in old TeX files are the right letters."""
        sample = [index for index in range(0, len(self.units), 1 + len(self.units) // 60) if self.units[index] > " "]
        unmapped = sum(raw.FPDFText_HasUnicodeMapError(self._handle, index) == 1 for index in sample)
        if 2 * unmapped > len(sample):
            return 2 * sum("a" <= self.units[index] <= "z" for index in sample) < len(sample)
        return 2 * len(_UNREADABLE.findall(self.units)) > len(self.units)

    def fragments(self) -> list[Fragment]:
        found: list[Fragment] = []
        for line in _LINE.finditer(self.units):
            if RIGHT_TO_LEFT.search(line[0]):
                for text, index in self._glyphs_from_left(*line.span()):
                    self._add(found, self._origin(index), text, index, index)
            else:
                for word in self._words_from_left(*line.span()):
                    self._add(found, *word)
        for fragment in found:
            paired = fragment.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            fragment.text = _CONTROLS.sub("", paired.replace("\ufffe", "-")).strip()
        return [fragment for fragment in found if fragment.text]

    def _words_from_left(self, start: int, end: int) -> list[tuple[Point, str, int, int]]:
        """Letters that the font lacks may be drawn from another, after the rest of their line."""
        matches = _WORD.finditer(self.units, start, end)
        words = [(self._origin(word.start(1)), word[0], word.start(1), word.end() - 1) for word in matches]
        places = [word[0] for word in words]
        if places == sorted(places) or len({round(y) for _, y in places}) > 1 or self._style(words[0][2])[2]:
            return words
        return [(place, text.lstrip(), first, last) for place, text, first, last in sorted(words)]

    def _glyphs_from_left(self, start: int, end: int) -> Iterator[tuple[str, int]]:
        """pdfium reorders right-to-left text only in part, so the places must tell."""
        angle, glyphs = self._style(start)[2], []
        printed = (index for index in range(start, end) if self.units[index] != " ")
        for (left, right), group in groupby(printed, lambda index: self._sides(index, angle)):
            indices = list(group)
            text = "".join(self.units[index] for index in indices)
            place = (left + right) / 2 if _MARKS.fullmatch(text) else right - (right - left) / 10
            glyphs.append((place, text[::-1] if _SPELT_OUT.fullmatch(text) else text, indices[0]))
        return ((text, index) for _, text, index in sorted(glyphs))

    def _add(self, found: list[Fragment], origin: Point, text: str, first: int, last: int) -> None:
        """Add a word, with any space before it, to the last fragment, or begin another."""
        x, y = origin
        if run := found[-1] if found else None:
            left, baseline = _upright(x, y, run.angle)
            gap, is_level = (left - run.right) / run.size, abs(baseline - run.baseline) < 0.2 * run.size
            if is_level and -1 < gap < GUTTER and len(run.text) > 2:
                run.text += " " + text if gap > SPACE and text[0] != " " else text
                run.right = max(run.right, self._sides(last, run.angle)[1])
                if len(text) > 5 and (height := round(self._box.top - self._box.bottom)) != self._height:
                    # A line may begin with code or the like, in a smaller font than its own.
                    run.size, self._height = max(run.size, self._style(first)[0]), height
                run.bold = run.bold and (not text[-1].isalpha() or self._is_bold(last))
                return
        size, bold, angle = self._style(first)
        if last > first and _CJK.match(self.units[first]) and abs(self._origin(last)[0] - x) < size / 2 and not angle:
            angle = 270  # Vertical writing is laid out like a page that lies on its side.
        left, baseline = _upright(x, y, angle)
        new = Fragment(text, left, max(left, self._sides(last, angle)[1]), baseline, size, bold, angle, len(found))
        if run and _leads(run, new):
            new.text = run.text + " " * (left - run.right > SPACE * size and run.size < 2 * size) + text
            new.left, new.order = run.left, found.pop().order
        found.append(new)
        self._height = round(self._box.top - self._box.bottom)

    def _origin(self, index: int) -> Point:
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._x.value, self._y.value

    def _sides(self, index: int, angle: int) -> tuple[float, float]:
        raw.FPDFText_GetLooseCharBox(self._handle, index, box := self._box)
        if not angle:
            return box.left, box.right
        corners = [_upright(x, y, angle)[0] for x in (box.left, box.right) for y in (box.top, box.bottom)]
        return min(corners), max(corners)

    def _style(self, first: int) -> tuple[float, bool, int]:
        raw.FPDFText_GetMatrix(self._handle, first, matrix := self._matrix)
        size = abs(raw.FPDFText_GetFontSize(self._handle, first)) * math.hypot(matrix.c, matrix.d)
        angle = 15 * round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) % 360  # A scan is slightly askew.
        if size < 2:  # A bitmap font has a scale of its own.
            top, bottom = self._sides(first, angle + 90)
            size = max(1.0, 1.4 * (bottom - top))
        return size, self._is_bold(first), angle

    def _is_bold(self, index: int) -> bool:
        self._font.value = b""
        raw.FPDFText_GetFontInfo(self._handle, index, self._font, len(self._font), None)
        return bool(_BOLD.search(self._font.value))
