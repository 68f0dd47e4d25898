"""A sentence's way through one model, as a task for the scheduler."""

from translator.languages import base_language
from translator.models.engine import Engine
from translator.routing.routes import Step
from translator.scheduling import Ask, Task
from translator.text.rounds import Beam, Request
from translator.text.translating import Outcome, SentenceTranslator

# Marian models learn from sentences of about this many pieces at most, and begin to skip on longer ones.
_LONGEST = 128


def translate_sentence(engine: Engine, step: Step, sentence: str) -> Task[Outcome]:
    """Through the text layer."""
    longest = min(_LONGEST, engine.positions // 3)  # The output needs positions too, and may be the longer.
    source, target = base_language(step.source), base_language(step.target)
    work = SentenceTranslator(sentence, engine.tokenizer, source, target, longest).translate()
    try:
        requests = next(work)
        while True:
            requests = work.send((yield [_ask(engine, step, request) for request in requests]))
    except StopIteration as end:
        outcome: Outcome = end.value
        return outcome


def translate_bare(engine: Engine, step: Step, sentence: str) -> Task[Beam]:
    """As the model gives it."""
    beams: list[Beam] = yield [_ask(engine, step, Request(sentence))]
    return beams[0]


def _ask(engine: Engine, step: Step, request: Request) -> Ask:
    pieces = engine.encode(request.text, step.token)
    operation = engine.translate_without_repeats if request.avoids_repeats else engine.translate
    band = engine.band(pieces)
    return Ask(operation, pieces, len(pieces), engine.batch_pieces[band], band)
