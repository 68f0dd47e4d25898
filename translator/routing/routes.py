"""Steps and routes: which models take a text from one language to another."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

from translator.languages import base_language, script_of
from translator.routing.cards import ModelCard

Leg = tuple[str, str]  # The languages from which and into which a step translates.


@dataclass(frozen=True)
class Step:
    card: ModelCard = field(repr=False)
    source: str
    target: str

    @property
    def model(self) -> str:
        return self.card.id

    @cached_property
    def token(self) -> str | None:
        return self.card.token(self.target, self.source)

    @cached_property
    def source_token(self) -> str | None:
        """For the families that are told the source's language too, by the token that would make it the target."""
        return self.card.token(self.source)

    @property
    def weakness(self) -> str | None:
        return self.card.weakness_for(self.source, self.target)

    def to_dict(self) -> dict[str, Any]:
        return {"model": self.model, "token": self.token}


@dataclass(frozen=True)
class Route:
    steps: tuple[Step, ...]

    @property
    def via(self) -> str | None:
        """The language that the last of several steps reads."""
        return self.steps[-1].source if len(self.steps) > 1 else None

    @property
    def is_weak(self) -> bool:
        """A route that would answer in another script than the one asked for counts as weak too."""
        last = self.steps[-1]
        wants_other_script = script_of(last.target) != script_of(base_language(last.target))
        misses_script = wants_other_script and not last.card.writes_variety(last.target)
        return misses_script or any(step.weakness for step in self.steps)

    def to_dict(self) -> dict[str, Any]:
        return {"steps": [step.to_dict() for step in self.steps]}


def handicaps(routes: Sequence[Route]) -> list[int]:
    """For each, 0 if it is sound, 1 if weak and 2 if poor. The starter is too uneven to be ranked against another."""

    def is_poor(step: Step) -> bool:
        return (base_language(step.source), base_language(step.target)) in step.card.poor_pairs

    if len({any(step.card.origin == "starter" for step in route.steps) for route in routes}) > 1:
        return [0] * len(routes)
    return [route.is_weak + any(map(is_poor, route.steps)) for route in routes]


def legs(source: str, target: str, via: Sequence[str] = ()) -> list[Leg]:
    """One for each step of the route through these languages; none where it would meet a language twice."""
    languages = (source, *via, target)
    return list(pairwise(languages)) if len(set(map(base_language, languages))) == len(languages) else []
