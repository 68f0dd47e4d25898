"""A whole study as rows, and back: one row for the study, one for each vote, one for each output no vote shows."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from translator.errors import InputError
from translator.evaluation.files.writing import Format, write_rows
from translator.evaluation.records import Contents, Item, Origin, Study, Vote
from translator.languages import parse_language

FORMAT = 1
COLUMNS = (
    "record", "format", "origin", "id", "item", "source_language", "target_language", "source", "reference",
    "system_a", "text_a", "system_b", "text_b", "choice", "winner", "kind", "blind", "damaged_side", "tags_a",
    "tags_b", "comment", "rater", "rater_name", "seconds", "time", "screen", "details",
)  # fmt: skip
_VOTE_COLUMNS = [field.name for field in fields(Vote) if field.name in COLUMNS]


def write_export(contents: Contents, form: Format) -> Iterator[str]:
    return write_rows(COLUMNS, _rows(contents), form)


def _rows(contents: Contents) -> Iterator[dict[str, Any]]:
    study, items = contents.study, {item.key: item for item in contents.items}

    def row(record: str, **values: object) -> dict[str, Any]:
        values |= {"record": record, "format": FORMAT, "origin": study.origin}
        return {column: values[column] for column in COLUMNS if column in values}

    def about(item: Item) -> dict[str, str]:
        names = ("source_language", "target_language", "source", "reference")
        return {"item": item.key, **{name: getattr(item, name) for name in names}}

    details = {"name": study.name, "created": study.created, "design": study.design.model_dump()}
    yield row("study", details=details | {"systems": study.systems, "is_closed": study.is_closed, **_size_of(contents)})
    shown = set()
    for vote in contents.votes:
        item, texts = items[vote.item], {}
        for side, system in (("a", vote.system_a), ("b", vote.system_b)):
            texts[f"text_{side}"] = vote.damaged_text if side == vote.damaged_side else item.outputs.get(system, "")
            shown.add((vote.item, system))
        values = {name: getattr(vote, name) for name in _VOTE_COLUMNS}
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
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)


class _Reader:
    def __init__(self, name: str) -> None:
        self.name = name
        self.study: Study | None = None
        self.items: dict[str, Item] = {}
        self.votes: dict[str, Vote] = {}
        self.stated_size = _Size()
        self._as_vote = TypeAdapter(Vote)

    def read(self, given: Mapping[str, Any]) -> None:
        row = {column: value for column, value in given.items() if value not in ("", None)}
        for column in ("tags_a", "tags_b", "details"):
            if isinstance(row.get(column), str):
                row[column] = json.loads(row[column])
        if isinstance(row.get("seconds"), str):
            row["seconds"] = row["seconds"].replace(",", ".")  # As spreadsheets in much of Europe save it.
        heading = _Heading.model_validate(row)
        if heading.format != FORMAT:
            raise InputError(f"its format is {heading.format}, and this release reads {FORMAT}. Upgrade the translator")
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
            outputs["b"] = (texts.system_b, texts.text_b)
            vote = self._as_vote.validate_python({"rater_name": row.get("rater"), **row})
            is_check = vote.kind == "check"
            if is_check != bool(vote.damaged_side) or is_check != (vote.system_a == vote.system_b):
                raise InputError("a check, and nothing else, has a damaged side and one system on both sides")
            if is_check:
                vote = replace(vote, damaged_text=outputs.pop(vote.damaged_side)[1])
            if self.votes.setdefault(vote.id, vote) != vote:
                raise InputError(f"another vote above it has the id {vote.id!r}")
        self._add_item(texts, {} if heading.origin == "wmt" else dict(outputs.values()))

    def _add_item(self, texts: _Texts, outputs: dict[str, str]) -> None:
        if not (known := self.items.get(texts.item)):
            languages = parse_language(texts.source_language), parse_language(texts.target_language)
            known = Item(texts.item, *languages, texts.source, texts.reference)
        merged = {**outputs, **known.outputs}
        if (known.source, known.reference) != (texts.source, texts.reference) or not outputs.items() <= merged.items():
            raise InputError(f"a row above it gives other texts for the item {texts.item!r}")
        self.items[texts.item] = replace(known, outputs=merged)


def read_export(name: str, file_name: str, rows: Iterable[tuple[int, Mapping[str, Any]]]) -> Contents:
    reader = _Reader(name)
    for line, row in rows:
        try:
            reader.read(row)
        except ValidationError as error:
            problem = error.errors()[0]
            cause = f"{'.'.join(map(str, problem['loc'])) or 'details'}: {problem['msg']}"
            raise InputError(f"Line {line} of {file_name} cannot be imported ({cause}).") from None
        except json.JSONDecodeError:
            raise InputError(f"Line {line} of {file_name} has tags or details that are not JSON.") from None
        except InputError as error:
            raise InputError(f"Line {line} of {file_name} cannot be imported: {str(error).rstrip('.')}.") from None
    if not reader.study or not reader.items:
        raise InputError(f"{file_name} holds no votes and no sentences.")
    contents = Contents(reader.study, list(reader.items.values()), list(reader.votes.values()))
    for part, found in _size_of(contents).items():
        if found < (stated := getattr(reader.stated_size, part)):
            raise InputError(
                f"{file_name} has {found:,} of the {stated:,} {part} that were exported, so it may be cut short. "
                f'If you removed rows yourself, take "{part}" out of the details in its study row.'
            )
    return contents
