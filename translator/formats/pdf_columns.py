"""Sorts the fragments of a page into columns and tables, and those into lines in reading order."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from statistics import median

import regex

from translator.formats.pdf_fragments import GUTTER, RIGHT_TO_LEFT, SPACE, Fragment
from translator.text.characters import LETTER

Gap = tuple[float, float]
Row = list[Fragment]

# Lengths are in ems.
_NARROWEST_COLUMN, _TIGHT, _FAR = 7, 1.45, 3
_DEEPEST = 3  # Columns within columns.
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_FORWARD = r"[\p{Bidi_Class=L}\d]"
_NOT_BACKWARD = r"[^\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
_FORWARD_RUN = regex.compile(rf"\p{{Bidi_Class=L}}(?:{_NOT_BACKWARD}*{_FORWARD})?|%?\d+(?:[.,:/-]\d+)*%?")
_BACKWARD_RUN = regex.compile(rf"{RIGHT_TO_LEFT.pattern}(?:\P{{Bidi_Class=L}}*{RIGHT_TO_LEFT.pattern})?")
_OPENS, _CLOSES = regex.compile(r"(?<!\S)[)\]](?=\w)"), regex.compile(r"(?<=\S)[(\[](?!\w)")
_MIRRORED = str.maketrans("()[]", ")(][")


@dataclass(slots=True)
class Line:
    cells: list[list[str]]  # The lines of each cell. Outside a table there is one of one.
    start: float  # Like `end`, from the side of its column at which its script begins.
    end: float
    baseline: float
    size: float
    bold: bool
    column: Gap  # Shared by identity among the lines of a column.

    @property
    def text(self) -> str:
        return self.cells[0][0]


def rows_of(fragments: Iterable[Fragment]) -> list[Row]:
    """From the top, each from the left. Raised and lowered text stays in its row."""
    rows: list[Row] = []
    anchor = None
    for fragment in sorted(fragments, key=lambda fragment: fragment.baseline):
        sizes = (anchor.size, fragment.size) if anchor else (0, 0)
        if not anchor or fragment.baseline - anchor.baseline > min(0.5 * max(sizes), 0.8 * min(sizes)):
            rows.append([])
            anchor = fragment
        elif len(fragment.text) > len(anchor.text):
            anchor = fragment
        rows[-1].append(fragment)
    return [sorted(row, key=lambda fragment: fragment.left) for row in rows]


def text_of(row: Row) -> str:
    main, parts = _main(row), []
    for before, fragment in zip([row[0], *row], row, strict=False):
        is_raised = fragment.size < 0.9 * main.size and main.baseline - fragment.baseline > 0.15 * main.size
        parts += [" " * (fragment.left - before.right > SPACE * main.size)]
        parts += [fragment.text.translate(_RAISED) if is_raised else fragment.text]
    seen = "".join(parts)
    if not RIGHT_TO_LEFT.search(seen):
        return seen
    text = _backwards(seen) if _is_right_to_left(seen) else _BACKWARD_RUN.sub(lambda run: _backwards(run[0]), seen)
    # Writers of PDFs disagree on whether a mirrored bracket is named by its look or by its meaning.
    for misplaced in (_OPENS, _CLOSES):
        text = misplaced.sub(lambda bracket: bracket[0].translate(_MIRRORED), text)
    return text


def _backwards(seen: str) -> str:
    return _FORWARD_RUN.sub(lambda run: run[0][::-1], seen)[::-1]


def _is_right_to_left(text: str) -> bool:
    return bool(RIGHT_TO_LEFT.search(text)) and 2 * len(RIGHT_TO_LEFT.findall(text)) > len(LETTER.findall(text))


def _is_reversed(fragments: Iterable[Fragment]) -> bool:
    return _is_right_to_left("".join(fragment.text for fragment in fragments))


def _main(row: Row) -> Fragment:
    return row[0] if len(row) == 1 else max(row, key=lambda fragment: len(fragment.text))


def _pitch(above: Row, below: Row) -> float:
    return (_main(below).baseline - _main(above).baseline) / min(_main(above).size, _main(below).size)


def _span(fragments: Sequence[Fragment]) -> Gap:
    return min(fragment.left for fragment in fragments), max(fragment.right for fragment in fragments)


def lines_of(fragments: Sequence[Fragment], depth: int = 0) -> Iterator[Line]:
    column, em = _span(fragments), median(fragment.size for fragment in fragments)
    rows = [_closed_up(row) if _is_justified(row, column, em) else row for row in rows_of(fragments)]
    for band, gutters in _bands(rows, em):
        columns = _columns(band, gutters, em) if gutters and depth < _DEEPEST else []
        if len(columns) > 1:
            is_reversed = _is_reversed(fragment for row in band for fragment in row)
            for part in columns[::-1] if is_reversed else columns:
                yield from lines_of(part, depth + 1)
        else:
            yield from _table(band, column, em) if gutters else (_line(row, column) for row in band)


def _is_justified(row: Row, column: Gap, em: float) -> bool:
    """Whether it is words spread evenly over the column, whose spaces could be taken for gutters."""
    gaps = [after.left - before.right for before, after in pairwise(row)]
    if not gaps or column[1] - row[-1].right > 0.5 * em or max(gaps) - min(gaps) > 0.2 * em:
        return False
    is_words = all(" " not in fragment.text for fragment in row) and all(LETTER.search(word.text) for word in row[-2:])
    is_narrow = column[1] - column[0] < 2 * _NARROWEST_COLUMN * em
    return is_words and (is_narrow or (len(row) > 2 and any(word.text.islower() for word in row)))


def _closed_up(row: Row) -> Row:
    return [replace(_main(row), text=" ".join(word.text for word in row), left=row[0].left, right=row[-1].right)]


def _line(row: Row, column: Gap, cells: list[list[str]] | None = None) -> Line:
    (left, right), main, cells = _span(row), _main(row), cells or [[text_of(row)]]
    is_reversed = _is_reversed(row)
    start, end = (column[1] - right, column[1] - left) if is_reversed else (left - column[0], right - column[0])
    return Line(cells, start, end, main.baseline, main.size, all(fragment.bold for fragment in row), column)


def _gaps(fragments: Sequence[Fragment], em: float) -> list[Gap]:
    """The wide gaps between them, from the left."""
    ordered = sorted((fragment.left, fragment.right) for fragment in fragments)
    reaches = accumulate((right for _, right in ordered), max)
    return [(reach, left) for reach, (left, _) in zip(reaches, ordered[1:], strict=False) if left - reach > GUTTER * em]


def _narrowed(gutters: list[Gap], row: Row, em: float) -> list[Gap]:
    """What the row leaves of them."""
    left, right = _span(row)
    free, kept = [(float("-inf"), left), *_gaps(row, em), (right, float("inf"))], []
    for start, end in gutters:
        index = bisect_right(free, start, key=lambda gap: gap[1])
        while index < len(free) and free[index][0] < end:
            kept.append((max(start, free[index][0]), min(end, free[index][1])))
            index += 1
    return [(start, end) for start, end in kept if end - start > GUTTER * em]


def _bands(rows: list[Row], em: float) -> Iterator[tuple[list[Row], list[Gap]]]:
    """Runs of rows, each with the gutters that pass through all of it."""
    done = index = 0
    while index < len(rows):
        # Where columns are not level, no row has text in two of them.
        is_staggered = index + 1 < len(rows) and _pitch(rows[index], rows[index + 1]) < 1
        gutters = _gaps(rows[index] + (rows[index + 1] if is_staggered else []), em)
        first, index = index, index + 1
        if not gutters:
            continue
        while index < len(rows) and (narrowed := _narrowed(gutters, rows[index], em)):
            widths = [max(end - start for start, end in gaps) for gaps in (narrowed, gutters)]
            is_far = _pitch(rows[index - 1], rows[index]) > _FAR
            if is_far and (2 * widths[0] < widths[1] or index == len(rows) - 1):  # Below the authors, or a footer.
                break
            gutters, index = narrowed, index + 1
        while first > done and (narrowed := _narrowed(gutters, rows[first - 1], em)):
            if _pitch(rows[first - 1], rows[first]) > _FAR and rows[first - 1][0].left < narrowed[0][0]:
                break
            gutters, first = narrowed, first - 1
        yield rows[done:first], []
        yield rows[first:index], gutters
        done = index
    yield rows[done:], []


def _sliced(fragments: Iterable[Fragment], gutters: list[Gap]) -> list[list[Fragment]]:
    slices: list[list[Fragment]] = [[] for _ in range(len(gutters) + 1)]
    for fragment in fragments:
        slices[bisect_right(gutters, fragment.left, key=lambda gap: (gap[0] + gap[1]) / 2)].append(fragment)
    return slices


def _columns(band: list[Row], gutters: list[Gap], em: float) -> list[list[Fragment]]:
    """The band cut at those gutters that part columns of text, and not cells."""
    fragments = [fragment for row in band for fragment in row]
    slices = [part for part in _sliced(fragments, gutters) if part]
    spans, cuts = [_span(part) for part in slices], []
    is_wide = [right - left > _NARROWEST_COLUMN * em for left, right in spans]
    is_prose = [wide and _is_prose(part) for wide, part in zip(is_wide, slices, strict=True)]
    # A table is drawn cell by cell, so its rows of several lines each come whole.
    apart = _drawn_apart(band)
    pieces = ([fragment for row in band[start:end] for fragment in row] for start, end in pairwise([0, *apart, None]))
    is_table = len(apart) < 0.6 * len(band) and sum(all(_sliced(piece, gutters)) for piece in pieces) > 2
    for index, sides in enumerate(pairwise(slices)):
        one, other = sorted(([fragment.order for fragment in side] for side in sides), key=min)
        is_drawn_in_turn = max(one) < min(other) and max(len(one), len(other)) > 2
        is_long = any(is_prose[index + side] and len(sides[side]) > 3 * len(sides[1 - side]) for side in (0, 1))
        if is_drawn_in_turn:
            is_cut = (len(band) > 5 and any(is_prose[index : index + 2])) or all(is_wide[index : index + 2])
        else:
            is_cut = not is_table and all((is_wide if is_long else is_prose)[index : index + 2])
        if is_cut:
            cuts.append((spans[index][1], spans[index + 1][0]))
    return _sliced(fragments, cuts)


def _is_prose(fragments: list[Fragment]) -> bool:
    """Most of its lines are full, and many begin in mid-sentence."""
    (left, right), rows = _span(fragments), rows_of(fragments)
    full = [row for row in rows if row[-1].right - row[0].left > 0.7 * (right - left)]
    running_on = sum(row[0].text[0].isalpha() and not row[0].text[0].isupper() for row in full)
    return len(full) >= max(2, len(rows) / 2) and (4 * running_on >= len(full) or len(full) > 15)


def _drawn_apart(rows: list[Row]) -> list[int]:
    """The rows before which everything above was drawn, and nothing below."""
    latest = list(accumulate((max(fragment.order for fragment in row) for row in rows), max))
    earliest = list(accumulate((min(fragment.order for fragment in row) for row in rows[::-1]), min))[::-1]
    return [index for index in range(1, len(rows)) if latest[index - 1] < earliest[index]]


def _table(band: list[Row], column: Gap, em: float) -> Iterator[Line]:
    """Its rows, and as plain lines the captions and the like that lie before, between and after them."""
    apart = set(_drawn_apart(band))
    groups, first_cell_end = [[band[0]]], band[0][0].right
    for index, (above, row) in enumerate(pairwise(band), 1):
        top = groups[-1][0]
        pitch, is_inside = _pitch(above, row), row[0].left > first_cell_end
        is_wrapped = len(_gaps(row, em)) < len(_gaps(top, em)) and (is_inside or row[0].text[0].islower())
        is_drawn_with = bool(apart) and index not in apart
        if (pitch < _TIGHT and is_wrapped) or (pitch < 2 and (is_drawn_with or (is_inside and not _gaps(row, em)))):
            groups[-1].append(row)
            first_cell_end = min(first_cell_end, row[0].right)
        else:
            groups.append([row])
            first_cell_end = row[0].right
    flat = [[fragment for row in group for fragment in row] for group in groups]
    split = [bool(_gaps(fragments, em)) for fragments in flat]
    for is_split, run in groupby(range(len(groups)), split.__getitem__):
        indices = list(run)
        gutters = _gaps([fragment for index in indices for fragment in flat[index]], em) if is_split else []
        # The spaces of a justified line or two can be as wide as a gutter.
        if len(indices) < 3 and all((end - start) * len(indices) < _FAR * em for start, end in gutters):
            gutters = []
        is_reversed = _is_reversed(fragment for index in indices for fragment in flat[index])
        for index in indices:
            if gutters:
                cells = [[text_of(row) for row in rows_of(cell)] or [""] for cell in _sliced(flat[index], gutters)]
                yield _line(flat[index], column, cells[::-1] if is_reversed else cells)
            else:
                yield from (_line(row, column) for row in groups[index])
