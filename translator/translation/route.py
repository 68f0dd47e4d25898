"""Takes texts through the steps of one route."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import islice

from translator.cancellation import Cancellation
from translator.engine.workers import Scheduler, Task
from translator.errors import TranslatorError, as_translator_error
from translator.models.cache import SentenceCache
from translator.models.loaded import LoadedModel
from translator.progress import Progress
from translator.results import Sentence, Translation
from translator.text.document import Document
from translator.text.translating import Outcome
from translator.translation.availability import AvailableRoute
from translator.translation.sentence import translate_sentence

FAILED = "The model failed on this sentence, so it is left as it is."
OnSentences = Callable[[Progress, Mapping[int, Sentence]], None]


class RouteTranslator:
    """For one request. Each step takes the last one's sentence as it is, so all routes stay aligned."""

    def __init__(
        self, route: AvailableRoute, models: list[LoadedModel], cache: SentenceCache[Outcome], *, alternatives: bool
    ) -> None:
        self._steps, self._models, self._cache, self._alternatives = route.steps, models, cache, alternatives
        self._via = route.steps[-1].source if len(route.steps) > 1 else None
        self._failures: list[Exception] = []
        slow = (
            f"{step.card.name} runs on transformers, which is slower, because {model.disagreement}."
            for step, model in zip(route.steps, models, strict=True)
            if model.disagreement
        )
        self._warnings = tuple(dict.fromkeys([*route.warnings, *slow]))

    def translate(
        self, documents: Sequence[Document], scheduler: Scheduler, cancellation: Cancellation, report: OnSentences
    ) -> list[Translation]:
        started, places = time.perf_counter(), defaultdict(list)
        sources = [sentence for document in documents for sentence in document.unwrapped]
        for place, source in enumerate(sources):
            places[source].append(place)
        done: dict[int, Sentence] = {}
        with closing(scheduler.run(map(self._or_as_it_is, places), cancellation)) as run:
            for results in filter(None, run):
                done |= (new := {place: sentence for sentence in results.values() for place in places[sentence.source]})
                if len(done) < len(sources):
                    report(Progress("Translating", len(done), len(sources)), new)
        if self._failures:
            failure = as_translator_error(self._failures[0])
            if len(self._failures) == len(places):  # Then it is no fault of one sentence.
                raise failure
        seconds_each = (time.perf_counter() - started) / max(1, len(sources))
        remaining = (done[place] for place in range(len(sources)))
        return [self._joined(d, tuple(islice(remaining, len(d.sentences))), seconds_each) for d in documents]

    def _joined(self, document: Document, sentences: tuple[Sentence, ...], seconds_each: float) -> Translation:
        text = document.join([sentence.text for sentence in sentences], self._steps[-1].target)
        between = self._via and document.join([sentence.intermediate or "" for sentence in sentences], self._via)
        return Translation(
            text, self._steps, sentences, seconds_each * len(sentences), self._warnings, self._via, between
        )

    def _or_as_it_is(self, source: str) -> Task[Sentence]:
        try:
            return (yield from self._through_steps(source))
        except TranslatorError:
            raise
        except Exception as error:
            self._failures.append(error)
            return Sentence(source, source, self._via and source, (FAILED,))

    def _through_steps(self, source: str) -> Task[Sentence]:
        texts, warnings = [source], list[str]()
        for step, model in zip(self._steps, self._models, strict=True):
            alternatives = self._alternatives and step is self._steps[-1]
            scope = model.caller, model.version, step.source, step.target, alternatives
            if not (outcome := self._cache.get(scope, texts[-1])):
                outcome = yield from translate_sentence(model, step, texts[-1], alternatives=alternatives)
                self._cache.put(scope, texts[-1], outcome)
            texts.append(outcome.text)
            warnings += outcome.warnings
        assert outcome
        return Sentence(
            source, texts[-1], self._via and texts[-2], tuple(dict.fromkeys(warnings)), outcome.alternatives
        )
