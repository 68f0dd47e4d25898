"""Takes texts through the steps of one route."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import islice

from translator.engine.workers import Task
from translator.errors import DownloadNeededError, TranslatorError, as_translator_error
from translator.languages import base_language
from translator.models.loaded import LoadedModel
from translator.progress import Progress
from translator.results import Sentence, Translation
from translator.routing.routes import Route, Step
from translator.text.terms import Term, places_of
from translator.text.translating import Outcome
from translator.translation.availability import Availability
from translator.translation.document import Document
from translator.translation.foreign import Foreign
from translator.translation.request import TranslationRequest
from translator.translation.sentence import translate_sentence
from translator.translation.workspace import Workspace

FAILED = "The model failed on this sentence, so it is left as it is."


def translate_by(
    name: str,
    request: TranslationRequest,
    availability: Availability,
    documents: Sequence[Document],
    foreign: Foreign,
    space: Workspace,
    update: Callable[..., None],
) -> None:
    """`update` is given each change to the route's state, and at last its translations."""
    failures: list[Exception] = []

    def open_model(route: Route, step: Step) -> LoadedModel:
        update(steps=route.steps)
        if not request.may_download and not space.library.is_on_disk(step.card):
            raise DownloadNeededError(f"{step.card.name} has not been downloaded.")
        return in_use.enter_context(space.open(step, lambda progress: update(progress=progress)))

    def translate_or_flag(source: str) -> Task[Sentence]:
        try:
            return (yield from _through_steps(source, route.steps, models, space, request))
        except TranslatorError:
            raise
        except Exception as error:
            failures.append(error)
            return Sentence(source, source, route.via and source, (FAILED,))

    owners = [(document, place) for document in documents for place in range(len(document.sentences))]
    sources, places = [sentence for document in documents for sentence in document.sentences], defaultdict(list)
    for place, source in enumerate(sources):
        if place not in foreign.sentences:
            places[source].append(place)
    done = dict(foreign.sentences)
    with ExitStack() as in_use:
        route, models = availability.fetch(request.routes[name], open_model)
        started = time.perf_counter()
        for results in space.work(map(translate_or_flag, places)):
            for sentence in results.values():
                done |= {p: owners[p][0].shown(owners[p][1], sentence) for p in places[sentence.source]}
            if len(done) < len(sources):
                update(progress=Progress("Translating", len(done), len(sources)), sentences=done)
        seconds_each = (time.perf_counter() - started) / len(sources)
    failure = as_translator_error(failures[0]) if failures else None
    if failure and len(failures) == len(places):  # Then it is no fault of one sentence.
        raise failure
    slowness = (w for step, model in zip(route.steps, models, strict=True) for w in space.library.slowness(step, model))
    unused = request.glossary.note_on(route.steps[0].source, request.texts[0].target) if request.glossary else None
    warnings = tuple(dict.fromkeys(filter(None, [*route.warnings, *slowness, *foreign.model_warnings, unused])))
    remaining = map(done.__getitem__, range(len(done)))

    def joined(document: Document) -> Translation:
        sentences = tuple(islice(remaining, len(document.sentences)))
        marked, target = [sentence.marked for sentence in sentences], route.steps[-1].target
        text = document.join([sentence.text for sentence in marked], target)
        between = route.via and document.join(
            [sentence.intermediate or sentence.source for sentence in marked], route.via
        )
        ranks = range(max(len(sentence.alternatives) for sentence in marked) if request.alternatives else 0)
        others = tuple(document.join([(*s.alternatives[rank:], s.text)[0] for s in marked], target) for rank in ranks)
        seconds = seconds_each * len(sentences)
        return Translation(text, route.steps, sentences, seconds, warnings, route.via, between, others)

    update(progress=None, sentences=done, translations=tuple(map(joined, documents)))


def _through_steps(
    source: str, steps: Sequence[Step], models: list[LoadedModel], space: Workspace, request: TranslationRequest
) -> Task[Sentence]:
    """Each step takes the last one's sentence as it is, so all routes stay aligned."""
    sentence, target = Sentence(source, source), request.texts[0].target
    found = request.glossary.find(source, steps[0].source, target) if request.glossary else []
    written = [own.written for own in found]  # In the sentence that the next step reads.
    for step, model in zip(steps, models, strict=True):
        is_last, text = step is steps[-1], sentence.text
        is_wide, language = request.alternatives and is_last, target if is_last else step.target
        terms = tuple(own.as_term(language, is_last=is_last, written=w) for own, w in zip(found, written, strict=True))
        scope = space.scope, model.version, step.source, step.target, is_wide, terms
        if not (outcome := space.outcomes.get(scope, text)):
            outcome = yield from translate_sentence(model, step, text, alternatives=is_wide, terms=terms)
            space.outcomes.put(scope, text, outcome)
        written = [_written(term, outcome, index, step) for index, term in enumerate(terms)]
        warnings = tuple(dict.fromkeys(sentence.warnings + outcome.warnings))
        sentence = Sentence(source, outcome.text, None if step is steps[0] else text, warnings, outcome.alternatives)
    return sentence


def _written(term: Term, outcome: Outcome, index: int, step: Step) -> str:
    """The words that a step has for a term, by which the next one knows it."""
    if places := places_of(term, outcome.text, base_language(step.target)):
        return outcome.text[slice(*places[0])]
    return term.wanted or (outcome.terms[index] if outcome.terms else "") or term.written
