"""Translates the sentences that are in another language than the rest of their text."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from translator.errors import NoRouteError
from translator.languages import ENGLISH
from translator.results import Detection, Sentence, Translation
from translator.translation.events import TextResult
from translator.translation.request import RouteRequest, TranslationRequest
from translator.translation.source import SourceText

_ANY_ROUTE = {"direct": RouteRequest(), "bridged": RouteRequest((ENGLISH,))}


@dataclass(frozen=True)
class Foreign:
    sentences: dict[int, Sentence] = field(default_factory=dict)  # By their places in all the texts.
    model_warnings: list[str] = field(default_factory=list)


def translate_foreign(
    texts: Sequence[SourceText], request: TranslationRequest, run: Callable[[TranslationRequest], list[TextResult]]
) -> dict[str, Foreign]:
    """By route. Where a language lacks that route, it takes another."""
    parts, places, start = list[SourceText](), list[list[int]](), 0
    for text in texts:
        assert text.document
        everything = range(len(text.document.sentences))
        for language in dict.fromkeys(text.foreign.values()):
            alone = text.document.leaving({place for place in everything if text.foreign.get(place) != language})
            parts.append(
                SourceText(text.text, Detection(language, 1.0), text.target, replace(alone, language=language))
            )
            places.append([start + place for place in everything if text.foreign.get(place) == language])
        start += len(everything)
    done = defaultdict[str, Foreign](Foreign)
    if not parts:
        return done
    # Without the chosen models, which are for the text's main language.
    routes = {name: RouteRequest(route.via) for name, route in request.routes.items()}
    own = replace(request, texts=parts, routes=routes, also_planned=(), recommends_among=None, recommends_at_once=False)
    own = replace(own, prefix="")
    for result, own_places in zip(run(own), places, strict=True):
        if not result.translations and all(isinstance(error, NoRouteError) for error in result.errors.values()):
            (result,) = run(replace(own, texts=[result.source], routes=_ANY_ROUTE))
        for name in routes:
            translation = result.translations.get(name) or next(iter(result.translations.values()), None)
            done[name].sentences.update(zip(own_places, _sentences(result, translation), strict=True))
            done[name].model_warnings.extend(translation.model_warnings if translation else ())
    return done


def _sentences(result: TextResult, translation: Translation | None) -> list[Sentence]:
    document, language = result.source.document, result.source.language
    assert document
    if translation:
        return [replace(sentence, language=language) for sentence in translation.sentences]
    warning = f"It is left as it is. {next(iter(result.errors.values()))}"
    left = (Sentence(source, source, None, (warning,), language=language) for source in document.sentences)
    return [document.shown(place, sentence) for place, sentence in enumerate(left)]
