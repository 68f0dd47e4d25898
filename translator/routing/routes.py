"""Steps and routes: which models take a text from one language to another."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Final, Literal

from translator.languages import ENGLISH, base_language, script_of
from translator.routing.cards import ModelCard

RouteKind = Literal["direct", "bridged"]
ROUTE_KINDS: tuple[RouteKind, ...] = ("direct", "bridged")
RECOMMENDED: Final = "recommended"  # Of each sentence, the better of the two routes.
ROUTE_TITLES = {"direct": "Direct", "bridged": "Via English"}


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
    def is_weak(self) -> bool:
        """A route that would answer in another script than the one asked for counts as weak too."""
        last = self.steps[-1]
        wants_other_script = script_of(last.target) != script_of(base_language(last.target))
        misses_script = wants_other_script and not last.card.writes_variety(last.target)
        return misses_script or any(step.weakness for step in self.steps)

    def to_dict(self) -> dict[str, Any]:
        return {"steps": [step.to_dict() for step in self.steps]}


@dataclass(frozen=True)
class Routes:
    direct: Route | None
    bridged: Route | None

    def to_dict(self) -> dict[str, Any]:
        return {"direct": self.direct and self.direct.to_dict(), "bridged": self.bridged and self.bridged.to_dict()}


def legs(kind: RouteKind, source: str, target: str) -> tuple[tuple[str, str], ...]:
    """The pairs that a route's steps translate; none where such a route makes no sense."""
    ends = {base_language(source), base_language(target)}
    if len(ends) == 1 or (kind == "bridged" and ENGLISH in ends):
        return ()
    return ((source, target),) if kind == "direct" else ((source, ENGLISH), (ENGLISH, target))
