"""What 0.2.0 stored opens whole. `stored-1/` was written by that release, with what it read back from it."""

import json
import signal
import sqlite3
import subprocess
import sys
import tarfile
from collections import Counter
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support.studies import Rater, everything, make_study, store_at
from translator.errors import StorageError
from translator.evaluation.files.imports import read_judgements
from translator.evaluation.storage import coverage, schema
from translator.evaluation.storage.database import FILE_NAME, Database
from translator.evaluation.studies import copying
from translator.evaluation.studies.answers import Answer
from translator.evaluation.studies.rating import Rating
from translator.evaluation.studies.store import StudyStore

KILLED_MIDWAY = """
import os, pathlib, signal, sys
import sqlalchemy as sa
from translator.evaluation.storage.database import Database

@sa.event.listens_for(sa.Engine, "before_cursor_execute")
def kill(connection, cursor, statement, *_):
    cursor.execute("PRAGMA cache_size = 1")  # So that its work reaches the disk as it goes.
    if sys.argv[2] in statement:
        os.kill(os.getpid(), signal.SIGKILL)

with Database(pathlib.Path(sys.argv[1])).read():
    pass
"""


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.setattr(coverage, "HOLD_SECONDS", 10**10)  # As if its raters had only just been there.
    with tarfile.open(Path(__file__).parent / "stored-1" / "stored.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    return tmp_path / "old"


def is_within(then, now):
    """Records may have gained fields since."""
    if isinstance(then, dict):
        return all(is_within(value, now[key]) for key, value in then.items())
    if isinstance(then, list):
        return len(then) == len(now) and all(map(is_within, then, now))
    return then == now


def check_is_whole(store, old):
    expected = json.loads((old / "expected.json").read_text())
    assert [summary.name for summary in store.summaries()] == list(expected["studies"])
    for name, then in expected["studies"].items():
        assert is_within(then, {"summary": asdict(store.summary(name)), **asdict(store.load(name))})
    store.set_closed("été", False)
    rating = Rating(store.database)
    for place in expected["places"]:
        standing = rating.standing(place["link"], place["token"])
        assert is_within(place["standing"] or {"done": 0}, asdict(standing))
        while standing.task:
            standing = rating.vote(place["link"], place["token"], Answer(number=standing.task.number, choice="a"))
    firsts = [vote for vote in store.load("study").votes if vote.kind == "first"]
    assert len({(vote.rater, vote.comparison) for vote in firsts}) == len(firsts) == 50
    assert Counter(Counter(vote.comparison for vote in firsts).values()) == {1: 22, 2: 14}


@pytest.mark.parametrize(("home", "lasting"), [("home", None), ("home", "lasting"), ("wiped", "lasting")])
def test_a_database_and_a_lasting_folder_open_whole_and_raters_go_on(old, home, lasting):
    check_is_whole(store := store_at(old / home, lasting and old / lasting), old)
    if lasting:
        assert store_at(old / "wiped again", old / lasting).load("study") == store.load("study")


def test_they_move_to_postgres_whole(old, in_postgres):
    copying.move(Database(old / "home" / FILE_NAME), in_postgres.database)
    check_is_whole(in_postgres, old)


def test_a_copy_of_the_old_file_is_a_backup(old, store):
    before = (path := old / "home" / FILE_NAME).read_bytes()
    copying.restore(path, store.database)
    check_is_whole(store, old)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["votes.csv", "votes.jsonl"])
def test_an_export_imports_whole(old, store, name):
    with (old / name).open("rb") as stream:
        store.add(read_judgements("study", name, stream))
    then = json.loads((old / "expected.json").read_text())["studies"]["study"]
    assert is_within({part: then[part] for part in ("items", "votes")}, asdict(store.load("study")))


@pytest.mark.parametrize("statement", ["DROP TABLE old_tasks", "PRAGMA user_version ="])
def test_a_migration_that_is_killed_leaves_the_old_data(old, statement):
    def dump():
        with closing(sqlite3.connect(old / "home" / FILE_NAME)) as connection:
            return connection.execute("PRAGMA user_version").fetchone(), list(connection.iterdump())

    before = dump()
    killed = subprocess.run([sys.executable, "-c", KILLED_MIDWAY, old / "home" / FILE_NAME, statement])
    assert (killed.returncode, dump()) == (-signal.SIGKILL, before)
    check_is_whole(store_at(old / "home"), old)


def test_a_migrated_database_has_the_schema_of_a_new_one(old, in_sqlite):
    def described(store):
        with store.database.read() as transaction:
            run, found = transaction.connection.exec_driver_sql, {}
            for table in sa.inspect(transaction.connection).get_table_names():
                columns = [(c.name, c.pk, bool(c.notnull or c.pk)) for c in run(f"PRAGMA table_info({table})")]
                indexes = run(f"PRAGMA index_list({table})").all()
                keys = {(i.unique, *(c.name for c in run(f"PRAGMA index_info({i.name})"))) for i in indexes}
                found[table] = columns, keys, {(k.table, k.on_delete) for k in run(f"PRAGMA foreign_key_list({table})")}
            return found

    assert described(store_at(old / "home")) == described(in_sqlite)


def test_postgres_is_migrated_too(in_postgres, database_url):
    standing = (rater := Rater(in_postgres, make_study(in_postgres))).vote("a")
    before = everything(in_postgres)
    added = {"studies": "is_published", "items": "document columns", "votes": "assessment_a assessment_b"}
    added |= {"comparisons": "pair block", "raters": "pairs", "tasks": "block"}
    with in_postgres.database.write() as transaction:
        run = transaction.connection.exec_driver_sql
        for table, columns in added.items():
            run(f"ALTER TABLE {table} {', '.join(f'DROP COLUMN {column}' for column in columns.split())}")
        run("CREATE INDEX comparisons_by_need ON comparisons (study); UPDATE alembic_version SET version_num = '2'")
    with closing(Database(database_url)) as database:
        assert (everything(StudyStore(database)), rater.standing) == (before, standing)


def test_data_of_a_newer_release_is_refused_by_name_also_by_a_server_that_is_running(store, request):
    make_study(store)
    with store.database.write() as transaction:
        transaction.connection.exec_driver_sql("UPDATE alembic_version SET version_num = '77'")
    anew = Database(store.database.path or request.getfixturevalue("database_url"))
    for database in (store.database, anew):
        with pytest.raises(
            StorageError, match=f"schema version 77, and this release reads up to {schema.VERSION}. Upg"
        ):
            StudyStore(database).summaries()
    anew.close()
