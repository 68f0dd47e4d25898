"""A disk that is wiped, beside a folder that lasts."""

import json
import shutil
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.studies import Rater, everything, make_items, make_study, store_at, votes_of
from translator import Settings
from translator.errors import NotFoundError, StorageError
from translator.evaluation.records import Contents, Study
from translator.evaluation.storage import database, lasting
from translator.evaluation.studies.rating import Rating
from translator.evaluation.studies.store import StudyStore

MARK = b'{"format": 2, "deleted": true}'


class Space:
    def __init__(self, root):
        self.root, self.bucket, self._boots = root, root / "bucket", count()
        self.bucket.mkdir()

    def boot(self):
        """On an empty disk."""
        return store_at(self.root / f"disk-{next(self._boots)}", self.bucket)

    def files(self):
        return {path: path.read_bytes() for path in sorted(self.bucket.rglob("*.json"), key=lambda path: path.name)}


@pytest.fixture
def space(tmp_path):
    return Space(tmp_path)


def refuse(*_, **__):
    raise OSError(5, "Input/output error")


def moved(rater, store):
    rater.rating = Rating(store.database)
    return rater


def quick(*numbers):
    items = make_items(5)
    votes = votes_of(*((item.key, "visitor", "good", "poor", "a") for item in items))
    return Contents(Study("quick-votes", "quick"), [items[n] for n in numbers], [votes[n] for n in numbers])


def test_a_rater_goes_on_where_they_were_and_an_undo_stays_undone(space):
    store = space.boot()
    make_study(store, name="earlier")
    rater = Rater(store, make_study(store, 12, per_rater=12))
    for choice in "aba":
        rater.vote(choice, comment="très bien\n", tags_a=("gender",))
    before = space.files()
    task = rater.rating.undo(rater.link, rater.token, 3).task
    assert before.items() < space.files().items()

    rebuilt = space.boot()
    assert everything(rebuilt) == everything(store)
    assert [vote.choice for vote in rebuilt.load("study").votes] == ["a", "b"]
    assert moved(rater, rebuilt).standing.task == task
    rater.finish()
    firsts = [vote.item for vote in space.boot().load("study").votes if vote.kind == "first"]
    assert len(firsts) == len(set(firsts)) > 8


def test_deleting_a_study_erases_its_files_and_no_others(space):
    store = space.boot()
    store.add(quick(0))
    others = space.files()
    Rater(store, make_study(store)).vote("a")
    store.delete("study")
    assert list(space.files().values()) == [*others.values(), MARK]
    assert list(everything(space.boot())) == ["quick-votes"]


def test_an_erasing_that_fails_leaves_the_study_deleted_and_is_finished_at_the_next_start(space, monkeypatch):
    store = space.boot()
    Rater(store, make_study(store)).vote("a")
    with monkeypatch.context() as broken:
        broken.setattr(Path, "unlink", refuse)
        assert "Deleted study, but its texts stay" in store.delete("study")
    assert (store.summaries(), space.boot().summaries(), list(space.files().values())) == ([], [], [MARK])


def test_no_other_disk_brings_a_deleted_study_back_but_quick_votes_begin_anew(space):
    old = space.boot()
    rater = Rater(old, make_study(old))
    old.add(quick(0))
    new = space.boot()
    for name in ("study", "quick-votes"):
        new.delete(name)
    rater.vote("a", comment="secret")
    new.add(quick(1))
    for server in (store_at(old.database.path.parent, space.bucket), space.boot()):
        assert [(summary.name, summary.votes) for summary in server.summaries()] == [("quick-votes", 1)]
    assert b"secret" not in b"".join(space.files().values())


def test_a_vote_on_the_old_server_does_not_open_a_closed_study(space):
    old = space.boot()
    rater = Rater(old, make_study(old))
    space.boot().set_closed("study", True)
    rater.vote("a")
    assert space.boot().summary("study").is_closed


def test_quick_votes_of_a_disk_and_of_the_folder_are_both_kept(space, tmp_path):
    for number in (0, 1):
        store_at(tmp_path / f"plain-{number}").add(quick(number))
        joined = store_at(tmp_path / f"plain-{number}", space.bucket)
    assert joined.summary("quick-votes").votes == space.boot().summary("quick-votes").votes == 2


def test_a_rater_finishes_though_one_of_their_files_was_lost(space):
    store = space.boot()
    rater = Rater(store, make_study(store, per_rater=20))
    for choice in "abab":
        rater.vote(choice)
    list(space.files())[-3].unlink()
    moved(rater, space.boot()).finish()
    assert len(space.boot().load("study").votes) == rater.standing.total


def test_a_vote_that_the_folder_does_not_take_is_not_acknowledged_and_can_be_cast_again(space, monkeypatch):
    store = space.boot()
    rater = Rater(store, make_study(store))
    number, files = rater.standing.task.number, space.files()

    with monkeypatch.context() as broken:
        broken.setattr(lasting.os, "fsync", refuse)
        with pytest.raises(StorageError, match="Input/output"):
            rater.vote("a", number)
    assert (store.load("study").votes, space.files()) == ([], files)
    rater.vote("b", number)
    assert [vote.choice for vote in space.boot().load("study").votes] == ["b"]


def test_half_a_file_is_passed_over_and_a_lost_one_costs_no_later_vote(space):
    store = space.boot()
    rater = Rater(store, make_study(store))
    joining = list(space.files())[-1]
    for choice in "ab":
        rater.vote(choice)
    joining.unlink()
    last = list(space.files())[-1]
    last.write_bytes(last.read_bytes()[:-20])
    (last.parent / ".DS_Store").write_bytes(b"\0")
    assert [vote.choice for vote in space.boot().load("study").votes] == ["a"]


def test_a_newer_format_and_a_missing_mount_are_refused(space, tmp_path):
    make_study(space.boot())
    (path,) = space.files()
    path.write_text(json.dumps({"format": 3}))
    with pytest.raises(StorageError, match="format 3"):
        space.boot()
    with pytest.raises(StorageError, match="no folder"):
        store_at(tmp_path / "home", tmp_path / "unmounted")


def test_what_was_stored_or_changed_without_the_folder_is_written_to_it(space, tmp_path):
    plain = store_at(tmp_path / "home")
    rater = Rater(plain, make_study(plain))
    rater.vote("a")
    make_study(plain, name="doomed")
    store_at(tmp_path / "home", space.bucket)
    assert everything(space.boot()) == everything(plain)

    rater.rating.undo(rater.link, rater.token, 1)
    plain.delete("doomed")
    store_at(tmp_path / "home", space.bucket)
    assert everything(space.boot()) == everything(plain)
    assert (list(everything(plain)), plain.load("study").votes) == (["study"], [])


def test_a_blank_folder_deletes_nothing(space):
    store = space.boot()
    Rater(store, make_study(store)).vote("a")
    shutil.rmtree(space.bucket / "studies")
    store_at(store.database.path.parent, space.bucket)
    assert len(space.boot().load("study").votes) == 1


def test_the_old_server_may_take_votes_while_the_new_one_starts(space, monkeypatch):
    monkeypatch.setattr(database, "_LOOK_SECONDS", 1e6)
    old = space.boot()
    link = make_study(old)
    new = space.boot()
    for number, server in enumerate((old, new)):
        Rater(server, link, seed=number).vote("a")
        server.add(quick(number))
        make_study(server, name="twin")
    assert len(new.load("study").votes) == 1
    new.database._next_look = 0
    for server in (new, space.boot()):
        assert sorted(summary.votes for summary in server.summaries()) == [0, 0, 2, 2]
        with closing(sqlite3.connect(server.database.path)) as connection:
            assert connection.execute("SELECT count(*), sum(raters) FROM comparisons").fetchone() == (60, 4)


def test_on_a_space_without_the_folder_nothing_is_stored_and_the_owner_is_told_why(tmp_path, monkeypatch):
    monkeypatch.setenv("SPACE_ID", "someone/translator")
    with pytest.raises(StorageError, match="TRANSLATOR_LASTING_FOLDER"):
        make_study(StudyStore.of(Settings(home=tmp_path)))


ACTIONS = ("join", "vote", "vote", "vote", "undo", "quick", "close", "delete", "wipe")


@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 4)), min_size=8, max_size=25))
def test_whatever_was_done_a_rebuilt_database_is_the_same(tmp_path_factory, actions):
    space = Space(tmp_path_factory.mktemp("space"))
    store = space.boot()
    raters = [Rater(store, make_study(store, 8))]
    for action, number in actions:
        rater = moved(raters[number % len(raters)], store)
        if action == "join":
            raters.append(Rater(store, rater.link, seed=number))
        elif action == "vote" and rater.standing.task:
            rater.vote("ab"[number % 2])
        elif action == "undo":
            rater.rating.undo(rater.link, rater.token, rater.standing.done)
        elif action == "quick":
            store.add(quick(number))
        elif action == "close":
            store.set_closed("study", True)
            assert space.boot().summary("study").is_closed
            store.set_closed("study", False)
        elif action == "delete":
            store.delete("study")
            with pytest.raises(NotFoundError):
                space.boot().load("study")
            raters = [Rater(store, make_study(store, 8))]
        elif action == "wipe":
            before, store = everything(store), space.boot()
            assert everything(store) == before
    standings = [moved(rater, store).standing for rater in raters]
    rebuilt = space.boot()
    assert everything(rebuilt) == everything(store)
    assert [moved(rater, rebuilt).standing for rater in raters] == standings
