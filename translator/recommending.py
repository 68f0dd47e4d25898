"""Chooses between two translations of a text, sentence by sentence."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import islice

from translator.engine.workers import Request, Scheduler, Task
from translator.errors import TranslatorError
from translator.models.cache import SentenceCache
from translator.models.library import Library
from translator.models.loaded import LoadedModel
from translator.progress import Progress, Report
from translator.results import Sentence, Translation
from translator.routing.routes import Route, Step
from translator.running import internal_error
from translator.text.document import Document
from translator.text.layout import prose_of

_LENGTH_POWER = 1.5  # Above 1, since models favour the candidate that leaves something out. Chosen on validation data.


@dataclass(frozen=True)
class Rivals:
    document: Document
    first: Translation  # It wins a tie.
    second: Translation


class Recommender:
    def __init__(self, library: Library, scheduler: Scheduler) -> None:
        self._library, self._scheduler = library, scheduler
        self._cache: SentenceCache[int] = SentenceCache()

    def recommend(
        self, texts: Sequence[Rivals], report: Report, abandoned: threading.Event | None = None
    ) -> list[Translation]:
        """All the texts were translated by the same two routes. A result has the steps of both."""
        routes = Route(texts[0].first.steps), Route(texts[0].second.steps)
        pairs = [pair for text in texts for pair in zip(text.first.sentences, text.second.sentences, strict=True)]
        plain = {pair: _without_scores(*pair, routes) for pair in pairs}
        doubtful = [pair for pair, pick in plain.items() if pick is None]
        scored = self._by_scores(doubtful, [route.steps[-1] for route in routes], report, abandoned) if doubtful else {}
        picked = (pair[scored.get(pair) or plain[pair] or 0] for pair in pairs)
        return [_of_both(text, tuple(islice(picked, len(text.first.sentences)))) for text in texts]

    def _by_scores(
        self,
        pairs: list[tuple[Sentence, Sentence]],
        steps: list[Step],
        report: Report,
        abandoned: threading.Event | None,
    ) -> dict[tuple[Sentence, Sentence], int]:
        picks: dict[tuple[Sentence, Sentence], int] = {}
        # Both candidates are translations, so a model that is gone by now is no reason to give neither.
        with suppress(TranslatorError), ExitStack() as in_use:
            judges = [(step, in_use.enter_context(self._library.open(step, report))) for step in steps]
            run = in_use.enter_context(
                closing(self._scheduler.run((self._pick(pair, judges) for pair in pairs), abandoned))
            )
            for results in run:
                picks |= {pairs[index]: pick for index, pick in results.items()}
                report(Progress("Choosing the better sentences", len(picks), len(pairs), is_pause=True))
        return picks

    def _pick(self, pair: tuple[Sentence, Sentence], judges: list[tuple[Step, LoadedModel]]) -> Task[int]:
        """Each route's last model scores both candidates, given what that model read."""
        scope = tuple((model.version, step.source, step.target) for step, model in judges)
        key = repr([(sentence.english or sentence.source, sentence.text) for sentence in pair])
        if (pick := self._cache.get(scope, key)) is not None:
            return pick
        candidates = [_words(sentence.text) for sentence in pair]
        requests = (
            _request(model, step, _words(sentence.english or sentence.source), candidates)
            for sentence, (step, model) in zip(pair, judges, strict=True)
        )
        try:
            verdicts = yield list(filter(None, requests))
        except Exception as error:  # One sentence that cannot be scored costs no other its recommendation.
            internal_error(error)
            return 0
        totals = [sum(sum(verdict[side].log_probs) for verdict in verdicts) for side in (0, 1)]
        # By characters, since models cut the same text into different numbers of pieces.
        first, second = (totals[side] / (len(candidates[side]) + 1) ** _LENGTH_POWER for side in (0, 1))
        self._cache.put(scope, key, pick := int(second > first))
        return pick


def _of_both(text: Rivals, sentences: tuple[Sentence, ...]) -> Translation:
    first, second = text.first, text.second
    whole = text.document.join([sentence.text for sentence in sentences], first.steps[-1].target)
    warnings = tuple(dict.fromkeys(first.model_warnings + second.model_warnings))
    return Translation(whole, None, first.steps + second.steps, sentences, max(first.seconds, second.seconds), warnings)


def _without_scores(first: Sentence, second: Sentence, routes: tuple[Route, Route]) -> int | None:
    if first.text == second.text:
        return 0
    if bool(first.warnings) != bool(second.warnings):
        return int(bool(first.warnings))
    if routes[0].is_weak != routes[1].is_weak:  # A weak model is no judge either.
        return int(routes[0].is_weak)
    return None


def _words(text: str) -> str:
    """Markup and addresses are the same in both, and no model was shown them."""
    return prose_of(text).strip()


def _request(model: LoadedModel, step: Step, source: str, candidates: list[str]) -> Request | None:
    """None where the model cannot judge the two alike."""
    written, unknown = list(map(model.target, candidates)), model.tokenizer.target_vocabulary[model.tokenizer.unknown]
    is_unspelt = written[0].count(unknown) != written[1].count(unknown)
    is_too_long = max(map(len, written)) + 2 > model.positions or not model.fits(step, source)
    return None if is_unspelt or is_too_long or not all(written) else model.score(step, source, written)
