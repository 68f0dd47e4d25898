"""Lets each sentence be handled as plain sequential code, while a model still gets whole batches.

A piece of work is a generator: it yields the texts that it needs translated, and is sent their beams. For a
pairing, it is sent the alignment.
"""

from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Result = TypeVar("Result")


@dataclass(frozen=True)
class Request:
    text: str
    avoids_repeats: bool = False
    required: tuple[str, ...] = ()  # Phrases that the translation must have.
    is_wide: bool = False  # Also search for the candidates that are far behind the best.
    banned: tuple[str, ...] = ()
    prefix: str = ""  # The translation begins so.


@dataclass(frozen=True)
class Hypothesis:
    text: str
    is_complete: bool  # False where decoding stopped at the length limit.
    nats: float = field(default=0, compare=False)  # Its negative log-probability.


@dataclass(frozen=True)
class Pairing:
    """Asks which parts of a source the parts of its translation came from."""

    source: str
    translation: str


@dataclass(frozen=True)
class Alignment:
    source: list[tuple[int, int]]  # Each piece's start and end, in characters.
    translation: list[tuple[int, int]]
    weights: NDArray[np.float32]  # A row for each piece of the translation. It adds up to 1 at most.


Beam = list[Hypothesis]
Work = Generator[list[Request] | list[Pairing] | list[Request | Pairing], list[Any], Result]


def together(works: Iterable[Generator[Any, list[Any], Result]]) -> Generator[Any, list[Any], list[Result]]:
    """Advance all in step, asking in each round for what any of them needs."""
    running = dict(enumerate(works))
    results: dict[int, Result] = {}
    answers: dict[int, list[Any]] = {}
    while running:
        requested = {}
        for index, work in list(running.items()):
            try:
                requested[index] = work.send(answers[index]) if index in answers else next(work)
            except StopIteration as end:
                results[index] = end.value
                del running[index]
        if requested:
            beams = iter((yield [request for requests in requested.values() for request in requests]))
            answers = {index: [next(beams) for _ in requests] for index, requests in requested.items()}
    return [results[index] for index in sorted(results)]
