"""Runs documents through one route."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice

from translator.errors import UnsuitableModelError
from translator.languages import ENGLISH
from translator.models.cache import SentenceCache
from translator.models.library import Library, LoadedModel
from translator.planning import Plan, PlannedRoute, RouteChoice
from translator.progress import Progress, Report
from translator.results import Sentence, Translation
from translator.routing.routes import Step
from translator.sentences import translate_sentences
from translator.text.document import Document
from translator.text.translating import Outcome

# Sentences between two reports: enough to batch by length, few enough to show progress and to stop soon.
_WINDOW = 32


class Pipeline:
    def __init__(self, library: Library) -> None:
        self._library = library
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
        done: list[Sentence] = []
        for start in range(0, len(sources), _WINDOW):
            report(Progress("Translating", start, len(sources), is_pause=True))
            done += self._through_steps(steps, models, sources[start : start + _WINDOW])
        seconds_each = (time.perf_counter() - started) / max(1, len(sources))

        translations, remaining = [], iter(done)
        for document in documents:
            sentences = tuple(islice(remaining, len(document.sentences)))
            text = document.join([sentence.text for sentence in sentences], steps[-1].target)
            english = document.join([s.english or "" for s in sentences], ENGLISH) if len(steps) > 1 else None
            seconds = seconds_each * len(sentences)
            translations.append(Translation(text, english, steps, sentences, seconds, planned.warnings))
        return translations

    def _through_steps(self, steps: Sequence[Step], models: list[LoadedModel], sources: list[str]) -> list[Sentence]:
        """The second step takes the first one's sentences as they are, so both routes stay aligned."""
        passes, texts = [], sources
        for step, model in zip(steps, models, strict=True):
            scope = (model.version, step.source, step.target)
            passes.append(self._cache.translate(scope, texts, partial(translate_sentences, model.engine, step)))
            texts = [outcome.text for outcome in passes[-1]]
        return [
            Sentence(
                source,
                outcomes[-1].text,
                outcomes[0].text if len(outcomes) > 1 else None,
                tuple(dict.fromkeys(warning for outcome in outcomes for warning in outcome.warnings)),
            )
            for source, *outcomes in zip(sources, *passes, strict=True)
        ]
