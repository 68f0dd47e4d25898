"""What a rater is shown next: a new comparison, an earlier one again, or an attention check."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from sqlite3 import Connection, Row
from typing import Literal

from translator.evaluation.records import Design, Side, VoteKind, as_shown
from translator.evaluation.studies import coverage
from translator.evaluation.studies.damage import damage
from translator.evaluation.studies.rows import item_of

_MOST_IMBALANCE = 2  # With less, each side would give away the next.


@dataclass(frozen=True)
class Assignment:
    comparison: int
    item: str
    kind: VoteKind
    system_a: str
    system_b: str
    damaged_side: Side | Literal[""] = ""
    damaged_text: str = ""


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

    def __init__(self, connection: Connection, rater: Row, chance: random.Random) -> None:
        self._connection, self._study, self._rater, self._chance = connection, rater["study"], rater["id"], chance
        self._earlier: list[Row] = connection.execute(
            "SELECT tasks.*, choice FROM tasks JOIN votes ON votes.study = ? AND votes.id = tasks.id"
            " WHERE tasks.rater = ? ORDER BY number",
            (self._study, self._rater),
        ).fetchall()

    def deal(self, schedule: Sequence[VoteKind], design: Design) -> None:
        number = self._earlier[-1]["number"] + 1 if self._earlier else 1  # A lasting folder may have lost one.
        if schedule[number - 1] == "first":
            task = self._first(design.overlap, remaining=schedule[number:].count("first"))
        else:
            task = self._repeat() if schedule[number - 1] == "repeat" else self._check()
        row = {**asdict(task), "id": f"{self._rater}-{number}", "rater": self._rater, "number": number}
        self._connection.execute(f"INSERT INTO tasks ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
        coverage.hold(self._connection, row["id"])

    def _first(self, overlap: float, remaining: int) -> Assignment:
        found = coverage.next_comparison(self._connection, self._study, self._rater, overlap)
        order = found["first"], found["second"]
        shown = Counter((row["system_a"], row["system_b"]) for row in self._earlier if row["kind"] == "first")
        # Chance decides, until one order leads by too much. Near the end, any lead is too much.
        lead = shown[order] - shown[order[::-1]]
        must_even_out = abs(lead) >= min(_MOST_IMBALANCE, remaining + 1)
        is_swapped = lead > 0 if must_even_out else self._chance.random() < 0.5
        return Assignment(found["id"], found["item"], "first", *(order[::-1] if is_swapped else order))

    def _repeat(self) -> Assignment:
        """From long ago, and with the sides swapped, so that a habit of the hand does not pass for consistency."""
        candidates = self._shown_once(or_unless="repeat")
        earlier = self._chance.choice(candidates[: math.ceil(len(candidates) / 3)])
        return Assignment(earlier["comparison"], earlier["item"], "repeat", earlier["system_b"], earlier["system_a"])

    def _check(self) -> Assignment:
        """Built on an output that this rater preferred, so that "both bad" is no honest answer."""
        candidates = self._shown_once(or_unless="check")
        candidates = candidates[:-2] or candidates
        self._chance.shuffle(candidates)
        earlier = min(candidates, key=lambda row: {"tie": 1, "both_bad": 2}.get(row["choice"], 0))
        system = earlier["system_b" if earlier["choice"] == "b" else "system_a"]
        # The item itself, then those after it and before it.
        nearby = ("key >= ? ORDER BY key", "key < ? ORDER BY key DESC")
        queries = (f"SELECT * FROM items WHERE study = ? AND {where} LIMIT 6" for where in nearby)
        item, *others = (
            item_of(r) for q in queries for r in self._connection.execute(q, (self._study, earlier["item"]))
        )
        donors = [as_shown(other.outputs.get(system, "")) for other in others]
        damaged = damage(as_shown(item.outputs[system]), donors, self._chance)
        sides = Counter(row["damaged_side"] for row in self._earlier)
        either: list[Side] = ["a", "b"]
        side = min(self._chance.sample(either, 2), key=lambda side: sides[side])
        return Assignment(earlier["comparison"], item.key, "check", system, system, side, damaged)

    def _shown_once(self, or_unless: VoteKind) -> list[Row]:
        """First showings that have not come back; failing that, those that have not come back as this kind."""
        firsts = [row for row in self._earlier if row["kind"] == "first"]
        again = {row["comparison"] for row in self._earlier if row["kind"] != "first"}
        as_this = {row["comparison"] for row in self._earlier if row["kind"] == or_unless}
        once = [row for row in firsts if row["comparison"] not in again]
        return once or [row for row in firsts if row["comparison"] not in as_this] or firsts
