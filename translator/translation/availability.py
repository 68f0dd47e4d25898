"""Of a plan's models, the ones that can be had now. This is where the disk and the hub are consulted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import zip_longest
from typing import TypeVar

from huggingface_hub import is_offline_mode

from translator.errors import InputError, NoRouteError, RefusedError, TranslatorError, UnsuitableModelError
from translator.languages import base_language, language_name
from translator.models.library import Library
from translator.routing.cards import ModelCard
from translator.routing.router import Router
from translator.routing.routes import Leg, Route, Step
from translator.translation.plan import Plan
from translator.translation.request import RouteRequest

Fetched = TypeVar("Fetched")
Error = TypeVar("Error", bound=TranslatorError)


@dataclass(frozen=True)
class AvailableRoute(Route):
    warnings: tuple[str, ...]


class Availability:
    """For one plan. It probes the hub for a model at most once, and not at all for one on disk."""

    def __init__(self, plan: Plan, library: Library) -> None:
        self._plan, self._library = plan, library
        self._hub_obstacle = cache(library.hub.obstacle)
        self._refused: dict[str, RefusedError] = {}

    def check_exists(self, route: RouteRequest) -> None:
        source, target = self._plan.source, self._plan.target
        if self._plan.why_unreachable:
            raise NoRouteError(self._plan.why_unreachable)
        if not (legs := route.legs(source, target)):
            is_source = base_language(source) in map(base_language, route.via)
            end, language = ("source", source) if is_source else ("target", target)
            reason = f"{language_name(base_language(language))} is the {end}, so it cannot be the bridge."
            raise InputError(reason) if any(route.models) else NoRouteError(reason)
        if len(route.models) > len(legs):
            raise InputError(f"The route has {len(legs)} step(s), and {len(route.models)} models are named.")
        for leg, card in zip_longest(legs, route.models):
            start, end = map(language_name, leg)
            if card and not card.translates(*leg):
                raise InputError(f"{card.name} does not translate {start} into {end}.")
            if not card and not self._candidates(route, leg):
                raise NoRouteError(f"No model translates {start} straight into {end}.")

    def resolve(self, route: RouteRequest) -> AvailableRoute:
        self.check_exists(route)
        steps, warnings = [], []
        for leg, card in zip_longest(route.legs(self._plan.source, self._plan.target), route.models):
            step, obstacles = (self._chosen(card, *leg), []) if card else self._best(self._candidates(route, leg))
            if not step:
                raise self._none_available(obstacles)
            if obstacles:
                cause = (
                    ", which the hub does not give." if isinstance(obstacles[0], RefusedError) else f". {obstacles[0]}"
                )
                warnings.append(f"{step.card.name} stands in for {self._candidates(route, leg)[0].card.name}{cause}")
            steps.append(step)
            warnings.extend(self._cautions(step, is_chosen=bool(card)))
        return AvailableRoute(tuple(steps), tuple(dict.fromkeys(warnings)))

    def fetch(
        self, route: RouteRequest, fetch_step: Callable[[Route, Step], Fetched]
    ) -> tuple[AvailableRoute, list[Fetched]]:
        """Only fetching shows that a model lacks its token, or that its weights are refused. The next is then tried."""
        while True:
            available, fetched = self.resolve(route), []
            try:
                for step in available.steps:
                    fetched.append(fetch_step(available, step))
                return available, fetched
            except RefusedError as error:
                self._refused[step.model] = _copy(error)
                self._library.hub.remember(step.model, error)
            except UnsuitableModelError as error:
                self._library.unsuitable[step.model, step.token] = _copy(error)

    @cached_property
    def _tiers(self) -> list[Router]:
        """A hub model that the user chose is not set against the starter."""
        chosen = (card for route in self._plan.routes for card in route.models if card and card.origin == "catalogue")
        if self._library.settings.model_source == "starter" or all(map(self._obstacle, chosen)):
            return self._plan.tiers
        return [tier for tier in self._plan.tiers if tier is not self._plan.starter_tier] or self._plan.tiers

    @cached_property
    def serving(self) -> Router | None:
        """The first tier that can serve some route."""
        return next(filter(self._can_serve, self._tiers), None)

    @property
    def _tier(self) -> Router:
        return self.serving or self._tiers[0]  # Where none can serve, the first one's errors say best why.

    def _candidates(self, route: RouteRequest, leg: Leg) -> list[Step]:
        """The user's own models take a bridge's step where no other can."""
        own = (step for tier in self._plan.tiers for step in tier.candidates(*leg) if step.card.origin == "own")
        return list(dict.fromkeys([*self._tier.candidates(*leg), *(own if route.via else ())]))

    def _can_serve(self, tier: Router) -> bool:
        def is_on_disk(source: str, target: str) -> bool:
            steps = tier.candidates(source, target)
            return any(self._library.is_on_disk(step.card) for step in steps if not self._ruled_out(step))

        def can_be_had(source: str, target: str) -> bool:
            return self._best(tier.candidates(source, target))[0] is not None

        pair = self._plan.source, self._plan.target
        routes = [route.legs(*pair) for route in self._plan.routes if tier.route(*pair, route.via)]
        return any(all(test(*leg) for leg in legs) for test in (is_on_disk, can_be_had) for legs in routes)

    def _best(self, candidates: list[Step]) -> tuple[Step | None, list[TranslatorError]]:
        """The best step that can be had, with what stood in the way of the very best, and of the hub as a whole."""
        obstacles: list[TranslatorError] = []
        outage: list[TranslatorError] = []
        for step in candidates:
            if obstacle := self._ruled_out(step):
                obstacles.append(obstacle)
            elif self._library.is_on_disk(step.card) or not (outage or (obstacle := self._hub_obstacle(step.model))):
                return step, [*obstacles[:1], *outage]
            elif obstacle:
                (obstacles if isinstance(obstacle, RefusedError) else outage).append(obstacle)
        return None, [*obstacles[:1], *outage]

    def _none_available(self, obstacles: list[TranslatorError]) -> TranslatorError:
        source, target = language_name(self._plan.source), language_name(self._plan.target)
        summary = [] if self.serving else [f"No model for {source} to {target} is available."]
        return type(obstacles[-1])(" ".join([*summary, *map(str, obstacles)]))

    def _chosen(self, card: ModelCard, source: str, target: str) -> Step:
        if card.origin == "starter" and not self._plan.starter_tier:
            raise InputError("TRANSLATOR_MODEL_SOURCE=hub rules out the starter. Unset it, or choose another model.")
        step = Step(card, source, target)
        if obstacle := self._ruled_out(step) or self._obstacle(card):
            raise _copy(obstacle)
        return step

    def _ruled_out(self, step: Step) -> TranslatorError | None:
        return self._library.unsuitable.get((step.model, step.token)) or self._refused.get(step.model)

    def _obstacle(self, card: ModelCard) -> TranslatorError | None:
        return None if self._library.is_on_disk(card) else self._hub_obstacle(card.id)

    def _cautions(self, step: Step, *, is_chosen: bool) -> Iterator[str]:
        if step.card.origin == "starter":
            yield f"Translated by the small starter model, which is far weaker than OPUS-MT. {self._remedy(is_chosen)}"
        if step.weakness:
            yield f"Weak route: {step.card.name} {step.weakness}."
        if not step.card.writes_variety(step.target):
            general = language_name(base_language(step.target))
            yield f"{step.card.name} has no token for {language_name(step.target)}, and writes general {general}."

    def _remedy(self, is_chosen: bool) -> str:
        via = next((f" --via {via}" for route in self._plan.routes for via in route.via), "")
        command = f"`translator models download --from {self._plan.source} --to {self._plan.target}{via}`"
        if self._library.settings.model_source == "starter":
            return "For the full models, unset TRANSLATOR_MODEL_SOURCE."
        if is_chosen or self._tier is not self._plan.starter_tier:
            return f"For the full models, run {command} where huggingface.co can be reached."
        cause = "HF_HUB_OFFLINE keeps out" if is_offline_mode() else "The Hugging Face hub did not give"
        return f"{cause} the full models; to get them, run {command} where huggingface.co can be reached."


def _copy(error: Error) -> Error:
    """An exception that is remembered must never be raised: it would gather tracebacks, and with them typed text."""
    return type(error)(str(error))
