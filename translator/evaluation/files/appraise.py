"""Appraise's ESA files, as WMT24 publishes them: CSV without a header or texts, a row for each saved rating."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from itertools import dropwhile
from typing import Literal

from langcodes import Language
from pydantic import BaseModel, NonNegativeInt, TypeAdapter, ValidationError

from translator.errors import InputError, UnknownLanguageError
from translator.evaluation.files import segments
from translator.evaluation.files.wmt import whole_number
from translator.evaluation.files.writing import csv_line
from translator.evaluation.records import Assessment, Contents, Design, Item, Severity, Span, Study, Vote
from translator.languages import parse_language
from translator.tables.cells import escape_cell, unescape_cell
from translator.tables.headers import Row, count_filled

_WIDTH = 12
_OUTPUT, _DAMAGED = "TGT", "BAD"
_FILLER = re.compile("#(?:dup|incomplete)")  # Such documents only bring a user's tasks up to a round number.
_DOMAIN = re.compile("test-[a-z]{2,3}-([^_]+)_")
_LATEST_TIME = 10**10  # In seconds, the year 2286.


class _Mark(BaseModel):
    start_i: NonNegativeInt | Literal["missing"]
    end_i: NonNegativeInt | Literal["missing"]  # Of the last character, and not after it.
    severity: Severity | Literal["undecided"]
    error_type: str | list[str] | None = None

    def span(self) -> Span:
        severity: Severity = "neutral" if self.severity == "undecided" else self.severity
        category = "/".join(self.error_type) if isinstance(self.error_type, list) else self.error_type or ""
        if self.start_i == "missing" or self.end_i == "missing":
            return Span(None, None, severity, category)
        return Span(min(self.start_i, self.end_i), max(self.start_i, self.end_i) + 1, severity, category)

    @classmethod
    def of(cls, span: Span) -> "_Mark":
        severity: Severity | Literal["undecided"] = "undecided" if span.severity == "neutral" else span.severity
        mark = cls(start_i="missing", end_i="missing", severity=severity, error_type=span.category or None)
        if span.start is not None and span.end and not span.in_source:
            mark.start_i, mark.end_i = span.start, span.end - 1
        return mark


_MARKS = TypeAdapter(list[_Mark])
_language = cache(parse_language)


def is_row(cells: Sequence[str]) -> bool:
    return len(cells) > 6 and cells[3].strip().upper() in (_OUTPUT, _DAMAGED)


def read_appraise(name: str, file_name: str, rows: Iterable[Row]) -> Contents:
    items: dict[str, Item] = {}
    latest: dict[str, tuple[float, Vote]] = {}
    for line, cells in dropwhile(lambda row: _is_heading(row[1]), rows):
        if count_filled(cells) and (read := _read_row([cell.strip() for cell in cells], f"Line {line} of {file_name}")):
            item, vote, end = read
            items.setdefault(item.key, item)
            if vote.id not in latest or end >= latest[vote.id][0]:  # Users may change their minds.
                latest[vote.id] = end, vote
    if not latest:
        raise InputError(f"{file_name} holds no ratings other than tutorials and fillers.")
    study = Study(name, "imported", Design(protocol="esa"))
    return Contents(study, [items[key] for key in sorted(items)], [vote for _, vote in latest.values()])


def _is_heading(cells: Sequence[str]) -> bool:
    """A title or a header that someone has added."""
    return not is_row(cells) and (count_filled(cells) < 4 or not any(cell.strip().isdecimal() for cell in cells))


def _read_row(cells: Sequence[str], place: str) -> tuple[Item, Vote, float] | None:
    if len(cells) < _WIDTH or any(cells[_WIDTH:]):
        raise InputError(f"{place} has {len(cells)} cells, and a row of Appraise's ESA ratings has {_WIDTH}.")
    user, system, segment, kind, source, target, score, document, _, marks, began, ended = cells[:_WIDTH]
    if not is_row(cells):
        raise InputError(f"{place} has the type {kind[:20]!r}, and not {_OUTPUT} or {_DAMAGED}.")
    if not (user and system):
        raise InputError(f"{place} names no {'system' if user else 'user'}.")
    user, system, document = map(unescape_cell, (user, system, document.removesuffix("#bad")))
    if "tutorial" in system or document == segments.CANARY or _FILLER.search(document):
        return None
    try:
        languages = _language(source), _language(target)
        spans = tuple(mark.span() for mark in _MARKS.validate_json(marks or "[]"))
    except UnknownLanguageError as error:
        raise InputError(f"{place}: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join([*map(str, problem["loc"][1:2]), problem["msg"]])
        raise InputError(f"{place} has error spans that cannot be read ({cause}).") from None
    key = segments.segment_key("-".join(languages), whole_number(segment, "segment", place), document)
    columns = {"domain": domain[1]} if (domain := _DOMAIN.match(document)) else {}
    assessment = Assessment(spans, _number(score, "score", 100, place))
    vote = segments.imported_vote(key, user, system, assessment, is_check=kind.upper() == _DAMAGED)
    # In half of WMT24's rows the two times are the same, so they give no duration.
    _, end = (_number(time, "time", _LATEST_TIME, place) for time in (began, ended))
    time = datetime.fromtimestamp(end, UTC).isoformat(timespec="seconds") if end else ""
    return Item(key, *languages, document=document, columns=columns), replace(vote, time=time), end


def _number(text: str, name: str, most: int, place: str) -> float:
    try:
        number = float(text.replace(",", "."))  # As spreadsheets in much of Europe save it.
    except ValueError:
        number = math.nan
    if not 0 <= number <= most:
        raise InputError(f"{place} has the {name} {text[:20]!r}, which is no number from 0 to {most:,}.")
    return number


def write_appraise(contents: Contents) -> Iterator[str]:
    segments.require_protocol(contents, "esa", "appraise")
    return map(csv_line, _rows(contents))


def _rows(contents: Contents) -> Iterator[Sequence[object]]:
    items, numbers = {item.key: item for item in contents.items}, segments.segment_numbers(contents.items)
    for user, rating in segments.named_ratings(contents.votes):
        vote, item = rating.vote, items[rating.vote.item]
        end = datetime.fromisoformat(vote.time).timestamp() if vote.time else 0
        marks = [_Mark.of(span).model_dump() for span in rating.assessment.spans]
        yield (
            escape_cell(user), escape_cell(rating.system), numbers[item.key],
            _DAMAGED if rating.is_damaged else _OUTPUT, _code(item.source_language), _code(item.target_language),
            repr(rating.assessment.score).removesuffix(".0"),
            escape_cell(_document_name(item, numbers[item.key])) + "#bad" * rating.is_damaged, False,
            json.dumps(marks, separators=(",", ":")), f"{max(0, end - (vote.seconds or 0)):.3f}", f"{end:.3f}",
        )  # fmt: skip


@cache
def _code(tag: str) -> str:
    language, *rest = tag.split("-")
    return "-".join([Language.get(language, normalize=False).to_alpha3(), *rest])


def _document_name(item: Item, number: int) -> str:
    """The format has a place for the domain only there."""
    name = (item.document or f"segment-{number}").replace("#", "_")
    domain, stated = item.domain.replace("_", "-"), _DOMAIN.match(name)
    if domain and not (stated and stated[1] == domain):
        return f"test-{item.source_language.split('-')[0]}-{domain}_{name}"
    return name
