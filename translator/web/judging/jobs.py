"""The owner's slow work. It goes on when the page is closed, one job at a time, and is kept in memory only."""

import secrets
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from translator.cancellation import Cancellation
from translator.errors import NotFoundError, as_translator_error
from translator.progress import Progress, Report

Result = TypeVar("Result")
_KEPT = 20


@dataclass
class Job(Generic[Result]):
    title: str
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    progress: Progress = field(default_factory=lambda: Progress("Waiting for its turn"))
    result: Result | None = None
    error: str | None = None
    cancellation: Cancellation = field(default_factory=Cancellation)

    @property
    def is_running(self) -> bool:
        return self.result is None and self.error is None and not self.cancellation.is_cancelled

    def report(self, progress: Progress) -> None:
        self.progress = progress


class Jobs(Generic[Result]):
    def __init__(self) -> None:
        self.recent: list[Job[Result]] = []  # The newest first.
        self._turn, self._listing = threading.Lock(), threading.Lock()

    def start(self, title: str, work: Callable[[Report, Cancellation], Result]) -> Job[Result]:
        job: Job[Result] = Job(title)
        with self._listing:
            self.recent = [job, *(old for place, old in enumerate(self.recent) if place < _KEPT or old.is_running)]
        threading.Thread(target=self._run, args=(job, work), daemon=True).start()
        return job

    def find(self, job_id: str) -> Job[Result]:
        if job := next((job for job in self.recent if job.id == job_id), None):
            return job
        raise NotFoundError("This work is no longer in memory. A study that was finished is under Studies.")

    def _run(self, job: Job[Result], work: Callable[[Report, Cancellation], Result]) -> None:
        with self._turn:
            try:
                job.cancellation.check()
                job.report(Progress("Getting ready"))
                job.result = work(job.report, job.cancellation)
            except CancelledError:
                pass
            except Exception as error:
                job.error = str(as_translator_error(error))
