"""Runs documents through one route."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from itertools import islice

from translator.errors import UnsuitableModelError
from translator.languages import ENGLISH
from translator.models.cache import SentenceCache
from translator.models.library import Library, LoadedModel
from translator.planning import Plan, PlannedRoute, RouteChoice
from translator.progress import Progress, Report
from translator.results import Sentence, Translation
from translator.routing.routes import Step
from translator.running import Translating
from translator.scheduling import Scheduler, Task
from translator.sentences import translate_sentence
from translator.text.document import Document
from translator.text.translating import Outcome


class Pipeline:
    def __init__(self, library: Library, scheduler: Scheduler) -> None:
        self._library, self._scheduler = library, scheduler
        self._cache: SentenceCache[Outcome] = SentenceCache()

    def run(self, plan: Plan, choice: RouteChoice, documents: Sequence[Document], report: Report) -> list[Translation]:
        """One translation per document. Where a model turns out to lack its token, the next one is tried."""
        while True:
            planned = plan.resolve(choice)
            with ExitStack() as in_use:
                models = []
                try:
                    for step in planned.route.steps:
                        report(Progress("Getting ready", is_pause=True))
                        models.append(in_use.enter_context(self._library.open(step, report)))
                except UnsuitableModelError as error:
                    plan.rule_out(step, error)
                    continue
                return self._translate(planned, models, documents, report)

    def _translate(
        self, planned: PlannedRoute, models: list[LoadedModel], documents: Sequence[Document], report: Report
    ) -> list[Translation]:
        started = time.perf_counter()
        steps = planned.route.steps
        sources = [sentence for document in documents for sentence in document.unwrapped]
        done = self._sentences(steps, models, sources, report)
        seconds_each = (time.perf_counter() - started) / max(1, len(sources))

        translations, remaining = [], iter(done)
        for document in documents:
            sentences = tuple(islice(remaining, len(document.sentences)))
            text = document.join([sentence.text for sentence in sentences], steps[-1].target)
            english = document.join([s.english or "" for s in sentences], ENGLISH) if len(steps) > 1 else None
            seconds = seconds_each * len(sentences)
            translations.append(Translation(text, english, steps, sentences, seconds, planned.warnings))
        return translations

    def _sentences(
        self, steps: Sequence[Step], models: list[LoadedModel], sources: list[str], report: Report
    ) -> list[Sentence]:
        places = defaultdict(list)
        for place, source in enumerate(sources):
            places[source].append(place)
        ready: dict[int, Sentence] = {}
        with closing(self._scheduler.run(self._through_steps(steps, models, source) for source in places)) as run:
            for results in run:
                ready |= {place: sentence for sentence in results.values() for place in places[sentence.source]}
                if len(ready) < len(sources):
                    report(Translating("Translating", len(ready), len(sources), is_pause=True, ready=ready))
        return [ready[place] for place in range(len(sources))]

    def _through_steps(self, steps: Sequence[Step], models: list[LoadedModel], source: str) -> Task[Sentence]:
        """The second step takes the first one's sentence as it is, so both routes stay aligned."""
        outcomes: list[Outcome] = []
        for step, model in zip(steps, models, strict=True):
            scope, text = (model.version, step.source, step.target), outcomes[-1].text if outcomes else source
            if not (outcome := self._cache.get(scope, text)):
                outcome = yield from translate_sentence(model.engine, step, text)
                self._cache.put(scope, text, outcome)
            outcomes.append(outcome)
        warnings = tuple(dict.fromkeys(warning for outcome in outcomes for warning in outcome.warnings))
        english = outcomes[0].text if len(outcomes) > 1 else None
        return Sentence(source, outcomes[-1].text, english, warnings, outcomes[-1].alternatives)
