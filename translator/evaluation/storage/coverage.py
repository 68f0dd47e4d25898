"""Which comparison needs a rater next, so that coverage is even and a set share is seen by several."""

import time
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from translator.evaluation.records import LONGEST_DOCUMENT
from translator.evaluation.storage.raters import StoredRater, Task
from translator.evaluation.storage.study import STUDY_ID, StoredStudy
from translator.evaluation.storage.tables import comparisons, tasks, votes

HOLD_SECONDS = 30 * 60  # After this, a rater who has not voted is taken to have left.


class Comparison(NamedTuple):
    id: int
    item: str
    first: str
    second: str
    pair: str
    block: int | None


_OURS, _RATERS = comparisons.c.study == STUDY_ID, comparisons.c.raters
_OF_PAIR = comparisons.c.pair == sa.bindparam("pair")
_COMPARISONS = sa.select(*(comparisons.c[name] for name in Comparison._fields), _RATERS).where(_OURS)
_NEW_TO_RATER = comparisons.c.id.not_in(sa.select(tasks.c.comparison).where(tasks.c.rater == sa.bindparam("rater")))
_LEAST_SEEN = _COMPARISONS.where(_OF_PAIR, _NEW_TO_RATER).order_by(_RATERS, comparisons.c.id).limit(1)
_SEEN_ONCE = _LEAST_SEEN.where(_RATERS == 1)
_SEEN_AND_SHARED = sa.select(sa.func.count(), sa.func.count().filter(_RATERS > 1)).where(_OURS, _OF_PAIR, _RATERS > 0)
_COUNT = (
    sa.update(comparisons)
    .where(_OURS, comparisons.c.id == sa.bindparam("comparison"))
    .values(raters=_RATERS + sa.bindparam("change"))
)
_OUR_TASKS = sa.update(tasks).where(tasks.c.study == STUDY_ID)
_HOLD = _OUR_TASKS.where(tasks.c.id == sa.bindparam("task")).values(held_since=sa.bindparam("now"))
_RELEASE_ALL = _OUR_TASKS.where(tasks.c.held_since.is_not(None)).values(held_since=None)
_HELD_BY_RATER = _RELEASE_ALL.where(tasks.c.rater == sa.bindparam("holder")).values(held_since=sa.bindparam("now"))
_RELEASE = _RELEASE_ALL.where(tasks.c.id == sa.bindparam("task"))
_RELEASE_OLD = _RELEASE_ALL.where(tasks.c.held_since < sa.bindparam("before")).returning(tasks.c.comparison)


def lay_out(study: StoredStudy, in_order: Iterable[Comparison]) -> None:
    study.insert(comparisons, (comparison._asdict() for comparison in in_order))


def count_comparisons(study: StoredStudy) -> dict[str, int]:
    """By language pair. In a study of one, that has no name."""
    counted = study.run(sa.select(comparisons.c.pair, sa.func.count()).where(_OURS).group_by(comparisons.c.pair))
    return {row[0]: row[1] for row in counted} or {"": 0}


def recount(study: StoredStudy) -> None:
    """After votes have come from a file, which does not say who has left. So each open task is held anew."""
    study.run(_RELEASE_ALL)
    is_answered = sa.exists().where(votes.c.study == STUDY_ID, votes.c.id == tasks.c.id)
    holding = _OUR_TASKS.where(tasks.c.kind == "first", ~is_answered).values(held_since=time.time())
    held = study.run(holding.returning(tasks.c.item, tasks.c.system_a, tasks.c.system_b)).all()
    voted = sa.select(votes.c.item, votes.c.system_a, votes.c.system_b).filter_by(study=STUDY_ID, kind="first")
    cast = Counter((item, *sorted(systems)) for item, *systems in [*held, *study.run(voted)])
    counted = study.run(_COMPARISONS)
    off = [(row.id, change) for row in counted if (change := cast[row.item, row.first, row.second] - row.raters)]
    study.run_for_each(_COUNT, ({"comparison": place, "change": change} for place, change in off))


def next_comparisons(rater: StoredRater, overlap: float) -> list[Comparison]:
    """One that this rater has not had, with the rest of its document.

    It is a second opinion while too few of its language pair have one, and else one with the fewest raters.
    """
    study = rater.study
    abandoned = study.run(_RELEASE_OLD, before=time.time() - HOLD_SECONDS).scalars().all()
    study.run_for_each(_COUNT, ({"comparison": place, "change": -1} for place in abandoned))
    least_seen = [row for pair in rater.pairs for row in study.run(_LEAST_SEEN, rater=rater.id, pair=pair)]
    found = min(least_seen, key=lambda row: (row.raters, row.id))
    seen, shared = study.run(_SEEN_AND_SHARED, pair=found.pair).one()
    found = (shared < overlap * seen and study.run(_SEEN_ONCE, rater=rater.id, pair=found.pair).first()) or found
    if found.block is None:
        return [Comparison(*found[:-1])]
    nearby = comparisons.c.id.between(found.block, found.block + LONGEST_DOCUMENT)  # So that the index serves.
    block = _COMPARISONS.where(nearby, _NEW_TO_RATER).filter_by(block=found.block).order_by(comparisons.c.id)
    return [Comparison(*row[:-1]) for row in study.run(block, rater=rater.id)]


def hold(rater: StoredRater, dealt: Iterable[Task], *, is_counted: bool = False) -> None:
    """Count the rater while they make up their mind, so that others are dealt something else."""
    firsts = [task for task in dealt if task.kind == "first"]
    rater.study.run_for_each(_HOLD, ({"task": rater.task_id(task.number), "now": time.time()} for task in firsts))
    if not is_counted:
        rater.study.run_for_each(_COUNT, ({"comparison": task.comparison, "change": 1} for task in firsts))


def note_vote(rater: StoredRater, task: Task) -> None:
    if task.kind == "first" and not rater.study.run(_RELEASE, task=rater.task_id(task.number)).rowcount:
        rater.study.run(_COUNT, comparison=task.comparison, change=1)
    if task.block is not None:  # They are still at the document.
        rater.study.run(_HELD_BY_RATER, holder=rater.id, now=time.time())
