"""Visitors' blind votes on their own text. The text is stored with the vote, and never before."""

import random
import secrets
import time
from collections.abc import Iterable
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
from translator.evaluation.studies.rows import vote_of
from translator.evaluation.studies.store import add_contents, find_study
from translator.results import Translation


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
        return sorted({_mark(text) for a, b in pairs if a.text != b.text for text in (a.text, b.text)})


def open_ballot(source: str, source_language: str, first: Translation, second: Translation) -> Ballot:
    a, b = random.SystemRandom().sample([first, second], 2)
    return Ballot(source, source_language, a, b)


def _name(translation: Translation) -> str:
    """With its models, so that votes on the starter never count for OPUS-MT."""
    return f"{system_name(translation.via)} ({' + '.join(step.card.name for step in translation.steps)})"


def sightings(sentences: Iterable[str]) -> list[str]:
    """What a browser notes of the sentences that it shows under their labels."""
    return sorted(set(map(_mark, sentences)))


def _mark(text: str) -> str:
    return fingerprint(as_shown(text))[:6]  # Enough to know a sentence again, and far too little to get it back.


class QuickVotes:
    def __init__(self, database: Database) -> None:
        self._database, self.refusal = database, database.refusal

    def cast(self, visitor: str, ballot: Ballot, choice: Choice, *, saw_labels: bool) -> Vote:
        """Returns the ballot's vote once it is on disk. A ballot keeps its first vote."""
        systems = _name(ballot.a), _name(ballot.b)
        outputs = dict(zip(systems, (ballot.a.text, ballot.b.text), strict=True))
        languages = ballot.source_language, ballot.target_language
        item = Item(f"q{fingerprint(languages, ballot.source, outputs)}", *languages, ballot.source, "", outputs)
        rater = f"v{fingerprint(visitor)}"
        made_by: dict[str, MadeBy] = {
            _name(t): {"steps": [{"model": step.model} for step in t.steps]} for t in (ballot.a, ballot.b)
        }
        with self._database.write() as connection:
            study = find_study(connection, QUICK_VOTES)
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
