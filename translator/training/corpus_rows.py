"""A corpus's rows, one at a time, with the malformed ones counted."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

from translator.errors import InputError
from translator.evaluation.files.naming import language_of_label
from translator.evaluation.files.tables import was_quoted_by_a_spreadsheet
from translator.training.corpus_files import CorpusFiles, read_lines

LONGEST_SENTENCE = 20_000
_HEAD, _SHOWN = 2_000, 5
_UNUSABLE = re.compile("[\0\udc80-\udcff]")
_PLAIN_HEADERS = ({"source", "target"}, {"src", "tgt"}, {"src", "trg"}, {"source", "translation"})
Rows = Iterator[tuple[int, Sequence[str]]]


@dataclass
class FileReport:
    file: str
    languages: list[str]
    rows: int = 0
    malformed: int = 0
    examples: list[str] = field(default_factory=list)

    def reject(self, line: int, cause: str, cells: Sequence[str]) -> None:
        self.malformed += 1
        if len(self.examples) < _SHOWN:
            self.examples.append(f"line {line}: {cause}: {' | '.join(cells).strip()[:80]!r}")

    def describe(self) -> str:
        return "\n  ".join([f"{self.file}: left out {self.malformed:,} malformed rows, such as", *self.examples])


class CorpusReader:
    def __init__(self, files: CorpusFiles, known: Collection[str], *, is_named: bool = False) -> None:
        """`is_named` says that the user gave the languages, so that they hold against a header."""
        self._files, self.paths = files, files.paths
        self._columns = list(files.languages)
        self._rows = self._aligned() if len(files.paths) > 1 else self._after_header(self._table(), known, is_named)
        self.languages = [language for language in self._columns if language]
        if len(set(self.languages)) < max(2, len(self.languages)):
            raise InputError(
                f"{files.name} needs two or more different languages. Name it like en-de.tsv, give it a header "
                "such as en<TAB>de, or name them with --languages."
            )
        self.report = FileReport(files.name, self.languages)

    def __iter__(self) -> Iterator[list[str]]:
        """A sentence for each of `languages`. Where there are more than two, some may be empty."""
        width, report = len(self._columns), self.report
        used = [index for index, language in enumerate(self._columns) if language]
        for line, cells in self._rows:
            if len(cells) == width or (len(cells) > width and not "".join(cells[width:]).strip()):
                texts = [cells[index].strip() for index in used]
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
        if report.malformed > report.rows or not report.rows:
            example = f", such as {report.examples[0]}" if report.examples else ""
            raise InputError(
                f"{report.file} has {report.rows:,} usable rows and {report.malformed:,} malformed ones{example}. "
                "It must be UTF-8, with a tab between the languages; --languages en,de,- skips a third column."
            )

    def _aligned(self) -> Rows:
        paths = self._files.paths
        readers = [read_lines(path) for path in paths]
        for number, lines in enumerate(zip_longest(*readers), start=1):
            if None in lines and any(line and line.strip() for line in lines):
                short, long = lines.index(None), next(i for i, line in enumerate(lines) if line and line.strip())
                total = number + sum(1 for _ in readers[long])
                raise InputError(
                    f"The files are not aligned: {paths[short]} ends before line {number:,}, "
                    f"and {paths[long]} has {total:,} lines."
                )
            yield number, [line or "" for line in lines]

    def _table(self) -> Rows:
        lines = read_lines(self._files.paths[0])
        head = list(islice(lines, _HEAD))
        if len(head) == 1:  # Perhaps with carriage returns alone between its rows.
            head = head[0].split("\r")
        if not was_quoted_by_a_spreadsheet("".join(head) if head[:1] and "\n" in head[0] else "\n".join(head)):
            yield from enumerate((line.split("\t") for line in chain(head, lines)), start=1)
            return
        reader = csv.reader(chain(head, lines), delimiter="\t", strict=True)
        try:
            yield from ((reader.line_num, cells) for cells in reader)
        except csv.Error:
            raise InputError(
                f"Line {reader.line_num} of {self._files.name} has a quotation mark out of place."
            ) from None

    def _after_header(self, rows: Rows, known: Collection[str], is_named: bool) -> Rows:
        """The header is the first row with several cells, if it names languages. What is above it is a title."""
        head = []
        for number, cells in rows:
            head.append((number, cells))
            if sum(bool(cell.strip()) for cell in cells) > 1 or len(head) >= _HEAD:
                break
        labels = [cell.strip() for cell in head[-1][1]] if head else []
        stated = [
            None if label.lower() == "id" and len(labels) > 2 else language_of_label(label, known) for label in labels
        ]
        languages = set(stated) - {None}
        # Under a name that gives the languages, "No" beside "Ne" is a sentence pair.
        is_codes = all(label.islower() for label, language in zip(labels, stated, strict=True) if language)
        if len(languages) > 1 and (not self._columns or is_codes or languages >= set(self._columns) - {None}):
            if self._columns and not is_named and not languages >= set(self._columns):
                raise InputError(f"The name of {self._files.name} and its header, {' '.join(labels)}, disagree.")
            self._columns = self._columns if is_named else stated
            return rows
        return rows if {label.lower() for label in labels} in _PLAIN_HEADERS else chain(head, rows)
