"""From corpora that share a language to a corpus for every pair."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from translator.errors import InputError, StorageError
from translator.evaluation.files.tables import is_workbook
from translator.evaluation.files.test_sets import read_test_set
from translator.evaluation.files.uploads import read_file
from translator.progress import Progress, Report, silent
from translator.training.corpus import MOST_TRANSLATIONS, Capped, open_corpus, shared_language
from translator.training.corpus_files import find_corpora
from translator.training.corpus_rows import CorpusReader, FileReport

RECORD = "alignment.json"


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
    format: int = 1

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def open_readers(
    paths: Sequence[Path], known: Collection[str], languages: Sequence[str | None] = ()
) -> list[CorpusReader]:
    return [CorpusReader(files, known, is_named=bool(languages)) for files in find_corpora(paths, known, languages)]


def sentences_of(paths: Sequence[Path], known: Collection[str]) -> Iterator[str]:
    """Every sentence of test sets, or of files with one a line or a cell, whatever its language."""
    for path in paths:
        files = sorted(file for file in path.iterdir() if file.is_file()) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} holds no file of sentences to exclude.")
        for file in (file for file in files if not file.name.startswith(".")):
            upload = read_file(file)
            if upload.suffix == ".csv" or is_workbook(upload):
                yield from (text for texts in read_test_set(file, known).texts.values() for text in texts)
            else:
                yield from (cell for line in upload.lines() for cell in line.split("\t"))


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
    if inside := next((path for reader in readers for path in reader.paths if path.resolve() in earlier), None):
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
                if path.exists() and path.resolve() not in earlier:
                    raise InputError(f"{path} exists, and is not from an earlier alignment. Choose another folder.")
                drafts[path] = output / f".{name}.partial"
                counts[name] = corpus.write(pair, drafts[path])
            files = [reader.report for reader in readers]
            result = Alignment(counts, corpus.shared, corpus.ways(), files, removed, cap, *corpus.capped())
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
        names = json.loads((output / RECORD).read_bytes())["pairs"] if (output / RECORD).exists() else ()
        return {path.resolve() for path in output.glob("*.tsv") if path.stem in names}
    except OSError as error:
        raise StorageError(f"{output} cannot be used as a folder: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{output / RECORD} is not from an earlier alignment. Choose another folder.") from None
