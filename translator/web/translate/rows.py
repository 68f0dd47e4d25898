"""The translations as rows: one per sentence, with the differing and the doubtful words marked."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from translator.results import Sentence, Verdict
from translator.text.differences import Run, mark_differences
from translator.translation.source import SourceText


class Words(NamedTuple):
    text: str
    is_doubtful: bool = False


@dataclass(frozen=True)
class Cell:
    sentence: Sentence
    runs: list[tuple[bool, list[Words]]]  # With whether each differs from the other column.


@dataclass(frozen=True)
class Row:
    place: int
    id: str  # Of its sentence.
    before: str  # What stands around the sentence untranslated, such as a list marker or code.
    after: str
    cells: list[Cell | None]
    starts_paragraph: bool
    verdict: Verdict | None

    @property
    def differs(self) -> bool:
        return any(differs for cell in self.cells if cell for differs, _ in cell.runs)


def build_rows(
    text: SourceText,
    columns: Sequence[Sequence[Sentence | None]],
    places: range | None = None,
    verdict: Callable[[int], Verdict] | None = None,
) -> list[Row]:
    """`columns` have the sentences at `places`, which are all by default. One is None until it is there."""
    if not (document := text.document) or not any(map(any, columns)):
        return []
    rows = []
    last = len(document.sentences) - 1
    for index, sentences in zip(places or range(last + 1), zip(*columns, strict=True), strict=True):
        texts = [sentence.text for sentence in sentences if sentence] or [""]
        marked = zip(sentences, mark_differences(texts[0], texts[-1]), strict=False)
        cells = [_cell(sentence, runs, is_assessed=bool(verdict)) if sentence else None for sentence, runs in marked]
        gap, next_gap = document.gaps[index], document.gaps[index + 1]
        before = re.sub(r"\A\s*\n", "", gap.partition("\n")[2] if index else gap)
        after = (next_gap if index == last else next_gap.partition("\n")[0]).rstrip()
        is_new_paragraph, own = index > 0 and gap.count("\n") > 1, verdict(index) if verdict else None
        rows.append(Row(index, text.sentence_ids[index], before, after, cells, is_new_paragraph, own))
    return rows


def _cell(sentence: Sentence, runs: list[Run], *, is_assessed: bool) -> Cell:
    doubtful = {at for extent in sentence.trust().doubtful for at in range(*extent)} if is_assessed else set()
    start, split = 0, []
    for run in runs:
        groups = groupby(enumerate(run.text, start), key=lambda char: char[0] in doubtful) if doubtful else ()
        parts = [Words("".join(char for _, char in chars), is_doubtful) for is_doubtful, chars in groups]
        split.append((run.differs, parts or [Words(run.text)]))
        start += len(run.text)
    return Cell(sentence, split)
