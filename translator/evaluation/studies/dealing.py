"""What a rater is shown next: a new comparison, an earlier one again, or an attention check."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from translator.evaluation.records import Choice, Design, Item, Side, VoteKind, as_shown
from translator.evaluation.storage import coverage
from translator.evaluation.storage.raters import StoredRater, Task
from translator.evaluation.studies.damage import damage

_MOST_IMBALANCE = 2  # With less, each side would give away the next.
_DONORS = 6  # On each side of a check's sentence.


def dealing_order(items: Sequence[Item]) -> Iterator[tuple[str, str, str]]:
    """In rounds over the shuffled sentences, each of which starts one pair of systems further on."""
    rounds = defaultdict(list)
    for position, item in enumerate(random.sample(items, len(items))):
        pairs = list(item.comparisons())
        for index, (first, second, is_identical) in enumerate(pairs):
            if not is_identical:
                rounds[(index + position) % len(pairs)].append((item.key, first, second))
    return (comparison for turn in sorted(rounds) for comparison in rounds[turn])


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


class Dealer:
    """Deals one task to one rater, all of whose earlier tasks are answered."""

    def __init__(self, rater: StoredRater, history: Mapping[Task, Choice | None], chance: random.Random) -> None:
        self._rater, self._earlier, self._chance = rater, history, chance
        self._firsts = [task for task in history if task.kind == "first"]
        self._number = max((task.number for task in history), default=0) + 1  # A lasting folder may have lost one.

    def deal(self) -> Task | None:
        """None once the rater has had them all."""
        if not (rest := self._rater.schedule[self._number - 1 :]):
            return None
        if rest[0] == "first":
            task = self._first(remaining=rest[1:].count("first"))
        else:
            task = self._repeat() if rest[0] == "repeat" else self._check()
        self._rater.add_task(task)
        coverage.hold(self._rater, task)
        return task

    def _first(self, remaining: int) -> Task:
        found = coverage.next_comparison(self._rater, self._rater.study.record.design.overlap)
        order = found.first, found.second
        shown = Counter((task.system_a, task.system_b) for task in self._firsts)
        # Chance decides, until one order leads by too much. Near the end, any lead is too much.
        lead = shown[order] - shown[order[::-1]]
        must_even_out = abs(lead) >= min(_MOST_IMBALANCE, remaining + 1)
        is_swapped = lead > 0 if must_even_out else self._chance.random() < 0.5
        return Task(self._number, found.id, found.item, "first", *(order[::-1] if is_swapped else order))

    def _repeat(self) -> Task:
        """From long ago, and with the sides swapped, so that a habit of the hand does not pass for consistency."""
        candidates = self._shown_once(or_unless="repeat")
        task = self._chance.choice(candidates[: math.ceil(len(candidates) / 3)])
        return replace(task, number=self._number, kind="repeat", system_a=task.system_b, system_b=task.system_a)

    def _check(self) -> Task:
        """Built on an output that this rater preferred, so that "both bad" is no honest answer."""
        candidates = self._shown_once(or_unless="check")
        candidates = candidates[:-2] or candidates
        self._chance.shuffle(candidates)
        earlier = min(candidates, key=lambda task: {"tie": 1, "both_bad": 2}.get(self._earlier[task] or "", 0))
        system = earlier.system_b if self._earlier[earlier] == "b" else earlier.system_a
        item, *others = self._rater.study.items_around(earlier.item, _DONORS)
        donors = [as_shown(other.outputs.get(system, "")) for other in others]
        damaged = damage(as_shown(item.outputs[system]), donors, self._chance)
        sides = Counter(task.damaged_side for task in self._earlier)
        either: list[Side] = ["a", "b"]
        side = min(self._chance.sample(either, 2), key=lambda side: sides[side])
        return Task(self._number, earlier.comparison, item.key, "check", system, system, side, damaged)

    def _shown_once(self, or_unless: VoteKind) -> list[Task]:
        """First showings that have not come back; failing that, those that have not come back as this kind."""
        again = {task.comparison for task in self._earlier if task.kind != "first"}
        as_this = {task.comparison for task in self._earlier if task.kind == or_unless}
        once = [task for task in self._firsts if task.comparison not in again]
        return once or [task for task in self._firsts if task.comparison not in as_this] or list(self._firsts)
