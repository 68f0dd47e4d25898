"""A study's progress in words, for the terminal and the page alike."""

from collections.abc import Sequence
from typing import NamedTuple

from translator.evaluation.storage.progress import PairProgress, RaterProgress


class ProgressTable(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]
    caption: str
    text_columns: int


def progress_tables(pairs: Sequence[PairProgress], raters: Sequence[RaterProgress]) -> list[ProgressTable]:
    by_pair = [[own.pair, f"{own.rated:,} of {own.to_rate:,}", f"{own.ratings:,}", f"{own.raters:,}"] for own in pairs]
    by_rater = [
        [
            own.name,
            ", ".join(own.pairs) or pairs[0].pair,
            "finished" if own.done >= own.total else f"{own.done:,} of {own.total:,}",
            f"{own.minutes:.0f}",
            (own.last or "–")[:16].replace("T", " "),
        ]
        for own in raters
    ]
    tables = [
        ProgressTable("By language pair", ["Pair", "Tasks rated", "Ratings", "Raters"], by_pair, "", 1),
        ProgressTable("By rater", ["Rater", "Pairs", "Done", "Minutes", "Last, UTC"], by_rater, "", 2),
    ]
    return [table for table in tables if table.rows]
