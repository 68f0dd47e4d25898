"""Translator: the one object that the page, the API, the commands, studies and programs call."""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from translator.cancellation import Cancellation
from translator.comparison import RouteName, RouteOption, common_failure, compared, unchanged, usual_routes
from translator.detection import Detector
from translator.engine.workers import Scheduler
from translator.errors import InputError, NoRouteError, TranslatorError
from translator.inventory import Inventory
from translator.languages import language_name, parse_language
from translator.models.library import Library
from translator.models.local import STARTER_ID
from translator.progress import Progress, Report, silent
from translator.results import Comparison, Detection, Routes
from translator.routing.cards import ModelCard
from translator.routing.catalogue import load_catalogue
from translator.routing.routes import Step
from translator.settings import Settings, read_settings
from translator.text.rounds import Hypothesis
from translator.translation.availability import Availability
from translator.translation.events import Finished, Progressed, TextResult
from translator.translation.plan import Planner
from translator.translation.request import RouteRequest, TranslationRequest
from translator.translation.run import Run, Shared
from translator.translation.sentence import translate_bare
from translator.translation.source import SourceText, read_texts

ModelNames = Mapping[RouteName, Sequence[str | None]]
Watch = Callable[[str, Progress], None]


@dataclass(frozen=True)
class Language:
    code: str
    name: str


class Translator:
    """Safe to share between threads. Models are loaded when first needed."""

    def __init__(self, settings: Settings | None = None, *, extra_model: Path | None = None) -> None:
        """`extra_model` is a model's folder outside `settings.models`. Its path is its name."""
        self.settings = settings or read_settings()
        self._library = library = Library(self.settings, load_catalogue(), extra_model)
        defaults = {library.offer(name).id for name in self.settings.default_models}
        self._planner = Planner(library.cards, library.catalogue, self.settings, defaults)
        self._shared = Shared(library, self._planner, Scheduler(library.hardware.workers))
        self._detector = Detector()
        self.inventory = Inventory(library, self._planner)

    def compare(
        self,
        text: str,
        target: str,
        source: str | None = None,
        *,
        route: RouteOption = "both",
        via: str | None = None,
        models: ModelNames | None = None,
        watch: Watch | None = None,
    ) -> Comparison:
        """Translate by both routes. One that fails is None, with the cause in `notes`; if all fail, this raises."""
        return self.compare_many([text], target, source, route=route, via=via, models=models, watch=watch)[0]

    def translate(self, text: str, target: str, source: str | None = None, *, via: str | None = None) -> Comparison:
        """The recommended translation, chosen at once. Beside a sound route, a weak one runs only if need be."""
        return self.compare(text, target, source, route="recommended", via=via)

    def compare_many(
        self,
        texts: Sequence[str],
        target: str,
        source: str | None = None,
        *,
        route: RouteOption = "both",
        via: str | None = None,
        models: ModelNames | None = None,
        alternatives: bool = False,
        watch: Watch | None = None,
        cancellation: Cancellation | None = None,
        cache_scope: Hashable = None,
    ) -> list[Comparison]:
        """One comparison per text, in order. Each text has its own language; those that share one share batches.

        Texts in a language that cannot be served come back untranslated, with `error` set. If all do, this raises.
        """
        if route not in get_args(RouteOption):
            raise InputError(f"Unknown route {route!r}. Use one of {', '.join(get_args(RouteOption))}.")
        via = via and parse_language(via)
        both, is_recommended = self._with_models(usual_routes(via), models or {}), route == "recommended"
        request = TranslationRequest(
            self.read(texts, target, source, via=via),
            {route: both[route]} if route in both else both,
            also_planned=both.values(),
            recommends_at_once=is_recommended,
            spares_weak_routes=is_recommended,
            alternatives=alternatives,
            cache_scope=cache_scope,
        )
        with self.run(request, cancellation) as run:
            for event in run:
                if watch and isinstance(event, Progressed):
                    watch(event.route, event.progress)
        assert isinstance(event, Finished)
        results = [self._comparison(result, route, via) for result in event.results]
        if failure := common_failure(texts, results):
            raise failure
        return [replace(result, text=result.text) for result in results] if is_recommended else results

    def read(
        self, texts: Sequence[str], target: str, source: str | None = None, *, via: str | None = None
    ) -> list[SourceText]:
        """Settles each text's language. Between close guesses, it asks the disk and the hub which has a model."""

        def can_serve(language: str, target: str) -> bool:
            with suppress(NoRouteError):
                plan = self._planner.plan(language, target, usual_routes(via).values())
                return Availability(plan, self._library).has_a_route()
            return False

        return read_texts(texts, target, source, self._detector, can_serve)

    def run(self, request: TranslationRequest, cancellation: Cancellation | None = None) -> Run:
        return Run(request, self._shared, cancellation)

    def detect(self, text: str) -> Detection:
        return self._detector.detect(text)

    def route(self, source: str, target: str, *, via: str | None = None) -> Routes:
        """The best routes for a pair, without touching the disk or the network. One that does not exist is None."""
        with suppress(NoRouteError):
            return self.require_route(source, target, via=via)
        return Routes(None, None)

    def require_route(self, source: str, target: str, *, via: str | None = None) -> Routes:
        """The same, but where there is none it raises, and says why."""
        routes = usual_routes(via and parse_language(via)).values()
        plan = self._planner.plan(parse_language(source), parse_language(target), routes)
        return Routes(*(plan.tiers[0].route(plan.source, plan.target, route.via) for route in routes))

    def languages(self) -> list[Language]:
        """Every language that is a source or a target of some model, by name."""
        codes = self._planner.sources() | self._planner.targets()
        return sorted((Language(code, language_name(code)) for code in codes), key=lambda language: language.name)

    def decode(self, step: Step, sentences: Sequence[str], report: Report = silent) -> list[Hypothesis | None]:
        """What one model writes, without the text layer. None for a sentence that leaves it too few positions."""
        with self._library.open(step, report) as model:
            fitting = [text for text in sentences if model.tokenizer.count(text) < model.positions // 3]
            beams = self._shared.scheduler.finish(translate_bare(model, step, text) for text in fitting)
        return list(map({text: beam[0] for text, beam in zip(fitting, beams, strict=True)}.get, sentences))

    def warm_up(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        """Do ahead of the first text what needs no network: the detector, these pairs' models, and the starter."""
        threading.Thread(target=self.detect, args=("Guten Morgen",), daemon=True).start()
        routes = [route for pair in pairs for route in vars(self.route(*pair)).values() if route]
        for step in dict.fromkeys(step for route in routes for step in route.steps):
            if self._library.is_on_disk(step.card):
                with suppress(TranslatorError), self._library.open(step):
                    pass
        if self.settings.model_source != "hub":
            with suppress(TranslatorError):  # The first translation will say what is wrong.
                self._library.prepare(self._library.card(STARTER_ID))

    def _comparison(self, result: TextResult, route: RouteOption, via: str | None) -> Comparison:
        if (text := result.source).needs_model:
            return compared(result, is_bridge_chosen=bool(via))
        return unchanged(text, self.route(text.language, text.target, via=via) if text.document else None, route)

    def _with_models(self, routes: dict[str, RouteRequest], models: ModelNames) -> dict[str, RouteRequest]:
        if not models.keys() <= routes.keys() or any(isinstance(names, str) for names in models.values()):
            raise InputError('Give models as lists, one name a step: {"direct": [NAME], "bridged": [NAME, NAME]}.')
        for route, names in models.items():
            cards = tuple(self._library.any_card(name) if name else None for name in names)
            routes[route] = replace(routes[route], models=cards)
        return routes


def for_model(model: str, settings: Settings) -> tuple[Translator, ModelCard]:
    """A translator that has one model, given by its folder or its name."""
    if Path(model).is_dir() or model.startswith((".", "/", "~")):
        folder = Path(model).expanduser().resolve()
        # With the folder in hand, there is nothing to ask the hub.
        translator = Translator(settings.model_copy(update={"model_source": "starter"}), extra_model=folder)
        return translator, next(card for card in translator.inventory.cards if card.id == str(folder))
    translator = Translator(settings)
    return translator, translator.inventory.any_card(model)
