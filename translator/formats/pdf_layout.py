"""The text of a PDF in reading order, as headings, paragraphs, list items and the rows of tables."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import regex

from translator.errors import InputError
from translator.formats.pdf_columns import Line, Row, lines_of, rows_of, text_of
from translator.formats.pdf_fragments import BULLETS, Fragment, Page, read_pages
from translator.text.characters import LETTER, UNSPACED, WIDE_PUNCTUATION, weight

_MARGIN = 0.2  # The share of a page's height, at its top and at its bottom, where running text may be.
_LONGEST_STAMP, _LONGEST_HEADING = 80, 200  # Characters.
_NARROWEST_PROSE = 22  # Ems, where every line begins with a capital.
_MOST_NOTES = 12  # How many footnotes and captions may interrupt a sentence.

_PAGE_NUMBER = regex.compile(r"(?i)[\s(\[–—-]*(?:page |p\. ?)?(\d{1,4}|[ivx]{1,6})(?: ?(?:/|of) ?\d+)?[\s)\]–—-]*")
_BULLET = regex.compile(rf"(?:[{BULLETS}] *|[*–-] +|o +(?=\p{{Lu}}))(?=\S)")
_NUMBERED = regex.compile(r"[(\[]?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]+)[.)\]] |\d+(?:\.\d+)+ |[⁰¹²³⁴-⁹]")
_STARTS_ANEW = regex.compile(r"[\p{Lu}\d]")
_ENDS_SENTENCE = regex.compile(r"(?r)[\p{Sentence_Terminal}:…][\p{Pe}\p{Pf}\"'⁰¹²³⁴-⁹]*$")
_ENDS_ENTRY = regex.compile(r"(?r)(?:\. ?){4} ?\w+$")  # Of a table of contents.
_CLOSE_SET = regex.compile(rf"[{UNSPACED}{WIDE_PUNCTUATION}]")
_FIRST_WORD = regex.compile(rf"{_CLOSE_SET.pattern}{{1,2}}|\S*")
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*")
_BROKEN_WORD = regex.compile(rf"(?r)({_WORD.pattern})[-‐]$")
_COMPOUNDING = {"all", "cross", "half", "high", "long", "low", "non", "self", "short", "so", "third", "well"}
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "och", "og", "eller"}
_LIGATURES = regex.compile(r"[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")  # And letters' shapes, and radicals.
_LOOSE_ACCENT = regex.compile(r"([¨´ˆ˜ˇ˘˚˝¸])(\p{Latin})")  # Old TeX fonts have no accented letters.
_COMBINING = str.maketrans("¨´ˆ˜ˇ˘˚˝¸ı", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a\u030b\u0327i")


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "paragraph", "item", "row"]  # An item has lost its bullet. A numbered one is a paragraph.
    cells: tuple[str, ...]  # One text, except in a row.
    level: int = 0  # Of a heading, 1 to 3.


@dataclass(frozen=True)
class PdfText:
    blocks: list[Block]
    picture_pages: list[int]  # Counted from 1.
    running: list[str]  # The distinct headers and footers, which are not among the blocks.


def read_pdf(content: bytes) -> PdfText:
    """The message of an `InputError` is a clause to follow the file's name."""
    pages, sizes = read_pages(content), Counter[float]()
    for page in pages:
        for fragment in page.fragments:
            sizes[round(fragment.size, 1)] += len(fragment.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    running = _take_running(pages, body_size)
    lengths = [sum(weight(fragment.text) for fragment in page.fragments) for page in pages]
    pictures = [index + 1 for index, page in enumerate(pages) if page.is_pictured and lengths[index] < _LONGEST_STAMP]
    if pictures and sum(lengths) == sum(lengths[number - 1] for number in pictures):
        raise InputError("is a scan: its pages are pictures, with no text. Run OCR on it first.")
    lines = [line for page in pages for part in _by_angle(page) for line in lines_of(part)]
    blocks = list(_blocks(_paragraphs(lines), body_size))
    if not blocks:
        blocks, running = [Block("paragraph", (text,)) for text in running], []
    if not blocks:
        raise InputError("has no text.")
    return PdfText(blocks, pictures, running)


def _by_angle(page: Page) -> list[list[Fragment]]:
    """The main text first, then what runs in other directions."""
    parts = defaultdict(list)
    for fragment in page.fragments:
        parts[fragment.angle].append(fragment)
    return sorted(parts.values(), key=lambda part: -sum(len(fragment.text) for fragment in part))


def _margin_rows(page: Page) -> Iterator[Row]:
    """Up to three rows at the top, and at the bottom, that a gap sets off from the rest."""
    for fragments in _by_angle(page)[:1]:
        rows, (top, bottom) = rows_of(fragments), page.extent(fragments[0].angle)
        for edge, inwards in ((top, rows), (bottom, rows[::-1])):
            start = 0
            for end, row in enumerate(inwards[:3], 1):
                if abs(row[0].baseline - edge) > _MARGIN * (bottom - top):
                    break
                if end == len(rows) or abs(inwards[end][0].baseline - row[0].baseline) > 1.7 * row[0].size:
                    yield from inwards[start:end]
                    start = end
                    if len(row) > 2 or _PAGE_NUMBER.fullmatch(row[-1].text):
                        break


def _take_running(pages: list[Page], body_size: float) -> list[str]:
    """Take headers, footers and page numbers off the pages."""
    candidates, places = [], defaultdict(set)
    for index, page in enumerate(pages):
        for row in _margin_rows(page):
            text = text_of(row)
            # A row recurs as it is, or around a number that keeps step with the pages.
            forms = [(text, 0)] + [
                (text[: number.start()] + text[number.end() :], int(number[0]) - index)
                for number in regex.finditer(r"\b\d{1,4}\b", text[:_LONGEST_HEADING])
            ]
            ends = (row[0].text, row[-1].text)
            forms += [("", int(end) - index) for end in ends if end.isdecimal() and len(end) < 5 and len(row) <= 3]
            keys = [(round(row[0].baseline / 4), *form) for form in forms]
            candidates.append((page, row, text, keys))
            for key in keys:
                places[key].add(index)
    running, needed = list[str](), 2 if len(pages) < 6 else 3
    for page, row, text, keys in candidates:
        recurring = [key[1] for key in keys if len(places[key]) >= needed]
        number = _PAGE_NUMBER.fullmatch(text)
        is_number = number and (recurring or not number[1].isdecimal() or int(number[1]) <= len(pages) + 1)
        if is_number or (recurring and max(fragment.size for fragment in row) < 1.25 * body_size):
            taken = {fragment.order for fragment in row}
            page.fragments = [fragment for fragment in page.fragments if fragment.order not in taken]
            worded = [fragment for fragment in row if not _PAGE_NUMBER.fullmatch(fragment.text)]
            if worded and not is_number:
                running.append(_cleaned((len(worded) == len(row) and recurring[0]) or text_of(worded)).strip(" |·–—-"))
    return [text for text in dict.fromkeys(running) if text]


def _is_alike(one: Line, other: Line) -> bool:
    return len(one.cells) == len(other.cells) == 1 and abs(one.size - other.size) < 0.07 * one.size


def _runs_on(above: Line, below: Line) -> bool:
    return below.text[0].islower() and not _ENDS_SENTENCE.search(above.text)


def _is_full(line: Line, following: Line, edge: float) -> bool:
    """Whether the next word would not have fitted before the edge."""
    word = _FIRST_WORD.findall(following.text)[0]
    needed = (following.end - following.start) * (len(word) + 1) / len(following.text)
    return line.end + 1.2 * needed + 0.5 * line.size > edge or (_runs_on(line, following) and line.end > 0.7 * edge)


def _stacks(lines: list[Line]) -> Iterator[list[Line]]:
    """Runs of lines in one column and one style, with no more than the usual space between them."""
    pitches = defaultdict(list)
    for above, below in pairwise(lines):
        if above.column is below.column and _is_alike(above, below) and below.baseline - above.baseline > above.size:
            pitches[round(above.size)].append(below.baseline - above.baseline)
    usual = {size: min(sorted(found)[len(found) // 4], 2.5 * size) for size, found in pitches.items()}
    stack = lines[:1]
    for above, below in pairwise(lines):
        pitch, runs_on = below.baseline - above.baseline, _is_alike(above, below) and _runs_on(above, below)
        is_close = pitch < max(1.18 * usual.get(round(above.size), 0), (2.1 if runs_on else 1.3) * above.size)
        is_one_style = runs_on or (_is_alike(above, below) and above.bold == below.bold)
        if not (above.column is below.column and is_close and is_one_style):
            yield stack
            stack = []
        stack.append(below)
    if stack:
        yield stack


def _continues(paragraph: list[Line], line: Line, edge: float) -> bool:
    last, shift = paragraph[-1], (line.start - paragraph[-1].start) / line.size
    has_ended, is_listed = _ENDS_SENTENCE.search(last.text), _begins_item(paragraph[0])
    if _ENDS_ENTRY.search(last.text):
        return False
    if _begins_item(line) and (has_ended or (is_listed and shift < 0.5) or not regex.match(r"[\w(\[–-]", line.text)):
        return False
    is_centred = abs(line.start + line.end - last.start - last.end) < 0.2 * line.size < abs(line.start - last.start)
    if is_centred and not has_ended and last.end - last.start > 0.6 * (last.column[1] - last.column[0]):
        return True
    if not _is_full(last, line, edge):
        return False
    if shift > 0.6:  # An indent that begins a paragraph, or one that hangs.
        return not has_ended or (is_listed and len(paragraph) == 1)
    return shift > -0.6 or (len(paragraph) == 1 and not is_listed) or _runs_on(last, line)


def _begins_item(line: Line) -> bool:
    return bool(_BULLET.match(line.text) or _NUMBERED.match(line.text))


def _interrupted(paragraphs: list[list[Line]], line: Line) -> list[Line] | None:
    """The paragraph that broke off at the foot of a column, or at a figure, and that the line takes up."""
    if len(line.cells) > 1 or _begins_item(line):
        return None
    for paragraph in paragraphs[: -_MOST_NOTES - 2 : -1]:
        last = paragraph[-1]
        if _is_alike(last, line):
            is_open = not _ENDS_SENTENCE.search(last.text) and not _ENDS_ENTRY.search(last.text)
            width = last.column[1] - last.column[0]
            if is_open and last.column is not line.column and last.bold == line.bold and _is_full(last, line, width):
                is_flush = line.start < last.start + 0.6 * line.size and last.end - last.start > 8 * last.size
                return paragraph if _runs_on(last, line) or (is_flush and not line.bold) else None
            # A note or caption in the size of the text has a number, and is passed only by half a sentence.
            if not (line.text[0].islower() and regex.match(r"(?:\S+ )?[\d*†⁰¹²³⁴-⁹]", paragraph[0].text)):
                return None
        elif last.size > line.size and len(last.cells) == 1:
            return None
    return None


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    paragraphs: list[list[Line]] = []
    for stack in _stacks(lines):
        # An abstract is narrower than its column, but the longest line of an address is not therefore full.
        width = stack[0].column[1] - stack[0].column[0]
        is_like_address = all(line.size < 14 and not line.bold and _STARTS_ANEW.match(line.text) for line in stack)
        edge = max(0.7 * width, _NARROWEST_PROSE * stack[0].size * is_like_address, *(line.end for line in stack))
        paragraph = _interrupted(paragraphs, stack[0])
        for index, line in enumerate(stack):
            if paragraph is None or (index and not _continues(paragraph, line, edge)):
                paragraphs.append(paragraph := [])
            paragraph.append(line)
    return paragraphs


def _blocks(paragraphs: list[list[Line]], body_size: float) -> Iterator[Block]:
    everything = " ".join(text for lines in paragraphs for line in lines for cell in line.cells for text in cell)
    words = Counter(_WORD.findall(_cleaned(everything).lower()))
    headings = {index: round(lines[0].size) for index, lines in enumerate(paragraphs) if _is_heading(lines, body_size)}
    larger = sorted(set(headings.values()), reverse=True)[:2]
    for index, lines in enumerate(paragraphs):
        if len(lines[0].cells) > 1:
            yield Block("row", tuple(_joined(cell, words) for cell in lines[0].cells))
        elif text := _joined([line.text for line in lines], words):
            if bullet := _BULLET.match(text):
                yield Block("item", (text[bullet.end() :],))
            elif index in headings:
                yield Block("heading", (text,), 1 + sum(size > headings[index] for size in larger))
            else:
                yield Block("paragraph", (text,))


def _is_heading(lines: list[Line], body_size: float) -> bool:
    first, text = lines[0], " ".join(line.text for line in lines)
    if len(first.cells) > 1 or len(text) > _LONGEST_HEADING or not LETTER.search(text) or _ENDS_ENTRY.search(text):
        return False
    is_bold = all(line.bold for line in lines) and first.size > 0.95 * body_size and len(lines) <= 2
    return first.size > (1.4 if text[-1] in ".,;。" else 1.15) * body_size or (is_bold and text[-1] not in ".,;:。")


def _cleaned(text: str) -> str:
    spelt = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return " ".join(_LOOSE_ACCENT.sub(_accented, spelt).replace("\u00ad", "").split())


def _accented(pair: regex.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", pair[0][::-1].translate(_COMBINING))
    return letter if len(letter) == 1 and pair[0] != "´s" else pair[0]  # People type that for an apostrophe.


def _joined(lines: Sequence[str], words: Counter[str]) -> str:
    texts = [text for line in lines if (text := _cleaned(line + "-" * line.endswith("\u00ad")))]
    return "".join(_before(text, following, words) for text, following in pairwise(texts)) + "".join(texts[-1:])


def _before(line: str, following: str, words: Counter[str]) -> str:
    """The line as it stands before the next. The document's own words tell a compound from a broken word."""
    if line[-1] not in "-‐":
        is_close = _CLOSE_SET.match(line[-1]) and _CLOSE_SET.match(following[0])
        return line if is_close or (line[-1] in "—–/" and line[-2:-1].strip()) else line + " "
    broken, rest = _BROKEN_WORD.search(line), _WORD.match(following)
    if not broken or not rest:
        return line if line[-2:-1].strip() else line + " "
    head, tail = broken[1].lower(), rest[0].lower()
    if words[head + tail] or words[f"{head}-{tail}"]:
        return line[:-1] if words[head + tail] > words[f"{head}-{tail}"] else line
    if tail in _CONJUNCTIONS:
        return line + " "
    are_words = min(len(head), len(tail)) > 3 and min(words[head], words[tail]) > 1  # The halves count once themselves.
    changes_case = broken[1][-1].isupper() != rest[0][0].isupper()
    return line if are_words or changes_case or head in _COMPOUNDING or "-" in head + tail else line[:-1]
