"""The training pairs as piece ids in files, which are mapped into memory rather than read."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from translator.progress import Progress, Report
from translator.training.architecture import Vocabulary
from translator.training.casual import as_typed, casually
from translator.training.config import Data, Direction
from translator.training.copying import can_vary, with_copying
from translator.training.sampling import Example, Pieces
from translator.training.texts import Texts, pair_of

_CHUNK = 20_000
_NAMED_MORE_OFTEN = 5  # A name in its place teaches more than one added at an end.


def encode(
    texts: Texts, vocabulary: Vocabulary, data: Data, seed: int, report: Report
) -> tuple[dict[Direction, int], int]:
    """Returns how many examples each direction keeps, and how many were left out for a side over `max_pieces`."""
    sizes: dict[Direction, int] = {}
    too_long: dict[Direction, int] = {}
    chance = random.Random(seed)
    for direction in texts.sizes:
        if vocabulary.is_joint and direction[::-1] in sizes and not texts.phrases:  # A phrase's two sides vary unlike.
            sizes[direction], too_long[direction] = sizes[direction[::-1]], too_long[direction[::-1]]
            continue
        report(Progress("Tokenizing", len(sizes), len(texts.sizes), "directions"))
        rows = _examples(texts, direction, data, chance)
        ids_path, ends_path = _paths(texts.folder, direction)
        sizes[direction] = too_long[direction] = written = 0
        with ids_path.open("wb") as ids_file, ends_path.open("wb") as ends_file:
            np.zeros(1, np.int64).tofile(ends_file)
            while chunk := list(islice(rows, _CHUNK)):
                sources, targets = zip(*chunk, strict=True)
                encoded = zip(vocabulary.encode_sources(sources), vocabulary.encode_targets(targets), strict=True)
                kept = [side for pair in encoded if all(0 < len(s) <= data.max_pieces for s in pair) for side in pair]
                ends = written + np.cumsum([len(side) for side in kept], dtype=np.int64)
                np.fromiter(chain.from_iterable(kept), np.int32).tofile(ids_file)
                ends.tofile(ends_file)
                sizes[direction] += len(kept) // 2
                too_long[direction] += len(chunk) - len(kept) // 2
                written = int(ends[-1]) if kept else written
    return sizes, sum(too_long.values())


def _examples(texts: Texts, direction: Direction, data: Data, chance: random.Random) -> Iterator[tuple[str, str]]:
    pair = pair_of(direction)
    source, target = map(pair.index, direction)
    yield from (_varied(row[source], row[target], data, chance) for row in texts.rows(pair))
    phrases = texts.phrases.get(pair, []) * (data.phrases.repeats if data.phrases else 0)
    chance.shuffle(phrases)
    yield from (as_typed(row[source], row[target], chance) for row in phrases)


def _varied(source: str, target: str, data: Data, chance: random.Random) -> tuple[str, str]:
    draw = chance.random()
    if draw < data.copying or (draw < min(0.5, data.copying * _NAMED_MORE_OFTEN) and can_vary(source, target)):
        return with_copying(source, target, chance)
    if draw > 1 - data.casual:
        return casually(source, target, chance)
    return source, target


def _paths(folder: Path, direction: Direction) -> tuple[Path, Path]:
    return folder / f"{'_'.join(direction)}.ids", folder / f"{'_'.join(direction)}.ends"


class EncodedExamples:
    def __init__(self, folder: Path, sizes: Mapping[Direction, int], vocabulary: Vocabulary) -> None:
        self.sizes, self._vocabulary = sizes, vocabulary
        self._files = {}
        for direction in sizes:
            # With one vocabulary for both sides, a direction reads the files of its reverse.
            is_reversed = not _paths(folder, direction)[0].exists()
            ids, ends = _paths(folder, direction[::-1] if is_reversed else direction)
            arrays = np.asarray(np.memmap(ids, np.int32, "r")), np.asarray(np.memmap(ends, np.int64, "r"))
            self._files[direction] = *arrays, int(is_reversed)
        pieces = sum(len(ids) for ids, _, _ in self._files.values())
        self.mean_target_length = 1 + pieces / (2 * sum(sizes.values()))

    def get(self, direction: Direction, rows: Sequence[int]) -> Example:
        ids, ends, source_side = self._files[direction]

        def side(offset: int) -> list[Pieces]:
            return [ids[ends[2 * row + offset] : ends[2 * row + offset + 1]] for row in rows]

        return self._vocabulary.frame(side(source_side), side(1 - source_side), direction[1])
