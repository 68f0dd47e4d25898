"""A whole study as rows, and back: one row for the study, one for each vote, one for each output no vote shows."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, fields, replace
from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from translator.errors import InputError
from translator.evaluation.assessments import assessed
from translator.evaluation.files.writing import Format, write_rows
from translator.evaluation.records import Contents, Design, Item, Origin, Protocol, Study, Vote
from translator.languages import parse_language

NEWEST_FORMAT = 2
COLUMNS = (
    "record", "format", "origin", "id", "item", "source_language", "target_language", "source", "reference",
    "system_a", "text_a", "system_b", "text_b", "choice", "winner", "kind", "blind", "damaged_side", "tags_a",
    "tags_b", "comment", "rater", "rater_name", "seconds", "time", "screen", "details",
)  # fmt: skip
ADDED_COLUMNS = ("document", "columns", "assessment_a", "assessment_b")  # In format 2.
_ADDED_DESIGN = {"protocol", "side_by_side", "crowd"}
_JSON_COLUMNS = ("tags_a", "tags_b", "details", "columns", "assessment_a", "assessment_b")
_VOTE_COLUMNS = [field.name for field in fields(Vote) if field.name in COLUMNS]


def write_export(contents: Contents, form: Format) -> Iterator[str]:
    """In format 1 wherever that holds the study, so that earlier releases and people's scripts go on reading it."""
    design, plain = contents.study.design, Design()
    is_new = any(getattr(design, name) != getattr(plain, name) for name in _ADDED_DESIGN) or any(
        item.document or item.columns for item in contents.items
    )
    columns = COLUMNS + ADDED_COLUMNS * is_new
    return write_rows(columns, _rows(contents, columns, 2 if is_new else 1), form)


def _rows(contents: Contents, columns: tuple[str, ...], version: int) -> Iterator[dict[str, Any]]:
    study, items = contents.study, {item.key: item for item in contents.items}

    def row(record: str, **values: object) -> dict[str, Any]:
        values |= {"record": record, "format": version, "origin": study.origin}
        return {column: values[column] for column in columns if column in values}

    def about(item: Item) -> dict[str, object]:
        names = ("source_language", "target_language", "source", "reference", "document")
        return {"item": item.key, "columns": dict(item.columns), **{name: getattr(item, name) for name in names}}

    design = study.design.model_dump(exclude=_ADDED_DESIGN if version == 1 else None)
    details = {"name": study.name, "created": study.created, "design": design}
    yield row("study", details=details | {"systems": study.systems, "is_closed": study.is_closed, **_size_of(contents)})
    shown = set()
    for vote in contents.votes:
        item, texts = items[vote.item], {}
        for side, system in (("a", vote.system_a), ("b", vote.system_b)):
            texts[f"text_{side}"] = vote.damaged_text if side == vote.damaged_side else item.outputs.get(system, "")
            shown.add((vote.item, system))
        values = {name: getattr(vote, name) for name in _VOTE_COLUMNS}
        for column, given in (("assessment_a", vote.assessment_a), ("assessment_b", vote.assessment_b)):
            values[column] = asdict(given) if given else None
        yield row("vote", **{**values, **about(item)}, **texts, winner=None if vote.kind == "check" else vote.winner)
    for item in contents.items:
        for system, text in item.outputs.items():
            if (item.key, system) not in shown:
                yield row("output", **about(item), system_a=system, text_a=text)


def _size_of(contents: Contents) -> dict[str, int]:
    """By this an import knows a file that was cut short."""
    return {"votes": len(contents.votes), "outputs": sum(len(item.outputs) for item in contents.items)}


class _Size(BaseModel):
    votes: int = 0
    outputs: int = 0


class _Heading(BaseModel):
    record: Literal["study", "vote", "output"]
    format: int
    origin: Origin


class _Texts(BaseModel):
    item: str
    source_language: str
    target_language: str
    source: str = ""
    reference: str = ""
    system_a: str
    text_a: str = ""
    system_b: str = ""
    text_b: str = ""
    document: str = ""
    columns: dict[str, str] = {}
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)


class _Reader:
    def __init__(self, name: str) -> None:
        self.name = name
        self.study: Study | None = None
        self.items: dict[str, Item] = {}
        self.votes: dict[str, Vote] = {}
        self.stated_size = _Size()
        self.first_lines: dict[Protocol, int] = {}  # Of a vote in each protocol. The study's row may come last.
        self._as_vote = TypeAdapter(Vote)

    def read(self, line: int, given: Mapping[str, Any]) -> None:
        row = {column: value for column, value in given.items() if value not in ("", None)}
        for column in _JSON_COLUMNS:
            if isinstance(row.get(column), str):
                row[column] = json.loads(row[column])
        if isinstance(row.get("seconds"), str):
            row["seconds"] = row["seconds"].replace(",", ".")  # As spreadsheets in much of Europe save it.
        heading = _Heading.model_validate(row)
        if heading.format not in range(1, NEWEST_FORMAT + 1):
            raise InputError(
                f"its format is {heading.format}, and this release reads up to {NEWEST_FORMAT}. Upgrade the translator"
            )
        self.study = self.study or Study(self.name, heading.origin)
        if heading.origin != self.study.origin:
            raise InputError("it belongs to another kind of study than the rows above it")
        if heading.record == "study":
            details = TypeAdapter(dict[str, Any]).validate_python(row.get("details"))
            self.study = TypeAdapter(Study).validate_python({**details, "name": self.name, "origin": heading.origin})
            self.stated_size = _Size.model_validate(details)
            return
        texts = _Texts.model_validate(row)
        outputs = {"a": (texts.system_a, texts.text_a)}
        if heading.record == "vote":
            if texts.system_b:
                outputs["b"] = (texts.system_b, texts.text_b)
            blanks = {"system_b": "", "choice": ""} if "assessment_a" in row else {}
            vote = self._as_vote.validate_python({"rater_name": row.get("rater"), **blanks, **row})
            _check_vote(vote, texts)
            if vote.damaged_side:
                vote = replace(vote, damaged_text=outputs.pop(vote.damaged_side)[1])
            if self.votes.setdefault(vote.id, vote) != vote:
                raise InputError(f"another vote above it has the id {vote.id!r}")
            self.first_lines.setdefault(_manner(vote), line)
        has_texts = heading.origin != "wmt" and (heading.origin != "imported" or texts.source or texts.text_a)
        self._add_item(texts, dict(outputs.values()) if has_texts else {})

    def _add_item(self, texts: _Texts, outputs: dict[str, str]) -> None:
        if not (known := self.items.get(texts.item)):
            languages = parse_language(texts.source_language), parse_language(texts.target_language)
            known = Item(texts.item, *languages, texts.source, texts.reference, {}, texts.document, texts.columns)
        merged = {**outputs, **known.outputs}
        names = ("source", "reference", "document", "columns")
        if any(getattr(known, name) != getattr(texts, name) for name in names) or not outputs.items() <= merged.items():
            raise InputError(f"a row above it gives other texts for the item {texts.item!r}")
        self.items[texts.item] = replace(known, outputs=merged)


def _manner(vote: Vote) -> Protocol:
    return "pairwise" if not vote.assessment_a else "mqm" if vote.assessment_a.score is None else "esa"


def _check_vote(vote: Vote, texts: _Texts) -> None:
    is_check = vote.kind == "check"
    if is_check != bool(vote.damaged_side) or (vote.system_b and is_check != (vote.system_a == vote.system_b)):
        raise InputError("a check, and nothing else, has a damaged side and one system on both sides")
    if not vote.assessment_a:
        return
    if (
        vote.choice
        or bool(vote.system_b) != bool(vote.assessment_b)
        or (vote.damaged_side == "b" and not vote.system_b)
    ):
        raise InputError("a vote with assessments has one for each output that it shows, and no choice")
    for rating, output in zip(assessed([vote]), (texts.text_a, texts.text_b), strict=False):
        score = rating.assessment.score
        if (score is None) != (vote.assessment_a.score is None) or not 0 <= (score or 0) <= 100:
            raise InputError("in ESA each output has a score from 0 to 100")
        for span in rating.assessment.spans:
            # Appraise's files have spans, but no texts.
            length = len(texts.source if span.in_source else output) or math.inf
            if (span.start, span.end) != (None, None) and (
                span.start is None or span.end is None or not 0 <= span.start <= span.end <= length
            ):
                raise InputError(f"the span from {span.start} to {span.end} is not within its text")


def read_export(name: str, file_name: str, rows: Iterable[tuple[int, Mapping[str, Any]]]) -> Contents:
    reader = _Reader(name)
    for line, row in rows:
        try:
            reader.read(line, row)
        except ValidationError as error:
            problem = error.errors()[0]
            cause = f"{'.'.join(map(str, problem['loc'])) or 'details'}: {problem['msg']}"
            raise InputError(f"Line {line} of {file_name} cannot be imported ({cause}).") from None
        except json.JSONDecodeError:
            raise InputError(
                f"Line {line} of {file_name} has tags, details, columns or assessments that are not JSON."
            ) from None
        except InputError as error:
            raise InputError(f"Line {line} of {file_name} cannot be imported: {str(error).rstrip('.')}.") from None
    if not reader.study or not reader.items:
        raise InputError(f"{file_name} holds no votes and no sentences.")
    protocol = reader.study.design.protocol
    for manner, line in reader.first_lines.items():
        if manner != protocol:
            raise InputError(
                f"Line {line} of {file_name} has a vote of the protocol {manner}, but the row for the study is "
                f"missing or says {protocol}."
            )
    contents = Contents(reader.study, list(reader.items.values()), list(reader.votes.values()))
    for part, found in _size_of(contents).items():
        if found < (stated := getattr(reader.stated_size, part)):
            raise InputError(
                f"{file_name} has {found:,} of the {stated:,} {part} that were exported, so it may be cut short. "
                f'If you removed rows yourself, take "{part}" out of the details in its study row.'
            )
    return contents
