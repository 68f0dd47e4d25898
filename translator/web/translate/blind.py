"""The blind comparison: two texts called A and B, a vote, and then the labels."""

import base64
import hashlib
import random
import zlib
from dataclasses import dataclass, replace

from cryptography.fernet import Fernet, InvalidToken
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from translator.errors import StorageError, TranslatorError
from translator.evaluation.records import Choice, as_shown
from translator.evaluation.studies.quick_votes import Ballot, QuickVotes, telling
from translator.web.failures import without_places
from translator.web.limits import Limits
from translator.web.render import notice, render
from translator.web.translate.board import Board, View
from translator.web.translate.rows import build_rows

_VALID_SECONDS = 24 * 3_600


class SentVote(BaseModel):
    number: int  # Of the request that the ballot answered.
    ballot: str  # Sealed.
    choice: Choice
    visitor: str = Field(min_length=1, max_length=64)  # A random number that the browser keeps.
    saw_labels: bool  # Only the browser knows, across its tabs and the server's restarts.


@dataclass(frozen=True)
class _OpenBallot:
    ballot: Ballot
    titles: list[str]  # Of A and B.
    question: View
    reveal: View


_AS_OPEN_BALLOT = TypeAdapter(_OpenBallot)


class BallotBox:
    """The browser holds its ballot, sealed. So any replica can take the vote, and none keeps the text before that."""

    def __init__(self, votes: QuickVotes, limits: Limits, key: str) -> None:
        self._votes, self._limits = votes, limits
        self._seal = Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))

    def view(self, board: Board) -> View:
        """Until both texts are there it shows neither, since which is ready first would tell them apart."""
        columns = board.columns
        if error := next((column.state.error for column in columns if column.state.error), None):
            return View(
                notice(f"A blind comparison needs both translations. {error}", "failure"), is_final=board.is_final
            )
        translations = [column.translation for column in columns if column.translation]
        if not board.is_final or len(translations) < 2:
            download = next((p for column in columns if (p := column.state.progress) and p.unit == "bytes"), None)
            results = render("translate/no_ballot.html", board=board, download=download)
            return View(results, {"best": translations[0].text} if board.is_final else {}, is_final=board.is_final)
        a, b = random.SystemRandom().sample(translations, 2)
        in_order = columns if a is translations[0] else columns[::-1]
        if as_shown(a.text) == as_shown(b.text):
            same = board.view(titles=[column.title for column in columns])
            return _under("Both translations are the same, so there is nothing to vote on. Nothing was stored.", same)
        rows = build_rows(board.text, [a.sentences, b.sentences])
        question = View(
            render("translate/ballot.html", board=board, telling=telling(a, b), rows=rows), {"best": a.text}
        )
        titles = [f"{side}: {column.title}" for side, column in zip("AB", in_order, strict=True)]
        ballot = self._votes.open(board.text.text, board.text.language, a, b)
        opened = _AS_OPEN_BALLOT.dump_json(_OpenBallot(ballot, titles, question, board.view(in_order, titles)))
        return replace(question, ballot=self._seal.encrypt(zlib.compress(opened)).decode())

    def cast(self, sent: SentVote, visitor: str) -> View:
        """The labels, once the vote is on disk."""
        try:
            unsealed = zlib.decompress(self._seal.decrypt(sent.ballot.encode(), _VALID_SECONDS))
            opened = _AS_OPEN_BALLOT.validate_json(unsealed)
        except (InvalidToken, ValidationError):
            return View(notice("That comparison has lapsed, and takes no vote now. Press Translate.", "failure"))
        try:
            self._limits.vote(visitor)
            vote = self._votes.cast(sent.visitor, opened.ballot, sent.choice, saw_labels=sent.saw_labels)
        except TranslatorError as error:
            refusal = without_places(error) if isinstance(error, StorageError) else error
            return _under(str(refusal), replace(opened.question, ballot=sent.ballot), "failure")
        said = {
            "a": f"You chose {opened.titles[0]}.",
            "b": f"You chose {opened.titles[1]}.",
            "tie": "You found them equally good.",
            "both_bad": "You found both bad.",
        }[vote.choice]
        stored = "Your vote is stored." if vote.blind else "Your vote is stored, apart from the blind ones."
        chosen = opened.ballot.b if vote.choice == "b" else opened.ballot.a
        return _under(f"{said} {stored}", replace(opened.reveal, texts=opened.reveal.texts | {"best": chosen.text}))


def _under(message: str, view: View, kind: str = "outcome") -> View:
    return replace(view, results=notice(message, kind) + view.results)
