"""Carries out a request in the background, and yields what happens."""

import queue
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Self

from translator.cancellation import Cancellation
from translator.engine.hardware import gpu_warning
from translator.engine.workers import Scheduler
from translator.errors import DownloadNeededError, NoRouteError, TranslatorError, as_translator_error
from translator.models.cache import SentenceCache
from translator.models.library import Library
from translator.models.loaded import LoadedModel
from translator.progress import Progress
from translator.results import Sentence, Translation
from translator.routing.routes import Route, Step
from translator.text.document import Document
from translator.text.translating import Outcome
from translator.translation.availability import Availability
from translator.translation.events import Event, Finished, ModelsChosen, Progressed, RouteEnded, TextResult
from translator.translation.plan import Planner
from translator.translation.recommendation import Recommender
from translator.translation.request import TranslationRequest
from translator.translation.route import RouteTranslator
from translator.translation.source import SourceText

RECOMMENDED = "recommended"  # The name under which choosing the better sentences reports its progress.
_ROUTES_AT_ONCE = 2  # It bounds the models in memory, where a study has many systems.


@dataclass(frozen=True)
class Shared:
    """What all the runs of one translator use."""

    library: Library
    planner: Planner
    scheduler: Scheduler
    sentences: SentenceCache[Outcome] = field(default_factory=SentenceCache)
    picks: SentenceCache[int] = field(default_factory=SentenceCache)


class Run:
    """Use it in a `with` block, whose end cancels what is unfinished. One route's failure leaves the others."""

    def __init__(self, request: TranslationRequest, shared: Shared, cancellation: Cancellation | None = None) -> None:
        self._request, self._shared, self._is_finished = request, shared, False
        self._events = events = queue.SimpleQueue[Event | Exception]()
        self._cancellation = Cancellation()
        self._cancellation.on_cancel(lambda: events.put(CancelledError()))
        if cancellation:
            cancellation.on_cancel(self._cancellation.cancel)

    def __enter__(self) -> Self:
        _in_background(self._work)
        return self

    def __exit__(self, *_: object) -> None:
        if not self._is_finished:
            self._cancellation.cancel()

    def __iter__(self) -> Iterator[Event]:
        while not self._is_finished:
            if event := self.next_event():
                yield event

    def next_event(self, timeout: float | None = None) -> Event | None:
        """None if there is none in time."""
        with suppress(queue.Empty):
            if isinstance(event := self._events.get(timeout=timeout), Exception):
                raise event
            self._is_finished = isinstance(event, Finished)
            return event
        return None

    def _work(self) -> None:
        try:
            texts, by_language = self._request.texts, defaultdict(list)
            results = list(map(TextResult, texts))
            for index, text in enumerate(texts):
                if text.needs_model:
                    by_language[text.language].append(index)
            for indexes in by_language.values():
                for index, result in zip(indexes, self._translate([texts[index] for index in indexes]), strict=True):
                    results[index] = result
            self._events.put(Finished(tuple(results)))
        except CancelledError:
            pass
        except Exception as error:
            self._events.put(as_translator_error(error))

    def _translate(self, texts: list[SourceText]) -> list[TextResult]:
        """Texts in one language, which share batches."""
        request, documents = self._request, [text.document for text in texts if text.document]
        ended: dict[str, RouteEnded] = {}

        def end(name: str, translations: Sequence[Translation] = (), error: TranslatorError | None = None) -> None:
            ended[name] = RouteEnded(name, tuple(translations), error)
            self._events.put(ended[name])

        def run_route(name: str) -> None:
            try:
                end(name, self._translate_by(name, availability, documents))
            except CancelledError:
                pass
            except Exception as error:
                end(name, error=as_translator_error(error))

        try:
            planned = dict.fromkeys([*request.routes.values(), *request.also_planned])
            plan = self._shared.planner.plan(texts[0].language, texts[0].target, planned)
        except NoRouteError as error:
            return [TextResult(text, errors=dict.fromkeys(request.routes, error)) for text in texts]
        availability = Availability(plan, self._shared.library)
        for name, route in request.routes.items():  # A route that does not exist is reported before any work.
            try:
                availability.check_exists(route)
            except TranslatorError as error:
                end(name, error=error)
        for names in self._rounds([name for name in request.routes if name not in ended], availability):
            others = [_in_background(partial(run_route, name)) for name in names[1:]]
            run_route(names[0])
            for thread in others:
                thread.join()
            self._cancellation.check()
            done = [translation for route in ended.values() for translation in route.translations]
            if request.spares_weak_routes and done and not any(s.warnings for t in done for s in t.sentences):
                break
        return self._results(texts, documents, [ended[name] for name in request.routes if name in ended])

    def _rounds(self, names: list[str], availability: Availability) -> list[list[str]]:
        """The routes that run at the same time."""
        if not self._request.spares_weak_routes:
            return [names[start : start + _ROUTES_AT_ONCE] for start in range(0, len(names), _ROUTES_AT_ONCE)]
        weak = []
        for name in names:
            with suppress(TranslatorError):  # Running it will report that.
                weak += [name] * availability.resolve(self._request.routes[name]).is_weak
        return list(filter(None, ([name for name in names if name not in weak], weak)))

    def _translate_by(self, name: str, availability: Availability, documents: list[Document]) -> list[Translation]:
        request, library = self._request, self._shared.library

        def report(progress: Progress, sentences: Mapping[int, Sentence] | None = None) -> None:
            self._events.put(Progressed(name, progress, sentences or {}))

        def open_model(route: Route, step: Step) -> LoadedModel:
            self._cancellation.check()
            self._events.put(ModelsChosen(name, route.steps))
            if not request.may_download and not library.is_on_disk(step.card):
                raise DownloadNeededError(f"{step.card.name} has not been downloaded.")
            return in_use.enter_context(library.open(step, report, self._cancellation)).for_caller(request.cache_scope)

        with ExitStack() as in_use:
            route, models = availability.fetch(request.routes[name], open_model)
            route = replace(route, warnings=(*route.warnings, *filter(None, [gpu_warning(library.settings)])))
            translator = RouteTranslator(route, models, self._shared.sentences, alternatives=request.alternatives)
            return translator.translate(documents, self._shared.scheduler, self._cancellation, report)

    def _results(self, texts: list[SourceText], documents: list[Document], ended: list[RouteEnded]) -> list[TextResult]:
        request, shared = self._request, self._shared
        done = {route.route: route.translations for route in ended if route.translations}
        errors = {route.route: route.error for route in ended if route.error}
        rivals = [done[name] for name in request.recommends_among or done if name in done]
        recommender = Recommender(
            shared.library, shared.scheduler, shared.picks, request.cache_scope, self._cancellation
        )
        recommend = cache(partial(recommender.recommend, documents, rivals, self._report_choosing))
        if rivals and request.recommends_at_once:
            recommend()
        return [
            TextResult(
                text,
                {name: translations[index] for name, translations in done.items()},
                errors,
                partial(lambda index: recommend()[index], index) if rivals else None,
            )
            for index, text in enumerate(texts)
        ]

    def _report_choosing(self, progress: Progress) -> None:
        self._events.put(Progressed(RECOMMENDED, progress))


def _in_background(work: Callable[[], None]) -> threading.Thread:
    """A daemon, so that a download does not hold up the program's exit."""
    thread = threading.Thread(target=work, name="route", daemon=True)
    thread.start()
    return thread
