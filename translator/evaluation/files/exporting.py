"""A study's votes in any of the formats that it can be exported in."""

from collections.abc import Iterator
from typing import Literal

from translator.errors import InputError
from translator.evaluation.files.appraise import write_appraise
from translator.evaluation.files.exports import write_export
from translator.evaluation.files.mqm import write_mqm
from translator.evaluation.files.segments import part_in_pair
from translator.evaluation.records import Contents

VotesFormat = Literal["csv", "jsonl", "mqm", "appraise"]
SUFFIXES: dict[VotesFormat, str] = {"csv": ".csv", "jsonl": ".jsonl", "mqm": ".tsv", "appraise": ".csv"}


def write_votes(contents: Contents, form: VotesFormat, pair: str | None = None) -> Iterator[str]:
    """With `pair`, only its part of the study. Any error is raised at once, and not while the lines are read."""
    if form not in SUFFIXES:
        raise InputError(f"Votes cannot be exported as {form!r}. Choose one of {', '.join(SUFFIXES)}.")
    contents = part_in_pair(contents, pair)
    if form == "mqm":
        return write_mqm(contents)
    return write_appraise(contents) if form == "appraise" else write_export(contents, form)
