"""Results for each value of a column."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from translator.evaluation.records import Item, Vote
from translator.evaluation.statistics.columns import groups
from translator.evaluation.statistics.matches import Match, matches
from translator.evaluation.statistics.segments import Segments
from translator.evaluation.statistics.standings import Standing, standings
from translator.evaluation.statistics.tally import tally


@dataclass(frozen=True)
class GroupMatch(Match):
    value: str


@dataclass(frozen=True)
class GroupStanding(Standing):
    value: str


def matches_by(column: str, items: Mapping[str, Item], votes: Sequence[Vote]) -> Iterator[GroupMatch]:
    by_item, by_pair = defaultdict(list), defaultdict(list)
    for vote in votes:
        by_item[vote.item].append(vote)
    for item in items.values():
        by_pair[item.pair].append(item)
    for _, of_pair in sorted(by_pair.items()):
        for value, members in groups(of_pair, column).items():
            if cast := [vote for item in members for vote in by_item[item.key]]:
                played = matches(tally({item.key: item for item in members}, cast))
                yield from (GroupMatch(**vars(match), value=value) for match in played)


def standings_by(column: str, table: Segments, *, as_wmt: bool) -> Iterator[GroupStanding]:
    rows = {item.key: row for row, item in enumerate(table.items)}
    for value, members in groups(table.items, column).items():
        ranked, _ = standings(table.part(sorted(rows[item.key] for item in members)), as_wmt=as_wmt)
        yield from (GroupStanding(**vars(standing), value=value) for standing in ranked)
