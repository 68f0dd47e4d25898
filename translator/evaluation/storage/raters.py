"""A study's raters, and the tasks that they were dealt."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal

import sqlalchemy as sa

from translator.evaluation.records import Choice, Side, VoteKind
from translator.evaluation.storage.study import STUDY_ID, StoredStudy
from translator.evaluation.storage.tables import raters, tasks, votes


@dataclass(frozen=True)
class Task:
    number: int  # Among the rater's, from 1.
    comparison: int
    item: str
    kind: VoteKind
    system_a: str
    system_b: str
    damaged_side: Side | Literal[""] = ""
    damaged_text: str = ""
    block: int | None = None  # The same for the sentences of a document that were dealt together.


History = dict[Task, Choice | Literal[""] | None]  # In order, each with its vote's choice, or None if it has no vote.


_RATER = sa.select(raters.c.id, raters.c.name, raters.c.pairs, raters.c.schedule).where(
    raters.c.study == STUDY_ID, raters.c.token_hash == sa.bindparam("token_hash")
)
# Not joined: until PostgreSQL has statistics on a new study, it would read all its votes for each task.
_CHOICES = sa.select(votes.c.id, votes.c.choice).filter_by(study=STUDY_ID, rater=sa.bindparam("rater"))
_TASKS = (
    sa.select(*(tasks.c[field.name] for field in fields(Task)))
    .filter_by(rater=sa.bindparam("rater"))
    .order_by(tasks.c.number)
)


@dataclass(frozen=True)
class StoredRater:
    study: StoredStudy
    id: str
    name: str
    pairs: Sequence[str]
    schedule: Sequence[VoteKind]

    def task_id(self, number: int) -> str:
        """The vote that answers it has the same."""
        return f"{self.id}-{number}"

    def history(self) -> History:
        choices = {row.id: row.choice for row in self.study.run(_CHOICES, rater=self.id)}
        return {Task(*row): choices.get(self.task_id(row[0])) for row in self.study.run(_TASKS, rater=self.id)}

    def add_tasks(self, new: Sequence[Task]) -> None:
        self.study.insert(tasks, [{**vars(task), "id": self.task_id(task.number), "rater": self.id} for task in new])


def add_rater(study: StoredStudy, token: str, name: str, pairs: Sequence[str], schedule: Sequence[VoteKind]) -> None:
    """Of their private token only a hash is stored."""
    row = {"id": f"r{secrets.token_hex(6)}", "name": name, "token_hash": _hashed(token)}
    study.insert(raters, [row | {"pairs": json.dumps(pairs), "schedule": json.dumps(schedule)}])


def find_rater(study: StoredStudy, token: str) -> StoredRater | None:
    row = study.run(_RATER, token_hash=_hashed(token)).first()
    return StoredRater(study, row.id, row.name, json.loads(row.pairs), json.loads(row.schedule)) if row else None


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
