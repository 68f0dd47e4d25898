"""How far a study with a link has come."""

import json
from dataclasses import dataclass

import sqlalchemy as sa

from translator.evaluation.storage.coverage import count_comparisons
from translator.evaluation.storage.study import STUDY_ID, StoredStudy
from translator.evaluation.storage.tables import items, raters, tasks, votes


@dataclass(frozen=True)
class PairProgress:
    pair: str
    to_rate: int  # Comparisons, or outputs where one is shown at a time.
    rated: int  # Of those, by at least one rater.
    ratings: int  # Without repeats and checks.
    raters: int


@dataclass(frozen=True)
class RaterProgress:
    rater: str
    name: str
    pairs: list[str]
    done: int
    total: int
    minutes: float
    last: str | None  # The time of their last vote.


def by_pair(study: StoredStudy) -> list[PairProgress]:
    pair = items.c.source_language, items.c.target_language
    pair_of = {key: "-".join(both) for key, *both in study.run(sa.select(items.c.key, *pair).filter_by(study=STUDY_ID))}
    firsts = sa.select(votes.c.item, votes.c.rater, votes.c.system_a, votes.c.system_b)
    cast: dict[str, list[tuple[str, ...]]] = {name: [] for name in sorted(set(pair_of.values()))}
    for item, rater, *systems in study.run(firsts.filter_by(study=STUDY_ID, kind="first")):
        cast[pair_of[item]].append((rater, item, *sorted(systems)))
    wanted = count_comparisons(study)
    return [
        PairProgress(
            name, wanted.get(name, wanted.get("", 0)), len({v[1:] for v in own}), len(own), len({v[0] for v in own})
        )
        for name, own in cast.items()
    ]


def by_rater(study: StoredStudy) -> list[RaterProgress]:
    """Those who were at it last come first."""
    sums = sa.select(votes.c.rater, sa.func.count(), sa.func.sum(votes.c.seconds), sa.func.max(votes.c.time))
    cast = {rater: rest for rater, *rest in study.run(sums.filter_by(study=STUDY_ID).group_by(votes.c.rater))}
    counting = sa.select(tasks.c.rater, sa.func.count()).filter_by(study=STUDY_ID, kind="first").group_by(tasks.c.rater)
    dealt, found = {row[0]: row[1] for row in study.run(counting)}, []
    for rater in study.run(sa.select(raters).filter_by(study=STUDY_ID).order_by(raters.c.name)):
        schedule, (done, seconds, last) = json.loads(rater.schedule), cast.get(rater.id, (0, None, None))
        total = len(schedule) + max(0, dealt.get(rater.id, 0) - schedule.count("first"))
        pairs = list(filter(None, json.loads(rater.pairs)))
        found.append(RaterProgress(rater.id, rater.name, pairs, done, total, round((seconds or 0) / 60, 1), last))
    return sorted(found, key=lambda rater: rater.last or "", reverse=True)
