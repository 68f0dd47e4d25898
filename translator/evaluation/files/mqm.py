"""Google's MQM files: tab-separated without quoting, a row for each error, with its span between <v> and </v>."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import get_args

from translator.errors import InputError, UnknownLanguageError
from translator.evaluation.files import segments
from translator.evaluation.files.wmt import column_key, whole_number
from translator.evaluation.records import Assessment, Contents, Design, Item, Severity, Span, Study
from translator.languages import parse_language
from translator.tables.cells import escape_cell, unescape_cell
from translator.tables.headers import Row

COLUMNS = ("system", "doc", "doc_id", "seg_id", "rater", "source", "target", "category", "severity", "comment")
_NEEDED = ("system", "doc", "segid", "rater", "source", "target", "category", "severity")
_SEGMENT_COLUMNS = ("globalsegid", "segid", "docsegid")  # The first that a file has gives the segment's number.
NAMES = {*_NEEDED, *_SEGMENT_COLUMNS}
_NO_ERROR, _ATTENTION_TEST = "no-error", "hotw-test"
_SEVERITIES: dict[str, Severity] = {severity: severity for severity in get_args(Severity)}
_TAG = re.compile("</?v>")
_BREAK = re.compile("[\t\n-\r\x1c-\x1e\x85\u2028\u2029]")


def is_row(cells: Sequence[str]) -> bool:
    """Some files have no header."""
    at = COLUMNS.index("severity")
    return len(cells) > at and cells[at].strip().lower() in (*_SEVERITIES, _NO_ERROR, _ATTENTION_TEST)


@dataclass
class _Rating:
    errors: list[tuple[Span, str]] = field(default_factory=list)  # Each with the text that its row gave.
    comments: dict[str, None] = field(default_factory=dict)


class _Reader:
    def __init__(self, languages: tuple[str, str]) -> None:
        self.languages = languages
        self.documents: dict[str, str] = {}
        # How often each wording occurs, by item and system. The source is under "".
        self.wordings: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        self.ratings: defaultdict[tuple[str, str, str], _Rating] = defaultdict(_Rating)

    def read(self, row: dict[str, str], place: str) -> None:
        system, document, rater, category, comment = (
            unescape_cell(row.get(column, "").strip()) for column in ("system", "doc", "rater", "category", "comment")
        )
        severity = row["severity"].strip().lower().replace("_", "-").replace(" ", "-")
        if severity == _ATTENTION_TEST or document == segments.CANARY:
            return
        if not (system and rater):
            raise InputError(f"{place} has nothing in the column {'rater' if system else 'system'}.")
        number = whole_number(row["segid"].strip(), "segment", place)
        key = segments.segment_key("-".join(self.languages), number, document)
        self.documents[key] = document
        (source, in_source), (target, in_target) = _unmark(row["source"]), _unmark(row["target"])
        self.wordings[key][""][source] += 1
        self.wordings[key][system][target] += 1
        rating = self.ratings[key, rater, system]
        if comment:
            rating.comments[comment] = None
        if severity == _NO_ERROR or (not severity and category.lower() in ("", _NO_ERROR)):
            return
        if severity not in _SEVERITIES:
            raise InputError(
                f"{place} has the severity {row['severity'][:20]!r}, "
                "and not Neutral, Minor, Major, Critical or No-error."
            )
        if category.lower() != _NO_ERROR:
            is_in_source = not in_target and "<v>" in row["source"]
            start, end = in_target or in_source or (None, None)
            span = Span(start, end, _SEVERITIES[severity], category, is_in_source)
            rating.errors.append((span, source if is_in_source else target))

    def contents(self, name: str) -> Contents:
        items = {}
        for key, wordings in sorted(self.wordings.items()):
            texts = {system: _usual(counts) for system, counts in wordings.items()}
            items[key] = Item(key, *self.languages, texts.pop(""), outputs=texts, document=self.documents[key])
        votes = []
        for (key, rater, system), rating in self.ratings.items():
            source, output = items[key].source, items[key].outputs[system]
            spans = tuple(_moved(span, text, source if span.in_source else output) for span, text in rating.errors)
            vote = segments.imported_vote(key, rater, system, Assessment(spans))
            votes.append(replace(vote, comment="\n".join(rating.comments)) if rating.comments else vote)
        return Contents(Study(name, "imported", Design(protocol="mqm")), list(items.values()), votes)


def read_mqm(
    name: str, file_name: str, header: Sequence[str] | None, rows: Iterable[Row], pair: str | None
) -> Contents:
    keys = [column_key(column) for column in header or COLUMNS[:-1]]
    places = {key: keys.index(key) for key in (*_NEEDED, "comment") if key in keys}
    if numbering := next((key for key in _SEGMENT_COLUMNS if key in keys), None):
        places["segid"] = keys.index(numbering)
    if missing := [key for key in _NEEDED if key not in places]:
        raise InputError(f"{file_name} looks like MQM ratings, but lacks the column {missing[0].replace('id', '_id')}.")
    reader, width = _Reader(_languages(file_name, pair)), max(places[key] for key in _NEEDED) + 1
    for line, cells in rows:
        if len(cells) >= width and any(map(str.strip, cells)):
            row = {key: cells[at] for key, at in places.items() if at < len(cells)}
            reader.read(row, f"Line {line} of {file_name}")
        elif any(map(str.strip, cells)):
            raise InputError(f"Line {line} of {file_name} has {len(cells)} cells, and needs {width}. Is it cut short?")
    if not reader.ratings:
        raise InputError(f"{file_name} holds no ratings.")
    return reader.contents(name)


def _languages(file_name: str, pair: str | None) -> tuple[str, str]:
    if pair:
        return segments.languages_of(pair)
    # The usual languages only: nearly any word of four letters, such as "test", is two languages' codes.
    usual = "ar|bg|bn|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|is|it|ja|ko|lt|lv|nl|pl|pt|ro|ru|sk|sr|sv|tr|uk|vi|zh"
    words = re.findall("[a-z]+", file_name.lower())
    joined = (match.groups() for word in words if (match := re.fullmatch(f"({usual})({usual})", word)))
    apart = (two for two in pairwise(words) if len(two[0]) == len(two[1]) == 2 and "gz" not in two)
    found = set()
    for source, target in (*joined, *apart):
        with suppress(UnknownLanguageError):
            found.add((parse_language(source), parse_language(target)))
    if len(found) != 1 or len(set(only := found.pop())) == 1:
        raise InputError(
            f"MQM files do not state their languages, nor does the name {file_name}. Add --pair en-de, say."
        )
    return only


def _unmark(marked: str) -> tuple[str, tuple[int, int] | None]:
    """A span that is not closed runs to the end. Several in one row are one error, from the first to the last."""
    if "v>" not in marked:
        return marked, None
    text, opening, closing = _TAG.sub("", marked), marked.find("<v>"), marked.rfind("</v>")
    start = len(_TAG.sub("", marked[:opening]))
    end = len(_TAG.sub("", marked[:closing])) if closing > opening else len(text)
    return text, (start, end) if opening >= 0 and start < end else None


def _usual(wordings: Counter[str]) -> str:
    return min(wordings, key=lambda text: (-wordings[text], len(text), text))


def _moved(span: Span, text: str, stored: str) -> Span:
    """From its row's wording to the stored one. An error whose words are not there still counts, without a place."""
    if text == stored or span.start is None or span.end is None:
        return span
    marked = text[span.start : span.end]
    if "".join(text.split()) == "".join(stored.split()) and marked.strip():
        visible = [at for at, character in enumerate(stored) if not character.isspace()]
        first, after = (len("".join(text[:at].split())) for at in (span.start, span.end))
        return replace(span, start=visible[first], end=visible[after - 1] + 1)
    start = span.start
    if stored[start : span.end] != marked:
        if not marked.strip() or stored.count(marked) != 1:
            return replace(span, start=None, end=None)
        start = stored.index(marked)
    return replace(span, start=start, end=start + len(marked))


def write_mqm(contents: Contents) -> Iterator[str]:
    """The format has no column for languages, so a file holds one pair."""
    segments.require_protocol(contents, "mqm", "mqm")
    if len(pairs := sorted({item.pair for item in contents.items})) > 1:
        raise InputError(f"An MQM file holds one language pair. Choose one with --pair: {', '.join(pairs)}.")
    return ("\t".join(_BREAK.sub(" ", cell) for cell in row) + "\n" for row in _rows(contents))


def _rows(contents: Contents) -> Iterator[Sequence[str]]:
    items = {item.key: item for item in contents.items}
    numbers, lengths, in_document = segments.segment_numbers(contents.items), Counter[str](), {}
    for key, item in sorted(items.items()):
        lengths[item.document] += 1
        in_document[key] = lengths[item.document] if item.document else 1
    yield COLUMNS
    for rater, rating in segments.named_ratings(contents.votes):
        if rating.is_damaged:
            continue
        item, comment = items[rating.vote.item], escape_cell(rating.vote.comment)
        names = rating.system, item.document or f"segment-{numbers[item.key]}"
        head = *map(escape_cell, names), str(in_document[item.key]), str(numbers[item.key]), escape_cell(rater)
        # Of the same length, so that offsets hold.
        source, target = (
            _TAG.sub(lambda tag: f"‹{tag[0][1:-1]}›", text)
            for text in (item.source, item.outputs.get(rating.system, ""))
        )
        for span in rating.assessment.spans:
            texts = (_marked(source, span), target) if span.in_source else (source, _marked(target, span))
            yield *head, *texts, escape_cell(span.category), span.severity.capitalize(), comment
        if not rating.assessment.spans:
            yield *head, source, target, "No-error", "No-error", comment


def _marked(text: str, span: Span) -> str:
    if span.start is None:
        return text + "<v></v>" * span.in_source
    return f"{text[: span.start]}<v>{text[span.start : span.end]}</v>{text[span.end :]}"
