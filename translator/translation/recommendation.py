"""Chooses among the routes' translations of a text, sentence by sentence."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice

from translator.engine.workers import Request, Task
from translator.errors import TranslatorError, as_translator_error
from translator.languages import base_language
from translator.models.loaded import LoadedModel
from translator.progress import Progress, Report
from translator.results import Sentence, Translation
from translator.routing.routes import Route, Step
from translator.text.layout import prose_of
from translator.text.politeness import Address, address_in, is_contrary
from translator.translation.document import Document
from translator.translation.workspace import Workspace

_LENGTH_POWER = 1.5  # Above 1, since models favour the candidate that leaves something out. Chosen on validation data.
Candidates = tuple[tuple[Step, Sentence], ...]  # Versions of one sentence, each with the step that wrote it.


def recommend(
    documents: Sequence[Document], rivals: Sequence[Sequence[Translation]], space: Workspace, report: Report
) -> Sequence[Translation]:
    """`rivals` has each route's translations of the documents. The earlier route wins a tie."""
    if len(rivals) == 1:
        return rivals[0]
    routes, by_text = [Route(own[0].steps) for own in rivals], list(zip(*rivals, strict=True))
    rows = [
        _soundest(row, routes, address)
        for document, versions in zip(documents, by_text, strict=True)
        for row, address in zip(
            zip(*(version.sentences for version in versions), strict=True),
            _addresses(document, base_language(routes[0].steps[0].source)),
            strict=True,
        )
    ]
    doubtful = [row for row in dict.fromkeys(rows) if len({sentence.text for _, sentence in row}) > 1]
    picks: dict[Candidates, int] = {}
    # Every candidate is a translation, so a model that is gone by now is no reason to give none.
    with suppress(TranslatorError), ExitStack() as in_use:
        steps = dict.fromkeys(step for row in doubtful for step, _ in row)
        judges = {step: in_use.enter_context(space.open(step, report)) for step in steps}
        for results in space.work(_pick(row, judges, space) for row in doubtful):
            picks |= {doubtful[index]: pick for index, pick in results.items()}
            if len(picks) < len(doubtful):
                report(Progress("Choosing the better sentences", len(picks), len(doubtful)))
    best = (row[picks.get(row, 0)][1] for row in rows)
    return [_joined(document, versions, best) for document, versions in zip(documents, by_text, strict=True)]


def _pick(candidates: Candidates, judges: dict[Step, LoadedModel], space: Workspace) -> Task[int]:
    """Each route's last model scores all the candidates, given what that model read."""
    scope = space.scope, *((judges[step].version, step.source, step.target) for step, _ in candidates)
    candidates = tuple((step, sentence.marked) for step, sentence in candidates)
    key = repr([(sentence.intermediate or sentence.source, sentence.text) for _, sentence in candidates])
    if (pick := space.picks.get(scope, key)) is not None:
        return pick
    texts = [_words(sentence.text) for _, sentence in candidates]
    requests = (_request(judges[step], step, _words(s.intermediate or s.source), texts) for step, s in candidates)
    try:
        verdicts = yield list(filter(None, requests))
    except Exception as error:  # One sentence that cannot be scored costs no other its recommendation.
        as_translator_error(error)
        return 0
    # By characters, since models cut the same text into different numbers of pieces.
    scores = [
        sum(sum(verdict[index].log_probs) for verdict in verdicts) / (len(text) + 1) ** _LENGTH_POWER
        for index, text in enumerate(texts)
    ]
    space.picks.put(scope, key, pick := scores.index(max(scores)))
    return pick


def _addresses(document: Document, language: str) -> list[Address | None]:
    """A sentence that does not show how it addresses the reader goes by the rest of its text, if that agrees."""
    own = [address_in(sentence, language) for sentence in document.sentences]
    shown = set(own) - {None}
    return [address or (next(iter(shown)) if len(shown) == 1 else None) for address in own]


def _soundest(row: Sequence[Sentence], routes: Sequence[Route], address: Address | None) -> Candidates:
    """One that failed a check loses; then a weak route, whose model is no judge either; then a change of politeness."""
    target, address = base_language(routes[0].steps[-1].target), None if row[0].language else address
    faults = [
        (bool(sentence.warnings), route.is_weak, is_contrary(sentence.text, target, address))
        for sentence, route in zip(row, routes, strict=True)
    ]
    soundest = tuple((routes[at].steps[-1], row[at]) for at, fault in enumerate(faults) if fault == min(faults))
    return soundest[:1] if row[0].language else soundest  # These models cannot judge another language's sentence.


def _joined(document: Document, versions: Sequence[Translation], best: Iterator[Sentence]) -> Translation:
    """It has the steps and the warnings of all the routes."""
    sentences = tuple(islice(best, len(document.sentences)))
    steps = tuple(step for version in versions for step in version.steps)
    warnings = tuple(dict.fromkeys(warning for version in versions for warning in version.model_warnings))
    text = document.join([sentence.marked.text for sentence in sentences], steps[-1].target)
    return Translation(text, steps, sentences, max(version.seconds for version in versions), warnings)


def _words(text: str) -> str:
    """Markup and addresses are the same in all, and no model was shown them."""
    return prose_of(text).strip()


def _request(model: LoadedModel, step: Step, source: str, candidates: list[str]) -> Request | None:
    """None where the model cannot judge them all alike."""
    written, unknown = list(map(model.target, candidates)), model.tokenizer.target_vocabulary[model.tokenizer.unknown]
    is_unspelt = len({pieces.count(unknown) for pieces in written}) > 1
    is_too_long = max(map(len, written)) + 2 > model.positions or not model.fits(step, source)
    return None if is_unspelt or is_too_long or not all(written) else model.score(step, source, written)
