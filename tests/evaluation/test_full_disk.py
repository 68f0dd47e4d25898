"""On a small disk of its own, filled to the last byte."""

import os
import shutil
import subprocess
import tarfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.studies import Rater, everything, make_study, store_at
from translator.errors import DiskFullError


@pytest.fixture
def small(tmp_path):
    (disk := tmp_path / "small").mkdir()
    if os.geteuid() or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]).returncode:
        pytest.skip("only root can mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@contextmanager
def filled(disk, but_for=0):
    with suppress(OSError):
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - but_for))
    yield
    (disk / "filler").unlink()


@pytest.mark.parametrize(("full", "but_for"), [("home", 0), ("home", 36_000), ("lasting", 0)])
def test_what_is_refused_never_happens_and_the_right_disk_is_named(small, tmp_path, command, full, but_for):
    places = {"home": tmp_path / "home", "lasting": tmp_path, full: small}
    store = store_at(places["home"], places["lasting"])
    rater = Rater(store, make_study(store))
    number, before = rater.vote("a").task.number, everything(store)
    variables = {"TRANSLATOR_HOME": places["home"], "TRANSLATOR_LASTING_FOLDER": places["lasting"]}
    with filled(small, but_for):
        for refused in (lambda: rater.vote("b", number), lambda: store.delete("study")):
            with pytest.raises(DiskFullError, match=f"{small}.* is full"):
                refused()
        assert command("study", "export", "study", "-o", tmp_path / "votes.csv", **variables).returncode == 0
        assert command("database", "backup", tmp_path / "backup" / "studies.sqlite3", **variables).returncode == 0
    for home in (places["home"], tmp_path / "wiped"):
        assert everything(store_at(home, places["lasting"])) == before
    assert everything(store_at(tmp_path / "backup")) == before
    assert "were there already" in command("study", "import", "study", tmp_path / "votes.csv", **variables).stdout
    assert rater.vote("b", number).done == 2


def test_a_database_that_has_no_room_to_be_migrated_can_be_read(small):
    with tarfile.open(Path(__file__).parent / "stored-1" / "stored.tar.xz") as archive:
        archive.extractall(small, filter="data")
    with filled(small):
        before = everything(store_at(small / "home"))
    assert (len(before), before) == (4, everything(store_at(small / "home")))


@pytest.mark.parametrize("but_for", [0, 300_000, 450_000])
def test_a_backup_that_has_no_room_leaves_the_last_one(in_sqlite, small, command, but_for):
    make_study(in_sqlite, 1_000)
    (small / "backup").write_text("SQLite format 3\0")
    with filled(small, but_for):
        assert f"The disk with {small}/backup is" in command("database", "backup", small / "backup").stderr
    assert [(path.name, path.read_text()) for path in small.iterdir()] == [("backup", "SQLite format 3\0")]
