"""Finds the corpora among files, and tells their languages from their names."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

from translator.errors import InputError
from translator.languages import base_language
from translator.tables.naming import language_of_file, language_of_label
from translator.tables.rows import OTHER_KINDS, WORKBOOKS, listing
from translator.tables.sources import LargeFile
from translator.tables.uploads import suffix_of

RECORD = "alignment.json"  # Lies beside the corpora that `align` writes.
_TABLES = (".tsv", ".csv", ".tab", *WORKBOOKS)
_TEXTS = (".txt", ".train", ".dev", ".devtest", ".test")


@dataclass(frozen=True)
class CorpusFiles:
    """One table, or files that are aligned line by line."""

    paths: tuple[Path, ...]
    languages: tuple[str, ...]  # Of each column or file. Empty leaves it to the header.
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return " and ".join(map(str, self.paths))


def find_corpora(given: Sequence[Path], known: Collection[str], languages: Sequence[str] = ()) -> list[CorpusFiles]:
    """`languages` is for the files whose names do not tell."""
    corpora, groups = [], defaultdict(list)
    paths_given = dict.fromkeys(file for named in given for file in _files(named, known))
    for path in paths_given:
        is_side = bool(language_of_label(suffix_of(path.name)[1:], known))
        pair = () if is_side else pair_in_name(path.name, known)
        if pair or suffix_of(path.name) in (*_TABLES, *OTHER_KINDS) or _has_tabs(path):
            corpora.append(CorpusFiles((path,), _agreed(str(path), pair, languages)))
        else:
            language = language_of_file(path.name, known)
            groups[language and _without_language(path, language)].append(path)
    lone = [key for key, paths in groups.items() if len(paths) == 1]
    if len(lone) == 2:  # As in WMT's test-src.de with test-ref.en.
        groups[lone[0]] += groups.pop(lone[1])
    for paths in groups.values():
        if len(paths) == 1:
            raise InputError(
                f"{paths[0]} has no tabs, so it has one language. Give the file that it is aligned with too."
            )
        named = [language_of_file(path.name, known) for path in paths]
        stated = tuple(filter(None, named)) if all(named) else ()
        files = CorpusFiles(tuple(paths), _agreed(" and ".join(map(str, paths)), stated, languages))
        if len(files.languages) != len(paths):
            raise InputError(f"{files.name} need a language each. Name them like corpus.de, or give their languages.")
        corpora.append(files)
    for folder in dict.fromkeys(filter(Path.is_dir, given)):
        if others := [path for path in _entries(folder) if path not in paths_given and path not in given]:
            index, files = next((i, c) for i, c in enumerate(corpora) if any(p.parent == folder for p in c.paths))
            corpora[index] = replace(files, notes=(*files.notes, _on_left_out(folder, others)))
    return corpora


def _on_left_out(folder: Path, paths: Sequence[Path]) -> str:
    names = listing([path.name for path in paths], len(paths))
    return f"Left out of {folder}, since not named like en-de.tsv or corpus.de: {names}."


def _agreed(name: str, stated: tuple[str, ...], given: Sequence[str]) -> tuple[str, ...]:
    if stated and given and list(map(base_language, stated)) != list(map(base_language, given)):
        raise InputError(f"By name, {name} is in {', '.join(stated)}, but the languages given are {', '.join(given)}.")
    return tuple(given) or stated


def _files(path: Path, known: Collection[str]) -> list[Path]:
    """A folder stands for its tables and texts, without the likes of OPUS's .xml and .ids."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not path.is_dir():
        return [path]

    def is_corpus(file: Path) -> bool:
        is_text = suffix_of(file.name) in _TEXTS and (
            language_of_file(file.name, known) or pair_in_name(file.name, known)
        )
        is_side = suffix_of(file.name) not in (".ids", ".md") and language_of_label(suffix_of(file.name)[1:], known)
        return bool(is_text or is_side or suffix_of(file.name) in _TABLES)

    files = [file for file in _entries(path) if file.is_file() and is_corpus(file)]
    if not files:
        raise InputError(f"{path} holds no corpus: no table, and no file named by its language.")
    return files


def _entries(folder: Path) -> list[Path]:
    """Without what is hidden, or what Excel keeps beside an open workbook."""
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith((".", "~$")) and p.name != RECORD)
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None


def _has_tabs(path: Path) -> bool:
    head = [line for line in islice(LargeFile(path).stream(), 50) if line.strip()]
    return sum("\t" in line.strip() for line in head) > len(head) / 2


def pair_in_name(name: str, known: Collection[str]) -> tuple[str, ...]:
    """From names such as en-de.tsv, news.eng_deu.txt, en-to-de-train.tsv and en-pt_br.tsv; empty if in doubt."""
    readings = set()
    for part in name.split("."):
        words = [word for chunk in part.split("-") for word in _words(chunk, known, has_hyphen="-" in part)]
        spelled = re.sub(r"(?i)(?<=\S) to (?=\S)", " ", " ".join(words))
        spelled = re.sub(r"\b([a-z]{2}) ([A-Z]{2}|[A-Z][a-z]{3})\b", r"\1-\2", spelled)  # A region or a script.
        codes = [language_of_label(word, known) for word in spelled.split()]
        readings |= {(first, second) for first, second in pairwise(codes) if first and second and first != second}
    # Words such as "all" and "new" are codes of small languages, which have none of two letters.
    usual = {pair for pair in readings if all(len(base_language(code)) == 2 for code in pair)}
    return next(iter(usual or readings)) if len(usual or readings) == 1 else ()


def _words(chunk: str, known: Collection[str], *, has_hyphen: bool) -> list[str]:
    return [chunk] if has_hyphen and language_of_label(chunk, known) else re.split(r"[_ ]", chunk)


def _without_language(path: Path, language: str) -> str:
    """What corpus.en-de.en shares with corpus.en-de.de, and test_de.txt with test_fr.txt."""
    parts = path.name.removesuffix(".gz").split(".")
    for index in reversed(range(len(parts))):
        if language_of_label(parts[index]) == language:
            return str(path.parent / ".".join([*parts[:index], "*", *parts[index + 1 :]]))
    return str(path.parent / re.sub(r"(?<=[-_ ])[A-Za-z]{2}(?=\.|$)", "*", ".".join(parts)))
