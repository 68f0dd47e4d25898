"""Lets each sentence be handled as plain sequential code, while a model still gets whole batches.

A piece of work is a generator: it yields the texts that it needs translated, and is sent their beams.
"""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Request:
    text: str
    avoids_repeats: bool = False
    required: tuple[str, ...] = ()  # Phrases that the translation must have.
    is_wide: bool = False  # Also search for the candidates that are far behind the best.


@dataclass(frozen=True)
class Hypothesis:
    text: str
    is_complete: bool  # False where decoding stopped at the length limit.


Beam = list[Hypothesis]
Work = Generator[list[Request], list[Beam], Result]


def together(works: Iterable[Work[Result]]) -> Work[list[Result]]:
    """Advance all in step, asking in each round for what any of them needs."""
    running = dict(enumerate(works))
    results: dict[int, Result] = {}
    answers: dict[int, list[Beam]] = {}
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
