"""A run's text: the pairs to train on as files, and a validation set that shares no sentence with them."""

import random
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations
from pathlib import Path

from translator.errors import InputError
from translator.languages import ENGLISH, parse_pair
from translator.progress import Progress, Report
from translator.text.politeness import differ_in_politeness
from translator.training.alignment import open_readers, sentences_of
from translator.training.config import Data, Direction
from translator.training.corpus import Corpus, Pair, open_corpus, shared_language
from translator.training.corpus_rows import CorpusReader

_MOST_HELD_OUT = 0.05  # Of a pair's sentences.
_MOST_VALIDATION_PAIRS = 5_000
Translate = Callable[[list[str], str, str], list[str]]


@dataclass(frozen=True)
class Texts:
    folder: Path
    sizes: dict[Direction, int]
    validation: dict[Direction, list[tuple[str, str]]]
    notes: list[str]
    phrases: dict[Pair, list[tuple[str, str]]]  # Beside the pairs that `sizes` counts.

    @property
    def pairs(self) -> list[Pair]:
        return sorted({pair_of(direction) for direction in self.sizes})

    def rows(self, pair: Pair) -> Iterator[list[str]]:
        with _path(self.folder, pair).open(encoding="utf-8", newline="\n") as lines:
            yield from (line[:-1].split("\t") for line in lines)

    def sample(self, languages: Collection[str], most: int, seed: int) -> list[str]:
        """For a tokenizer. Each language gets an equal share where it has enough, so small ones keep whole words."""
        sentences: list[str] = []
        for language in sorted(languages):
            sizes = {pair_of(direction): n for direction, n in self.sizes.items() if language in direction}
            own: dict[str, None] = {}
            for pair in sorted(sizes, key=lambda pair: -sizes[pair]):
                rows = islice(self.rows(pair), most // len(languages) - len(own))
                own |= dict.fromkeys(row[pair.index(language)] for row in rows)
            sentences += own
        random.Random(seed).shuffle(sentences)
        return sentences


def pair_of(direction: Direction) -> Pair:
    return min(direction), max(direction)


def open_data(data: Data, known: Collection[str]) -> list[list[CorpusReader]]:
    """The corpora to train on, those to validate on, and those of phrases."""
    named = data.train, data.validation, data.phrases.corpora if data.phrases else []
    return [open_readers(paths, known, data.languages or (), data.columns or ()) for paths in named]


def wanted_directions(data: Data, readers: Sequence[CorpusReader]) -> list[Direction]:
    """As far as the files' languages tell, before they are read."""
    languages = sorted({language for reader in readers for language in reader.languages})
    if data.directions == ["complete"]:
        return list(permutations(languages, 2))
    if data.directions == ["english-centric"]:
        named = [d for other in languages if other != ENGLISH for d in ((ENGLISH, other), (other, ENGLISH))]
    else:
        named = list(filter(None, map(parse_pair, data.directions)))
    if absent := sorted({language for direction in named for language in direction} - set(languages)):
        raise InputError(f"data.directions needs {', '.join(absent)}, and data.train has {', '.join(languages)}.")
    return sorted(named)


def prepare_texts(data: Data, known: Collection[str], folder: Path, teacher: Translate | None, report: Report) -> Texts:
    readers, validators, phrase_readers = open_data(data, known)
    directions, unwanted = wanted_directions(data, readers), list(sentences_of(data.exclude, known))
    given = _read_validation(validators)
    notes = []
    with open_corpus(folder, shared_language(readers, data.shared), data.max_translations) as corpus:
        corpus.load(readers, report)
        if unwanted:
            notes.append(f"Left out {corpus.exclude(unwanted):,} rows that have a sentence of data.exclude.")
        pairs = [pair for pair in corpus.pairs() if pair in map(pair_of, directions)]
        report(Progress("Setting the validation set aside"))
        held = given if validators else {p: corpus.sample(p, data.validation_pairs, _MOST_HELD_OUT) for p in pairs}
        removed = corpus.exclude(text for rows in held.values() for row in rows for text in row)
        notes.append(f"Left out {removed:,} rows that have a sentence of the validation set.")
        if data.fill and teacher:
            _fill(corpus, data.fill.languages, {language for pair in pairs for language in pair}, teacher, report)
        counts = {pair: corpus.write(pair, _path(folder, pair)) for pair in pairs}
        if data.politeness:
            kept = {pair: _keep_same_politeness(pair, _path(folder, pair)) for pair in pairs}
            notes.append(f"Left out {sum(counts.values()) - sum(kept.values()):,} pairs that differ in politeness.")
            counts = kept
        phrases = corpus.phrases(phrase_readers, report) if phrase_readers else {}
        if capped := corpus.capped()[0]:
            notes.append(f"{capped:,} times, only {data.max_translations} of a sentence's translations were joined.")

    sizes = {direction: counts[pair_of(direction)] for direction in directions if counts.get(pair_of(direction))}
    empty = ", ".join("-".join(direction) for direction in directions if direction not in sizes)
    if not sizes or (empty and data.directions != ["complete"]):
        raise InputError(f"No sentence pair is left to train {empty} on. {' '.join(notes)}")
    validation = {
        direction: [(row[0], row[1]) if direction == pair_of(direction) else (row[1], row[0]) for row in rows]
        for direction in sizes
        if (rows := held.get(pair_of(direction)))
    }
    if not validation:
        raise InputError("There is nothing to validate on. Give more pairs, or data.validation in a trained direction.")
    notes += [f"There are no pairs for {empty}."] * bool(empty)
    if data.phrases and not any(pair_of(direction) in phrases for direction in sizes):
        raise InputError("data.phrases: no phrase is left in a direction that is trained.")
    read = [reader.report.describe() for reader in (*readers, *validators, *phrase_readers)]
    return Texts(folder, sizes, validation, read + notes, phrases)


def _keep_same_politeness(pair: Pair, path: Path) -> int:
    sifted, count = path.with_suffix(".sifted"), 0
    with path.open(encoding="utf-8", newline="\n") as lines, sifted.open("w", encoding="utf-8", newline="\n") as kept:
        for line in lines:
            if not differ_in_politeness(pair, *line.split("\t")):
                kept.write(line)
                count += 1
    sifted.replace(path)
    return count


def _path(folder: Path, pair: Pair) -> Path:
    return folder / f"{'_'.join(pair)}.tsv"


def _read_validation(readers: Sequence[CorpusReader]) -> dict[Pair, list[tuple[str, str, str]]]:
    found: dict[Pair, list[tuple[str, str, str]]] = {}
    for reader in readers:
        for texts in reader:
            for (one, a), (other, b) in combinations(sorted(zip(reader.languages, texts, strict=True)), 2):
                rows = found.setdefault((one, other), [])
                rows += [(a, b, "")] * bool(a and b)
                if len(rows) > _MOST_VALIDATION_PAIRS:
                    raise InputError(f"data.validation has over {_MOST_VALIDATION_PAIRS:,} pairs for {one}-{other}.")
    return found


def _fill(corpus: Corpus, thin: Sequence[str], languages: set[str], teacher: Translate, report: Report) -> None:
    def translations(language: str) -> Iterator[tuple[str, str]]:
        done = 0
        for batch in corpus.lacking(language, thin):
            report(Progress(f"Filling in {language}" + f", {done // 10_000 * 10_000:,} sentences" * (done >= 10_000)))
            yield from zip(batch, teacher(batch, corpus.shared, language), strict=True)
            done += len(batch)

    for language in sorted(languages - {corpus.shared}):
        corpus.fill(language, translations(language))
