"""A rater's way through a study. What this gives out names no system and no other rater."""

import hashlib
import json
import random
import secrets
from dataclasses import dataclass, replace
from sqlite3 import Connection, Row

from pydantic import BaseModel, ConfigDict, Field, field_validator

from translator.errors import InputError, NotFoundError
from translator.evaluation.records import ERROR_TAGS, Choice, Vote, as_shown, now
from translator.evaluation.studies import coverage, rows
from translator.evaluation.studies.database import Database
from translator.evaluation.studies.dealing import Dealer, make_schedule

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
        with self._database.read() as connection:
            study = _study(connection, link)
            item = rows.item_of(connection.execute("SELECT * FROM items WHERE study = ?", (study["id"],)).fetchone())
            design = rows.study_of(study).design
            tasks = len(make_schedule(design, _count_comparisons(connection, study), self._chance))
        return Invitation(item.source_language, item.target_language, design.instructions, tasks, study["is_closed"])

    def join(self, link: str, name: str) -> str:
        """The new rater's private token. Two people of one name stay two raters."""
        name = " ".join(name.split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise InputError(f"Give a name of 1 to {LONGEST_NAME} characters.")
        token = secrets.token_hex(16)
        with self._database.write() as connection:
            study = _open_study(connection, link)
            schedule = make_schedule(rows.study_of(study).design, _count_comparisons(connection, study), self._chance)
            rater = f"r{secrets.token_hex(6)}", study["id"], name, _hashed(token), json.dumps(schedule)
            connection.execute("INSERT INTO raters VALUES (?, ?, ?, ?, ?)", rater)
        return token

    def standing(self, link: str, token: str) -> Standing:
        with self._database.write() as connection:
            return self._standing(connection, *_sign_in(connection, link, token))

    def vote(self, link: str, token: str, answer: Answer) -> Standing:
        """Returns only once the vote is on disk. A task keeps its first answer."""
        with self._database.write() as connection:
            study, rater = _sign_in(connection, link, token)
            task = _current_task(connection, rater)
            if task and task["number"] == answer.number:
                rows.insert_votes(connection, study["id"], [_vote(rater, task, answer)])
                coverage.note_vote(connection, task["id"])
            stored = rows.find_vote(connection, study["id"], f"{rater['id']}-{answer.number}")
            if not stored:
                raise InputError("That comparison is not the one before you now. Reload the page.")
            is_same = _answer(stored, answer.number).model_copy(update={"seconds": answer.seconds}) == answer
            return replace(self._standing(connection, study, rater), was_answered=not is_same)

    def undo(self, link: str, token: str, number: int) -> Standing:
        """Take back the vote on task `number`, if that is the rater's last. The task comes again as it was."""
        with self._database.write() as connection:
            study, rater = _sign_in(connection, link, token)
            vote = rows.find_vote(connection, study["id"], f"{rater['id']}-{number}")
            if not vote or number != self._standing(connection, study, rater).done:
                return self._standing(connection, study, rater)
            connection.execute("DELETE FROM votes WHERE study = ? AND id = ?", (study["id"], vote.id))
            coverage.note_undo(connection, vote.id)
            return replace(self._standing(connection, study, rater), undone=_answer(vote, number))

    def _standing(self, connection: Connection, study: Row, rater: Row) -> Standing:
        schedule = json.loads(rater["schedule"])
        if not (task := _current_task(connection, rater)):
            (dealt,) = connection.execute(
                "SELECT coalesce(max(number), 0) FROM tasks WHERE rater = ?", (rater["id"],)
            ).fetchone()
            if dealt == len(schedule):
                return Standing(rater["name"], len(schedule), len(schedule), None)
            Dealer(connection, rater, self._chance).deal(schedule, rows.study_of(study).design)
            return self._standing(connection, study, rater)
        query = "SELECT * FROM items WHERE study = ? AND key = ?"
        item = rows.item_of(connection.execute(query, (study["id"], task["item"])).fetchone())
        a, b = (
            task["damaged_text"] if task["damaged_side"] == side else as_shown(item.outputs[task[f"system_{side}"]])
            for side in "ab"
        )
        shown = Shown(task["number"], item.source_language, item.target_language, item.source, a, b)
        return Standing(rater["name"], task["number"] - 1, len(schedule), shown)


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _study(connection: Connection, link: str) -> Row:
    study: Row | None = connection.execute("SELECT * FROM studies WHERE link = ?", (link,)).fetchone()
    if not study:
        raise NotFoundError("There is no study at this link. It may be cut short, or the study was deleted.")
    return study


def _open_study(connection: Connection, link: str) -> Row:
    study = _study(connection, link)
    if study["is_closed"]:
        raise InputError("This study is closed, and takes no more votes. Your earlier ones are kept.")
    return study


def _sign_in(connection: Connection, link: str, token: str) -> tuple[Row, Row]:
    study = _open_study(connection, link)
    query = "SELECT * FROM raters WHERE study = ? AND token_hash = ?"
    if not (rater := connection.execute(query, (study["id"], _hashed(token))).fetchone()):
        raise NotFoundError("This private link belongs to no rater of the study. Check it, or start afresh.")
    return study, rater


def _count_comparisons(connection: Connection, study: Row) -> int:
    return int(connection.execute("SELECT count(*) FROM comparisons WHERE study = ?", (study["id"],)).fetchone()[0])


def _current_task(connection: Connection, rater: Row) -> Row | None:
    task: Row | None = connection.execute(
        "SELECT * FROM tasks WHERE rater = ? AND NOT EXISTS (SELECT 1 FROM votes WHERE study = ? AND id = tasks.id)"
        " ORDER BY number LIMIT 1",
        (rater["id"], rater["study"]),
    ).fetchone()
    return task


def _vote(rater: Row, task: Row, answer: Answer) -> Vote:
    shown = {
        name: task[name] for name in ("id", "item", "kind", "system_a", "system_b", "damaged_side", "damaged_text")
    }
    given = answer.model_dump(exclude={"number"})
    return Vote(**shown, **given, rater=rater["id"], rater_name=rater["name"], time=now())


def _answer(vote: Vote, number: int) -> Answer:
    given = {name: getattr(vote, name) for name in Answer.model_fields if name != "number"}
    return Answer.model_construct(number=number, **given)
