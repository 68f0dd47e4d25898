"""The blind comparison: two texts called A and B, a vote, and then the labels."""

import threading
from dataclasses import dataclass, replace

from cachetools import LRUCache
from pydantic import BaseModel, Field

from translator.errors import TooFastError, TranslatorError
from translator.evaluation.records import Choice
from translator.evaluation.studies.quick_votes import Ballot, QuickVotes, open_ballot
from translator.web.limits import Limits
from translator.web.render import notice, render
from translator.web.translate.board import Board, View
from translator.web.translate.rows import build_rows


class SentVote(BaseModel):
    number: int  # Of the request that the ballot answered.
    ballot: str
    choice: Choice
    visitor: str = Field(min_length=1, max_length=64)  # A random number that the browser keeps.
    saw_labels: bool  # Only the browser knows, across its tabs and the server's restarts.


@dataclass(frozen=True)
class _OpenBallot:
    ballot: Ballot
    titles: list[str]  # Of A and B.
    question: View
    reveal: View


class BallotBox:
    """Holds each open page's last ballot, in memory only."""

    def __init__(self, votes: QuickVotes, limits: Limits, pages: int) -> None:
        self._votes, self._limits = votes, limits
        self._open: LRUCache[str, _OpenBallot] = LRUCache(pages)
        self._lock = threading.Lock()

    def view(self, board: Board, page: str) -> View:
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
        ballot = open_ballot(board.text.text, board.text.language, *translations)
        in_order = columns if ballot.a is translations[0] else columns[::-1]
        if ballot.is_identical:
            same = board.view(titles=[column.title for column in columns])
            return _under("Both translations are the same, so there is nothing to vote on. Nothing was stored.", same)
        rows = build_rows(board.text, [ballot.a.sentences, ballot.b.sentences])
        question = View(render("translate/ballot.html", board=board, ballot=ballot, rows=rows), {"best": ballot.a.text})
        titles = [f"{side}: {column.title}" for side, column in zip("AB", in_order, strict=True)]
        opened = _OpenBallot(ballot, titles, question, board.view(in_order, titles))
        with self._lock:
            self._open[page] = opened
        return question

    def cast(self, sent: SentVote, page: str, visitor: str) -> View:
        """The labels, once the vote is on disk."""
        with self._lock:
            opened = self._open.get(page)
        if not opened or opened.ballot.id != sent.ballot:
            return View(notice("That comparison has lapsed, and no vote was stored. Press Translate.", "failure"))
        try:
            self._limits.vote(visitor)
            vote = self._votes.cast(sent.visitor, opened.ballot, sent.choice, saw_labels=sent.saw_labels)
        except TranslatorError as error:
            refusal = "The vote was not stored, because the server cannot write to its database. Try again."
            return _under(str(error) if isinstance(error, TooFastError) else refusal, opened.question, "failure")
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
