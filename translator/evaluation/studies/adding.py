"""Adds sentences and votes to a study, unless they belong to another. No vote counts twice."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from translator.errors import InputError
from translator.evaluation.records import QUICK_VOTES, Contents, Item, Origin, Study, Vote
from translator.evaluation.storage import coverage
from translator.evaluation.storage.study import StoredStudy, folded
from translator.evaluation.storage.transaction import Transaction
from translator.evaluation.studies.layout import lay_out

_LONGEST_NAME = 80
_ORIGINS = {
    "own": "a study made here",
    "quick": "quick votes",
    "wmt": "WMT's rankings",
    "imported": "others' error spans",
}
_PROTOCOLS = {"pairwise": "pairwise votes", "esa": "ESA", "mqm": "MQM"}


@dataclass(frozen=True)
class Added:
    added: int
    already_there: int = 0
    differing: int = 0  # Of those already there. The stored vote stays.

    @classmethod
    def of(cls, votes: Sequence[Vote], known: Mapping[str, Vote]) -> "Added":
        return cls(len(votes) - len(known), len(known), sum(known.get(vote.id, vote) != vote for vote in votes))

    def __str__(self) -> str:
        known = f" {self.already_there:,} were there already." if self.already_there else ""
        kept = f" {self.differing:,} of those differ in the file, and stay as stored." if self.differing else ""
        return f"Added {self.added:,} votes.{known}{kept}"


class OtherStudyError(InputError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}. Nothing was added; import the file under another name.")


def find_study(transaction: Transaction, name: str) -> StoredStudy | None:
    if not 0 < len(name.strip()) <= _LONGEST_NAME or not name.strip().isprintable():
        raise InputError(f"Give the study a name of 1 to {_LONGEST_NAME} characters, on one line.")
    return transaction.study_named(name)


def check_is_free(transaction: Transaction, name: str, origin: Origin) -> None:
    if find_study(transaction, name):
        raise InputError(f"A study named {name!r} exists already. Choose another name.")
    if folded(name) == QUICK_VOTES and origin != "quick":
        raise InputError(f"The name {QUICK_VOTES} is kept for the votes of the page's visitors. Choose another.")


def add_contents(transaction: Transaction, contents: Contents) -> Added:
    study = contents.study
    if stored := find_study(transaction, study.name):
        added = _merge(stored, contents)
    else:
        check_is_free(transaction, study.name, study.origin)
        stored = transaction.add_study(study, secrets.token_hex(12) if study.origin == "own" else None)
        stored.put_items(contents.items)
        stored.add_votes(contents.votes)
        coverage.lay_out(stored, lay_out(contents.items, study.design) if stored.link else ())
        added = Added(len(contents.votes))
    if stored.link and added.added:
        coverage.recount(stored)
    return added


def _merge(stored: StoredStudy, contents: Contents) -> Added:
    """It writes only once every check has passed."""
    study = stored.record
    _check_is_the_same_kind(stored, contents)
    _check_systems_agree(study, contents.study)
    items = _changed_items(stored, contents.items, is_frozen=study.origin == "own")
    known = stored.find_votes(vote.id for vote in contents.votes)
    new = [vote for vote in contents.votes if vote.id not in known]
    if study.origin == "wmt":
        _check_screens_are_new(stored.votes(), new)
    stored.set_systems({**study.systems, **contents.study.systems, **study.systems})
    stored.put_items(items)
    stored.add_votes(new)
    return Added.of(contents.votes, known)


def _check_is_the_same_kind(stored: StoredStudy, contents: Contents) -> None:
    study, given = stored.record, contents.study
    if study.origin != given.origin:
        raise OtherStudyError(f"{study.name} is {_ORIGINS[study.origin]}, and this is {_ORIGINS[given.origin]}")
    if (known := study.design.protocol) != given.design.protocol:
        raise OtherStudyError(f"{study.name} has {_PROTOCOLS[known]}, and this has {_PROTOCOLS[given.design.protocol]}")
    if study.origin == "own":
        pairs = ["-".join(pair) for pair in stored.pairs()]
        if others := sorted({item.pair for item in contents.items}.difference(pairs)):
            raise OtherStudyError(f"{study.name} is for {', '.join(pairs)}, and this has {', '.join(others)}")


def _check_systems_agree(stored: Study, given: Study) -> None:
    for name, made_by in given.systems.items():
        if stored.systems.get(name, made_by).get("steps") != made_by.get("steps"):
            raise OtherStudyError(f"In {stored.name}, the system {name!r} was made with other models")


def _changed_items(stored: StoredStudy, items: Sequence[Item], *, is_frozen: bool) -> list[Item]:
    changed, found = [], stored.find_items(item.key for item in items)
    for item in items:
        known = found.get(item.key)
        merged = replace(item, outputs={**known.outputs, **item.outputs}) if known else item
        if known and replace(merged, outputs={name: merged.outputs[name] for name in known.outputs}) != known:
            raise OtherStudyError(f"The study has other texts for the item {item.key!r}")
        if merged != known and is_frozen:
            raise OtherStudyError("The file has sentences or systems that the study was not made with")
        if merged != known:
            changed.append(merged)
    return changed


def _check_screens_are_new(stored: Sequence[Vote], given: Sequence[Vote]) -> None:
    """WMT publishes each ranking twice, collapsed and not, in rows that do not match."""

    def collapsed_screens(votes: Sequence[Vote]) -> dict[tuple[str, ...], bool]:
        screens: dict[tuple[str, ...], bool] = {}
        for vote in votes:
            screen = vote.item, vote.rater, vote.screen
            screens[screen] = screens.get(screen, False) or "+" in vote.system_a + vote.system_b
        return screens

    known = collapsed_screens(stored)
    if any(
        known.get(screen, is_collapsed) != is_collapsed for screen, is_collapsed in collapsed_screens(given).items()
    ):
        raise OtherStudyError("The study has these rankings already, from the collapsed or the uncollapsed file")
