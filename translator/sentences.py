"""Connects the text layer to one model."""

from translator.languages import base_language
from translator.models.engine import Engine
from translator.routing.routes import Step
from translator.text.rounds import Beam, Request, finish, together
from translator.text.translating import Outcome, SentenceTranslator

# Marian models learn from sentences of about this many pieces at most, and begin to skip on longer ones.
_LONGEST = 128


def translate_sentences(engine: Engine, step: Step, sentences: list[str]) -> list[Outcome]:
    longest = min(_LONGEST, engine.positions // 3)  # The output needs positions too, and may be the longer.
    source, target = base_language(step.source), base_language(step.target)

    def translate(requests: list[Request]) -> list[Beam]:
        beams: dict[Request, Beam] = {}
        for avoids_repeats in (False, True):
            batch = [request for request in requests if request.avoids_repeats == avoids_repeats]
            texts = [request.text for request in batch]
            beams |= dict(zip(batch, engine.translate(texts, step.token, avoids_repeats=avoids_repeats), strict=True))
        return [beams[request] for request in requests]

    works = (SentenceTranslator(text, engine.tokenizer, source, target, longest).translate() for text in sentences)
    return finish(together(works), translate)
