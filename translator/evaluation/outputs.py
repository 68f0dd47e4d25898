"""Translates many texts by several routes, and records what made the outputs."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from translator import __version__
from translator.cancellation import Cancellation
from translator.errors import InputError, NoRouteError
from translator.evaluation.records import MadeBy
from translator.formats.text import parse
from translator.progress import Progress, Report
from translator.results import Detection, Translation
from translator.service import Translator
from translator.translation.document import split_document
from translator.translation.request import RouteRequest, TranslationRequest
from translator.translation.run import RECOMMENDED
from translator.translation.source import SourceText


@dataclass(frozen=True)
class Outputs:
    texts: list[str]
    made_by: MadeBy


def translate_all(
    translator: Translator,
    texts: Sequence[str],
    pair: tuple[str, str],
    routes: Mapping[str, RouteRequest],
    report: Report,
    cancellation: Cancellation | None = None,
    *,
    recommends_among: Collection[str] = (),
    optional: Collection[str] = (),
) -> dict[str, Outputs]:
    """By route, and `RECOMMENDED` among several. A failure raises; so does a missing route, unless optional."""
    source, target = pair
    read = [SourceText(text, Detection(source, 1.0), target, split_document(parse(text), source)) for text in texts]
    request = TranslationRequest(
        read, routes, (), recommends_among, bool(recommends_among), cancellation=cancellation or Cancellation()
    )
    total, done = len(routes) * sum(len(text.document.sentences) for text in read if text.document), Counter[str]()
    with translator.run(request) as run:
        for state in run:
            if state.error and not (state.name in optional and isinstance(state.error, NoRouteError)):
                raise state.error
            done[state.name] = total // len(routes) if state.error else len(state.sentences)
            if progress := Progress("Translating", done.total(), total) if state.sentences else state.progress:
                report(progress)
    results = run.results or []
    first = next((result for result in results if result.source.needs_model), None)
    if not first or not first.translations:
        raise next(iter(first.errors.values())) if first else InputError("None of the texts has a word to translate.")
    outputs = {
        name: Outputs(
            [result.translations[name].text if result.translations else result.source.text for result in results],
            _describe(translator, translation),
        )
        for name, translation in first.translations.items()
    }
    if first.recommended and len(outputs.keys() & set(recommends_among)) > 1:
        best = [result.recommended().text if result.recommended else result.source.text for result in results]
        made_by = _describe(translator, first.recommended()) | {"chosen_from": list(recommends_among)}
        outputs[RECOMMENDED] = Outputs(best, made_by)
    return outputs


def _describe(translator: Translator, translation: Translation) -> MadeBy:
    return {
        "steps": [
            {"model": step.model, "token": step.token, "sha256": translator.models.checksum(step.card)}
            for step in translation.steps
        ],
        **({"via": translation.via} if translation.via else {}),
        "settings": translator.settings.model_dump(include={"engine", "precision", "beam_size"}),
        "version": __version__,
        "warnings": list(translation.model_warnings),
    }
