"""The blind comparison: two texts called A and B, a vote, and then the labels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic import BaseModel, Field, ValidationError

from translator.errors import TooFastError, TranslatorError
from translator.evaluation.records import Choice
from translator.evaluation.studies.quick_votes import QuickVotes, open_ballot
from translator.reading import Job
from translator.web.columns import Column
from translator.web.limits import Limits
from translator.web.render import render
from translator.web.results import render_results, shared_warnings
from translator.web.rows import build_rows
from translator.web.visit import Choices, OpenBallot, Run


class SentVote(BaseModel):
    ballot: str
    choice: Choice
    visitor: str = Field(min_length=1, max_length=64)  # A random number that the browser keeps.
    saw_labels: bool  # Only the browser knows, across its tabs and the server's restarts.


def blind_view(run: Run, job: Job, columns: Sequence[Column], chosen: Choices) -> str:
    """Until both texts are there it shows neither, since which is ready first would tell them apart."""
    states = [column.state for column in columns if column.state]
    if lacking := next((column for column in columns if not column.state), None):
        return render("ballot_lacking.html", column=lacking)
    if error := next((state.error for state in states if state.error), None):
        return render("failure.html", message=f"A blind comparison needs both translations. {error}")
    translations = [column.translation for column in columns if column.translation]
    if len(translations) < len(columns):
        downloads = [s.progress for s in states if s.progress and s.progress.unit == "bytes"]
        return render("ballot_waiting.html", download=next(iter(downloads), None))

    ballot = open_ballot(job.text, job.source.language or "", *translations)
    if ballot.is_identical:
        note = "Both translations are the same, so there is nothing to vote on. Nothing was stored."
        return render("outcome.html", message=note) + render_results(job, columns, chosen, is_blind=True)
    in_order = columns if ballot.a is translations[0] else columns[::-1]
    titled = [replace(column, title=f"{side}: {column.title}") for side, column in zip("AB", in_order, strict=True)]
    question = render(
        "ballot.html",
        job=job,
        ballot_id=ballot.id,
        rows=build_rows(job.document, [ballot.a.sentences, ballot.b.sentences]) if job.document else [],
        warnings=shared_warnings(translations),
        telling=ballot.telling,
    )
    titles = in_order[0].title, in_order[1].title
    run.ballot = OpenBallot(ballot, titles, question, render_results(job, titled, chosen, is_blind=True))
    return question


def cast(votes: QuickVotes, limits: Limits, run: Run, sent: object) -> str:
    """The labels, once the vote is on disk."""
    opened, given = run.ballot, None
    with suppress(ValidationError):
        given = SentVote.model_validate(sent)
    if not opened or not given or opened.ballot.id != given.ballot:
        return render("failure.html", message="That comparison has lapsed, and no vote was stored. Press Translate.")
    try:
        limits.vote(run.visitor)
        vote = votes.cast(given.visitor, opened.ballot, given.choice, saw_labels=given.saw_labels)
    except TooFastError as error:
        return render("failure.html", message=str(error)) + opened.question
    except TranslatorError:
        message = "The vote was not stored, because the server cannot write to its database. Try again."
        return render("failure.html", message=message) + opened.question
    said = {
        "a": f"You chose A: {opened.titles[0]}.",
        "b": f"You chose B: {opened.titles[1]}.",
        "tie": "You found them equally good.",
        "both_bad": "You found both bad.",
    }[vote.choice]
    stored = "Your vote is stored." if vote.blind else "Your vote is stored, apart from the blind ones."
    return render("outcome.html", message=f"{said} {stored}") + opened.reveal
