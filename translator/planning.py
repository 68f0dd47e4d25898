"""From the ranking of models to the ones that can be had now: on disk, from the hub, or the starter."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from huggingface_hub import is_offline_mode

from translator.errors import InputError, NoRouteError, RefusedError, TranslatorError, UnsuitableModelError
from translator.languages import ENGLISH, base_language, language_name
from translator.models.library import Library
from translator.models.local import STARTER_ID
from translator.routing.cards import ModelCard
from translator.routing.router import Router
from translator.routing.routes import ROUTE_KINDS, Route, RouteKind, Routes, Step, legs
from translator.settings import Settings

_FULL_MODELS = "`translator models download --from {source} --to {target}` where huggingface.co can be reached"


@dataclass(frozen=True)
class RouteChoice:
    kind: RouteKind
    models: tuple[str | None, ...] = ()  # A model's name for each step; None leaves the step to the ranking.


@dataclass(frozen=True)
class PlannedRoute:
    route: Route
    warnings: tuple[str, ...]


class Planner:
    """Keeps models on shelves, and serves a pair from the first shelf that can.

    Unless the user chooses otherwise, both routes come from one shelf, so the starter never faces OPUS-MT.
    """

    def __init__(self, library: Library, settings: Settings) -> None:
        self.library = library
        self.unsuitable: dict[tuple[str, str | None], UnsuitableModelError] = {}
        self.starter_only = settings.model_source == "starter"
        defaults = {library.offer(name).id for name in settings.default_models}

        def shelf(*origins: str, with_defaults: bool = True, opus_mt_only: bool = False) -> Router:
            first = {name for name in defaults if library.cards[name].origin != "catalogue" or "catalogue" in origins}
            first = first if with_defaults else set()
            cards = [card for card in library.cards.values() if card.origin in origins]
            if opus_mt_only:
                cards = [card for card in cards if card.origin != "catalogue" or card.id in library.catalogue.models]
            cards += [library.cards[name] for name in first - {card.id for card in cards}]
            return Router(cards, library.catalogue, big_first=settings.quality == "best", defaults=first)

        self.starter_shelf = shelf("starter", with_defaults=self.starter_only)
        self._own_shelf = shelf("catalogue", "own", opus_mt_only=True)
        self._opus_mt = cache(lambda: shelf("catalogue", opus_mt_only=True))
        self._has_own = any(card.origin == "own" for card in library.local.cards)
        full = [shelf("catalogue"), self._own_shelf]
        self.shelves = {
            "auto": [full[0], self.starter_shelf, full[1]],
            "hub": full,
            "starter": [self.starter_shelf, shelf("starter", "own")],
        }[settings.model_source]
        self.full_shelves = full

    def routes(self, source: str, target: str) -> Routes:
        """The best routes, whether or not their models can be had."""
        ranked = (shelf.routes(source, target) for shelf in self._in_order(self.shelves, source, target))
        return next((routes for routes in ranked if routes.direct or routes.bridged), Routes(None, None))

    def candidates(self, source: str, target: str) -> list[Step]:
        """Every model that can be chosen for a step."""
        steps = [step for shelf in self.shelves for step in shelf.candidates(source, target)]
        return [step for step in dict.fromkeys(steps) if (step.model, step.token) not in self.unsuitable]

    def sources(self) -> set[str]:
        return {language for shelf in self.shelves for language in shelf.sources()}

    def targets(self, source: str | None = None) -> set[str]:
        return {language for shelf in self.shelves for language in shelf.targets(source)}

    def plan(self, source: str, target: str, choices: Sequence[RouteChoice] = (), *, for_owner: bool = False) -> "Plan":
        """Only the owner can choose a hub model that is not listed."""
        find = self.library.any_card if for_owner else self.library.card
        chosen = {name: find(name) for choice in choices for name in choice.models if name}
        is_needed = any(card.id not in self.library.cards for card in chosen.values())
        try:
            shelves = self._reaching(self.shelves, source, target)
        except NoRouteError:
            if not is_needed:
                raise
            shelves = self.shelves[:1]
        return Plan(self, source, target, shelves, chosen)

    def can_serve(self, source: str, target: str) -> bool:
        with suppress(NoRouteError):
            return not self.plan(source, target).is_hopeless
        return False

    def plan_download(self, source: str, target: str) -> "Plan":
        """A plan without the starter, whatever the settings."""
        return Plan(self, source, target, self._reaching(self.full_shelves, source, target), {})

    def _reaching(self, shelves: list[Router], source: str, target: str) -> list[Router]:
        ordered = self._in_order(shelves, source, target)
        if reaching := [shelf for shelf in ordered if base_language(target) in shelf.targets(source)]:
            return reaching
        raise NoRouteError(self.why_unreachable(source, target))

    def _in_order(self, shelves: list[Router], source: str, target: str) -> list[Router]:
        """For a pair that OPUS-MT lacks, the user's own models come before the hub's other families."""
        if self._has_own and base_language(target) not in self._opus_mt().targets(source):
            return sorted(shelves, key=lambda shelf: shelf is not self._own_shelf)
        return shelves

    def why_unreachable(self, source: str, target: str) -> str:
        if base_language(source) == base_language(target):
            return f"Source and target are both {language_name(base_language(source))}. Choose another target."
        if base_language(source) not in self.sources():
            cause = f"No available model translates from {language_name(source)}."
        elif base_language(target) not in self.targets():
            cause = f"No available model translates into {language_name(target)}."
        else:
            cause = f"No model translates {language_name(source)} into {language_name(target)}, even through English."
        if self.starter_only:
            return f"{cause} Only the starter model is in use; unset TRANSLATOR_MODEL_SOURCE to use OPUS-MT."
        return f"{cause} Choose another language, or put a model of your own in TRANSLATOR_MODELS."


class Plan:
    """The routes of one request. It asks the hub about a model at most once, and not at all for one on disk."""

    def __init__(
        self, planner: Planner, source: str, target: str, shelves: list[Router], chosen: Mapping[str, ModelCard]
    ) -> None:
        self.source, self.target = source, target
        self._planner, self._library = planner, planner.library
        self._hub_obstacle = cache(self._library.hub.obstacle)
        self.is_hopeless = False
        self._chosen_cards = chosen
        self._refused: dict[str, RefusedError] = {}
        if not planner.starter_only and any(c.origin == "catalogue" and not self._obstacle(c) for c in chosen.values()):
            shelves = [shelf for shelf in shelves if shelf is not planner.starter_shelf] or shelves
        # Where no shelf can serve, the first one's errors say best why.
        serving = next((shelf for shelf in shelves if self._can_serve(shelf)), None)
        self._shelf, self.is_hopeless = serving or shelves[0], serving is None
        self.resolved: dict[RouteChoice, Route] = {}

    def ranked(self) -> Routes:
        """The shelf's best routes, before any stand-in for a model that cannot be had."""
        return self._shelf.routes(self.source, self.target)

    def rounds(self, choices: Mapping[RouteKind, RouteChoice]) -> list[tuple[RouteKind, ...]]:
        """The routes of a recommended translation: both at once, or a sound one before a weak one.

        They are judged by the models that would really run.
        """
        is_weak = {}
        for kind, choice in choices.items():
            with suppress(TranslatorError):
                is_weak[kind] = self.resolve(choice).route.is_weak
        if len(set(is_weak.values())) < 2:
            return [ROUTE_KINDS]
        return [(kind,) for kind in sorted(is_weak, key=is_weak.__getitem__)]

    def is_on_disk(self, choice: RouteChoice) -> bool:
        """Whether the route can run without a download."""
        with suppress(TranslatorError):
            return all(self._library.is_on_disk(step.card) for step in self.resolve(choice).route.steps)
        return False

    def resolve(self, choice: RouteChoice) -> PlannedRoute:
        pairs = legs(choice.kind, self.source, self.target)
        if not pairs:
            raise (InputError if any(choice.models) else NoRouteError)(self.why_missing(choice.kind))
        if len(choice.models) > len(pairs):
            raise InputError(
                f"The {choice.kind} route has {len(pairs)} step(s), and {len(choice.models)} models are named."
            )
        names = (*choice.models, *[None] * (len(pairs) - len(choice.models)))
        if not all(name or self._shelf.candidates(*pair) for pair, name in zip(pairs, names, strict=True)):
            raise NoRouteError(self.why_missing(choice.kind))
        steps, warnings = [], []
        for pair, name in zip(pairs, names, strict=True):
            step, passed_over = (self._chosen(name, *pair), None) if name else self._pick(self._shelf, *pair)
            steps.append(step)
            if passed_over:
                best = self._shelf.candidates(*pair)[0].card.name
                cause = (
                    ", which the hub does not give." if isinstance(passed_over, RefusedError) else f". {passed_over}"
                )
                warnings.append(f"{step.card.name} stands in for {best}{cause}")
            warnings.extend(self._cautions(step, is_chosen=bool(name)))
        self.resolved[choice] = Route(tuple(steps))
        return PlannedRoute(self.resolved[choice], tuple(dict.fromkeys(warnings)))

    def why_missing(self, kind: RouteKind) -> str:
        for source, target in legs(kind, self.source, self.target):
            if not self._shelf.candidates(source, target):
                return f"No model translates {language_name(source)} straight into {language_name(target)}."
        side = "source" if base_language(self.source) == ENGLISH else "target"
        return f"English is the {side}, so there is nothing to bridge."

    def rule_out(self, step: Step, reason: UnsuitableModelError | RefusedError) -> None:
        """For what shows only when the model is fetched."""
        without_traceback = type(reason)(str(reason))
        if isinstance(without_traceback, RefusedError):
            self._refused[step.model] = without_traceback
            self._library.hub.remember(step.model, without_traceback)
        else:
            self._planner.unsuitable[step.model, step.token] = without_traceback

    def _ruled_out(self, step: Step) -> TranslatorError | None:
        return self._planner.unsuitable.get((step.model, step.token)) or self._refused.get(step.model)

    def _can_serve(self, shelf: Router) -> bool:
        def is_on_disk(source: str, target: str) -> bool:
            return any(self._library.is_on_disk(step.card) for step in self._suitable(shelf, source, target))

        def can_be_had(source: str, target: str) -> bool:
            with suppress(TranslatorError):
                return bool(self._pick(shelf, source, target))
            return False

        routes = [
            legs(kind, self.source, self.target) for kind in ROUTE_KINDS if shelf.route(kind, self.source, self.target)
        ]
        tests: tuple[Callable[[str, str], bool], ...] = (is_on_disk, can_be_had)
        return any(all(test(*pair) for pair in pairs) for test in tests for pairs in routes)

    def _suitable(self, shelf: Router, source: str, target: str) -> list[Step]:
        return [
            step
            for step in shelf.candidates(source, target)
            if (step.model, step.token) not in self._planner.unsuitable
        ]

    def _pick(self, shelf: Router, source: str, target: str) -> tuple[Step, TranslatorError | None]:
        """The best step that can be had, and what stood in the way of the very best."""
        obstacles: list[TranslatorError] = []
        hub_is_worth_asking = True
        for step in shelf.candidates(source, target):
            obstacle = self._ruled_out(step)
            if not obstacle and not self._library.is_on_disk(step.card):
                if not hub_is_worth_asking:
                    continue
                obstacle = self._hub_obstacle(step.model)
                hub_is_worth_asking = isinstance(obstacle, RefusedError)
            if not obstacle:
                return step, next(iter(obstacles), None)
            obstacles.append(obstacle)
        # A new exception, since the remembered one would gather tracebacks, and with them typed text.
        causes = obstacles[:1] if hub_is_worth_asking else [obstacles[0], *obstacles[1:][-1:]]
        pair = f"No model for {language_name(self.source)} to {language_name(self.target)} is available. "
        raise type(causes[-1])((pair if self.is_hopeless else "") + " ".join(map(str, causes)))

    def _chosen(self, name: str, source: str, target: str) -> Step:
        card = self._chosen_cards.get(name) or self._library.card(name)
        if not card.translates(source, target):
            raise InputError(f"{card.name} does not translate {language_name(source)} into {language_name(target)}.")
        if card.origin == "starter" and self._planner.starter_shelf not in self._planner.shelves:
            raise InputError("TRANSLATOR_MODEL_SOURCE=hub rules out the starter. Unset it, or choose another model.")
        step = Step(card, source, target)
        if obstacle := self._ruled_out(step) or self._obstacle(card):
            raise type(obstacle)(str(obstacle))
        return step

    def _obstacle(self, card: ModelCard) -> TranslatorError | None:
        return None if self._library.is_on_disk(card) else self._hub_obstacle(card.id)

    def _cautions(self, step: Step, *, is_chosen: bool) -> Iterator[str]:
        if step.model == STARTER_ID:
            yield self._starter_label(is_chosen)
        if step.weakness:
            yield f"Weak route: {step.card.name} {step.weakness}."
        if not step.card.writes_variety(step.target):
            general = language_name(base_language(step.target))
            yield f"{step.card.name} has no token for {language_name(step.target)}, and writes general {general}."

    def _starter_label(self, is_chosen: bool) -> str:
        label = "Translated by the small starter model, which is far weaker than OPUS-MT."
        download = _FULL_MODELS.format(source=self.source, target=self.target)
        if self._planner.starter_only:
            return f"{label} For the full models, unset TRANSLATOR_MODEL_SOURCE."
        if is_chosen or self._shelf is not self._planner.starter_shelf:
            return f"{label} For the full models, run {download}."
        cause = "HF_HUB_OFFLINE keeps out" if is_offline_mode() else "The Hugging Face hub did not give"
        return f"{label} {cause} the full models; to get them, run {download}."
