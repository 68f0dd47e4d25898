"""The owner's slow work, as every server sees it. The one that does it saves its state every so often."""

import json
import secrets
import time
from dataclasses import asdict, dataclass, field, replace

import sqlalchemy as sa

from translator.evaluation.storage import statements
from translator.evaluation.storage.tables import jobs
from translator.evaluation.storage.transaction import Transaction
from translator.progress import Progress

SILENT_SECONDS = 30  # After this, its server is taken to have died.
INTERRUPTED = "The server stopped before it was done. Start it again."
_KEPT_SECONDS = 24 * 3_600


@dataclass
class Job:
    kind: str
    title: str
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    started: float = field(default_factory=time.time)
    progress: Progress = field(default_factory=lambda: Progress("Waiting for its turn"))
    result: str | None = None
    error: str | None = None
    is_cancelled: bool = False

    @property
    def is_running(self) -> bool:
        return self.result is None and self.error is None and not self.is_cancelled


def save(transaction: Transaction, job: Job) -> bool:
    """Returns whether the owner has cancelled it."""
    row = {**vars(job), "progress": json.dumps(asdict(job.progress)), "heartbeat": time.time()}
    statements.insert(transaction.connection, jobs, [row], "keep")
    update = sa.update(jobs).filter_by(id=job.id).values(row | {"is_cancelled": jobs.c.is_cancelled})
    return bool(transaction.connection.execute(update.returning(jobs.c.is_cancelled)).scalar())


def cancel(transaction: Transaction, job_id: str) -> None:
    transaction.connection.execute(sa.update(jobs).filter_by(id=job_id).values(is_cancelled=True))


def forget_old(transaction: Transaction) -> None:
    transaction.connection.execute(sa.delete(jobs).where(jobs.c.heartbeat < time.time() - _KEPT_SECONDS))


def recent(transaction: Transaction, kind: str) -> list[Job]:
    """The newest first."""
    query = sa.select(jobs).where(jobs.c.kind == kind, jobs.c.heartbeat > time.time() - _KEPT_SECONDS)
    return [_job(**row._asdict()) for row in transaction.connection.execute(query.order_by(jobs.c.started.desc()))]


def _job(progress: str, heartbeat: float, **row: object) -> Job:
    job = Job(progress=Progress(**json.loads(progress)), **row)  # type: ignore[arg-type]
    return replace(job, error=INTERRUPTED) if job.is_running and heartbeat < time.time() - SILENT_SECONDS else job
