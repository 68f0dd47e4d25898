"""A corpus that is one table: which of its columns is in which language."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from translator.errors import InputError
from translator.tables.delimited import SEPARATORS, Reject
from translator.tables.headers import Row, count_filled
from translator.tables.naming import language_of_label
from translator.tables.reading import are_keys, plain_name
from translator.tables.rows import TableRows
from translator.tables.sources import LargeFile
from translator.training.corpus_files import CorpusFiles

_ROLES = {"source", "src", "target", "tgt", "trg", "translation", "reference", "ref"}


class CorpusTable:
    def __init__(self, files: CorpusFiles, known: Collection[str], columns: Sequence[int], reject: Reject) -> None:
        self._files, self._known, self._columns = files, known, columns
        file = LargeFile(files.paths[0])
        if not file.head(1):
            raise InputError(f"{files.name} is empty.")
        # Nearly every sentence has a comma, so only a header or the name .csv makes it a separator.
        guesses = SEPARATORS if file.suffix == ".csv" else "\t"
        self._rows = TableRows(file, self._score, guesses=guesses, reject=reject)
        self._notes: list[str] = []
        self.languages = self._languages()  # Of each column that is read.

    def __iter__(self) -> Iterator[Row]:
        rows = iter(self._rows)
        if self._columns:
            rows = ((line, self._chosen(cells)) for line, cells in rows)
        # The languages may stand above a header such as "source" and "target".
        if self._rows.header and (first := next((row for row in rows if count_filled(row[1])), None)):
            if not _are_roles([cell for cell, language in zip(first[1], self.languages, strict=False) if language]):
                return chain([first], rows)
            self._notes.append(f"Took row {first[0]} for a part of the header.")
        return rows

    @property
    def notes(self) -> list[str]:
        return self._rows.notes + self._notes

    def _chosen(self, cells: list[str]) -> list[str]:
        if not self._columns:
            return cells
        return [cells[column - 1] for column in self._columns] if len(cells) >= max(self._columns) else cells[:1]

    def _stated(self, labels: Sequence[str]) -> list[str | None]:
        return [language_of_label(label.strip(), self._known) for label in labels]

    def _score(self, cells: list[str]) -> int:
        labels = self._chosen(cells)[:100]
        languages = set(self._stated(labels)) - {None}
        # Under a name that gives the languages, "No" beside "Ne" is a sentence pair.
        if len(languages) > 1 and languages >= set(self._files.languages):
            return 1 + len(languages)
        return 2 * _are_roles(labels)

    def _languages(self) -> Sequence[str | None]:
        named, below = self._files.languages, list(map(self._chosen, self._rows.first_rows))
        if not self._rows.header:
            self._check_codes(next((cells for cells in below if count_filled(cells) > 1), []))
            return named
        labels = self._chosen(self._rows.header)
        if _are_roles(labels) or (not named and self._rows.is_header_among_rows):
            return named

        def holds_keys(index: int) -> bool:
            """Under "id", "No" and "Nr" stand keys more often than Indonesian, Norwegian and Ndebele."""
            cells = [cells[index] for cells in below if index < len(cells) and cells[index] != labels[index]]
            return any(map(str.strip, cells)) and are_keys(cells)

        stated = [None if tag not in named and holds_keys(i) else tag for i, tag in enumerate(self._stated(labels))]
        for index, (label, language) in enumerate(zip(labels, stated, strict=True)):
            if label.strip() and not language and not holds_keys(index):
                self._notes.append(f"Left out the column {label.strip()[:40]!r}, which is no language of any model.")
        # Separators at the header's end add no columns.
        while stated and not stated[-1] and not labels[len(stated) - 1].strip():
            stated.pop()
        return stated

    def _check_codes(self, labels: Sequence[str]) -> None:
        """A first row of other languages' codes is a header that is at odds with the name."""
        codes = {tag: label for tag, label in zip(self._stated(labels), labels, strict=True) if tag}
        if len(codes) > 1 and all(label.islower() for label in codes.values()):
            given = ", ".join(self._files.languages)
            raise InputError(f"The header of {self._files.name}, {' '.join(labels)}, disagrees with {given}.")


def _are_roles(labels: Sequence[str]) -> bool:
    names = {plain_name(label) for label in labels if label.strip()}
    return len(names) > 1 and names <= _ROLES
