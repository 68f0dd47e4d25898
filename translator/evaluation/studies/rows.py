"""Records to rows of the database, and back."""

import json
from collections.abc import Iterable
from dataclasses import fields
from sqlite3 import Connection, Row

from translator.evaluation.records import Design, Item, Study, Vote

_VOTE_COLUMNS = [field.name for field in fields(Vote)]


def study_of(row: Row) -> Study:
    design = Design.model_validate_json(row["design"])
    return Study(row["name"], row["origin"], design, json.loads(row["systems"]), row["created"], bool(row["is_closed"]))


def item_of(row: Row) -> Item:
    languages = row["source_language"], row["target_language"]
    return Item(row["key"], *languages, row["source"], row["reference"], json.loads(row["outputs"]))


def vote_of(row: Row) -> Vote:
    values = {column: row[column] for column in _VOTE_COLUMNS}
    tags = {column: tuple(json.loads(row[column])) for column in ("tags_a", "tags_b")}
    return Vote(**{**values, **tags, "blind": bool(row["blind"])})


def find_item(connection: Connection, study_id: int, key: str) -> Item | None:
    row = connection.execute("SELECT * FROM items WHERE study = ? AND key = ?", (study_id, key)).fetchone()
    return item_of(row) if row else None


def find_vote(connection: Connection, study_id: int, vote_id: str) -> Vote | None:
    row = connection.execute("SELECT * FROM votes WHERE study = ? AND id = ?", (study_id, vote_id)).fetchone()
    return vote_of(row) if row else None


def put_items(connection: Connection, study_id: int, items: Iterable[Item]) -> None:
    rows = (
        (study_id, i.key, i.source_language, i.target_language, i.source, i.reference, _json(i.outputs)) for i in items
    )
    connection.executemany("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def insert_votes(connection: Connection, study_id: int, votes: Iterable[Vote]) -> None:
    def row(vote: Vote) -> list[object]:
        values = (getattr(vote, column) for column in _VOTE_COLUMNS)
        return [study_id, *(_json(value) if isinstance(value, tuple) else value for value in values)]

    statement = f"INSERT INTO votes (study, {', '.join(_VOTE_COLUMNS)}) VALUES (?{', ?' * len(_VOTE_COLUMNS)})"
    connection.executemany(statement, map(row, votes))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
