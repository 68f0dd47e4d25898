"""What a rater is shown next: a new comparison, an earlier one again, or an attention check."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from translator.evaluation.assessments import assessed, quality
from translator.evaluation.records import Design, Side, VoteKind, as_shown
from translator.evaluation.storage import coverage
from translator.evaluation.storage.raters import History, StoredRater, Task
from translator.evaluation.studies.damage import damage

_MOST_IMBALANCE = 2  # With less, each side would give away the next.
_DONORS = 6  # On each side of a check's sentence.


def make_schedule(design: Design, comparisons: int, chance: random.Random) -> list[VoteKind]:
    """Checks and repeats are spread out, so that a rater who stops early has met some."""
    count = min(design.per_rater, comparisons)
    places: list[tuple[float, VoteKind]] = [(index, "first") for index in range(count)]
    extras: tuple[tuple[VoteKind, float, float], ...] = (
        ("check", design.checks, min(3, count / 2)),
        ("repeat", design.repeats, min(12, count * 0.75)),
    )
    for kind, share, earliest in extras:
        number = math.ceil(round(share * count, 6))
        places += [(earliest + (count - earliest) * (i + chance.random()) / number, kind) for i in range(number)]
    return [kind for _, kind in sorted(places)]


def yet_to_deal(schedule: Sequence[VoteKind], dealt: Iterable[Task]) -> list[VoteKind]:
    """A document is dealt whole, so the checks and repeats that fell within it come after it."""
    counts, rest = Counter(task.kind for task in dealt), []
    for kind in schedule:
        counts[kind] -= 1
        rest += [kind] * (counts[kind] < 0)
    return rest


class Dealer:
    """Deals one task or one document to a rater, all of whose earlier tasks are answered."""

    def __init__(self, rater: StoredRater, history: History, chance: random.Random) -> None:
        self._rater, self._design, self._earlier, self._chance = rater, rater.study.record.design, history, chance
        self._firsts = [task for task in history if task.kind == "first"]
        self._number = max((task.number for task in history), default=0) + 1  # A lasting folder may have lost one.

    def deal(self) -> list[Task]:
        """Nothing once the rater has had them all."""
        if not (rest := yet_to_deal(self._rater.schedule, self._earlier)):
            return []
        if rest[0] == "first":
            tasks = self._new(wanted=rest.count("first"))
        else:
            tasks = [self._repeat() if rest[0] == "repeat" else self._check()]
        self._rater.add_tasks(tasks)
        coverage.hold(self._rater, tasks)
        return tasks

    def _new(self, wanted: int) -> list[Task]:
        """A system keeps its side throughout a document."""
        found = coverage.next_comparisons(self._rater, self._design.overlap)
        order = found[0].first, found[0].second
        sides = order[::-1] if not order[0] or self._is_swapped(order, max(0, wanted - len(found))) else order
        return [
            Task(number, comparison.id, comparison.item, "first", *sides, block=comparison.block)
            for number, comparison in enumerate(found, self._number)
        ]

    def _is_swapped(self, order: tuple[str, str], remaining: int) -> bool:
        """Chance decides, until one order leads by too much. Near the end, any lead is too much."""
        dealt = {task.comparison if task.block is None else task.block: task for task in self._firsts}
        shown = Counter((task.system_a, task.system_b) for task in dealt.values())
        lead = shown[order] - shown[order[::-1]]
        return lead > 0 if abs(lead) >= min(_MOST_IMBALANCE, remaining + 1) else self._chance.random() < 0.5

    def _repeat(self) -> Task:
        """From long ago, and with the sides swapped, so that a habit of the hand does not pass for consistency."""
        candidates = self._shown_once(or_unless="repeat")
        task = self._chance.choice(candidates[: math.ceil(len(candidates) / 3)])
        a, b = (task.system_b, task.system_a) if task.system_b else (task.system_a, "")
        return replace(task, number=self._number, kind="repeat", system_a=a, system_b=b, block=None)

    def _check(self) -> Task:
        """Built on an output that this rater liked, so that a careful one is sure to find the copy worse."""
        candidates = self._shown_once(or_unless="check")
        candidates = candidates[:-2] or candidates
        self._chance.shuffle(candidates)
        earlier, system = self._best_liked(candidates)
        item = self._rater.study.item(earlier.item)
        before, after = self._rater.study.items_around(item, _DONORS)
        donors = [as_shown(other.outputs.get(system, "")) for other in after + before]
        damaged = damage(as_shown(item.outputs[system]), donors, self._chance)
        sides = Counter(task.damaged_side for task in self._earlier)
        either: list[Side] = ["a", "b"] if earlier.system_b else ["a"]
        side = min(self._chance.sample(either, len(either)), key=lambda side: sides[side])
        twin = earlier.system_b and system
        return Task(self._number, earlier.comparison, item.key, "check", system, twin, side, damaged)

    def _best_liked(self, candidates: Sequence[Task]) -> tuple[Task, str]:
        if self._design.protocol == "pairwise":
            task = min(candidates, key=lambda task: {"tie": 1, "both_bad": 2}.get(self._earlier[task] or "", 0))
            return task, task.system_b if self._earlier[task] == "b" else task.system_a
        votes = {vote.id: vote for vote in self._rater.study.votes(rater=self._rater.id)}
        outputs = [(task, own) for task in candidates for own in assessed([votes[self._rater.task_id(task.number)]])]
        task, best = max(outputs, key=lambda output: quality(output[1].assessment))
        return task, best.system

    def _shown_once(self, or_unless: VoteKind) -> list[Task]:
        """First showings that have not come back; failing that, those that have not come back as this kind."""
        again = {task.comparison for task in self._earlier if task.kind != "first"}
        as_this = {task.comparison for task in self._earlier if task.kind == or_unless}
        once = [task for task in self._firsts if task.comparison not in again]
        return once or [task for task in self._firsts if task.comparison not in as_this] or list(self._firsts)
