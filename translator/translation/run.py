"""Carries out a request in the background, and yields what happens."""

import queue
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Self

from translator.cancellation import Cancellation
from translator.errors import TranslatorError, as_translator_error
from translator.models.cache import SentenceCache
from translator.routing.routes import handicaps
from translator.translation.availability import Availability
from translator.translation.events import RouteState, TextResult
from translator.translation.foreign import translate_foreign
from translator.translation.jury import Jury
from translator.translation.plan import Planner
from translator.translation.request import TranslationRequest
from translator.translation.route import translate_by
from translator.translation.source import SourceText
from translator.translation.workspace import Workspace

RECOMMENDED = "recommended"  # The name under which choosing the better sentences reports its progress.
_ROUTES_AT_ONCE = 2  # It bounds the models in memory, where a study has many systems.


class Run:
    """Use it in a `with` block, whose end cancels what is unfinished. One route's failure leaves the others."""

    def __init__(self, request: TranslationRequest, planner: Planner, shared: Workspace) -> None:
        self.results: list[TextResult] | None = None  # One for each text, after the last event.
        self._request, self._planner = request, planner
        self._space = replace(shared, scope=request.cache_scope, cancellation=(own := Cancellation()))
        if request.outcomes:
            self._space = replace(self._space, outcomes=request.outcomes, scores=request.scores or SentenceCache())
        self._events = events = queue.SimpleQueue[RouteState | list[TextResult] | Exception]()
        own.on_cancel(lambda: events.put(CancelledError()))
        request.cancellation.on_cancel(own.cancel)

    def __enter__(self) -> Self:
        threading.Thread(target=self._work, daemon=True).start()  # A daemon, or a download would hold up the exit.
        return self

    def __exit__(self, *_: object) -> None:
        if self.results is None:
            self._space.cancellation.cancel()

    def __iter__(self) -> Iterator[RouteState]:
        return iter(self.next_event, None)

    def next_event(self, timeout: float | None = None) -> RouteState | None:
        """None at the end, or if there is none in time."""
        with suppress(queue.Empty):
            if isinstance(event := self._events.get(timeout=timeout), Exception):
                raise event
            if isinstance(event, RouteState):
                return event
            self.results = event
        return None

    def _work(self) -> None:
        texts, by_language = self._request.texts, defaultdict[str, dict[int, SourceText]](dict)
        results = dict(enumerate(map(TextResult, texts)))
        for index, text in enumerate(texts):
            if text.needs_model:
                by_language[text.language][index] = text
        try:
            for group in by_language.values():
                results.update(zip(group, self._translate(list(group.values())), strict=True))
            self._events.put(list(results.values()))
        except Exception as error:
            self._events.put(error if isinstance(error, CancelledError) else as_translator_error(error))

    def _translate(self, texts: list[SourceText]) -> list[TextResult]:
        """Texts in one language, which share batches."""
        request, documents = self._request, [text.document for text in texts if text.document]
        states = {name: RouteState(name) for name in request.routes}

        def update(name: str, **changes: Any) -> None:
            states[name] = replace(states.get(name) or RouteState(name), **changes)
            self._events.put(states[name])

        def run_route(name: str) -> None:
            try:
                translate_by(name, request, availability, documents, foreign[name], self._space, partial(update, name))
            except Exception as error:
                if not isinstance(error, CancelledError):
                    update(name, sentences={}, error=as_translator_error(error))

        foreign = translate_foreign(texts, request, self._run_apart)
        planned = dict.fromkeys([*request.routes.values(), *request.also_planned])
        plan = self._planner.plan(texts[0].language, texts[0].target, planned)
        availability = Availability(plan, self._space.library)
        for name, route in request.routes.items():  # A route that does not exist is reported before any work.
            try:
                availability.check_exists(route)
            except TranslatorError as error:
                update(name, error=error)
        for names in self._rounds([name for name in states if not states[name].error], availability):
            threads = [threading.Thread(target=run_route, args=(name,), daemon=True) for name in names[1:]]
            for thread in threads:
                thread.start()
            run_route(names[0])
            for thread in threads:
                thread.join()
            sentences = [sentence for state in states.values() for sentence in state.sentences.values()]
            if request.spares_weak_routes and sentences and not any(sentence.warnings for sentence in sentences):
                break
        self._space.cancellation.check()
        done = {name: state.translations for name, state in states.items() if state.translations}
        errors = {name: state.error for name, state in states.items() if state.error}
        rivals = {name: done[name] for name in request.recommends_among or done if name in done}
        if not rivals:
            return [TextResult(text, {name: done[name][at] for name in done}, errors) for at, text in enumerate(texts)]
        jury = Jury(documents, rivals, request.formality, self._space, lambda now: update(RECOMMENDED, progress=now))
        done |= jury.translations
        if request.recommends_at_once:
            jury.recommended(0)

        def result(index: int, text: SourceText) -> TextResult:
            own = {name: translations[index] for name, translations in done.items()}
            return TextResult(text, own, errors, partial(jury.recommended, index), partial(jury.verdict, index))

        return [result(index, text) for index, text in enumerate(texts)]

    def _run_apart(self, request: TranslationRequest) -> list[TextResult]:
        with Run(replace(request, cancellation=self._space.cancellation), self._planner, self._space) as run:
            for _ in run:
                pass
        return run.results or []

    def _rounds(self, names: list[str], availability: Availability) -> list[list[str]]:
        """The routes that run at the same time."""
        if not self._request.spares_weak_routes:
            return [names[start : start + _ROUTES_AT_ONCE] for start in range(0, len(names), _ROUTES_AT_ONCE)]
        routes = {}
        for name in names:
            with suppress(TranslatorError):  # Running it will report that.
                routes[name] = availability.resolve(self._request.routes[name])
        ranks = dict.fromkeys(names, 0) | dict(zip(routes, handicaps(list(routes.values())), strict=True))
        return [[name for name in names if ranks[name] == rank] for rank in sorted(set(ranks.values()))]
