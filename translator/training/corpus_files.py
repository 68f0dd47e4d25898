"""Finds the corpora among files, and tells their languages."""

import gzip
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from translator.errors import InputError
from translator.evaluation.files.naming import language_of_file, language_of_label


@dataclass(frozen=True)
class CorpusFiles:
    """One table, or files that are aligned line by line."""

    paths: tuple[Path, ...]
    languages: tuple[str | None, ...]  # Of each column or file. None skips a column; empty leaves it to the header.

    @property
    def name(self) -> str:
        return " and ".join(map(str, self.paths))


def find_corpora(
    given: Sequence[Path], known: Collection[str], languages: Sequence[str | None] = ()
) -> list[CorpusFiles]:
    """A folder stands for its TSV files and those named by a language. `languages` overrides all names."""
    tables, sides = [], defaultdict(list)
    for path in dict.fromkeys(file for named in given for file in _files(named, known)):
        if _is_table(path, known):
            tables.append(CorpusFiles((path,), tuple(languages) or _pair_in_name(path.name)))
        elif languages:
            sides["given"].append(path)
        elif language := language_of_file(path.name, known):
            sides[_without_language(path, language)].append(path)
        else:
            tables.append(CorpusFiles((path,), _pair_in_name(path.name)))
    for group, paths in sides.items():
        if group == "given" and all(map(_has_tabs, paths)):
            tables += [CorpusFiles((path,), tuple(languages)) for path in paths]
        elif languages and len(paths) != len(languages):
            raise InputError(f"{len(languages)} languages are named for {len(paths)} aligned files. Name one for each.")
        elif len(paths) == 1:
            raise InputError(f"{paths[0]} has one language. Give the file that it is aligned with too.")
        else:
            stated = languages or [language_of_file(path.name, known) for path in paths]
            tables.append(CorpusFiles(tuple(paths), tuple(stated)))
    return tables


def _files(path: Path, known: Collection[str]) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not path.is_dir():
        return [path]
    inside = (file for file in sorted(path.iterdir()) if file.is_file() and not file.name.startswith("."))
    files = [file for file in inside if _suffix(file) == ".tsv" or language_of_file(file.name, known)]
    if not files:
        raise InputError(f"{path} holds no corpus: no TSV file, and none named by its language.")
    return files


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _is_table(path: Path, known: Collection[str]) -> bool:
    if _suffix(path) in (".tsv", ".csv", ".tab"):
        return True
    return not language_of_label(_suffix(path)[1:], known) and bool(_pair_in_name(path.name))


def _has_tabs(path: Path) -> bool:
    head = [line for line, _ in zip(read_lines(path), range(20), strict=False) if line.strip()]
    return sum("\t" in line for line in head) > len(head) / 2


def _pair_in_name(name: str) -> tuple[str, ...]:
    """From names such as en-de.tsv, news.eng-deu.txt, en_de.tsv and en-pt_BR.tsv."""
    code = r"[a-z]{2,3}(?:[-_](?:(?-i:[A-Z]{2})|[a-z]{4}))??"
    for part in reversed(name.split(".")):
        for match in re.finditer(rf"(?<![a-z])(?=({code})[-_]({code})$)", part, re.IGNORECASE):
            first, second = language_of_label(match[1]), language_of_label(match[2])
            if first and second and first != second:
                return first, second
    return ()


def _without_language(path: Path, language: str) -> str:
    """What corpus.en-de.en shares with corpus.en-de.de, and test_de.txt with test_fr.txt."""
    parts = path.name.removesuffix(".gz").split(".")
    for index in reversed(range(len(parts))):
        if language_of_label(parts[index]) == language:
            return str(path.parent / ".".join([*parts[:index], "*", *parts[index + 1 :]]))
    return str(path.parent / re.sub(r"(?<=[-_ ])[A-Za-z]{2}(?=\.|$)", "*", ".".join(parts)))


def read_lines(path: Path) -> Iterator[str]:
    """Bytes that are not UTF-8 come as lone surrogates, so that one bad row does not stop a corpus."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        # A carriage return inside a sentence must not shift aligned files against each other.
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="\n") as lines:
            yield from lines
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is cut short, or is no gzip file.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
