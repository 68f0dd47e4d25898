"""One study's rows, within a transaction."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from translator.evaluation.records import Assessment, Contents, Design, Item, MadeBy, Study, Vote, fingerprint
from translator.evaluation.storage import statements
from translator.evaluation.storage.statements import OnConflict
from translator.evaluation.storage.tables import derived, items, studies, votes

Row = Mapping[str, Any]
Change = dict[str, Any]  # See changes.py.
STUDY_ID = sa.bindparam("study_id", type_=sa.Integer)
DELETION: Change = {"deleted": True}

_IN_JSON = {"outputs", "columns", "tags_a", "tags_b", "assessment_a", "assessment_b"}
_to_json = json.JSONEncoder(ensure_ascii=False, default=asdict).encode
_read_assessment = TypeAdapter[Assessment | None](Assessment | None).validate_json

# What every vote runs is built once: building a statement takes longer than running it.
_VOTE_COLUMNS = [field.name for field in fields(Vote)]
_ITEMS = sa.select(*(items.c[field.name] for field in fields(Item))).where(items.c.study == STUDY_ID)
_VOTES = sa.select(*(votes.c[name] for name in _VOTE_COLUMNS)).where(votes.c.study == STUDY_ID)
_ITEM, _VOTE = _ITEMS.where(items.c.key == sa.bindparam("key")), _VOTES.where(votes.c.id == sa.bindparam("id"))


@dataclass(frozen=True)
class Counts:
    sentences: dict[str, int]  # By language pair.
    votes: int
    raters: int
    voted_systems: list[str]


class StoredStudy:
    def __init__(self, connection: sa.Connection, row: Row, changes: dict[str, Change] | None) -> None:
        """What it changes is noted in `changes`, under its key."""
        self._connection, self._changes = connection, changes
        self.id: int = row["id"]
        self.link: str | None = row["link"]
        self.row = {column: value for column, value in row.items() if column != "id"}

    @property
    def key(self) -> str:
        """The same in every database."""
        return fingerprint(self.link or self.row["folded_name"])

    @property
    def record(self) -> Study:
        row, design = self.row, Design.model_validate_json(self.row["design"])
        return Study(row["name"], row["origin"], design, json.loads(row["systems"]), row["created"], row["is_closed"])

    def run(self, statement: sa.Executable, **parameters: object) -> sa.CursorResult[*tuple[Any, ...]]:
        return self._connection.execute(statement, {"study_id": self.id, **parameters})

    def run_for_each(self, statement: sa.Executable, parameters: Iterable[Row]) -> None:
        for batch in statements.batches({"study_id": self.id, **each} for each in parameters):
            self._connection.execute(statement, batch)

    def insert(self, table: sa.Table, rows: Iterable[Row], on_conflict: OnConflict = "fail") -> None:
        if self._changes is not None and (rows := list(rows)):
            self.note_change().setdefault(table.name, []).extend(rows)
        statements.insert(self._connection, table, ({**row, "study": self.id} for row in rows), on_conflict)

    def note_change(self) -> Change:
        unchanged = {"study": self.row, "undone": []}
        return unchanged if self._changes is None else self._changes.setdefault(self.key, unchanged)

    def set_systems(self, systems: Mapping[str, MadeBy]) -> None:
        if (written := json.dumps(systems)) != self.row["systems"]:
            self._update(systems=written)

    def set_closed(self, is_closed: bool) -> None:
        self._update(is_closed=is_closed)
        # Apart from the row, or another server's vote would open a closed study again.
        self.note_change()["closed"] = is_closed

    def set_published(self, is_published: bool) -> None:
        self._update(is_published=is_published)
        self.note_change()["published"] = is_published

    def rename(self, name: str) -> None:
        self._update(name=name, folded_name=folded(name))

    def delete(self) -> None:
        self.run(sa.delete(studies).where(studies.c.id == STUDY_ID))
        if self._changes is not None:
            self._changes[self.key] = DELETION

    def contents(self) -> Contents:
        return Contents(self.record, self.items(), self.votes())

    def items(self, limit: int | None = None) -> list[Item]:
        return self._items(_ITEMS.order_by(items.c.key).limit(limit))

    def item(self, key: str) -> Item:
        return self._items(_ITEM, key=key)[0]

    def find_items(self, keys: Iterable[str]) -> dict[str, Item]:
        queries = (_ITEMS.where(items.c.key.in_(batch)) for batch in statements.batches(keys))
        return {item.key: item for query in queries for item in self._items(query)}

    def items_around(self, item: Item, count: int, *, same_document: bool = False) -> tuple[list[Item], list[Item]]:
        """Those of its language pair before it and after it."""
        alike = _ITEMS.filter_by(source_language=item.source_language, target_language=item.target_language).limit(
            count
        )
        alike = alike.filter_by(document=item.document) if same_document else alike
        before = self._items(alike.where(items.c.key < item.key).order_by(items.c.key.desc()))
        return before[::-1], self._items(alike.where(items.c.key > item.key).order_by(items.c.key))

    def pairs(self) -> list[tuple[str, str]]:
        languages = _ITEMS.with_only_columns(items.c.source_language, items.c.target_language)
        return sorted(map(tuple, self.run(languages.distinct())))

    def put_items(self, new: Iterable[Item]) -> None:
        self.insert(items, map(_row_of, new), "replace")

    def votes(self, **having: str) -> list[Vote]:
        """In the order in which they came."""
        return self._votes(_VOTES.filter_by(**having).order_by(votes.c.position))

    def find_vote(self, vote_id: str) -> Vote | None:
        return next(iter(self._votes(_VOTE, id=vote_id)), None)

    def find_votes(self, ids: Iterable[str]) -> dict[str, Vote]:
        queries = (_VOTES.where(votes.c.id.in_(batch)) for batch in statements.batches(ids))
        return {vote.id: vote for query in queries for vote in self._votes(query)}

    def add_votes(self, new: Iterable[Vote]) -> None:
        self.insert(votes, map(_row_of, new))

    def remove_vote(self, vote_id: str) -> None:
        self.run(sa.delete(votes).where(votes.c.study == STUDY_ID, votes.c.id == vote_id))
        self.note_change()["undone"].append(vote_id)

    def counts(self) -> Counts:
        pair = items.c.source_language, items.c.target_language
        by_pair = sa.select(*pair, sa.func.count()).where(items.c.study == STUDY_ID).group_by(*pair).order_by(*pair)
        sentences = {f"{source}-{target}": count for source, target, count in self.run(by_pair)}
        totals = _VOTES.with_only_columns(sa.func.count(), sa.func.count(votes.c.rater.distinct()))
        met = self.run(_VOTES.with_only_columns(votes.c.system_a, votes.c.system_b).distinct())
        cast, raters = self.run(totals).one()
        return Counts(sentences, cast, raters, sorted({system for both in met for system in both if system}))

    def find_derived(self, key: str) -> str | None:
        return self.run(sa.select(derived.c.value).where(derived.c.study == STUDY_ID, derived.c.key == key)).scalar()

    def put_derived(self, key: str, value: str) -> None:
        statements.insert(self._connection, derived, [{"study": self.id, "key": key, "value": value}], "keep")

    def _update(self, **values: object) -> None:
        self.run(sa.update(studies).where(studies.c.id == STUDY_ID).values(values))
        self.row.update(values)
        self.note_change()

    def _items(self, query: sa.Executable, **parameters: object) -> list[Item]:
        rows = self.run(query, **parameters)
        return [
            Item(key, languages[0], languages[1], source, reference, json.loads(outputs), document, json.loads(columns))
            for key, *languages, source, reference, outputs, document, columns in rows
        ]

    def _votes(self, query: sa.Executable, **parameters: object) -> list[Vote]:
        return list(map(_vote_of, self.run(query, **parameters)))


def folded(name: str) -> str:
    return name.strip().casefold()


def _row_of(record: Item | Vote) -> Row:
    values = ((name, getattr(record, name)) for name in record.__dataclass_fields__)
    return {name: _to_json(value) if name in _IN_JSON else value for name, value in values}


def _vote_of(row: Iterable[Any]) -> Vote:
    values = dict(zip(_VOTE_COLUMNS, row, strict=True))
    for side in "ab":
        values[f"tags_{side}"] = tuple(json.loads(values[f"tags_{side}"]))
        values[f"assessment_{side}"] = _read_assessment(values[f"assessment_{side}"])
    return Vote(**values)
