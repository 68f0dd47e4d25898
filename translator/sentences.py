"""Translates sentences with one model, so that none is cut."""

from dataclasses import dataclass
from itertools import islice

from translator.models.engine import Engine
from translator.routing.routes import Step


@dataclass(frozen=True)
class Outcome:
    text: str
    warnings: tuple[str, ...] = ()


def translate_sentences(engine: Engine, step: Step, sentences: list[str]) -> list[Outcome]:
    parts = [_fit(sentence, engine) for sentence in sentences]
    beams = iter(engine.translate([part for sentence in parts for part in sentence], step.token))
    outcomes = []
    for sentence in parts:
        best = [beam[0] for beam in islice(beams, len(sentence))]
        warnings = () if all(part.is_complete for part in best) else ("The model did not finish this sentence.",)
        outcomes.append(Outcome(" ".join(part.text for part in best), warnings))
    return outcomes


def _fit(sentence: str, engine: Engine) -> list[str]:
    if len(engine.tokenizer.encode(sentence)) <= engine.positions // 4:
        return [sentence]
    middle = len(sentence) // 2
    cut = max(sentence.rfind(" ", middle // 2, middle), 0) or middle
    return _fit(sentence[:cut], engine) + _fit(sentence[cut:], engine)
