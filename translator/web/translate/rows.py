"""The translations as rows: one per sentence, with the differing words marked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from translator.results import Sentence
from translator.text.differences import Run, mark_differences
from translator.translation.source import SourceText


@dataclass(frozen=True)
class Cell:
    sentence: Sentence
    runs: list[Run]


@dataclass(frozen=True)
class Row:
    place: int
    id: str  # Of its sentence.
    before: str  # What stands around the sentence untranslated, such as a list marker or code.
    after: str
    cells: list[Cell | None]
    starts_paragraph: bool

    @property
    def differs(self) -> bool:
        return any(run.differs for cell in self.cells if cell for run in cell.runs)


def build_rows(
    text: SourceText, columns: Sequence[Sequence[Sentence | None]], places: range | None = None
) -> list[Row]:
    """`columns` have the sentences at `places`, which are all by default. One is None until it is there."""
    if not (document := text.document) or not any(map(any, columns)):
        return []
    rows = []
    last = len(document.sentences) - 1
    for index, sentences in zip(places or range(last + 1), zip(*columns, strict=True), strict=True):
        texts = [sentence.text for sentence in sentences if sentence] or [""]
        marked = mark_differences(texts[0], texts[-1])
        cells = [Cell(sentence, runs) if sentence else None for sentence, runs in zip(sentences, marked, strict=False)]
        gap, next_gap = document.gaps[index], document.gaps[index + 1]
        before = gap.partition("\n")[2] if index else gap
        after = next_gap if index == last else next_gap.partition("\n")[0]
        is_new_paragraph = index > 0 and gap.count("\n") > 1
        before = re.sub(r"\A\s*\n", "", before)
        rows.append(Row(index, text.sentence_ids[index], before, after.rstrip(), cells, is_new_paragraph))
    return rows
