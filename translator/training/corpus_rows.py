"""A corpus's rows, one at a time, with the malformed ones counted."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from translator.errors import InputError
from translator.tables.cells import unescape_cell
from translator.tables.headers import Row
from translator.tables.sources import LargeFile
from translator.training.corpus_files import CorpusFiles
from translator.training.corpus_tables import CorpusTable

LONGEST_SENTENCE = 20_000
_SHOWN = 5
_UNUSABLE = re.compile("[\0\udc80-\udcff]")


@dataclass
class FileReport:
    file: str
    languages: list[str]
    rows: int = 0
    malformed: int = 0
    examples: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def reject(self, line: int, cause: str, cells: Sequence[str]) -> None:
        self.malformed += 1
        if len(self.examples) < _SHOWN:
            text = " | ".join(cells).strip()
            self.examples.append(f"line {line}: {cause}" + f": {text[:80]!r}" * bool(text))

    def describe(self) -> str:
        read = f"{self.file}: {self.rows:,} rows of {', '.join(self.languages)}"
        left_out = f"{read}; left out {self.malformed:,} malformed ones, such as"
        return "\n  ".join([left_out if self.malformed else read, *self.examples, *self.notes])


class CorpusReader:
    def __init__(self, files: CorpusFiles, known: Collection[str], columns: Sequence[int] = ()) -> None:
        """`columns`, counted from 1, are the ones to read of a table that has more."""
        self._files, self.paths = files, files.paths
        self.report = FileReport(files.name, [], notes=list(files.notes))
        self._table = CorpusTable(files, known, columns, self.report.reject) if len(files.paths) == 1 else None
        self._columns: Sequence[str | None] = self._table.languages if self._table else files.languages
        self._rows: Iterable[Row] = self._table or self._aligned()
        self.languages = [language for language in self._columns if language]
        if len(set(self.languages)) < max(2, len(self.languages)):
            raise InputError(
                f"The languages of {files.name} are unclear. Name it like en-de.tsv, give it a header such as "
                "en<TAB>de, or give its languages."
            )
        self.report.languages = self.languages

    def __iter__(self) -> Iterator[list[str]]:
        """A sentence for each of `languages`. Where there are more than two, some may be empty."""
        width, report = len(self._columns), self.report
        used = [index for index, language in enumerate(self._columns) if language]
        for line, cells in self._rows:
            if len(cells) == width or (len(cells) > width and not "".join(cells[width:]).strip()):
                texts = [unescape_cell(cells[index].strip()) for index in used]
                joined = "".join(texts)
                if len(texts) - texts.count("") < 2:
                    cause = "an empty side"
                elif _UNUSABLE.search(joined):
                    cause = "not UTF-8 text"
                elif len(joined) > LONGEST_SENTENCE:
                    cause = f"over {LONGEST_SENTENCE:,} characters"
                else:
                    report.rows += 1
                    yield texts
                    continue
            else:
                cause = f"{len(cells)} column(s) instead of {width}"
            if "".join(cells).strip():
                report.reject(line, cause, cells)
        if self._table:
            report.notes = [*self._table.notes, *self._files.notes]
        if not report.rows and not report.malformed:
            raise InputError(f"{report.file} has no sentences.")
        if report.malformed > report.rows:
            example = f", such as {report.examples[0]}"
            raise InputError(
                f"{report.file} has {report.rows:,} usable rows and {report.malformed:,} malformed ones{example}. "
                "It must be text or a workbook, with a column for each language. If it has more, give those to read."
            )

    def _aligned(self) -> Iterator[Row]:
        paths = self._files.paths
        readers = [LargeFile(path).stream() for path in paths]
        for number, lines in enumerate(zip_longest(*readers), start=1):
            if None in lines and any(line and line.strip() for line in lines):
                short, long = lines.index(None), next(i for i, line in enumerate(lines) if line and line.strip())
                total = number + sum(1 for _ in readers[long])
                raise InputError(
                    f"The files are not aligned: {paths[short]} ends before line {number:,}, "
                    f"and {paths[long]} has {total:,} lines."
                )
            yield number, [line or "" for line in lines]
