"""Translator: the one object that the page, the command line and programs call."""

import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Literal, get_args

from translator.detection import Detector
from translator.engine.workers import Scheduler
from translator.errors import InputError, NoRouteError, TranslatorError
from translator.languages import language_name, parse_language
from translator.models.library import Library
from translator.models.local import STARTER_ID
from translator.pipeline import Pipeline
from translator.planning import Plan, Planner, RouteChoice
from translator.progress import Progress, Report, silent
from translator.reading import Job, read_texts
from translator.recommending import Recommender, Rivals
from translator.results import Comparison, Detection, Translation
from translator.routing.cards import ModelCard
from translator.routing.catalogue import load_catalogue
from translator.routing.routes import ROUTE_KINDS, RouteKind, Routes
from translator.running import RouteState, run_side_by_side
from translator.settings import Settings, read_settings

RouteOption = Literal["both", "direct", "bridged", "recommended"]
ModelChoices = Mapping[RouteKind, Sequence[str | None]]
Watch = Callable[[RouteKind, Progress], None]


@dataclass(frozen=True)
class Language:
    code: str
    name: str


class Translator:
    """Safe to share between threads. Models are loaded when first needed."""

    def __init__(self, settings: Settings | None = None, *, extra_model: Path | None = None) -> None:
        """`extra_model` is a model's folder outside `settings.models`. Its path is its name."""
        self.settings = settings or read_settings()
        self.library = Library(self.settings, load_catalogue(), extra_model)
        self.planner = Planner(self.library, self.settings)
        self.scheduler = Scheduler(self.library.hardware.workers)
        self._pipeline = Pipeline(self.library, self.scheduler)
        self._recommender = Recommender(self.library, self.scheduler)
        self._detector = Detector()

    def compare(
        self,
        text: str,
        target: str,
        source: str | None = None,
        *,
        route: RouteOption = "both",
        models: ModelChoices | None = None,
        watch: Watch | None = None,
    ) -> Comparison:
        """Translate by both routes. One that fails is None, with the cause in `notes`; if all fail, this raises."""
        return self.compare_many([text], target, source, route=route, models=models, watch=watch)[0]

    def translate(self, text: str, target: str, source: str | None = None, *, watch: Watch | None = None) -> Comparison:
        """The recommended translation, chosen at once. Beside a sound route, a weak one runs only if need be."""
        return self.compare(text, target, source, route="recommended", watch=watch)

    def compare_many(
        self,
        texts: Sequence[str],
        target: str,
        source: str | None = None,
        *,
        route: RouteOption = "both",
        models: ModelChoices | None = None,
        watch: Watch | None = None,
        alternatives: bool = False,
    ) -> list[Comparison]:
        """One comparison per text, in order. Each text has its own language; those that share one share batches.

        Texts in a language that cannot be served come back untranslated, with `error` set. If all do, this raises.
        `alternatives` also searches for the candidates that are far behind each sentence's best.
        """
        if route not in get_args(RouteOption):
            raise InputError(f"Unknown route {route!r}. Use one of {', '.join(get_args(RouteOption))}.")
        choices = self._choices(models or {})
        jobs = read_texts(texts, target, source, self._detector, self.planner.can_serve)
        results = [self._without_model(job, route) for job in jobs]
        by_language = defaultdict(list)
        for index, job in enumerate(jobs):
            if job.needs_model and job.source.language:
                by_language[job.source.language].append(index)
        errors = []
        for language, indexes in by_language.items():
            group = [jobs[index] for index in indexes]
            try:
                plan = self.planner.plan(language, group[0].target, list(choices.values()), for_owner=True)
                states = self._finish(plan, choices, route, group, watch, alternatives)
                done = self._comparisons(group, states)
            except TranslatorError as error:
                errors.append(error)
                done = [
                    Comparison(j.source, j.target, j.text, notes=(*j.notes, str(error)), error=error) for j in group
                ]
            for index, result in zip(indexes, done, strict=True):
                results[index] = result
        if errors and len(errors) == len(by_language):
            raise errors[0]
        return [replace(result, text=result.text) for result in results] if route == "recommended" else results

    def warm_up(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        """Do ahead of the first text what needs no network: the detector, these pairs' models, and the starter."""
        threading.Thread(target=self.detect, args=("Guten Morgen",), daemon=True).start()
        routes = [route for pair in pairs for route in vars(self.route(*pair)).values() if route]
        for step in dict.fromkeys(step for route in routes for step in route.steps):
            if self.library.is_on_disk(step.card):
                with suppress(TranslatorError), self.library.open(step):
                    pass
        if self.settings.model_source != "hub":
            with suppress(TranslatorError):  # The first translation will say what is wrong.
                self.library.prepare(self.library.card(STARTER_ID))

    def detect(self, text: str) -> Detection:
        return self._detector.detect(text)

    def route(self, source: str, target: str) -> Routes:
        """The best routes for a pair, without touching the network. One that does not exist is None."""
        return self.planner.routes(parse_language(source), parse_language(target))

    def languages(self) -> list[Language]:
        """Every language that is a source or a target of some model, by name."""
        codes = self.planner.sources() | self.planner.targets()
        return sorted((Language(code, language_name(code)) for code in codes), key=lambda language: language.name)

    def read(self, text: str, target: str, source: str | None = None) -> Job:
        return read_texts([text], target, source, self._detector, self.planner.can_serve)[0]

    def stream(
        self, plan: Plan, choices: Sequence[RouteChoice], jobs: Sequence[Job], *, alternatives: bool = False
    ) -> Generator[tuple[RouteState, ...], None, None]:
        """Run routes side by side, and yield how each stands until all have finished."""
        documents = [job.document for job in jobs if job.document]
        run = partial(self._pipeline.run, alternatives=alternatives)
        return run_side_by_side([partial(run, plan, choice, documents) for choice in choices])

    def recommend(
        self,
        jobs: Sequence[Job],
        first: Sequence[Translation],
        second: Sequence[Translation],
        report: Report = silent,
        abandoned: threading.Event | None = None,
    ) -> list[Translation]:
        """For each job, the better sentences of its two translations."""
        documents = [job.document for job in jobs if job.document]
        return self._recommender.recommend(list(map(Rivals, documents, first, second)), report, abandoned)

    def stream_recommended(
        self, jobs: Sequence[Job], first: Sequence[Translation], second: Sequence[Translation]
    ) -> Generator[tuple[RouteState, ...], None, None]:
        return run_side_by_side([partial(self.recommend, jobs, first, second)])

    def _comparisons(self, jobs: Sequence[Job], states: Mapping[RouteKind, RouteState]) -> list[Comparison]:
        done = {kind: state.translations for kind in ROUTE_KINDS if (state := states.get(kind)) and state.translations}
        failures = [
            f"The {kind} route failed. {state.error}"
            for kind, state in states.items()
            if state.error and not isinstance(state.error, NoRouteError)
        ]

        @cache
        def recommended() -> list[str]:
            """For all at once, so that they share batches."""
            return [best.text for best in self.recommend(jobs, done["direct"], done["bridged"])]

        def comparison(index: int, job: Job) -> Comparison:
            own = {kind: translations[index] for kind, translations in done.items()}
            text = (lambda: recommended()[index]) if len(own) > 1 else next(iter(own.values())).text
            return Comparison(
                job.source, job.target, text, own.get("direct"), own.get("bridged"), (*job.notes, *failures)
            )

        return [comparison(index, job) for index, job in enumerate(jobs)]

    def _choices(self, models: ModelChoices) -> dict[RouteKind, RouteChoice]:
        if not models.keys() <= set(ROUTE_KINDS) or any(isinstance(names, str) for names in models.values()):
            raise InputError('Give models as lists, one name a step: {"direct": [NAME], "bridged": [NAME, NAME]}.')
        return {kind: RouteChoice(kind, tuple(models.get(kind, ()))) for kind in ROUTE_KINDS}

    def _without_model(self, job: Job, route: RouteOption) -> Comparison:
        """The text as it is. With known languages and no words, that is each route's result, in no steps."""
        direct = bridged = None
        if job.document and job.source.language and not job.needs_model:
            routes = self.planner.routes(job.source.language, job.target)
            direct = Translation(job.text, None, (), (), 0) if routes.direct and route != "bridged" else None
            bridged = Translation(job.text, job.text, (), (), 0) if routes.bridged and route != "direct" else None
        return Comparison(job.source, job.target, job.text, direct, bridged, job.notes)

    def _finish(
        self,
        plan: Plan,
        choices: Mapping[RouteKind, RouteChoice],
        route: RouteOption,
        jobs: list[Job],
        watch: Watch | None,
        alternatives: bool,
    ) -> dict[RouteKind, RouteState]:
        rounds: list[tuple[RouteKind, ...]]
        if route == "both":
            rounds = [ROUTE_KINDS]
        elif route == "recommended":
            rounds = plan.rounds(choices)
        else:
            rounds = [(route,)]
        outcome: dict[RouteKind, RouteState] = {}
        for kinds in rounds:
            with closing(
                self.stream(plan, [choices[kind] for kind in kinds], jobs, alternatives=alternatives)
            ) as stream:
                for kind, state in (pair for states in stream for pair in zip(kinds, states, strict=True)):
                    if watch and state.progress and state != outcome.get(kind):
                        watch(kind, state.progress)
                    outcome[kind] = state
            translations = [translation for state in outcome.values() for translation in state.translations or ()]
            if translations and not any(s.warnings for translation in translations for s in translation.sentences):
                break
        if any(state.translations for state in outcome.values()):
            return outcome
        errors = [state.error for state in outcome.values() if state.error]
        raise min(errors, key=lambda error: isinstance(error, NoRouteError))


def for_model(model: str, settings: Settings) -> tuple[Translator, ModelCard]:
    """A translator that has one model, given by its folder or its name."""
    if Path(model).is_dir() or model.startswith((".", "/", "~")):
        folder = Path(model).expanduser().resolve()
        # With the folder in hand, there is nothing to ask the hub.
        translator = Translator(settings.model_copy(update={"model_source": "starter"}), extra_model=folder)
        return translator, translator.library.cards[str(folder)]
    translator = Translator(settings)
    return translator, translator.library.any_card(model)
