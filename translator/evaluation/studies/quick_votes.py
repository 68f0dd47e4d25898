"""Visitors' blind votes on their own text. The text is stored with the vote, and never before."""

import random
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
from translator.evaluation.studies.database import Database
from translator.evaluation.studies.rows import study_of, vote_of
from translator.evaluation.studies.store import add_contents, find_study
from translator.results import Sentence, Translation
from translator.routing.cards import ModelCard
from translator.text.characters import NOT_LETTERS
from translator.text.differences import mark_differences


@dataclass(frozen=True)
class Ballot:
    """Stays on the server. The browser learns its id and the two texts."""

    source: str
    source_language: str
    a: Translation
    b: Translation
    id: str = field(default_factory=lambda: f"q{secrets.token_hex(8)}")
    opened: float = field(default_factory=time.monotonic)

    @property
    def target_language(self) -> str:
        return self.a.steps[-1].target

    @property
    def is_identical(self) -> bool:
        return as_shown(self.a.text) == as_shown(self.b.text)

    @property
    def telling(self) -> list[str]:
        """The marks of the sentences that differ. To have seen one under its label gives the sides away."""
        pairs = zip(self.a.sentences, self.b.sentences, strict=True)
        return sightings(((a, b) for a, b in pairs if a.text != b.text), self.target_language)


def open_ballot(source: str, source_language: str, first: Translation, second: Translation) -> Ballot:
    a, b = random.SystemRandom().sample([first, second], 2)
    return Ballot(source, source_language, a, b)


def _name(translation: Translation, made_by: MadeBy, known: Mapping[str, MadeBy]) -> str:
    """With its models, so that votes on the starter never count for OPUS-MT; and with a mark for new weights."""
    name = f"{system_name(translation.via)} ({' + '.join(step.card.name for step in translation.steps)})"
    return name if known.get(name, made_by)["steps"] == made_by["steps"] else f"{name} {fingerprint(made_by)[:6]}"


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
        self._database, self._checksum, self.refusal = database, checksum, database.refusal

    def cast(self, visitor: str, ballot: Ballot, choice: Choice, *, saw_labels: bool) -> Vote:
        """Returns the ballot's vote once it is on disk. A ballot keeps its first vote."""
        makers: list[MadeBy] = [
            {"steps": [{"model": step.model, "sha256": self._checksum(step.card)} for step in side.steps]}
            for side in (ballot.a, ballot.b)
        ]
        languages, rater = (ballot.source_language, ballot.target_language), f"v{fingerprint(visitor)}"
        with self._database.write() as connection:
            study = find_study(connection, QUICK_VOTES)
            known = study_of(study).systems if study else {}
            systems = _name(ballot.a, makers[0], known), _name(ballot.b, makers[1], known)
            made_by = dict(zip(systems, makers, strict=True))
            outputs = dict(zip(systems, (ballot.a.text, ballot.b.text), strict=True))
            item = Item(f"q{fingerprint(languages, ballot.source, outputs)}", *languages, ballot.source, "", outputs)
            query = "SELECT * FROM votes WHERE study = ? AND rater = ? AND item = ?"
            earlier = [vote_of(row) for row in connection.execute(query, (study and study["id"], rater, item.key))]
            if same := next((vote for vote in earlier if vote.id == ballot.id), None):
                return same
            vote = Vote(
                ballot.id,
                item.key,
                rater,
                f"visitor {rater[1:7]}",
                *systems,
                choice,
                kind="repeat" if earlier else "first",
                blind=not (earlier or saw_labels),
                seconds=round(time.monotonic() - ballot.opened, 1),
                time=now(),
            )
            add_contents(connection, Contents(Study(QUICK_VOTES, "quick", systems=made_by), [item], [vote]))
        return vote
