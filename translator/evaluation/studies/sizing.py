"""Whether a study's file is large enough for the difference that is looked for."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel

from translator.evaluation.records import Design
from translator.evaluation.statistics.planning import plan
from translator.evaluation.studies.parts import Part


class Size(BaseModel):
    pairs: int
    sentences: int  # Of the smallest pair.
    document_length: float  # Of the document that a sentence is in, on average.

    @classmethod
    def of(cls, parts: Sequence[Part]) -> Self:
        lengths = [count if name else 1 for part in parts for name, count in Counter(part.documents()).items()]
        length = sum(count**2 for count in lengths) / sum(lengths)
        return cls(pairs=len(parts), sentences=min(len(part.file.table.rows) for part in parts), document_length=length)


def needs(design: Design, size: Size, systems: int, difference: float | None = None) -> str:
    found = plan(design, difference, systems, size.pairs, document_length=size.document_length)
    return f"{found}" + f" There are only {size.sentences:,} sentences here." * (size.sentences < found.segments)
