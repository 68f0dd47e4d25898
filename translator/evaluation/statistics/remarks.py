"""What raters said about single sentences: where they disagree, their error tags, and their comments."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from translator.evaluation.records import Item, Vote

_MOST_DISPUTES = 10


@dataclass(frozen=True)
class Dispute:
    item: str
    pair: str
    source: str
    system: str
    text: str
    opponent: str
    opponent_text: str
    wins: int
    ties: int
    losses: int


@dataclass(frozen=True)
class TagCount:
    system: str
    tag: str
    count: int
    shown: int  # The system's outputs that were before a rater, once for each rater.


@dataclass(frozen=True)
class Comment:
    item: str
    source: str
    rater_name: str
    system_a: str  # Comments speak of "A" and "B".
    system_b: str
    comment: str


def disputes(items: Mapping[str, Item], votes: Sequence[Vote]) -> list[Dispute]:
    """By the pairs of raters who disagree, where opposite winners count twice as much as a winner against a tie."""
    winners: dict[tuple[str, str, str], dict[str, str | None]] = defaultdict(dict)
    for vote in votes:
        winners[vote.comparison].setdefault(vote.rater, vote.winner)
    found = []
    for (key, first, second), by_rater in sorted(winners.items()):
        count, item = Counter(by_rater.values()), items[key]
        if len(count) > 1:
            sides = first, item.outputs.get(first, ""), second, item.outputs.get(second, "")
            found.append(Dispute(key, item.pair, item.source, *sides, count[first], count[None], count[second]))
    return sorted(found, key=lambda d: -2 * d.wins * d.losses - d.ties * (d.wins + d.losses))[:_MOST_DISPUTES]


def tag_counts(votes: Sequence[Vote]) -> list[TagCount]:
    """A rater's tag on one output counts once, however often they saw it."""
    given: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for vote in votes:
        for system, tags in ((vote.system_a, vote.tags_a), (vote.system_b, vote.tags_b)):
            given[system, vote.item, vote.rater].update(tags)
    shown = Counter(system for system, _, _ in given)
    counts = Counter((system, tag) for (system, _, _), own in given.items() for tag in own)
    return [TagCount(system, tag, count, shown[system]) for (system, tag), count in sorted(counts.items())]


def comments(items: Mapping[str, Item], votes: Sequence[Vote]) -> list[Comment]:
    def name(vote: Vote, side: str, system: str) -> str:
        return "a damaged copy" if vote.damaged_side == side else system

    return [
        Comment(
            v.item, items[v.item].source, v.rater_name, name(v, "a", v.system_a), name(v, "b", v.system_b), v.comment
        )
        for v in sorted(votes, key=lambda vote: (vote.item, vote.id))
        if v.comment
    ]
