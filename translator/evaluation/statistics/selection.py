"""The sentences and votes that a report rests on, in any protocol."""

from collections.abc import Collection
from dataclasses import dataclass

from translator.errors import InputError
from translator.evaluation.records import Contents, Item, Vote
from translator.languages import parse_pair


@dataclass(frozen=True)
class SetAside:
    repeats: int
    checks: int
    not_blind: int
    flagged: int  # First votes of flagged raters, where they are left out.


@dataclass(frozen=True)
class Selection:
    pair: str | None
    items: dict[str, Item]
    active: set[str]  # All who voted on these items.
    kept: list[Vote]  # Blind, of any kind, and not by a rater who is left out.
    firsts: list[Vote]
    repeats: list[Vote]
    sighted: list[Vote]
    set_aside: SetAside


def select(contents: Contents, pair: str | None, left_out: Collection[str]) -> Selection:
    items = items_of(contents, pair)
    cast = [vote for vote in contents.votes if vote.item in items]
    kept = [vote for vote in cast if vote.blind and vote.rater not in left_out]
    firsts, repeats = ([vote for vote in kept if vote.kind == kind] for kind in ("first", "repeat"))
    sighted = [vote for vote in cast if not vote.blind]
    set_aside = SetAside(
        repeats=sum(vote.blind and vote.kind == "repeat" for vote in cast),
        checks=sum(vote.kind == "check" for vote in cast),
        not_blind=len(sighted),
        flagged=sum(vote.blind and vote.kind == "first" and vote.rater in left_out for vote in cast),
    )
    pair = pair and next(iter(items.values())).pair
    return Selection(pair, items, {vote.rater for vote in cast}, kept, firsts, repeats, sighted, set_aside)


def items_of(contents: Contents, pair: str | None) -> dict[str, Item]:
    pair = pair and "-".join(parse_pair(pair) or [pair])
    if items := {item.key: item for item in contents.items if not pair or item.pair == pair}:
        return items
    pairs = ", ".join(sorted({item.pair for item in contents.items}))
    raise InputError(f"{contents.study.name} has no sentences for {pair}, only for {pairs}.")
