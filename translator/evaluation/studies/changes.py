"""What a transaction did to a study, in a form that can be applied to any database.

A change has the study's row, and the rows that it added or removed. It holds none of the database's own numbers,
so two servers can write to one folder. Who holds which comparison is left out: that is counted again.
"""

import json
from contextlib import suppress
from sqlite3 import Connection, IntegrityError, Row
from typing import Any

from translator.evaluation.records import fingerprint

Change = dict[str, Any]
DELETION: Change = {"deleted": True}

# Parents first. For each table, the study that a row belongs to.
_STUDY_OF = {
    "items": "{row}.study",
    "comparisons": "{row}.study",
    "raters": "{row}.study",
    "tasks": "(SELECT study FROM raters WHERE id = {row}.rater)",
    "votes": "{row}.study",
}
_NOT_KEPT = {"study", "raters", "held_since"}
_COMPARISON_COLUMN = {"comparisons": "id", "tasks": "comparison"}  # Kept as a place among the study's comparisons.


def watch(connection: Connection) -> None:
    """From here on, the connection notes what it changes."""
    connection.execute("CREATE TEMP TABLE changed (study, kind, row)")
    events = [(f"INSERT ON {table}", study.format(row="new"), table, "new.rowid") for table, study in _STUDY_OF.items()]
    events += [(f"{verb} ON studies", "new.id", "study", "NULL") for verb in ("INSERT", "UPDATE")]
    events += [("UPDATE OF is_closed ON studies", "new.id", "closed", "new.is_closed")]
    events += [("DELETE ON votes", "old.study", "undone", "old.id")]
    events += [("DELETE ON studies", "old.id", "deleted", "coalesce(old.link, old.folded_name)")]
    for number, (event, study, kind, row) in enumerate(events):
        noting = f"INSERT INTO changed VALUES ({study}, '{kind}', {row})"
        connection.execute(f"CREATE TEMP TRIGGER note_{number} AFTER {event} BEGIN {noting}; END")


def collect(connection: Connection) -> dict[str, Change]:
    """By the key of each study that has changed since `watch`."""
    deleted = connection.execute("SELECT row FROM changed WHERE kind = 'deleted'")
    found = {fingerprint(name): DELETION for (name,) in deleted}
    for study in connection.execute("SELECT * FROM studies WHERE id IN (SELECT study FROM changed)").fetchall():
        noted = "SELECT row FROM changed WHERE study = :study AND kind = '{table}'"
        undone = connection.execute(noted.format(table="undone"), {"study": study["id"]})
        change = {"undone": [vote for (vote,) in undone], **_rows(connection, study, f"rowid IN ({noted})")}
        # Only where it has changed, or another server's vote would open a closed study again.
        for (is_closed,) in connection.execute(noted.format(table="closed"), {"study": study["id"]}):
            change["closed"] = is_closed
        found[_key(study)] = change
    return found


def studies(connection: Connection) -> dict[str, int]:
    """Each study's id in this database, by a key that is the same in every database."""
    return {_key(study): study["id"] for study in connection.execute("SELECT id, link, folded_name FROM studies")}


def whole(connection: Connection, study_id: int) -> Change:
    study = connection.execute("SELECT * FROM studies WHERE id = ?", (study_id,)).fetchone()
    return {"closed": study["is_closed"], **_rows(connection, study, "{study} = :study")}


def can_make_study(change: Change) -> bool:
    """A study with a link is made with all its sentences. The others gain theirs vote by vote."""
    return "items" in change or not change["study"]["link"]


def apply(connection: Connection, key: str, change: Change, firsts: dict[str, int]) -> bool:
    """False where it belongs to a study that is not there. Applying a change twice does no harm.

    `firsts` remembers each study's first comparison from call to call, since finding it reads them all.
    """
    study_id = studies(connection).get(key)
    if change.get("deleted"):
        connection.execute("DELETE FROM studies WHERE id = ?", (study_id,))
        firsts.pop(key, None)
        return True
    if study_id is None and not can_make_study(change):
        return False
    study_id = _put_study(connection, study_id, key, change["study"])
    if "closed" in change:
        connection.execute("UPDATE studies SET is_closed = ? WHERE id = ?", (change["closed"], study_id))
    undone = [(study_id, vote) for vote in change.get("undone", ())]
    connection.executemany("DELETE FROM votes WHERE study = ? AND id = ?", undone)
    if key not in firsts or "comparisons" in change:
        firsts[key] = _first_comparison(connection, study_id)
    for table in (table for table in _STUDY_OF if table in change):
        columns = [column["name"] for column in connection.execute(f"PRAGMA table_info({table})")]
        for kept in change[table]:
            row = _shifted(table, {**kept, "study": study_id}, firsts[key])
            names = [name for name in columns if name in row]
            # Replacing a rater would delete their tasks.
            verb = "REPLACE" if table in ("items", "votes") else "IGNORE"
            insert = f"INSERT OR {verb} INTO {table} ({', '.join(names)}) VALUES (:{', :'.join(names)})"
            with suppress(IntegrityError):  # A task whose rater's file was lost. Votes stand on their own.
                connection.execute(insert, row)
    return True


def _key(study: Row) -> str:
    return fingerprint(study["link"] or study["folded_name"])


def _rows(connection: Connection, study: Row, condition: str) -> Change:
    change: Change = {"study": {name: value for name, value in dict(study).items() if name != "id"}}
    first = None
    for table, study_of in _STUDY_OF.items():
        where = condition.format(table=table, study=study_of.format(row=table))
        found = connection.execute(f"SELECT * FROM {table} WHERE {where} ORDER BY rowid", {"study": study["id"]})
        if rows := [{name: value for name, value in dict(row).items() if name not in _NOT_KEPT} for row in found]:
            first = first or _first_comparison(connection, study["id"])
            change[table] = [_shifted(table, row, -first) for row in rows]
    return change


def _first_comparison(connection: Connection, study_id: int) -> int:
    """Its id, or the one that it will get. A study's comparisons are numbered in one run."""
    own, last = "SELECT min(id) FROM comparisons WHERE study = ?", "SELECT max(id) FROM comparisons"
    return int(connection.execute(f"SELECT coalesce(({own}), ({last}) + 1, 1)", (study_id,)).fetchone()[0])


def _shifted(table: str, row: dict[str, Any], by: int) -> dict[str, Any]:
    column = _COMPARISON_COLUMN.get(table)
    return {**row, column: row[column] + by} if column else row


def _put_study(connection: Connection, study_id: int | None, key: str, study: dict[str, Any]) -> int:
    if study_id is not None:
        (known,) = connection.execute("SELECT systems FROM studies WHERE id = ?", (study_id,)).fetchone()
        systems = json.dumps(json.loads(known) | json.loads(study["systems"]))
        connection.execute("UPDATE studies SET systems = ? WHERE id = ?", (systems, study_id))
        return study_id
    # Two servers each gave a study this name. One without a link is known by its name, so it keeps that.
    rename = "UPDATE studies SET name = name || ?1, folded_name = folded_name || ?1 WHERE folded_name = ?2"
    if not study["link"]:
        connection.execute(rename, (f" {key[:6]}", study["folded_name"]))
    elif connection.execute("SELECT 1 FROM studies WHERE folded_name = :folded_name", study).fetchone():
        study = study | {column: f"{study[column]} {key[:6]}" for column in ("name", "folded_name")}
    columns = ("name", "folded_name", "origin", "design", "systems", "created", "link", "is_closed")
    insert = f"INSERT INTO studies ({', '.join(columns)}) VALUES (:{', :'.join(columns)}) RETURNING id"
    return int(connection.execute(insert, study).fetchone()[0])
