"""A corpus's rows, one at a time, with the malformed ones counted."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, product, zip_longest

from translator.errors import InputError
from translator.tables.cells import unescape_cell, was_quoted_by_a_spreadsheet
from translator.tables.naming import language_of_label
from translator.tables.reading import are_keys
from translator.training.corpus_files import CorpusFiles, read_lines

LONGEST_SENTENCE = 20_000
_HEAD, _SHOWN, _SPREADSHEET_ROWS = 2_000, 5, 2**20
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
        read = f"{self.file}: {self.rows:,} rows of {', '.join(self.languages)}"
        left_out = f"{read}; left out {self.malformed:,} malformed ones, such as"
        return "\n  ".join([left_out, *self.examples]) if self.malformed else read


class CorpusReader:
    def __init__(self, files: CorpusFiles, known: Collection[str], columns: Sequence[int] = ()) -> None:
        """`columns`, counted from 1, are the ones to read of a table that has more."""
        self._files, self.paths = files, files.paths
        self._columns: list[str | None] = list(files.languages)
        self._rows = self._aligned() if len(files.paths) > 1 else self._after_header(self._table(columns, known), known)
        self.languages = [language for language in self._columns if language]
        if len(set(self.languages)) < max(2, len(self.languages)):
            raise InputError(
                f"The languages of {files.name} are unclear. Name it like en-de.tsv, give it a header such as "
                "en<TAB>de, or give its languages."
            )
        self.report = FileReport(files.name, self.languages)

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
        if report.malformed > report.rows or not report.rows:
            example = f", such as {report.examples[0]}" if report.examples else ""
            raise InputError(
                f"{report.file} has {report.rows:,} usable rows and {report.malformed:,} malformed ones{example}. "
                "It must be text, with a tab between the languages. If it has more columns, give those to read."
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

    def _table(self, columns: Sequence[int], known: Collection[str]) -> Rows:
        lines = read_lines(self.paths[0])
        head = list(islice(lines, _HEAD))
        if len(head) == 1:  # Perhaps with carriage returns alone between its rows.
            head = [f"{line}\n" for line in head[0].split("\r")]
        rows: Rows = enumerate((line.split("\t") for line in chain(head, lines)), start=1)
        separator = _separator(head, known)
        if separator != "\t" or self._is_quoted(head):
            rows = self._unquoted(chain(head, lines), separator)
        if not columns:
            return rows
        return (
            (line, [cells[c - 1] for c in columns] if len(cells) >= max(columns) else cells[:1]) for line, cells in rows
        )

    def _is_quoted(self, head: Sequence[str]) -> bool:
        """The first quotation mark may come late."""
        rest = (line for line in islice(read_lines(self.paths[0]), _HEAD, _SPREADSHEET_ROWS) if '"' in line)
        sample = "".join([*head, *islice(rest, _HEAD)])
        # A first cell in quotes is a sign only in a header, or where every row begins so.
        is_all_quoted = len(head) > 2 and all(line.startswith('"') for line in head[:20] if line.strip())
        return was_quoted_by_a_spreadsheet(sample if is_all_quoted else f"\n{sample}")

    def _unquoted(self, lines: Iterator[str], separator: str) -> Rows:
        reader = csv.reader(lines, delimiter=separator, strict=True)
        try:
            for cells in reader:
                # A tab inside quotes is a quotation that swallowed the next row. Split, it counts as malformed.
                yield reader.line_num, "\t".join(cells).split("\t")
        except csv.Error:
            raise InputError(
                f"Line {reader.line_num} of {self._files.name} has a quotation mark out of place."
            ) from None

    def _after_header(self, rows: Rows, known: Collection[str]) -> Rows:
        """The header is the first row with several cells, if it names languages. What is above it is a title."""
        head = list(islice(rows, _HEAD))
        at = next((i for i, (_, cells) in enumerate(head) if sum(bool(cell.strip()) for cell in cells) > 1), 0)
        labels, below = [cell.strip() for cell in head[at][1]] if head else [], head[at + 1 :]
        # Under "id", "No" and "Nr" stand keys more often than Indonesian, Norwegian and Ndebele.
        stated = [
            None if below and are_keys(c[i] for _, c in below if i < len(c)) else language_of_label(label, known)
            for i, label in enumerate(labels)
        ]
        languages, named = set(stated) - {None}, set(self._columns)
        # Under a name that gives the languages, "No" beside "Ne" is a sentence pair.
        is_codes = all(label.islower() for label, language in zip(labels, stated, strict=True) if language)
        if len(languages) > 1 and (not named or is_codes or languages >= named):
            if not languages >= named:
                given = ", ".join(self._files.languages)
                raise InputError(f"The header of {self._files.name}, {' '.join(labels)}, disagrees with {given}.")
            self._columns = stated
            return chain(below, rows)
        return chain(below if {label.lower() for label in labels} in _PLAIN_HEADERS else head, rows)


def _separator(head: Sequence[str], known: Collection[str]) -> str:
    """Without tabs, the one that parts a header into languages."""
    if sum("\t" in line for line in head) < len(head) / 2:
        for line, separator in product(head[:6], ",;|"):
            labels = {language_of_label(cell.strip('" \r\n'), known) for cell in line.split(separator)[:50]}
            if len(labels - {None}) > 1:
                return separator
    return "\t"
