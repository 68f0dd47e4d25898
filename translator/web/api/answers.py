"""What the API answers, in LibreTranslate's terms."""

from collections.abc import Callable, Sequence
from itertools import chain, zip_longest
from typing import Any

from translator.cancellation import Cancellation
from translator.comparison import DEFAULT_BRIDGE, RouteOption
from translator.languages import ENGLISH, base_language, language_name, parse_language
from translator.results import Comparison, Detection
from translator.service import Translator
from translator.translation.source import AUTOMATIC
from translator.web.api.shapes import CompareRequest, Detected, DetectRequest, Language, Translated, TranslateRequest

_THEIR_CODES = {"zt": "zh-Hant", "pb": "pt-BR", "zh-hans": "zh"}
_REPLY_CODES = {"zh": "zh-Hans"}
_MOST_GUESSES = 3


class Answers:
    def __init__(self, translator: Translator) -> None:
        self._translator = translator

    def translate(self, request: TranslateRequest, cancellation: Cancellation) -> Translated:
        source, target = _language(request.source), _language(request.target) or request.target
        is_wide = request.alternatives > 0
        route: RouteOption = "both" if is_wide else "recommended"
        results = self._compare(
            request.texts, target, source, route, cancellation, alternatives=is_wide, format=request.format
        )

        def each(field: Callable[[Comparison], Any]) -> Any:
            return field(results[0]) if isinstance(request.q, str) else list(map(field, results))

        warnings = [warning for result in results for warning in result.warnings]
        place = "" if isinstance(request.q, str) else "Text {}: "
        numbered = enumerate(zip(request.texts, results, strict=True), start=1)
        notes = [place.format(n) + note for n, (text, result) in numbered if text.strip() for note in result.notes]
        return Translated(
            translatedText=each(lambda result: result.text),
            detectedLanguage=None if source else each(lambda result: _guesses(result.source)[0]),
            alternatives=each(lambda result: _alternatives(result)[: request.alternatives]) if is_wide else None,
            warnings=list(dict.fromkeys(warnings)) or None,
            notes=list(dict.fromkeys(notes)) or None,
        )

    def compare(self, request: CompareRequest, cancellation: Cancellation) -> Any:
        source, target = _language(request.source), _language(request.target) or request.target
        compared = self._compare(
            request.texts,
            target,
            source,
            request.route,
            cancellation,
            via=_language(request.via),
            format=request.format,
        )
        results = [result.to_dict() for result in compared]
        return results[0] if isinstance(request.q, str) else results

    def detect(self, request: DetectRequest, cancellation: Cancellation) -> list[Detected]:
        found = [_guesses(self._translator.detect(text)) for text in cancellation.each(request.texts)]
        return found[0] if isinstance(request.q, str) else [guesses[0] for guesses in found]

    def languages(self) -> list[Language]:
        coverage = self._translator.coverage

        def with_varieties(codes: set[str]) -> list[str]:
            return sorted(codes | {tag for tag in coverage.varieties if base_language(tag) in codes})

        def targets(code: str) -> list[str]:
            reached = with_varieties(coverage.targets(code, DEFAULT_BRIDGE) | {base_language(code)})
            return [_REPLY_CODES.get(target, target) for target in reached]

        return [
            Language(code=_REPLY_CODES.get(code, code), name=language_name(code), targets=targets(code))
            for code in with_varieties(coverage.sources() | coverage.targets())
        ]

    def _compare(
        self,
        texts: Sequence[str],
        target: str,
        source: str | None,
        route: RouteOption,
        cancellation: Cancellation,
        **options: Any,
    ) -> list[Comparison]:
        """A client would take an untranslated item for a translation, so one failure fails the request."""
        options |= {"route": route, "cancellation": cancellation, "cache_scope": object()}  # A scope of its own.
        results = self._translator.compare_many(texts, target, source, **options)
        for number, result in enumerate(results, start=1):
            if result.error:
                result.error.args = (f"Text {number}: {result.error}" if source is None else str(result.error),)
                raise result.error
        return results


def _language(code: str) -> str | None:
    given = code.strip().lower()
    return None if given in AUTOMATIC else _THEIR_CODES.get(given) or parse_language(code)


def _guesses(found: Detection) -> list[Detected]:
    """Never none: LibreTranslate says English with no confidence."""
    guesses = [(found.language or ENGLISH, found.confidence), *((g.language, g.confidence) for g in found.alternatives)]
    return [
        Detected(language=_REPLY_CODES.get(code, code), confidence=round(100 * share, 1))
        for code, share in guesses[:_MOST_GUESSES]
    ]


def _alternatives(result: Comparison) -> list[str]:
    """Each route's translation, then its second candidates, its third, and so on."""
    routes = [route for route in (result.direct, result.bridged) if route and route.steps]
    ranked = zip_longest(*((route.text, *route.alternatives) for route in routes))
    return [text for text in dict.fromkeys(chain(*ranked)) if text and text != result.text]
