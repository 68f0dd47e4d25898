"""Runs documents through one route."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice

from translator.engine.workers import Scheduler, Task
from translator.errors import RefusedError, UnsuitableModelError
from translator.languages import ENGLISH
from translator.models.cache import SentenceCache
from translator.models.library import Library
from translator.models.loaded import LoadedModel
from translator.planning import Plan, PlannedRoute, RouteChoice
from translator.progress import Progress, Report
from translator.results import Sentence, Translation
from translator.running import Translating, internal_error
from translator.sentences import translate_sentence
from translator.text.document import Document
from translator.text.translating import Outcome

FAILED = "The model failed on this sentence, so it is left as it is."
_Schedule = Callable[[Iterable[Task[Sentence]]], Generator[dict[int, Sentence], None, None]]


class Pipeline:
    def __init__(self, library: Library, scheduler: Scheduler) -> None:
        self._library, self._scheduler = library, scheduler
        self._cache: SentenceCache[Outcome] = SentenceCache()

    def run(
        self,
        plan: Plan,
        choice: RouteChoice,
        documents: Sequence[Document],
        report: Report,
        abandoned: threading.Event,
        *,
        alternatives: bool = False,
    ) -> list[Translation]:
        """One translation per document. Where a model lacks its token or is refused, the next one is tried."""
        while True:
            planned = plan.resolve(choice)
            with ExitStack() as in_use:
                models = []
                try:
                    for step in planned.route.steps:
                        report(Progress("Getting ready", is_pause=True))
                        models.append(in_use.enter_context(self._library.open(step, report)))
                except (UnsuitableModelError, RefusedError) as error:
                    plan.rule_out(step, error)
                    continue
                run = _Run(planned, models, self._cache, alternatives)
                return run.translate(documents, partial(self._scheduler.run, abandoned=abandoned), report)


class _Run:
    def __init__(
        self, planned: PlannedRoute, models: list[LoadedModel], cache: SentenceCache[Outcome], alternatives: bool
    ) -> None:
        self._steps, self._models, self._cache, self._alternatives = planned.route.steps, models, cache, alternatives
        self._failures: list[Exception] = []
        slow = (
            f"{step.card.name} runs on transformers, which is slower, because {model.disagreement}."
            for step, model in zip(self._steps, models, strict=True)
            if model.disagreement
        )
        self._warnings = tuple(dict.fromkeys([*planned.warnings, *slow]))

    def translate(self, documents: Sequence[Document], schedule: _Schedule, report: Report) -> list[Translation]:
        started, steps = time.perf_counter(), self._steps
        sources = [sentence for document in documents for sentence in document.unwrapped]
        done = self._sentences(sources, schedule, report)
        seconds_each = (time.perf_counter() - started) / max(1, len(sources))

        translations, remaining = [], iter(done)
        for document in documents:
            sentences = tuple(islice(remaining, len(document.sentences)))
            text = document.join([sentence.text for sentence in sentences], steps[-1].target)
            english = document.join([s.english or "" for s in sentences], ENGLISH) if len(steps) > 1 else None
            seconds = seconds_each * len(sentences)
            translations.append(Translation(text, english, steps, sentences, seconds, self._warnings))
        return translations

    def _sentences(self, sources: list[str], schedule: _Schedule, report: Report) -> list[Sentence]:
        places = defaultdict(list)
        for place, source in enumerate(sources):
            places[source].append(place)
        ready: dict[int, Sentence] = {}
        with closing(schedule(map(self._or_as_it_is, places))) as run:
            for results in run:
                ready |= {place: sentence for sentence in results.values() for place in places[sentence.source]}
                if len(ready) < len(sources):
                    report(Translating("Translating", len(ready), len(sources), is_pause=True, ready=ready))
        if self._failures:
            failure = internal_error(self._failures[0])
            if len(self._failures) == len(places):  # Then it is no fault of one sentence.
                raise failure
        return [ready[place] for place in range(len(sources))]

    def _or_as_it_is(self, source: str) -> Task[Sentence]:
        try:
            return (yield from self._through_steps(source))
        except Exception as error:
            self._failures.append(error)
            return Sentence(source, source, source if len(self._steps) > 1 else None, (FAILED,))

    def _through_steps(self, source: str) -> Task[Sentence]:
        """The second step takes the first one's sentence as it is, so both routes stay aligned."""
        outcomes: list[Outcome] = []
        for step, model in zip(self._steps, self._models, strict=True):
            alternatives = self._alternatives and step is self._steps[-1]
            scope, text = (
                (model.version, step.source, step.target, alternatives),
                outcomes[-1].text if outcomes else source,
            )
            if not (outcome := self._cache.get(scope, text)):
                outcome = yield from translate_sentence(model, step, text, alternatives=alternatives)
                self._cache.put(scope, text, outcome)
            outcomes.append(outcome)
        warnings = tuple(dict.fromkeys(warning for outcome in outcomes for warning in outcome.warnings))
        english = outcomes[0].text if len(outcomes) > 1 else None
        return Sentence(source, outcomes[-1].text, english, warnings, outcomes[-1].alternatives)
