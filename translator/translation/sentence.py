"""A sentence's way through one model, as a task for the scheduler."""

from translator.engine.constraints import Constraints
from translator.engine.search import Decoded
from translator.engine.workers import Task
from translator.languages import base_language
from translator.models.loaded import LoadedModel
from translator.routing.routes import Step
from translator.text.characters import weight
from translator.text.layout import prose_of
from translator.text.rounds import Beam, Hypothesis, Request, Result, Work
from translator.text.terms import Term
from translator.text.translating import Outcome, SentenceTranslator
from translator.translation.alignment import align

# Models learn from sentences of about this many pieces at most, and begin to skip on longer ones.
_LONGEST = 128


def translate_sentence(
    model: LoadedModel,
    step: Step,
    sentence: str,
    *,
    alternatives: bool = False,
    terms: tuple[Term, ...] = (),
    prefix: str = "",
) -> Task[Outcome]:
    """Through the text layer."""
    longest = min(_LONGEST, model.positions // 3)  # The output needs positions too, and may be the longer.
    source, target = base_language(step.source), base_language(step.target)
    translator = SentenceTranslator(
        sentence, model.tokenizer, source, target, longest, alternatives=alternatives, terms=terms, prefix=prefix
    )
    return answered(model, step, translator.translate())


def answered(model: LoadedModel, step: Step, work: Work[Result]) -> Task[Result]:
    """The text layer's work, with this model answering its requests."""
    try:
        asked = next(work)
        while True:
            requests = [request for request in asked if isinstance(request, Request)]
            beams = iter((yield from _beams(model, step, requests)) if requests else ())
            answers: list[object] = []
            for request in asked:
                answers.append(
                    next(beams) if isinstance(request, Request) else (yield from align(model, step, request))
                )
            asked = work.send(answers)
    except StopIteration as end:
        result: Result = end.value
        return result


def translate_bare(model: LoadedModel, step: Step, sentence: str) -> Task[Beam]:
    """As the model gives it."""
    (beam,) = yield from _beams(model, step, [Request(sentence)])
    return beam


def scored(model: LoadedModel, step: Step, source: str, texts: list[str]) -> Task[list[Decoded] | None]:
    """Given translations, with the log-probability of each piece. None where the model cannot read them all whole.

    Markup and addresses are left out: they are the same in all, and no model was shown them.
    """
    source, written = prose_of(source).strip(), [model.target(prose_of(text).strip()) for text in texts]
    if not all(written) or max(map(len, written)) + 2 > model.positions or not model.fits(step, source):
        return None
    (found,) = yield [model.score(step, source, written)]
    return list(found)


def surprise_at(model: LoadedModel, step: Step, source: str, text: str) -> Task[float | None]:
    """In nats a character. None where the model cannot spell it."""
    found = yield from scored(model, step, source, [text])
    if not found or model.tokenizer.target_vocabulary[model.tokenizer.unknown] in found[0].pieces:
        return None
    return -sum(found[0].log_probs) / (weight(prose_of(text).strip()) + 1)


def _beams(model: LoadedModel, step: Step, requests: list[Request]) -> Task[list[Beam]]:
    found: list[list[Decoded]] = yield [
        model.search(step, r.text, is_wide=r.is_wide, constraints=_constraints(model, r)) for r in requests
    ]
    return [[Hypothesis(model.text(own), own.is_complete, -sum(own.log_probs)) for own in beam] for beam in found]


def _constraints(model: LoadedModel, request: Request) -> Constraints | None:
    if not (request.required or request.banned or request.avoids_repeats or request.prefix):
        return None
    unknown = model.tokenizer.target_vocabulary[model.tokenizer.unknown]
    required = tuple(pieces for pieces in map(model.target, request.required) if pieces and unknown not in pieces)
    starts = {phrase[:length] for phrase in required for length in range(1, len(phrase) + 1)}
    banned = tuple(pieces for pieces in map(model.target, request.banned) if pieces and pieces not in starts)
    return Constraints(model.target(request.prefix), banned, required, request.avoids_repeats)
