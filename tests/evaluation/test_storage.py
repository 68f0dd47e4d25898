"""What holds for a database whatever is in it: on SQLite, on PostgreSQL, and between the two."""

import json
import sqlite3
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import psycopg
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.studies import Rater, everything, make_items, make_study, store_at, votes_of
from translator.errors import InputError, NotFoundError, StorageError
from translator.evaluation import reporting
from translator.evaluation.kept_scores import KeptScores
from translator.evaluation.metrics import score_systems
from translator.evaluation.records import Contents, Item, Study
from translator.evaluation.scoring import Evaluation, RouteScore
from translator.evaluation.storage.database import Database
from translator.evaluation.studies import copying
from translator.evaluation.studies.rating import Rating
from translator.evaluation.studies.store import StudyStore


@pytest.fixture(scope="module")
def evaluation():
    scores = score_systems({"direct": ["le chat dort"]}, ["le chien dort"], "fr")["direct"]
    return Evaluation("set", [RouteScore("de", "fr", "direct", scores, {"steps": [{"model": "m"}]})], ["A note."])


def quick(model, number):
    item = make_items(3)[number]
    votes = [replace(vote, id=f"q{number}") for vote in votes_of((item.key, "visitor", "good", "poor", "a"))]
    return Contents(Study("quick-votes", "quick", systems={"good": {"steps": [{"model": model}]}}), [item], votes)


def test_raters_at_once_are_all_counted_and_dealt_evenly(store):
    link = make_study(store, 48, per_rater=6, overlap=0, checks=0, repeats=0)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda seed: Rater(store, link, seed=seed).finish(), range(8)))
    assert list(Counter(vote.item for vote in store.load("study").votes).values()) == [1] * 48


def test_the_same_thing_sent_by_many_at_once_happens_once(store):
    def at_once(work):
        def attempt(_):
            with suppress(InputError):
                return work()

        with ThreadPoolExecutor(6) as threads:
            return list(filter(None, threads.map(attempt, range(6))))

    (link,) = at_once(lambda: make_study(store))
    rater = Rater(store, link)
    assert len({standing.task for standing in at_once(lambda: rater.standing)}) == 1
    assert len(set(at_once(lambda: rater.vote("a", 1)))) == 1
    assert sorted(added.added for added in at_once(lambda: store.add(quick("m", 0)))) == [0] * 5 + [1]
    assert [summary.votes for summary in store.summaries()] == [1, 1]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("\0\1\2aB é%'\\\U0001f600", max_size=4), min_size=1, max_size=8, unique=True))
def test_any_text_comes_back_as_it_was_and_in_the_same_order(store, texts):
    items = [Item(text, "de", "fr", text, text, {"x": text, "y": ""}) for text in sorted(texts)]
    votes = votes_of(*((text, text, "x", "y", "a", {"comment": text, "seconds": 0.1}) for text in texts))
    store.add(contents := Contents(Study("any", "quick"), items, votes))
    assert store.load("any") == contents
    store.delete("any")


def test_bleu_and_chrf_are_worked_out_once_and_go_with_their_study(store, monkeypatch):
    calls = []
    monkeypatch.setattr(reporting, "score_apart", lambda *given: calls.append(given) or score_systems(*given))
    for system, best in (("good", "good"), ("poor", "poor")):
        items = [replace(item, reference=item.outputs[system]) for item in make_items(12)]
        store.create(Contents(Study("study", "own"), items))
        first, second = (reporting.Reports(store).report("study") for _ in range(2))
        assert (first, [row.system for row in first.automatic if row.scores.chrf == 100]) == (second, [best])
        store.delete("study")
    assert len(calls) == 2


def test_scores_are_kept_until_they_are_deleted(store, evaluation):
    scores_id = (kept := KeptScores(store.database)).add("Été", evaluation)
    assert ([stored.title for stored in kept.listed()], kept.load(scores_id)[1]) == (["Été"], evaluation)
    kept.delete(scores_id)
    with pytest.raises(NotFoundError):
        kept.load(scores_id)


def test_scores_outlast_a_wiped_disk_in_the_lasting_folder(tmp_path, evaluation):
    def boot(disk, lasting=tmp_path):
        return KeptScores(store_at(tmp_path / disk, lasting).database)

    earlier = boot("first", None).add("earlier", evaluation)
    later, doomed = (boot("first").add(title, evaluation) for title in ("later", "doomed"))
    boot("second").delete(doomed)
    assert {stored.id for stored in boot("third").listed()} == {earlier, later}
    assert boot("third").load(later)[1] == evaluation


def test_a_backup_restores_links_raters_and_scores_and_counts_nothing_twice(store, evaluation, tmp_path):
    rater = Rater(store, make_study(store))
    store.add(quick("m", 0))
    KeptScores(store.database).add("scores", evaluation)
    standing, before = rater.vote("a"), everything(store)
    copying.back_up(store.database, backup := tmp_path / "backups" / "one.sqlite3")
    saved = backup.read_bytes()
    for name in before:
        store.delete(name)
    assert [copied.votes.added for copied in copying.restore(backup, store.database)] == [1, 1]
    assert (everything(store), rater.standing) == (before, standing)
    rater.rating.undo(rater.link, rater.token, 1)
    rater.vote("b")
    store.set_closed("study", True)
    before = everything(store)
    assert [copied.votes.differing for copied in copying.restore(backup, store.database)] == [1, 0]
    assert (everything(store), len(KeptScores(store.database).listed())) == (before, 1)
    assert (list(backup.parent.iterdir()), backup.read_bytes()) == ([backup], saved)


def test_a_restore_brings_back_no_undone_vote_and_none_that_its_rater_went_on_without(store, tmp_path):
    link = make_study(store, 30, checks=0, repeats=0)
    undoing, parting, resting = (Rater(store, link, name) for name in ("undoing", "parting", "resting"))
    for rater in (undoing, parting, resting):
        rater.vote("a")
    copying.back_up(store.database, tmp_path / "older")
    for rater in (resting, resting, parting, parting, undoing):
        rater.vote("a")
    copying.back_up(store.database, tmp_path / "newer")
    store.delete("study")
    copying.restore(tmp_path / "older", store.database)
    parting.vote("b")
    undoing.rating.undo(link, undoing.token, 1)
    (copied,) = copying.restore(tmp_path / "newer", store.database)
    assert (undoing.standing.done, resting.standing.done, parting.standing.done, copied.left_out) == (0, 3, 2, 2)
    for rater in (undoing, parting, resting):
        rater.finish()
    assert set(Counter((vote.rater, vote.item) for vote in store.load("study").votes).values()) == {1}


def test_a_restore_waits_for_no_study_but_its_own(in_postgres, in_sqlite, tmp_path):
    make_study(in_sqlite)
    in_postgres.add(quick("m", 0))
    with ThreadPoolExecutor() as threads, in_postgres.database.write() as voting:
        voting.study_named("quick-votes")
        assert threads.submit(copying.restore, in_sqlite.database.path, in_postgres.database).result(30)


def test_one_command_moves_a_home_beside_what_postgres_has(in_sqlite, in_postgres, database_url, command):
    rater, other = Rater(in_sqlite, make_study(in_sqlite)), make_study(in_postgres)
    standing = rater.vote("a")
    in_sqlite.add(quick("old weights", 0))
    in_postgres.add(quick("new weights", 1))
    before = everything(in_sqlite)
    assert "TRANSLATOR_DATABASE_URL" in command("database", "move").stderr
    assert "database move" in command("study", "list", TRANSLATOR_DATABASE_URL=database_url).stderr
    moved = command("database", "move", TRANSLATOR_DATABASE_URL=database_url)
    assert (moved.returncode, moved.stdout.count("since another study has its name: Added 1 votes.")) == (0, 2)
    listed = command("study", "list", "--json", TRANSLATOR_DATABASE_URL=database_url)
    assert ({study["link"] for study in json.loads(listed.stdout)}, listed.stderr) == (
        {None, f"/rate/{rater.link}", f"/rate/{other}"},
        "",
    )
    for vote in (lambda: rater.vote("b", 2), lambda: in_sqlite.add(quick("old weights", 2))):
        with pytest.raises(StorageError, match="have moved to the database test_"):
            vote()
    rater.rating = Rating(in_postgres.database)
    assert rater.standing == standing
    rater.finish()
    (backup,) = in_sqlite.database.path.parent.glob("before-move-*")
    assert everything(StudyStore(Database(backup))) == before


def test_a_backup_never_replaces_the_database_and_only_a_backup_is_restored(in_sqlite, command, tmp_path):
    make_study(in_sqlite)
    (tmp_path / "votes.csv").write_text("record,format\n" * 99)
    assert "the database itself" in command("database", "backup", in_sqlite.database.path).stderr
    assert "not a database" in command("database", "restore", tmp_path / "votes.csv").stderr
    assert "is no backup" in command("database", "backup", tmp_path / "votes.csv").stderr
    assert "no studies" in command("database", "backup", tmp_path / "good", TRANSLATOR_HOME=tmp_path / "typo").stderr
    assert "no file" in command("database", "restore", tmp_path / "none").stderr
    assert list(everything(in_sqlite)) == ["study"]


def test_deleting_a_study_leaves_none_of_its_text_in_sqlite(in_sqlite):
    Rater(in_sqlite, make_study(in_sqlite), "Kim").finish(comment="a remark")
    with closing(sqlite3.connect(in_sqlite.database.path)) as held_open:
        assert held_open.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        in_sqlite.add(replace(in_sqlite.load("study"), study=Study("copy", "own")))
        for name in ("copy", "study"):
            in_sqlite.delete(name)
        stored = b"".join(path.read_bytes() for path in in_sqlite.database.path.parent.iterdir())
    assert [text for text in (b"Satz", b"Kim", b"remark") if text in stored] == []


def test_a_damaged_file_is_refused_and_left_alone(in_sqlite):
    make_study(in_sqlite)
    assert in_sqlite.database.path.stat().st_mode & 0o077 == 0
    in_sqlite.database.path.write_bytes(b"damaged" * 999)
    with pytest.raises(StorageError, match="not a database"):
        make_study(in_sqlite)
    assert in_sqlite.database.path.read_bytes() == b"damaged" * 999


def test_postgres_is_used_again_after_it_has_cut_every_connection(in_postgres, database_url):
    rater = Rater(in_postgres, make_study(in_postgres))
    with psycopg.connect(database_url) as connection:
        others = "datname = current_database() AND pid != pg_backend_pid()"
        assert connection.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}").fetchall()
    assert rater.vote("a").done == 1


def test_a_wrong_setting_names_its_cause_and_never_the_password(postgres, command, tmp_path, monkeypatch):
    def refusal(url, **more):
        result = command("study", "list", TRANSLATOR_DATABASE_URL=url, **more)
        assert (result.returncode, "hunter" in result.stderr) == (2, False)
        return result.stderr

    absent = postgres.url("absent").replace("@", ":hunter@")
    assert '"absent" does not exist' in refusal(absent.replace("postgresql", "postgres"))
    assert "is in LATIN1" in refusal(postgres.create("latin", "ENCODING LATIN1 TEMPLATE template0"))
    assert "takes the place of" in refusal(absent, TRANSLATOR_LASTING_FOLDER=tmp_path)
    for wrong in (
        "hunter",
        "mysql://a:hunter@localhost/b",
        *(absent.replace("hunter", f"a@{bit}hunter") for bit in ("", "b/", "b?")),
    ):
        assert "must look like" in refusal(wrong)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert ".[postgres]" in refusal(absent)
