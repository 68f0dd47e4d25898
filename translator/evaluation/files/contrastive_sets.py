"""Contrastive test sets: a table with the same text in variants, under names such as de.formal and de.informal."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from translator.errors import InputError
from translator.evaluation.files.sentences import checked_column
from translator.evaluation.files.test_sets import left_out_note
from translator.tables.naming import language_of_label
from translator.tables.reading import Table, are_keys, read_table
from translator.tables.rows import TableRows
from translator.tables.uploads import MAX_ROWS, Upload

MARK = re.compile(r"(?i)\[/?F\]")
_PHRASE = re.compile(r"(?is)\[F\](?:(?!\[/?F\]).)*\[/F\]")
_LABEL = re.compile(r"(.+?)[\s._(:/-]+([^\W\d_]+)\)?")


@dataclass(frozen=True)
class ContrastiveSet:
    name: str
    variants: list[str]
    texts: dict[str, dict[str, list[str]]]  # By language and variant, aligned, with their marks. One may be empty.
    unmarked: list[str]  # Languages with one column, which stands for every variant. They can only be sources.
    notes: list[str]


def read_contrastive(upload: Upload, known: Collection[str]) -> ContrastiveSet | None:
    """None where the header is not that of a contrastive set."""

    def score(cells: list[str]) -> int:
        return sum(map(len, _variant_columns(cells, known).values()))

    header = TableRows(upload, lambda cells: score(cells) * (score(cells) > 1), max_rows=MAX_ROWS).header
    if not header or all(len(own) < 2 for own in _variant_columns(header, known).values()):
        return None
    table = read_table(upload, score)
    if table.short_lines:
        raise InputError(
            f"Line {table.short_lines[0]} of {upload.name} has fewer cells than the header, "
            "so it is unclear which is missing. Leave an empty cell in its place."
        )
    columns = _variant_columns(table.columns, known)
    variants = _shared_variants(upload.name, columns)
    names = {language: [own[variant] for variant in variants] for language, own in columns.items() if len(own) > 1}
    unmarked = []
    for column in table.columns:
        if (language := _plain_language(column, known)) and not are_keys(table.column(column)):
            if language in names:
                raise InputError(f"{upload.name} has two columns for {language}. Keep one of them.")
            names[language] = [column] * len(variants)
            unmarked.append(language)
    if len(names) < 2:
        raise InputError(f"{upload.name} has variants in one language only. Add a source, such as a column 'en'.")
    texts = {
        language: {variant: _checked(upload.name, table, name) for variant, name in zip(variants, own, strict=True)}
        for language, own in names.items()
    }
    used = {name for own in names.values() for name in own}
    left_out = [column for column in table.columns if column not in used and any(table.column(column))]
    return ContrastiveSet(upload.name, variants, texts, unmarked, [*table.notes, *map(left_out_note, left_out)])


def _plain_language(label: str, known: Collection[str]) -> str | None:
    return None if _variant(label, known) else language_of_label(label, known)


def _variant(label: str, known: Collection[str]) -> tuple[str, str] | None:
    if not (found := _LABEL.fullmatch(label.strip())) or not (language := language_of_label(found[1], known)):
        return None
    # In pt-BR, deu_Latn and "Chinese (Traditional)" the second part belongs to the language.
    whole = language_of_label(label, known)
    if whole and "." not in label and (whole != language or len(found[2]) in (2, 4)):
        return None
    return language, found[2].casefold()


def _variant_columns(labels: Sequence[str], known: Collection[str]) -> dict[str, dict[str, str]]:
    """By language and variant. Beside a column fr, those like fr.comment are about it, and no variants."""
    plain = {_plain_language(label, known) for label in labels}
    columns: dict[str, dict[str, str]] = {}
    for label in labels:
        if (found := _variant(label, known)) and found[0] not in plain:
            columns.setdefault(found[0], {})[found[1]] = label
    return columns


def _shared_variants(name: str, columns: dict[str, dict[str, str]]) -> list[str]:
    first, *others = sorted(columns.values(), key=lambda own: len(own) < 2)
    others = [own for own in others if len(own) > 1 or own.keys() & first.keys()]
    shared = [variant for variant in first if all(variant in own for own in others)]
    if len(shared) < 2:
        found = ", ".join(label for own in (first, *others) for label in own.values())
        raise InputError(f"The languages of {name} need the same two variants, and its columns are {found}.")
    return shared


def _checked(name: str, table: Table, column: str) -> list[str]:
    texts = checked_column(name, table, column, may_be_empty=True)
    for (line, _), text in zip(table.rows, texts, strict=True):
        if MARK.search(_PHRASE.sub("", text)):
            raise InputError(f"Line {line} of {name} has an [F] or [/F] without its partner in column {column!r}.")
    return texts
