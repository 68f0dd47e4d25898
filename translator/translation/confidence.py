"""How far each version of a sentence can be trusted, and which of its words are doubtful."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import regex

from translator.engine.workers import Task
from translator.models.loaded import LoadedModel
from translator.results import Sentence, Trust
from translator.routing.routes import Step
from translator.text.layout import mask, prose_of
from translator.text.links import Extent, words_of
from translator.text.rounds import together
from translator.translation.alignment import located
from translator.translation.recommendation import Judges, Row, merits_of, rivals_surprises
from translator.translation.sentence import scored
from translator.translation.workspace import Workspace

# In log-odds of a good chrF. Fitted on the same data as the merit.
_BASE, _MERIT, _AGREEMENT, _ALONE, _WARNING = -2.37, 0.63, 1.12, 0.1, -1.9
# A model finds a sentence that it invented nearly as likely without the source: fewer nats a piece than this are
# owed to the source. Such sentences are too rare to fit on.
_LEAST_SUPPORT, _UNSUPPORTED = 1.5, -3.0
_DOUBTFUL_NATS = 2.0  # Of a word that the other route does not have either.


@dataclass(frozen=True)
class _Reading:
    support: float
    unlikely: tuple[tuple[str, int], ...]  # Words, each with the number of times that it came before.


def assess(row: Row, judges: Judges, space: Workspace) -> Task[list[Trust]]:
    """A remembered sentence is a person's, and only a failed check speaks against it."""
    if row.sentences[0].is_remembered:
        return [Trust(float(not sentence.warnings)) for sentence in row.sentences]
    steps = (route.steps[-1] for route in row.routes)
    reading = together(_read(own, step, judges[step], space) for own, step in zip(row.sentences, steps, strict=True))
    both: list[Task[Any]] = [rivals_surprises(row, judges, space), reading]
    surprises, readings = yield from together(both)
    texts, trusts = [sentence.text for sentence in row.sentences], []
    for route, merit in enumerate(merits_of(row, surprises)):
        others, own = texts[:route] + texts[route + 1 :], readings[route]
        odds = _BASE + _MERIT * merit + _WARNING * bool(row.sentences[route].warnings)
        odds += _AGREEMENT * max(_agreement(texts[route], other) for other in others) if others else _ALONE
        odds += _UNSUPPORTED * max(0, _LEAST_SUPPORT - own.support)
        trusts.append(Trust((1 + math.tanh(odds / 2)) / 2, tuple(_doubtful(texts[route], own, " ".join(others)))))
    return trusts


def _agreement(one: str, other: str) -> float:
    """From 0 to 1: their chrF, with each as the other's reference."""
    from sacrebleu.metrics.chrf import CHRF  # Whoever reads no confidence is spared the import.

    return (
        1 if one == other else sum(CHRF().sentence_score(a, [b]).score for a, b in ((one, other), (other, one))) / 200
    )


def _read(sentence: Sentence, step: Step, model: LoadedModel, space: Workspace) -> Task[_Reading]:
    source, text = sentence.marked.intermediate or sentence.marked.source, sentence.marked.text

    def read() -> Task[_Reading]:
        given, blind = yield from together(scored(model, step, own, [text]) for own in (source, ""))
        if not (given and blind):
            return _Reading(_LEAST_SUPPORT, ())
        prose, log_probs = prose_of(text).strip(), given[0].log_probs
        spans, seen, unlikely = located(prose, model.tokenizer.encode_target)[1], Counter[str](), []
        for start, end in words_of(prose):
            inside = (
                log_prob
                for (a, b), log_prob in zip(spans, log_probs, strict=False)
                if start < max(b, a + 1) and a < end
            )
            unlikely += [(prose[start:end], seen[prose[start:end]])] * (-sum(inside) > _DOUBTFUL_NATS)
            seen[prose[start:end]] += 1
        return _Reading((sum(log_probs) - sum(blind[0].log_probs)) / len(log_probs), tuple(unlikely))

    reading = yield from space.cached(("read", model.version, step.source, step.target), repr((source, text)), read())
    # The model would not have chosen the words that it was made to write.
    return _Reading(_LEAST_SUPPORT, ()) if sentence.readdressed else reading


def _doubtful(text: str, reading: _Reading, others: str) -> Iterator[Extent]:
    known, seen = set(regex.findall(r"\w+", others.casefold())), Counter[str]()
    for start, end in words_of(mask(text)) if reading.unlikely else ():
        word = text[start:end]
        if (word, seen[word]) in reading.unlikely and not set(regex.findall(r"\w+", word.casefold())) <= known:
            yield start, end
        seen[word] += 1
