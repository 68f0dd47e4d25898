"""The owner's slow work. It goes on when the page is closed, and every server shows it and can cancel it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace

from translator.cancellation import Cancellation
from translator.errors import NotFoundError, StorageError, as_translator_error
from translator.evaluation.storage import jobs
from translator.evaluation.storage.database import Database
from translator.evaluation.storage.jobs import Job
from translator.progress import Progress, Report

Work = Callable[[Report, Cancellation], str]  # Returns what the page needs to show its result.
_HEARTBEAT_SECONDS = 1


class Jobs:
    """Of one kind, which this server does one at a time."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database, self._kind, self._turn = database, kind, threading.Lock()
        self._own: dict[str, tuple[Job, Cancellation]] = {}  # Until their end is saved.

    def __len__(self) -> int:
        """How many this server has yet to finish."""
        return len(self._own)

    def start(self, title: str, work: Work) -> Job:
        job, cancellation, ended = Job(self._kind, title), Cancellation(), threading.Event()
        with self._database.write(must_last=False) as transaction:
            jobs.forget_old(transaction)
            jobs.save(transaction, job)
        self._own[job.id] = job, cancellation
        threading.Thread(target=self._run, args=(job, work, cancellation, ended), daemon=True).start()
        threading.Thread(target=self._keep_saved, args=(job, cancellation, ended), daemon=True).start()
        return job

    def recent(self) -> list[Job]:
        """The newest first."""
        own = {job.id: job for job, _ in list(self._own.values())}
        with self._database.read() as transaction:
            stored = jobs.recent(transaction, self._kind)
        return [job if job.is_cancelled else replace(own.get(job.id, job)) for job in stored]

    def unfinished(self) -> list[Job]:
        """Those that run, and those that failed and were not dismissed."""
        return [job for job in self.recent() if job.result is None and not job.is_cancelled]

    def find(self, job_id: str) -> Job:
        if job := next((job for job in self.recent() if job.id == job_id), None):
            return job
        raise NotFoundError("Work is listed for a day, and this is older. What it made is on the first page.")

    def cancel(self, job_id: str) -> None:
        if own := self._own.get(job_id):
            own[1].cancel()
        with self._database.write(must_last=False) as transaction:
            jobs.cancel(transaction, job_id)

    def interrupt(self) -> None:
        """For a server that is stopping."""
        for job, cancellation in list(self._own.values()):
            job.error = jobs.INTERRUPTED if job.is_running else job.error
            cancellation.cancel()
            with suppress(StorageError):
                self._save(job)

    def _run(self, job: Job, work: Work, cancellation: Cancellation, ended: threading.Event) -> None:
        def report(progress: Progress) -> None:
            job.progress = progress

        with self._turn:
            try:
                cancellation.check()
                report(Progress("Getting ready"))
                job.result = work(report, cancellation)
            except CancelledError:
                pass
            except Exception as error:
                job.error = str(as_translator_error(error))
        ended.set()

    def _keep_saved(self, job: Job, cancellation: Cancellation, ended: threading.Event) -> None:
        while True:
            is_last = ended.wait(_HEARTBEAT_SECONDS)
            try:
                if self._save(job):
                    cancellation.cancel()
            except StorageError:
                time.sleep(_HEARTBEAT_SECONDS)
                continue
            if is_last:
                del self._own[job.id]
                return

    def _save(self, job: Job) -> bool:
        with self._database.write(must_last=False) as transaction:
            return jobs.save(transaction, job)
