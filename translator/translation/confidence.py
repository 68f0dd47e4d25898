"""How far each version of a sentence can be trusted, and which of its words are doubtful."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import regex

from translator.engine.workers import Task
from translator.results import DOUBTFUL, Sentence, Trust
from translator.routing.routes import Route, Step
from translator.text.layout import mask, prose_of
from translator.text.links import Extent, words_of
from translator.text.rounds import together
from translator.translation.alignment import located
from translator.translation.recommendation import Judges, Row, merits_of, rivals_surprises, sureness
from translator.translation.sentence import scored, surprise_at
from translator.translation.workspace import Workspace

# In log-odds. Fitted to chrF on the merit's validation data, and then shifted so that the threshold lies at a half.
_BASE, _MERIT, _AGREEMENT, _ALONE, _WARNING = -2.78, 0.6, 1.12, 0.16, -2.0
# Where the model also translates the other way, its surprise at the source, given the translation, takes a share.
_BASE_WITH_RETURN, _MERIT_WITH_RETURN, _RETURN = -2.56, 0.39, 0.68
# A model finds a sentence that it invented nearly as likely without the source: fewer nats a piece than this are
# owed to the source. Such sentences are too rare to fit on.
_LEAST_SUPPORT, _UNSUPPORTED = 1.5, -3.0
_DOUBTFUL_NATS = 2.0  # Of a word that the other route does not have either.


@dataclass(frozen=True)
class _Reading:
    support: float
    returning: float | None
    unlikely: tuple[tuple[str, int], ...]  # Words, each with the number of times that it came before.


def assess(row: Row, judges: Judges, space: Workspace) -> Task[list[Trust]]:
    """A remembered sentence is a person's, and only a failed check speaks against it."""
    if row.sentences[0].is_remembered:
        return [Trust(float(not sentence.warnings)) for sentence in row.sentences]
    reading = together(_read(own, route, judges, space) for own, route in zip(row.sentences, row.routes, strict=True))
    both: list[Task[Any]] = [rivals_surprises(row, judges, space), reading]
    surprises, readings = yield from together(both)
    texts, trusts = [sentence.text for sentence in row.sentences], []
    singles = (Row([route], [sentence], row.address) for route, sentence in zip(row.routes, row.sentences, strict=True))
    alone = [
        _confidence(single.sentences[0], merits_of(single, [None])[0], reading, _ALONE)
        for single, reading in zip(singles, readings, strict=True)
    ]
    for route, merit in enumerate(merits_of(row, surprises)):
        confidence, others = alone[route], [other for other in range(len(texts)) if other != route]
        if others:
            agreement = _AGREEMENT * max(_agreement(texts[route], texts[other]) for other in others)
            confidence = _confidence(row.sentences[route], merit, readings[route], agreement)
            if max(alone[other] for other in others) < DOUBTFUL <= alone[route]:
                confidence = max(confidence, alone[route])  # A route that doubts itself is no witness against another.
        rivals = " ".join(texts[other] for other in others)
        trusts.append(Trust(confidence, tuple(_doubtful(texts[route], readings[route], rivals))))
    return trusts


def _confidence(sentence: Sentence, merit: float, reading: _Reading, odds: float) -> float:
    if reading.returning is None:
        odds += _BASE + _MERIT * merit
    else:
        odds += _BASE_WITH_RETURN + _MERIT_WITH_RETURN * merit + _RETURN * sureness(reading.returning)
    odds += _WARNING * bool(sentence.warnings) + _UNSUPPORTED * max(0, _LEAST_SUPPORT - reading.support)
    return (1 + math.tanh(odds / 2)) / 2


def _agreement(one: str, other: str) -> float:
    """From 0 to 1: their chrF, with each as the other's reference."""
    from sacrebleu.metrics.chrf import CHRF  # Whoever reads no confidence is spared the import.

    return (
        1 if one == other else sum(CHRF().sentence_score(a, [b]).score for a, b in ((one, other), (other, one))) / 200
    )


def _read(sentence: Sentence, route: Route, judges: Judges, space: Workspace) -> Task[_Reading]:
    marked, model = sentence.marked, judges[step := route.steps[-1]]
    source, text, back = (
        marked.intermediate or marked.source,
        marked.text,
        Step(step.card, step.target, route.steps[0].source),
    )

    def read() -> Task[_Reading]:
        tasks: list[Task[Any]] = [scored(model, step, source, [text]), scored(model, step, "", [text])]
        if step.card.translates(back.source, back.target) and (not back.token or model.tokenizer.knows(back.token)):
            tasks.append(surprise_at(model, back, text, marked.source))
        given, blind, *returning = yield from together(tasks)
        if not (given and blind):
            return _Reading(_LEAST_SUPPORT, None, ())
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
        return _Reading(
            (sum(log_probs) - sum(blind[0].log_probs)) / len(log_probs), next(iter(returning), None), tuple(unlikely)
        )

    reading = yield from space.cached(
        (model.version, step.source, step.target, back.target), repr((marked.source, source, text)), read()
    )
    # The model would not have chosen the words that it was made to write.
    return replace(reading, support=_LEAST_SUPPORT, unlikely=()) if sentence.readdressed else reading


def _doubtful(text: str, reading: _Reading, others: str) -> Iterator[Extent]:
    known, seen = set(regex.findall(r"\w+", others.casefold())), Counter[str]()
    for start, end in words_of(mask(text)) if reading.unlikely else ():
        word = text[start:end]
        if (word, seen[word]) in reading.unlikely and not set(regex.findall(r"\w+", word.casefold())) <= known:
            yield start, end
        seen[word] += 1
