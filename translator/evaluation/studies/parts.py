"""A study's sentences for each of its language pairs: from a file for one, or from a multi-way file or folder."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from translator.errors import InputError
from translator.evaluation.files.sentences import SentenceFile, read_sentences
from translator.evaluation.files.system_outputs import Pair
from translator.evaluation.files.test_sets import MultiwaySet, from_uploads, read_test_set
from translator.evaluation.records import LONGEST_DOCUMENT
from translator.languages import base_language, language_name, parse_language, parse_pair
from translator.tables.reading import Table, plain_name
from translator.tables.uploads import Upload, read_file

Given = Path | Sequence[Upload]
_DOCUMENT = re.compile(r"doc(ument)?s? ?(ids?|name)?")


@dataclass(frozen=True)
class Reading:
    """What the owner says about the file. It has a source and a target, or pairs."""

    source: str = ""
    target: str = ""
    pairs: str = ""  # As in "de-fr,cs-ru".
    source_column: str | None = None
    reference_column: str | None = None
    document_column: str | None = None


@dataclass(frozen=True)
class Part:
    pair: Pair
    file: SentenceFile
    document_column: str | None
    is_used: list[bool]  # For each line or row of what was given, so that a file of output can be aligned with it.

    @property
    def name(self) -> str:
        return "-".join(self.pair)

    def find_column(self, name: str) -> str | None:
        """In a multi-way file the reference has another name for each pair, so "reference" finds it too."""
        columns = {plain_name(own): own for own in self.file.table.columns if own != self.file.source_column}
        return columns.get(plain_name(name)) or (
            self.file.reference_column if plain_name(name) == "reference" else None
        )

    @property
    def further_columns(self) -> list[str]:
        return [column for column in self.file.other_columns if column != self.document_column]

    def documents(self) -> list[str]:
        """Each sentence's."""
        if not self.document_column:
            return [""] * len(self.file.table.rows)
        ((longest, count),) = Counter(names := self.file.texts(self.document_column)).most_common(1)
        if count > LONGEST_DOCUMENT:
            raise InputError(
                f"The document {longest[:40]!r} has {count:,} sentences, and a rater gets at most {LONGEST_DOCUMENT:,} "
                f"as one. Split it, or rename the column {self.document_column!r}."
            )
        return names


def read_parts(given: Given, reading: Reading, known: Collection[str]) -> list[Part]:
    """`known` has the languages of the models."""
    pairs = _pairs(reading)
    given = [read_file(given)] if isinstance(given, Path) and not given.is_dir() else given
    if len(pairs) == 1 and not isinstance(given, Path) and len(given) == 1:
        file = read_sentences(given[0], *pairs[0], reading.source_column, reading.reference_column)
        file.texts(file.source_column)
        short = {column: _without_pair(column, pairs[0]) for column in file.other_columns}
        columns = [
            own if (own := short.get(name, name)) not in file.table.columns else name for name in file.table.columns
        ]
        file = replace(file, table=replace(file.table, columns=columns))
        lines = {line for line, _ in file.table.rows}
        is_used = (
            [n in lines for n in range(1, max(lines) + 1)] if len(file.table.columns) == 1 else [True] * len(lines)
        )
        return [Part(pairs[0], file, _document_column(file, reading), is_used)]
    if reading.source_column or reading.reference_column:
        raise InputError(
            "With several pairs or files, each is known by its language. Name no source or reference column."
        )
    known = {*known, *(base_language(tag) for pair in pairs for tag in pair)}
    names = ["-".join(pair) for pair in pairs]
    test_set = read_test_set(given, known, names) if isinstance(given, Path) else from_uploads(given, known, names)
    return [_part(test_set, pair, pairs, reading) for pair in pairs]


def _pairs(reading: Reading) -> list[Pair]:
    names = reading.pairs.replace(",", " ").split()
    if bool(names) == bool(reading.source or reading.target) or bool(reading.source) != bool(reading.target):
        raise InputError("Give either the two languages, or pairs such as de-fr,cs-ru.")
    if wrong := next((name for name in names if not parse_pair(name)), None):
        raise InputError(f"{wrong[:40]!r} is no pair. Join two different languages by a hyphen, as in de-fr.")
    pairs = [*filter(None, map(parse_pair, names))] or [
        (parse_language(reading.source), parse_language(reading.target))
    ]
    for source, target in pairs:
        if base_language(source) == base_language(target):
            raise InputError(
                f"Source and target are both {language_name(base_language(source))}. Choose another target."
            )
    return list(dict.fromkeys(pairs))


def _part(test_set: MultiwaySet, pair: Pair, pairs: Sequence[Pair], reading: Reading) -> Part:
    """A column that ends in a pair, such as deepl.de-fr, is that pair's alone."""
    source, target = pair
    if not any(test_set.texts.get(source, ())):
        raise InputError(f"{test_set.name} has no sentences in {source}, only in {', '.join(test_set.texts)}.")
    columns = {tag: test_set.texts[tag] for tag in pair if tag in test_set.texts}
    for column, cells in test_set.columns.items():
        if (name := _without_pair(column, pair)) != column:
            columns[name] = cells
        elif all(_without_pair(column, other) == column for other in pairs):
            columns.setdefault(column, cells)
    rows = [(number, list(cells)) for number, cells in enumerate(zip(*columns.values(), strict=True), 1) if cells[0]]
    table = Table(list(columns), rows, test_set.notes)
    file = SentenceFile(test_set.name, table, source, target if target in columns else None)
    return Part(pair, file, _document_column(file, reading), list(map(bool, columns[source])))


def _without_pair(column: str, pair: Pair) -> str:
    return re.sub(rf"(?i)(?<=\w)[\s.:_(]+{'-'.join(pair)}\)?$", "", column)


def _document_column(file: SentenceFile, reading: Reading) -> str | None:
    if named := reading.document_column:
        if found := [column for column in file.other_columns if plain_name(column) == plain_name(named)]:
            return found[0]
        raise InputError(f"{file.name} has no column {named!r} with documents, only {', '.join(file.table.columns)}.")
    found = [column for column in file.other_columns if _DOCUMENT.fullmatch(plain_name(column))]
    if len(found) > 1:
        raise InputError(
            f"In {file.name}, either {found[0]!r} or {found[1]!r} could be meant. Name the document column."
        )
    return next(iter(found), None)
