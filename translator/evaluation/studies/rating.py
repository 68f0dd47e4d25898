"""A rater's way through a study. What this gives out names no system and no other rater."""

import random
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from translator.errors import InputError, NotFoundError
from translator.evaluation.records import Design, Item, Protocol, Vote, as_shown, now
from translator.evaluation.storage import coverage
from translator.evaluation.storage.database import Database
from translator.evaluation.storage.raters import History, StoredRater, Task, add_rater, find_rater
from translator.evaluation.storage.study import StoredStudy
from translator.evaluation.storage.transaction import Transaction
from translator.evaluation.studies import crowd
from translator.evaluation.studies.answers import Answer
from translator.evaluation.studies.dealing import Dealer, make_schedule, yet_to_deal

LONGEST_NAME = 60
_CONTEXT = 100  # Sentences of the document, on each side.
_CLOSED = "This study is closed, and takes no more votes. Your earlier ones are kept."


@dataclass(frozen=True)
class Invitation:
    pairs: list[tuple[str, str]]  # With several, the rater says which they know.
    design: Design  # Without a crowd's codes.
    is_for_crowd: bool
    has_documents: bool
    tasks: int  # For one who knows all pairs. A document is always finished, which may add some.
    is_closed: bool


@dataclass(frozen=True)
class Row:
    source: str
    a: str
    b: str | None


@dataclass(frozen=True)
class Shown:
    number: int
    source_language: str
    target_language: str
    source: str
    a: str
    b: str | None  # None where one output is shown.
    before: tuple[Row, ...] = ()  # The rest of its document.
    after: tuple[Row, ...] = ()


@dataclass(frozen=True)
class Standing:
    name: str
    done: int
    total: int
    protocol: Protocol
    task: Shown | None  # None once the rater has finished.
    undone: Answer | None = None  # What an undo took back, so that nothing needs marking or typing again.
    was_answered: bool = False  # The task had another answer already, as from a second tab.
    outcome: crowd.Outcome | None = None  # For a crowd worker who has finished.


class Rating:
    def __init__(self, database: Database, chance: random.Random | None = None) -> None:
        self._database = database
        self._chance = chance or random.SystemRandom()

    def invitation(self, link: str) -> Invitation:
        with self._database.read() as transaction:
            study = _study(transaction, link)
            record, counts, (item,) = study.record, coverage.count_comparisons(study), study.items(limit=1)
            pairs = study.pairs() if any(counts) else [(item.source_language, item.target_language)]
        return Invitation(
            [pair for pair in pairs if not any(counts) or "-".join(pair) in counts],
            record.design.model_copy(update={"crowd": None}),
            bool(record.design.crowd),
            bool(item.document),
            len(make_schedule(record.design, sum(counts.values()), self._chance)),
            record.is_closed,
        )

    def join(self, link: str, name: str, pairs: Sequence[str] = ()) -> str:
        """The rater's private token. Two people of one name stay two raters, but a crowd worker's id is one."""
        name = " ".join(name.split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise InputError(f"Give a name of 1 to {LONGEST_NAME} characters.")
        with self._database.write() as transaction:
            design = (study := _study(transaction, link)).record.design
            if find_rater(study, token := crowd.token_of(link, name) if design.crowd else secrets.token_hex(16)):
                return token
            _check_is_open(study)
            counts = coverage.count_comparisons(study)
            if not (known := [pair for pair in counts if pair in pairs or not pair]):
                raise InputError("Choose at least one pair of languages that you know.")
            add_rater(study, token, name, known, make_schedule(design, sum(counts[p] for p in known), self._chance))
        return token

    def standing(self, link: str, token: str) -> Standing:
        with self._database.write() as transaction:
            rater = _sign_in(transaction, link, token)
            standing = self._standing(rater, rater.history())
            if not standing.outcome:  # A code is given also after the close.
                _check_is_open(rater.study)
        return standing

    def vote(self, link: str, token: str, answer: Answer) -> Standing:
        """Returns only once the vote is on disk. A task keeps its first answer."""
        with self._database.write() as transaction:
            _check_is_open((rater := _sign_in(transaction, link, token)).study)
            history, design = rater.history(), rater.study.record.design
            if (task := _current(history)) and task.number == answer.number:
                shown = _row(rater.study.item(task.item), task, design)
                answer.check_fits(design, shown.source, shown.a, shown.b)
                rater.study.add_votes([_vote(rater, task, answer)])
                coverage.note_vote(rater, task)
                return self._standing(rater, history | {task: answer.choice})
            if not (stored := rater.study.find_vote(rater.task_id(answer.number))):
                raise InputError("That comparison is not the one before you now. Reload the page.")
            is_same = Answer.of(stored, answer.number).model_copy(update={"seconds": answer.seconds}) == answer
            return replace(self._standing(rater, history), was_answered=not is_same)

    def undo(self, link: str, token: str, number: int) -> Standing:
        """Take back the vote on task `number`, if that is the rater's last. The task comes again as it was."""
        with self._database.write() as transaction:
            _check_is_open((rater := _sign_in(transaction, link, token)).study)
            standing = self._standing(rater, history := rater.history())
            task = next((task for task in history if task.number == number == standing.done), None)
            # A worker who has been told the outcome cannot try for another.
            if standing.outcome or not task or not (vote := rater.study.find_vote(rater.task_id(number))):
                return standing
            rater.study.remove_vote(vote.id)
            coverage.hold(rater, [task], is_counted=True)
            return replace(self._standing(rater, history | {task: None}), undone=Answer.of(vote, number))

    def _standing(self, rater: StoredRater, history: History) -> Standing:
        study, design = rater.study, rater.study.record.design
        if not _current(history):
            history = history | dict.fromkeys(Dealer(rater, history, self._chance).deal())
        total = max((task.number for task in history), default=0) + len(yet_to_deal(rater.schedule, history))
        if not (task := _current(history)):
            outcome = crowd.outcome_of(design.crowd, study.votes(rater=rater.id)) if design.crowd else None
            return Standing(rater.name, total, total, design.protocol, None, outcome=outcome)
        item = study.item(task.item)
        before, after = _context(study, item, _for_context(task, history), design) if item.document else ((), ())
        row, languages = _row(item, task, design), (item.source_language, item.target_language)
        shown = Shown(task.number, *languages, row.source, row.a, row.b, before, after)
        return Standing(rater.name, task.number - 1, total, design.protocol, shown)


def _study(transaction: Transaction, link: str) -> StoredStudy:
    if not (study := transaction.study_at(link)):
        raise NotFoundError("There is no study at this link. It may be cut short, or the study was deleted.")
    return study


def _check_is_open(study: StoredStudy) -> None:
    if study.record.is_closed:
        raise InputError(_CLOSED)


def _sign_in(transaction: Transaction, link: str, token: str) -> StoredRater:
    if not (rater := find_rater(_study(transaction, link), token)):
        raise NotFoundError("This private link belongs to no rater of the study. Check it, or start afresh.")
    return rater


def _current(history: History) -> Task | None:
    return next((task for task, choice in history.items() if choice is None), None)


def _context(study: StoredStudy, item: Item, task: Task, design: Design) -> list[tuple[Row, ...]]:
    around = study.items_around(item, _CONTEXT, same_document=True)
    return [tuple(_row(other, task, design) for other in side) for side in around]


def _for_context(task: Task, history: History) -> Task:
    """Both sides of a check name one system, and two equal documents would give it away."""
    first = next(other for other in history if other.comparison == task.comparison)
    rival = first.system_b if first.system_a == task.system_a else first.system_a
    if task.damaged_side == "a" and task.system_b:
        return replace(task, system_a=rival)
    return replace(task, system_b=rival) if task.damaged_side == "b" else task


def _row(item: Item, task: Task, design: Design) -> Row:
    def text(side: str, system: str) -> str:
        if task.damaged_side == side and task.item == item.key:
            return task.damaged_text
        stored = item.outputs.get(system, "")
        # Offsets count in the stored text, so there it was tidied when the study was made.
        return as_shown(stored) if design.protocol == "pairwise" else stored

    return Row(item.source, text("a", task.system_a), text("b", task.system_b) if task.system_b else None)


def _vote(rater: StoredRater, task: Task, answer: Answer) -> Vote:
    names = ("item", "kind", "system_a", "system_b", "damaged_side", "damaged_text")
    shown, given = {name: getattr(task, name) for name in names}, dict(answer)
    return Vote(rater.task_id(given.pop("number")), **shown, **given, rater=rater.id, rater_name=rater.name, time=now())
