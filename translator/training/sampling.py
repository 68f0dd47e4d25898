"""Which examples make each batch. The order depends on the seed alone, and resumes from a few numbers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from translator.training.config import Direction

Pieces = NDArray[np.int64]
Example = tuple[Pieces, Pieces]  # Source and target, as the model reads them.
_POOL_BATCHES = 100  # Sorted by length together, so that batches need little padding.


class Examples(Protocol):
    sizes: Mapping[Direction, int]
    mean_target_length: float

    def get(self, direction: Direction, rows: Sequence[int]) -> Example:
        """The rows joined into one example."""


def probabilities(sizes: Mapping[Direction, int], temperature: float, by: Literal["pair", "target"]) -> list[float]:
    """p ∝ (D / ΣD)^(1/T). By target, D is all the data into a language, and its sources keep their proportions."""
    groups = {direction: direction if by == "pair" else direction[1] for direction in sizes}
    totals = {group: sum(n for d, n in sizes.items() if groups[d] == group) for group in groups.values()}
    largest = max(totals.values())
    weights = {group: (total / largest) ** (1 / temperature) for group, total in totals.items()}
    return [weights[groups[d]] / sum(weights.values()) * n / totals[groups[d]] for d, n in sizes.items()]


def weighted(shares: Mapping[Direction, float], weights: Mapping[str, float]) -> list[float]:
    """Each direction's share times its weight, which is 1 where none is given."""
    raised = [share * weights.get("-".join(direction), 1) for direction, share in shares.items()]
    return [share / sum(raised) for share in raised]


@dataclass
class Position:
    pool: int
    batch: int  # Within the pool.
    drawn: list[int]  # From each direction, before the pool.


class Sampler:
    def __init__(
        self, examples: Examples, shares: Sequence[float], batch_tokens: int, seed: int, *, joined: float, longest: int
    ) -> None:
        self._examples, self._shares, self._batch_tokens = examples, shares, batch_tokens
        self._seed, self._joined, self._longest = seed, joined, longest
        self._directions = list(examples.sizes)
        self._orders: dict[int, tuple[int, int, int]] = {}
        self.go_to(Position(0, 0, [0] * len(self._directions)))

    def go_to(self, position: Position) -> None:
        self.position = position
        self._drawn = list(position.drawn)
        self._batches: list[list[Example]] = []

    def next_batch(self) -> list[Example]:
        self._batches = self._batches or self._pool()
        if self.position.batch >= len(self._batches):
            self.go_to(Position(self.position.pool + 1, 0, self._drawn))
            return self.next_batch()
        self.position.batch += 1
        return self._batches[self.position.batch - 1]

    def _pool(self) -> list[list[Example]]:
        chance = np.random.default_rng([self._seed, 0, self.position.pool])
        count = math.ceil(_POOL_BATCHES * self._batch_tokens / self._examples.mean_target_length)
        pool = []
        for index in chance.choice(len(self._directions), count, p=self._shares).tolist():
            rows = [
                self._next_row(index) for _ in range(chance.integers(2, 5) if chance.random() < self._joined else 1)
            ]
            example = self._examples.get(self._directions[index], rows)
            fits = max(map(len, example)) <= self._longest
            pool.append(example if fits else self._examples.get(self._directions[index], rows[:1]))
        batches = into_batches(pool, self._batch_tokens)
        return [batches[index] for index in chance.permutation(len(batches))]

    def _next_row(self, index: int) -> int:
        """Each row once an epoch. The rows lie shuffled, so a stride through them shuffles again without memory."""
        size = self._examples.sizes[self._directions[index]]
        epoch, place = divmod(self._drawn[index], size)
        self._drawn[index] += 1
        if self._orders.get(index, (None,))[0] != epoch:
            start, stride = np.random.default_rng([self._seed, 1, index, epoch]).integers(size, size=2).tolist()
            while math.gcd(stride, size) != 1:
                stride += 1
            self._orders[index] = epoch, start, stride
        _, start, stride = self._orders[index]
        return (start + place * stride) % size


def into_batches(examples: Sequence[Example], batch_tokens: int) -> list[list[Example]]:
    """Of like length, and with at most `batch_tokens` pieces on either side, padding included."""
    batches: list[list[Example]] = []
    for example in sorted(examples, key=lambda example: (max(map(len, example)), len(example[0]), len(example[1]))):
        if not batches or (len(batches[-1]) + 1) * max(map(len, example)) > batch_tokens:
            batches.append([])
        batches[-1].append(example)
    return batches
