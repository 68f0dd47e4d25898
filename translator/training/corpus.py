"""Sentence pairs in DuckDB, which joins them on the shared language without holding them in memory."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from translator.errors import InputError, StorageError
from translator.languages import ENGLISH
from translator.progress import Progress, Report
from translator.training import MOST_TRANSLATIONS
from translator.training.corpus_rows import LONGEST_SENTENCE, CorpusReader

Pair = tuple[str, str]  # In alphabetical order.

_MEMORY, _MOST_THREADS = "1GB", 4  # Each thread needs its share of the memory.
_PLAIN = "delim '\t', quote '', escape '', header false"
# A sentence without case, spacing and punctuation, unless nothing else is left.
_KEY = r"coalesce(nullif(lower(regexp_replace(nfc_normalize({0}), '[^\pL\pM\pN]', '', 'g')), ''), {0})"
_ONE_LINE = str.maketrans("\t\r\n", "   ")


@dataclass(frozen=True)
class Capped:
    sentence: str
    language: str
    translations: int


class Corpus:
    """Rows are (l1, t1, l2, t2): two languages with their texts, the shared language first where it is one."""

    def __init__(self, database: duckdb.DuckDBPyConnection, scratch: Path, shared: str, cap: int) -> None:
        self._database, self._scratch, self._cap = database, scratch, cap
        self.shared = shared
        database.execute("CREATE TABLE rows (l1 TEXT, t1 TEXT, l2 TEXT, t2 TEXT)")
        database.execute("CREATE TABLE filled AS FROM rows; CREATE TABLE phrases AS FROM rows")
        database.execute("CREATE TABLE unwanted (text TEXT)")

    def load(self, readers: Sequence[CorpusReader], report: Report, table: str = "rows") -> None:
        def rows() -> Iterator[Sequence[str]]:
            for reader in readers:
                languages = reader.languages
                order = sorted(range(len(languages)), key=lambda i: (languages[i] != self.shared, languages[i]))
                columns = list(combinations(order, 2))
                for count, texts in enumerate(reader):
                    if count % 100_000 == 0:
                        report(
                            Progress(
                                f"Reading {reader.report.file}" + f", {count // 10**6} million rows" * (count >= 10**6)
                            )
                        )
                    for one, other in columns:
                        if texts[one] and texts[other]:
                            yield languages[one], texts[one], languages[other], texts[other]

        self._insert(table, rows(), 4)

    def phrases(self, readers: Sequence[CorpusReader], report: Report) -> dict[Pair, list[tuple[str, str]]]:
        """Their pairs, but for the excluded. They are not joined: a word alone has too many senses to link others."""
        self.load(readers, report, "phrases")
        self._remove_unwanted("phrases")
        found: dict[Pair, list[tuple[str, str]]] = {}
        for row in self._all("FROM phrases ORDER BY ALL"):
            (one, first), (other, second) = sorted([row[:2], row[2:]])
            found.setdefault((one, other), []).append((first, second))
        return found

    def exclude(self, sentences: Iterable[str]) -> int:
        """Remove the rows that have one of these on either side, and count them."""
        self._insert("unwanted", ([text] for text in sentences if 0 < len(text.strip()) <= LONGEST_SENTENCE), 1)
        return self._remove_unwanted("rows")

    def _remove_unwanted(self, table: str) -> int:
        sides = (f"{_KEY.format(side)} IN (SELECT {_KEY.format('text')} FROM unwanted)" for side in ("t1", "t2"))
        return int(self._all(f"DELETE FROM {table} WHERE {' OR '.join(sides)}")[0][0])

    def pairs(self) -> list[Pair]:
        """Those given, and those that the shared language may connect."""
        given = self._all("SELECT DISTINCT l1, l2 FROM rows")
        joined = combinations(sorted(second for first, second in given if first == self.shared), 2)
        return sorted({*((min(pair), max(pair)) for pair in given), *joined})

    def write(self, pair: Pair, path: Path) -> int:
        """The distinct pairs as TSV, in an order that is shuffled, and the same on every run."""
        query = (
            f"SELECT a, b FROM (SELECT DISTINCT a, b FROM ({self._joined(pair)})) ORDER BY md5_number(a || chr(9) || b)"
        )
        return int(self._all(f"COPY ({query}) TO {_quoted(path)} (FORMAT csv, {_PLAIN})")[0][0])

    def sample(self, pair: Pair, most: int, share: float) -> list[tuple[str, str, str]]:
        """Pairs with the sentence that links them, one for each such sentence, and the same on every run."""
        one_each = f"SELECT min((a, b)) AS texts, link FROM ({self._joined(pair)}) GROUP BY link"
        found = self._all(f"SELECT texts, link, count(*) OVER () FROM ({one_each}) ORDER BY md5(link) LIMIT {most}")
        count = max(1, int(share * found[0][2])) if found and found[0][2] > 1 else 0
        return [(*texts, link) for texts, link, _ in found[:count]]

    def lacking(self, language: str, among: Sequence[str]) -> Iterator[list[str]]:
        """Batches of shared sentences that have no translation in `language`, but one in another of `among`."""
        others = ", ".join(_quoted(other) for other in among if other != language) or "NULL"
        of_shared = f"SELECT t1 FROM rows WHERE l1 = {_quoted(self.shared)} AND l2"
        query = f"FROM ({of_shared} IN ({others}) EXCEPT {of_shared} = {_quoted(language)}) ORDER BY length(t1), t1"
        with closing(self._database.cursor()) as cursor:
            cursor.execute(query)
            while batch := cursor.fetchmany(2_000):
                yield [text for (text,) in batch]

    def fill(self, language: str, translations: Iterable[tuple[str, str]]) -> None:
        """Made-up translations of shared sentences. They are joined with real ones, and used in no other way."""
        self._insert("filled", ((self.shared, text, language, made) for text, made in translations if made), 4)
        self._remove_unwanted("filled")  # A model may well hit on a test sentence.

    def capped(self, shown: int = 10) -> tuple[int, list[Capped]]:
        """How often a sentence has more translations in one language than are joined, and the worst cases."""
        found = self._all(
            f"SELECT t1, l2, count(*) AS n, count(*) OVER () FROM rows WHERE l1 = {_quoted(self.shared)}"
            f" GROUP BY t1, l2 HAVING n > {self._cap} ORDER BY n DESC, t1, l2 LIMIT {shown}"
        )
        return (found[0][3] if found else 0), [Capped(*row[:3]) for row in found]

    def ways(self) -> dict[int, int]:
        """How many shared sentences exist in 2, 3, ... languages."""
        present = f"SELECT DISTINCT t1, l2 FROM rows WHERE l1 = {_quoted(self.shared)}"
        counts = f"SELECT count(*) + 1 AS languages FROM ({present}) GROUP BY t1"
        return dict(self._all(f"SELECT languages, count(*) FROM ({counts}) GROUP BY 1 ORDER BY 1"))

    def _joined(self, pair: Pair) -> str:
        """A query for a, b, and the sentence that links them."""
        first, second = map(_quoted, pair)
        parts = [
            f"SELECT t1 AS a, t2 AS b, t1 AS link FROM rows WHERE l1 = {first} AND l2 = {second}",
            f"SELECT t2, t1, t1 FROM rows WHERE l1 = {second} AND l2 = {first}",
        ]
        if self.shared not in pair:
            real = [self._translations(language) for language in pair]
            made = [f"SELECT t1, t2 FROM filled WHERE l2 = {_quoted(language)}" for language in pair]
            for left, right in (real, (real[0], made[1]), (made[0], real[1])):
                parts.append(f"SELECT x.t2, y.t2, x.t1 FROM ({left}) x JOIN ({right}) y ON x.t1 = y.t1")
        return " UNION ALL ".join(parts)

    def _translations(self, language: str) -> str:
        """Of a sentence with too many, those of the most ordinary length: the others are often misaligned."""
        rows = f"SELECT t1, t2 FROM rows WHERE l1 = {_quoted(self.shared)} AND l2 = {_quoted(language)}"
        crowded = f"SELECT t1 FROM ({rows}) GROUP BY t1 HAVING count(*) > {self._cap}"
        place = "row_number() OVER (PARTITION BY t1 ORDER BY abs(length(t2) - length(t1)), t2)"
        return f"{rows} AND t1 NOT IN ({crowded}) UNION ALL {rows} AND t1 IN ({crowded}) QUALIFY {place} <= {self._cap}"

    def _insert(self, table: str, rows: Iterable[Sequence[str]], width: int) -> None:
        staged = self._scratch / "staged.tsv"
        with staged.open("w", encoding="utf-8", newline="") as file:
            for row in rows:
                line = "\t".join(row)
                if line.count("\t") >= width or "\r" in line or "\n" in line:
                    line = "\t".join(text.translate(_ONE_LINE) for text in row)
                file.write(line + "\n")
        columns = {f"c{index}": "TEXT" for index in range(width)}
        options = f"columns = {columns}, delim = '\t', quote = '', escape = '', header = false, auto_detect = false"
        options += ", hive_partitioning = false"  # Else a folder named lr=0.01 would add a column.
        self._database.execute(f"INSERT INTO {table} SELECT DISTINCT * FROM read_csv({_quoted(staged)}, {options})")
        staged.unlink()

    def _all(self, query: str) -> list[Any]:
        return self._database.execute(query).fetchall()


def shared_language(readers: Sequence[CorpusReader], given: str | None = None) -> str:
    """The one in most corpora; among equals, English."""
    counts = Counter(language for reader in readers for language in reader.languages)
    if given and given not in counts:
        raise InputError(f"No corpus has {given}, so it cannot be the shared language.")
    return given or max(sorted(counts), key=lambda language: (counts[language], language == ENGLISH))


@contextmanager
def open_corpus(folder: Path, shared: str, cap: int = MOST_TRANSLATIONS) -> Iterator[Corpus]:
    """Its scratch files lie in `folder`, since the system's temporary one may be in memory."""
    try:
        for lock in folder.glob(".scratch-*/lock"):  # What a killed run left.
            with suppress(Timeout), FileLock(lock, timeout=0):
                shutil.rmtree(lock.parent)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".scratch-") as scratch, FileLock(Path(scratch, "lock")):
            settings: dict[str, Any] = {"memory_limit": _MEMORY, "preserve_insertion_order": False}
            with duckdb.connect(Path(scratch, "corpus.duckdb"), config=settings) as database:
                (threads,) = database.execute("SELECT current_setting('threads')").fetchall()[0]
                database.execute(f"SET threads = {min(threads, _MOST_THREADS)}; SET enable_progress_bar = false")
                yield Corpus(database, Path(scratch), shared, cap)
    except (OSError, duckdb.IOException, duckdb.OutOfMemoryException) as error:
        cause = str(error).partition("\n")[0]
        raise StorageError(f"The corpus cannot be worked on in {folder}: {cause}") from error


def _quoted(text: object) -> str:
    return "'{}'".format(str(text).replace("'", "''"))
