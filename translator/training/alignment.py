"""From corpora that share a language to a corpus for every pair."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from translator.errors import InputError, StorageError
from translator.progress import Progress, Report, silent
from translator.tables.naming import language_of_label
from translator.tables.reading import NoHeaderError, plain_name, read_table
from translator.tables.rows import OTHER_KINDS, is_workbook
from translator.tables.uploads import read_file
from translator.training import MOST_TRANSLATIONS
from translator.training.corpus import Capped, open_corpus, shared_language
from translator.training.corpus_files import RECORD, find_corpora
from translator.training.corpus_rows import CorpusReader, FileReport

_USUAL_COLUMNS = {"source", "target", "reference", "src", "tgt", "ref", "sentence", "text", "translation"}


@dataclass(frozen=True)
class Alignment:
    pairs: dict[str, int]
    shared: str
    ways: dict[int, int]  # How many sentences of the shared language exist in so many languages.
    files: list[FileReport]
    excluded: int
    cap: int
    capped: int
    most_capped: list[Capped]
    bytes: dict[str, int]  # Of each file written, by which a later run knows that it may replace it.
    format: int = 1

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def open_readers(
    paths: Sequence[Path], known: Collection[str], languages: Sequence[str] = (), columns: Sequence[int] = ()
) -> list[CorpusReader]:
    return [CorpusReader(files, known, columns) for files in find_corpora(paths, known, languages)]


def sentences_of(paths: Sequence[Path], known: Collection[str]) -> Iterator[str]:
    """Every sentence of test sets, or of files with one a line or a cell, whatever its language."""

    def score(cells: list[str]) -> int:
        return sum(bool(plain_name(cell) in _USUAL_COLUMNS or language_of_label(cell, known)) for cell in cells)

    for path in paths:
        files = sorted(file for file in path.rglob("[!.]*") if file.is_file()) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} holds no file of sentences to exclude.")
        for upload in map(read_file, files):
            if upload.suffix not in {".csv", *OTHER_KINDS} and not is_workbook(upload):
                yield from (cell for line in upload.lines() for cell in line.split("\t"))
                continue
            try:
                yield from (cell for _, cells in read_table(upload, score).rows for cell in cells)
            except NoHeaderError as error:
                raise InputError(f"No header names a language or the source: {error}.") from None


def align(
    readers: Sequence[CorpusReader],
    output: Path,
    *,
    shared: str | None = None,
    excluded: Collection[str] = (),
    cap: int = MOST_TRANSLATIONS,
    report: Report = silent,
) -> Alignment:
    """Writes `de-fr.tsv` and so on. An earlier alignment in `output` is replaced only once this one is whole."""
    earlier = _earlier_files(output)
    if inside := next((path for reader in readers for path in reader.paths if any(map(path.samefile, earlier))), None):
        raise InputError(f"{inside} would be replaced by the output. Choose another folder.")
    drafts: dict[Path, Path] = {}
    try:
        with open_corpus(output, shared_language(readers, shared), cap) as corpus:
            corpus.load(readers, report)
            removed, counts = corpus.exclude(excluded) if excluded else 0, {}
            for pair in corpus.pairs():
                name = "-".join(pair)
                report(Progress(f"Writing {name}"))
                path = output / f"{name}.tsv"
                if (path.exists() or path.is_symlink()) and path not in earlier:
                    raise InputError(f"{path} exists, and is not from an earlier alignment. Choose another folder.")
                drafts[path] = output / f".{name}.partial"
                counts[name] = corpus.write(pair, drafts[path])
            sizes = {path.name: draft.stat().st_size for path, draft in drafts.items() if counts[path.stem]}
            files = [reader.report for reader in readers]
            result = Alignment(counts, corpus.shared, corpus.ways(), files, removed, cap, *corpus.capped(), sizes)
            for path in earlier:
                path.unlink(missing_ok=True)
            (output / RECORD).write_text(json.dumps(result.to_dict(), indent=1), encoding="utf-8")
            for path, draft in drafts.items():
                if counts[path.stem]:
                    draft.rename(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    return result


def _earlier_files(output: Path) -> set[Path]:
    try:
        output.mkdir(parents=True, exist_ok=True)
        sizes = dict(json.loads((output / RECORD).read_bytes())["bytes"]) if (output / RECORD).exists() else {}
        return {p for p in output.glob("*.tsv") if not p.is_symlink() and p.stat().st_size == sizes.get(p.name)}
    except OSError as error:
        raise StorageError(f"{output} cannot be used as a folder: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{output / RECORD} is not from an earlier alignment. Choose another folder.") from None
