"""Takes texts through the steps of one route."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from translator.engine.workers import Task
from translator.errors import DownloadNeededError, TranslatorError, as_translator_error
from translator.languages import base_language
from translator.models.loaded import LoadedModel
from translator.progress import Progress
from translator.results import Sentence, Translation
from translator.routing.routes import Route, Step
from translator.text.politeness import Address, address_in
from translator.text.terms import Term, places_of
from translator.text.translating import Outcome
from translator.translation import formality
from translator.translation.availability import Availability
from translator.translation.document import Document
from translator.translation.foreign import Foreign
from translator.translation.recall import Remembered, recall, with_markup
from translator.translation.request import TranslationRequest
from translator.translation.sentence import answered, translate_sentence
from translator.translation.workspace import Workspace

FAILED = "The model failed on this sentence, so it is left as it is."


class _Job(NamedTuple):
    source: str
    address: Address | None
    prefix: str
    remembered: Remembered | None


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

    def translate_or_flag(job: _Job) -> Task[Sentence]:
        try:
            return (yield from _through_steps(job, route.steps, models, space, request))
        except TranslatorError:
            raise
        except Exception as error:
            failures.append(error)
            return Sentence(job.source, job.source, route.via and job.source, (FAILED,))

    def work_on(jobs: Mapping[int, _Job]) -> None:
        """By place. Equal ones are done once."""
        places = defaultdict[_Job, list[int]](list)
        for place, job in jobs.items():
            places[job].append(place)
        distinct = list(places.values())
        for results in space.work(map(translate_or_flag, places)):
            for index, sentence in results.items():
                done.update({p: owners[p][0].shown(owners[p][1], sentence) for p in distinct[index]})
            if len(done) < len(owners):
                update(progress=Progress("Translating", len(done), len(owners)), sentences=done)

    owners = [(document, place) for document in documents for place in range(len(document.sentences))]
    done, target = dict(foreign.sentences), request.texts[0].target
    with ExitStack() as in_use:
        route, models = availability.fetch(request.routes[name], open_model)
        started, languages = time.perf_counter(), (route.steps[0].source, target)
        everything = (job for document in documents for job in _jobs(document, request, languages))
        work_on(jobs := {place: job for place, job in enumerate(everything) if place not in foreign.sentences})
        if request.formality == "auto" and not failures:
            strays = formality.strays(documents, [done[place].marked for place in range(len(done))], languages)
            work_on(
                {p: jobs[p]._replace(address=own) for p, own in strays.items() if p in jobs and not jobs[p].address}
            )
        seconds_each = (time.perf_counter() - started) / len(owners)
    failure = as_translator_error(failures[0]) if failures else None
    if failure and len(failures) == len(set(jobs.values())):  # Then it is no fault of one sentence.
        raise failure
    slowness = (w for step, model in zip(route.steps, models, strict=True) for w in space.library.slowness(step, model))
    unused = [own.note_on(*languages) for own in (request.glossary, request.memory) if own]
    unused.append(formality.note_on(request.formality, target, request.prefix))
    warnings = tuple(dict.fromkeys(filter(None, [*route.warnings, *slowness, *foreign.model_warnings, *unused])))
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


def _jobs(document: Document, request: TranslationRequest, languages: tuple[str, str]) -> Iterator[_Job]:
    addresses = formality.wanted_in(document, request.formality, languages[1])
    for place, (source, address) in enumerate(zip(document.sentences, addresses, strict=True)):
        prefix = "" if place else request.prefix
        remembered = recall(request.memory, document, place, languages) if request.memory and not prefix else None
        yield _Job(source, (prefix and address_in(prefix, languages[1])) or address, prefix, remembered)


def _through_steps(
    job: _Job, steps: Sequence[Step], models: list[LoadedModel], space: Workspace, request: TranslationRequest
) -> Task[Sentence]:
    """Each step takes the last one's sentence as it is, so all routes stay aligned."""
    sentence, target, surprises = Sentence(job.source, job.source), request.texts[0].target, list[float | None]()
    found = request.glossary.find(job.source, steps[0].source, target) if request.glossary else []
    written = [own.written for own in found]  # In the sentence that the next step reads.
    for step, model in zip(steps, models, strict=True):
        is_last, text = step is steps[-1], sentence.text
        between = None if step is steps[0] else text
        if is_last and job.remembered:
            marked = yield from answered(model, step, with_markup(job.remembered.text, text))
            return Sentence(job.source, marked, between, job.remembered.warnings, is_remembered=True)
        is_wide, language, prefix = request.alternatives and is_last, target if is_last else step.target, job.prefix
        terms = tuple(own.as_term(language, is_last=is_last, written=w) for own, w in zip(found, written, strict=True))
        scope = space.scope, model.version, step.source, step.target, is_wide, terms, (prefix := prefix * is_last)
        if not (outcome := space.outcomes.get(scope, text)):
            outcome = yield from translate_sentence(model, step, text, alternatives=is_wide, terms=terms, prefix=prefix)
            space.outcomes.put(scope, text, outcome)
        written = [_written(term, outcome, index, step) for index, term in enumerate(terms)]
        warnings = tuple(dict.fromkeys(sentence.warnings + outcome.warnings))
        sentence = Sentence(job.source, outcome.text, between, warnings, outcome.alternatives)
        surprises.append(outcome.surprise)
    sentence = replace(sentence, surprises=() if None in surprises else tuple(own or 0 for own in surprises))
    if not (job.address and surprises[-1] is not None):
        return sentence
    kept = [
        (0, len(job.prefix)),
        *(at for term in terms for at in places_of(term, sentence.text, base_language(target))),
    ]
    is_asked = request.formality != "auto" or bool(job.prefix and address_in(job.prefix, target))
    wish = formality.Wish(job.address, target, is_asked, tuple(kept))
    return (yield from formality.addressed(sentence, wish, steps, models[-1], space))


def _written(term: Term, outcome: Outcome, index: int, step: Step) -> str:
    """The words that a step has for a term, by which the next one knows it."""
    if places := places_of(term, outcome.text, base_language(step.target)):
        return outcome.text[slice(*places[0])]
    return term.wanted or (outcome.terms[index] if outcome.terms else "") or term.written
