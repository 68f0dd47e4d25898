"""A rater's way through a study. What this gives out names no system and no other rater."""

import random
from dataclasses import dataclass, replace

from pydantic import BaseModel, ConfigDict, Field, field_validator

from translator.errors import InputError, NotFoundError
from translator.evaluation.records import ERROR_TAGS, Choice, Vote, VoteKind, as_shown, now
from translator.evaluation.storage import coverage
from translator.evaluation.storage.database import Database
from translator.evaluation.storage.raters import StoredRater, Task, add_rater, find_rater
from translator.evaluation.storage.study import StoredStudy
from translator.evaluation.storage.transaction import Transaction
from translator.evaluation.studies.dealing import Dealer, make_schedule

History = dict[Task, Choice | None]
LONGEST_NAME, LONGEST_COMMENT = 60, 2_000


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True)

    number: int = Field(ge=1, le=10**6)  # Of the task, so that an answer sent twice cannot fall on the next one.
    choice: Choice
    tags_a: tuple[str, ...] = ()
    tags_b: tuple[str, ...] = ()
    comment: str = Field(default="", max_length=LONGEST_COMMENT)
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)

    @field_validator("tags_a", "tags_b")
    @classmethod
    def _known(cls, tags: tuple[str, ...]) -> tuple[str, ...]:
        if not set(tags) <= set(ERROR_TAGS):
            raise ValueError(f"the tags are {', '.join(ERROR_TAGS)}")
        return tuple(tag for tag in ERROR_TAGS if tag in tags)


@dataclass(frozen=True)
class Invitation:
    source_language: str
    target_language: str
    instructions: str
    tasks: int
    is_closed: bool


@dataclass(frozen=True)
class Shown:
    number: int
    source_language: str
    target_language: str
    source: str
    a: str
    b: str


@dataclass(frozen=True)
class Standing:
    name: str
    done: int
    total: int
    task: Shown | None  # None once the rater has finished.
    undone: Answer | None = None  # What an undo took back, so that tags and comment need no typing again.
    was_answered: bool = False  # The task had another answer already, as from a second tab.


class Rating:
    def __init__(self, database: Database, chance: random.Random | None = None) -> None:
        self._database = database
        self._chance = chance or random.SystemRandom()

    def invitation(self, link: str) -> Invitation:
        with self._database.read() as transaction:
            study = _study(transaction, link)
            (item,), record, tasks = study.items(limit=1), study.record, len(self._schedule(study))
        return Invitation(
            item.source_language, item.target_language, record.design.instructions, tasks, record.is_closed
        )

    def join(self, link: str, name: str) -> str:
        """The new rater's private token. Two people of one name stay two raters."""
        name = " ".join(name.split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise InputError(f"Give a name of 1 to {LONGEST_NAME} characters.")
        with self._database.write() as transaction:
            study = _open_study(transaction, link)
            return add_rater(study, name, self._schedule(study))

    def standing(self, link: str, token: str) -> Standing:
        with self._database.write() as transaction:
            rater = _sign_in(transaction, link, token)
            return self._standing(rater, rater.history())

    def vote(self, link: str, token: str, answer: Answer) -> Standing:
        """Returns only once the vote is on disk. A task keeps its first answer."""
        with self._database.write() as transaction:
            rater = _sign_in(transaction, link, token)
            history = rater.history()
            if (task := _current(history)) and task.number == answer.number:
                rater.study.add_votes([_vote(rater, task, answer)])
                coverage.note_vote(rater, task)
                return self._standing(rater, history | {task: answer.choice})
            if not (stored := rater.study.find_vote(rater.task_id(answer.number))):
                raise InputError("That comparison is not the one before you now. Reload the page.")
            is_same = _answer(stored, answer.number).model_copy(update={"seconds": answer.seconds}) == answer
            return replace(self._standing(rater, history), was_answered=not is_same)

    def undo(self, link: str, token: str, number: int) -> Standing:
        """Take back the vote on task `number`, if that is the rater's last. The task comes again as it was."""
        with self._database.write() as transaction:
            rater = _sign_in(transaction, link, token)
            standing = self._standing(rater, history := rater.history())
            task = next((task for task in history if task.number == number == standing.done), None)
            if not task or not (vote := rater.study.find_vote(rater.task_id(number))):
                return standing
            rater.study.remove_vote(vote.id)
            coverage.hold(rater, task, is_counted=True)
            return replace(self._standing(rater, history | {task: None}), undone=_answer(vote, number))

    def _schedule(self, study: StoredStudy) -> list[VoteKind]:
        return make_schedule(study.record.design, coverage.count_comparisons(study), self._chance)

    def _standing(self, rater: StoredRater, history: History) -> Standing:
        total = len(rater.schedule)
        if not (task := _current(history) or Dealer(rater, history, self._chance).deal()):
            return Standing(rater.name, total, total, None)
        item = rater.study.item(task.item)
        a, b = (
            task.damaged_text if task.damaged_side == side else as_shown(item.outputs[system])
            for side, system in (("a", task.system_a), ("b", task.system_b))
        )
        shown = Shown(task.number, item.source_language, item.target_language, item.source, a, b)
        return Standing(rater.name, task.number - 1, total, shown)


def _study(transaction: Transaction, link: str) -> StoredStudy:
    if not (study := transaction.study_at(link)):
        raise NotFoundError("There is no study at this link. It may be cut short, or the study was deleted.")
    return study


def _open_study(transaction: Transaction, link: str) -> StoredStudy:
    if (study := _study(transaction, link)).record.is_closed:
        raise InputError("This study is closed, and takes no more votes. Your earlier ones are kept.")
    return study


def _sign_in(transaction: Transaction, link: str, token: str) -> StoredRater:
    if not (rater := find_rater(_open_study(transaction, link), token)):
        raise NotFoundError("This private link belongs to no rater of the study. Check it, or start afresh.")
    return rater


def _current(history: History) -> Task | None:
    return next((task for task, choice in history.items() if choice is None), None)


def _vote(rater: StoredRater, task: Task, answer: Answer) -> Vote:
    shown = {
        name: getattr(task, name) for name in ("item", "kind", "system_a", "system_b", "damaged_side", "damaged_text")
    }
    given = answer.model_dump(exclude={"number"})
    return Vote(rater.task_id(task.number), **shown, **given, rater=rater.id, rater_name=rater.name, time=now())


def _answer(vote: Vote, number: int) -> Answer:
    given = {name: getattr(vote, name) for name in Answer.model_fields if name != "number"}
    return Answer.model_construct(number=number, **given)
