"""Which comparison needs a rater next, so that coverage is even and a set share is seen by several."""

import time
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from translator.evaluation.storage.raters import StoredRater, Task
from translator.evaluation.storage.study import STUDY_ID, StoredStudy
from translator.evaluation.storage.tables import comparisons, tasks, votes

HOLD_SECONDS = 30 * 60  # After this, a rater who has not voted is taken to have left.


class Comparison(NamedTuple):
    id: int
    item: str
    first: str
    second: str


_OURS, _RATERS = comparisons.c.study == STUDY_ID, comparisons.c.raters
_COMPARISONS = sa.select(*(comparisons.c[name] for name in Comparison._fields)).where(_OURS)
_NEW_TO_RATER = comparisons.c.id.not_in(sa.select(tasks.c.comparison).where(tasks.c.rater == sa.bindparam("rater")))
_LEAST_SEEN = _COMPARISONS.where(_NEW_TO_RATER).order_by(_RATERS, comparisons.c.id).limit(1)
_SEEN_ONCE = _LEAST_SEEN.where(_RATERS == 1)
_SEEN_AND_SHARED = sa.select(sa.func.count(), sa.func.count().filter(_RATERS > 1)).where(_OURS, _RATERS > 0)
_LAST = sa.select(sa.func.max(comparisons.c.id)).where(_OURS)
_COUNT = (
    sa.update(comparisons)
    .where(_OURS, comparisons.c.id == sa.bindparam("comparison"))
    .values(raters=_RATERS + sa.bindparam("change"))
)
_OUR_TASKS = sa.update(tasks).where(tasks.c.study == STUDY_ID)
_HOLD = _OUR_TASKS.where(tasks.c.id == sa.bindparam("task")).values(held_since=sa.bindparam("now"))
_RELEASE_ALL = _OUR_TASKS.where(tasks.c.held_since.is_not(None)).values(held_since=None)
_RELEASE = _RELEASE_ALL.where(tasks.c.id == sa.bindparam("task"))
_RELEASE_OLD = _RELEASE_ALL.where(tasks.c.held_since < sa.bindparam("before")).returning(tasks.c.comparison)


def lay_out(study: StoredStudy, in_order: Iterable[tuple[str, str, str]]) -> None:
    """Each is an item's key and two systems."""
    study.insert(comparisons, (Comparison(place, *each)._asdict() for place, each in enumerate(in_order)))


def count_comparisons(study: StoredStudy) -> int:
    last = study.run(_LAST).scalar()
    return 0 if last is None else int(last) + 1


def recount(study: StoredStudy) -> None:
    """After votes have come from a file, which does not say who has left. So each open task is held anew."""
    study.run(_RELEASE_ALL)
    is_answered = sa.exists().where(votes.c.study == STUDY_ID, votes.c.id == tasks.c.id)
    holding = _OUR_TASKS.where(tasks.c.kind == "first", ~is_answered).values(held_since=time.time())
    held = study.run(holding.returning(tasks.c.item, tasks.c.system_a, tasks.c.system_b)).all()
    voted = sa.select(votes.c.item, votes.c.system_a, votes.c.system_b).filter_by(study=STUDY_ID, kind="first")
    cast = Counter((item, *sorted(systems)) for item, *systems in [*held, *study.run(voted)])
    counted = study.run(_COMPARISONS.add_columns(_RATERS))
    off = [(place, change) for place, *key, raters in counted if (change := cast[tuple(key)] - raters)]
    study.run_for_each(_COUNT, ({"comparison": place, "change": change} for place, change in off))


def next_comparison(rater: StoredRater, overlap: float) -> Comparison:
    """One that this rater has not had: a second opinion while too few have one, else one with the fewest raters."""
    study = rater.study
    abandoned = study.run(_RELEASE_OLD, before=time.time() - HOLD_SECONDS).scalars().all()
    study.run_for_each(_COUNT, ({"comparison": place, "change": -1} for place in abandoned))
    seen, shared = study.run(_SEEN_AND_SHARED).one()
    second_opinion = study.run(_SEEN_ONCE, rater=rater.id).first() if shared < overlap * seen else None
    return Comparison(*(second_opinion or study.run(_LEAST_SEEN, rater=rater.id).one()))


def hold(rater: StoredRater, task: Task, *, is_counted: bool = False) -> None:
    """Count the rater while they make up their mind, so that others are dealt something else."""
    if task.kind == "first":
        rater.study.run(_HOLD, task=rater.task_id(task.number), now=time.time())
        if not is_counted:
            rater.study.run(_COUNT, comparison=task.comparison, change=1)


def note_vote(rater: StoredRater, task: Task) -> None:
    if task.kind == "first" and not rater.study.run(_RELEASE, task=rater.task_id(task.number)).rowcount:
        rater.study.run(_COUNT, comparison=task.comparison, change=1)
