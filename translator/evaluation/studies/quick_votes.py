"""Visitors' blind votes on their own text. The text is stored with the vote, and never before."""

import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from translator.comparison import system_name
from translator.evaluation.records import (
    QUICK_VOTES,
    Choice,
    Contents,
    Item,
    MadeBy,
    Study,
    Vote,
    as_shown,
    fingerprint,
    now,
)
from translator.evaluation.storage.database import Database
from translator.evaluation.studies.adding import add_contents
from translator.results import Sentence, Translation
from translator.routing.cards import ModelCard
from translator.text.characters import NOT_LETTERS
from translator.text.differences import mark_differences


@dataclass(frozen=True)
class Candidate:
    system: str  # With its models, so that votes on the starter never count for OPUS-MT.
    made_by: MadeBy
    text: str


@dataclass(frozen=True)
class Ballot:
    """All that a vote stores. Until then, the browser may learn no more of it than the two texts."""

    source: str
    source_language: str
    target_language: str
    a: Candidate
    b: Candidate
    id: str = field(default_factory=lambda: f"q{secrets.token_hex(8)}")
    opened: float = field(default_factory=time.time)


def _name(side: Candidate, known: Mapping[str, MadeBy]) -> str:
    """With a mark for new weights."""
    is_known = known.get(side.system, side.made_by)["steps"] == side.made_by["steps"]
    return side.system if is_known else f"{side.system} {fingerprint(side.made_by)[:6]}"


def telling(a: Translation, b: Translation) -> list[str]:
    """The marks of the sentences that differ. To have seen one under its label gives the sides away."""
    pairs = zip(a.sentences, b.sentences, strict=True)
    return sightings((pair for pair in pairs if pair[0].text != pair[1].text), a.steps[-1].target)


def sightings(rows: Iterable[Sequence[Sentence]], target: str) -> list[str]:
    """What a browser notes of the sentences that it shows under their labels. Each row has one sentence's versions.

    Rewording a source a little hides nothing, so the words in which the versions differ are noted too.
    """
    seen = set[tuple[str, ...]]()
    for row in rows:
        seen |= {(_words(row[0].source), target), *((_words(version.text),) for version in row)}
        sides = (
            [_words(run.text) for run in runs if run.differs] for runs in mark_differences(row[0].text, row[-1].text)
        )
        seen |= {tuple(sorted(pair)) for pair in zip(*sides, strict=False) if all(pair)}
    return sorted(
        {fingerprint(*parts)[:8] for parts in seen}
    )  # Enough to know it again, and too little to get it back.


def _words(text: str) -> str:
    return NOT_LETTERS.sub("", as_shown(text).casefold())


class QuickVotes:
    def __init__(self, database: Database, checksum: Callable[[ModelCard], str | None]) -> None:
        self.database, self._checksum, self.refusal = database, checksum, database.refusal

    def open(self, source: str, source_language: str, a: Translation, b: Translation) -> Ballot:
        return Ballot(source, source_language, a.steps[-1].target, self._candidate(a), self._candidate(b))

    def cast(self, visitor: str, ballot: Ballot, choice: Choice, *, saw_labels: bool) -> Vote:
        """Returns the ballot's vote once it is on disk. A ballot keeps its first vote."""
        languages, rater = (ballot.source_language, ballot.target_language), f"v{fingerprint(visitor)}"
        with self.database.write() as transaction:
            study = transaction.study_named(QUICK_VOTES)
            if study and (same := study.find_vote(ballot.id)):
                return same
            sides = {_name(side, study.record.systems if study else {}): side for side in (ballot.a, ballot.b)}
            outputs = {name: side.text for name, side in sides.items()}
            item = Item(f"q{fingerprint(languages, ballot.source, outputs)}", *languages, ballot.source, "", outputs)
            earlier = study and study.votes(rater=rater, item=item.key)
            system_a, system_b = sides
            vote = Vote(
                ballot.id,
                item.key,
                rater,
                f"visitor {rater[1:7]}",
                system_a,
                system_b,
                choice,
                kind="repeat" if earlier else "first",
                blind=not (earlier or saw_labels),
                seconds=max(0, round(time.time() - ballot.opened, 1)),  # Another server's clock may be ahead.
                time=now(),
            )
            made_by = {name: side.made_by for name, side in sides.items()}
            add_contents(transaction, Contents(Study(QUICK_VOTES, "quick", systems=made_by), [item], [vote]))
        return vote

    def _candidate(self, translation: Translation) -> Candidate:
        steps = translation.steps
        name = f"{system_name(translation.via)} ({' + '.join(step.card.name for step in steps)})"
        made_by: MadeBy = {"steps": [{"model": step.model, "sha256": self._checksum(step.card)} for step in steps]}
        return Candidate(name, made_by, translation.text)
