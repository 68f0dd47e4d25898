"""The owner's slow work. It goes on when the page is closed, one job at a time, and is kept in memory only."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from translator.errors import NotFoundError, TranslatorError
from translator.progress import Progress, Report
from translator.running import internal_error

Result = TypeVar("Result")
_KEPT = 20


class _CancelledError(Exception):
    pass


@dataclass
class Job(Generic[Result]):
    title: str
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    progress: Progress = field(default_factory=lambda: Progress("Waiting for its turn"))
    result: Result | None = None
    error: str | None = None
    is_cancelled: bool = False

    @property
    def is_running(self) -> bool:
        return self.result is None and self.error is None and not self.is_cancelled

    def report(self, progress: Progress) -> None:
        if self.is_cancelled:
            raise _CancelledError
        self.progress = progress


class Jobs(Generic[Result]):
    def __init__(self) -> None:
        self.recent: list[Job[Result]] = []  # The newest first.
        self._turn, self._listing = threading.Lock(), threading.Lock()

    def start(self, title: str, work: Callable[[Report], Result]) -> Job[Result]:
        job: Job[Result] = Job(title)
        with self._listing:
            self.recent = [job, *(old for place, old in enumerate(self.recent) if place < _KEPT or old.is_running)]
        threading.Thread(target=self._run, args=(job, work), daemon=True).start()
        return job

    def find(self, job_id: str) -> Job[Result]:
        if job := next((job for job in self.recent if job.id == job_id), None):
            return job
        raise NotFoundError("This work is no longer in memory. A study that was finished is under Studies.")

    def _run(self, job: Job[Result], work: Callable[[Report], Result]) -> None:
        with self._turn:
            try:
                job.report(Progress("Getting ready"))
                job.result = work(job.report)
            except _CancelledError:
                pass
            except Exception as error:
                job.error = str(error if isinstance(error, TranslatorError) else internal_error(error))
