"""Each `Jobs` stands for a server."""

import threading
from concurrent.futures import Future

import pytest

from deploy.services import wait_until
from translator.errors import InputError
from translator.evaluation.storage import jobs as stored
from translator.evaluation.storage.database import Database
from translator.progress import Progress
from translator.web.judging import jobs
from translator.web.judging.jobs import Jobs


@pytest.fixture(params=["sqlite", "postgres"])
def servers(request, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "_HEARTBEAT_SECONDS", 0.02)
    database = Database(tmp_path / "file" if request.param == "sqlite" else request.getfixturevalue("database_url"))
    yield (both := [Jobs(database, "studies") for _ in range(2)])
    wait_until(lambda: not any(both), "the jobs to end")
    database.close()


def endless(report, cancellation):
    report(Progress("Translating", 1, 9))
    cancellation.wait_for(Future())


def test_another_server_shows_a_job_and_cancels_it_and_the_next_gets_its_turn(servers):
    here, there = servers
    first = here.start("first", endless)
    wait_until(lambda: there.find(first.id).progress.done == 1, "its progress")
    second = here.start("second", lambda *_: "made")
    assert [(job.title, job.is_running) for job in there.unfinished()] == [("second", True), ("first", True)]
    there.cancel(first.id)
    wait_until(lambda: not here, "both to end")
    assert (there.find(second.id).result, there.unfinished()) == ("made", [])


def test_a_failure_is_listed_until_it_is_dismissed(servers):
    def fail(*_):
        raise InputError("No such column.")

    here, there = servers
    job = here.start("study", fail)
    wait_until(lambda: not here, "it to end")
    assert [job.error for job in there.unfinished()] == ["No such column."]
    there.cancel(job.id)
    assert here.unfinished() == []


def test_a_job_whose_server_falls_silent_or_stops_says_so(servers, monkeypatch):
    (here, there), release = servers, threading.Event()
    job = here.start("study", lambda report, cancellation: release.wait() and endless(report, cancellation))
    with monkeypatch.context() as later:
        later.setattr(stored, "SILENT_SECONDS", -1)
        assert (here.find(job.id).error, there.find(job.id).error) == (None, stored.INTERRUPTED)
    here.interrupt()
    assert there.find(job.id).error == stored.INTERRUPTED
    release.set()
