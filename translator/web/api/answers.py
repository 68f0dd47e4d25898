"""What the API answers, in LibreTranslate's terms."""

from collections.abc import Callable, Sequence
from itertools import chain, zip_longest
from typing import Any

from translator.cancellation import Cancellation
from translator.comparison import DEFAULT_BRIDGE, RouteOption
from translator.formats.kinds import SUFFIXES
from translator.languages import ENGLISH, base_language, language_name, parse_language, writers_of
from translator.models.cache import SentenceCache
from translator.results import Comparison, Detection
from translator.routing.coverage import Coverage
from translator.service import Translator
from translator.translation.glossary import Glossary
from translator.translation.source import AUTOMATIC
from translator.web.admission import MOST_CHARACTERS
from translator.web.api.shapes import (
    CompareRequest,
    Detected,
    DetectRequest,
    FileRequest,
    FrontendSettings,
    Language,
    Translated,
    TranslateRequest,
)
from translator.web.files.transfer import check_length, checked_name

_THEIR_CODES = {"zt": "zh-Hant", "pb": "pt-BR", "zh-hans": "zh"}
_REPLY_CODES = {"zh": "zh-Hans"}
_MOST_GUESSES = 3
_BEYOND_DOUBT = 0.9
_MOST_LANGUAGES = 250  # The list grows with the square of this, and Mastodon reads 1 MB of it at most.


class Answers:
    def __init__(self, translator: Translator) -> None:
        self._translator = translator

    def translate(self, request: TranslateRequest, cancellation: Cancellation) -> Translated:
        source, target = _language(request.source), _language(request.target) or request.target
        is_wide = request.alternatives > 0
        route: RouteOption = "both" if is_wide else "recommended"
        results = self._compare(
            request.texts,
            target,
            source,
            route,
            cancellation,
            alternatives=is_wide,
            format=request.format,
            prefix=request.prefix,
            **_controls(request),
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
            prefix=request.prefix,
            **_controls(request),
        )
        results = [result.to_dict() for result in compared]
        return results[0] if isinstance(request.q, str) else results

    def translate_file(
        self, request: FileRequest, count: Callable[[int], None], cancellation: Cancellation
    ) -> tuple[str, bytes, dict[str, Any]]:
        """The translation's name and content, and the reply's other fields."""
        name, source = checked_name(request.file.name), _language(request.source)

        def admit(characters: int) -> None:
            check_length(name, characters)
            count(characters)

        translated = self._translator.translate_content(
            name,
            request.file.content,
            _language(request.target) or request.target,
            source,
            admit=admit,
            outcomes=SentenceCache(),  # Its own, so that none of its text stays behind.
            cache_scope=object(),
            cancellation=cancellation,
            route="recommended" if request.route == "both" else request.route,
            via=_language(request.via),
            columns=[column for column in request.columns.split(",") if column.strip()],
            **_controls(request),
        )
        reply = {"warnings": list(translated.warnings) or None, "notes": list(translated.notes) or None}
        detected = None if source else _guesses(translated.comparison.source)[0]
        return translated.source.name_for(), translated.write(), {**reply, "detectedLanguage": detected}

    def detect(self, request: DetectRequest, cancellation: Cancellation) -> list[Detected]:
        found = [_guesses(self._translator.detect(text)) for text in cancellation.each(request.texts)]
        return found[0] if isinstance(request.q, str) else [guesses[0] for guesses in found]

    def languages(self) -> list[Language]:
        """Those of the models that can be had now. This consults the disk and the hub."""
        models, known = self._translator.models, self._translator.coverage
        on_disk = set(filter(models.is_on_disk, known.cards))
        coverage = known.limited_to(on_disk | models.given_by_hub(known.cards - on_disk))
        in_use = {code for card in on_disk if not card.is_group for code in card.sources | card.targets}

        def rank(code: str) -> tuple[bool, bool, int, str]:
            return code not in in_use, len(code) > 2, -writers_of(code), code

        return _listed(coverage, set(sorted(coverage.sources() | coverage.targets(), key=rank)[:_MOST_LANGUAGES]))

    def all_languages(self) -> list[Language]:
        coverage = self._translator.coverage
        return _listed(coverage, coverage.sources() | coverage.targets())

    def frontend_settings(self) -> FrontendSettings:
        has_key = bool(self._translator.settings.api_key)
        return FrontendSettings(
            apiKeys=has_key,
            keyRequired=has_key,
            charLimit=MOST_CHARACTERS,
            suggestions=False,
            filesTranslation=True,
            supportedFilesFormat=list(SUFFIXES),
            frontendTimeout=500,
            language={"source": {"code": "auto", "name": "Detect"}, "target": {"code": ENGLISH, "name": "English"}},
        )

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
        # In a German poll, "Pizza" is taken for Italian, which must not cost the whole post its translation.
        doubtful = [i for i, result in enumerate(results) if result.error and result.source.confidence < _BEYOND_DOUBT]
        served = [(len(text), r.source.language) for text, r in zip(texts, results, strict=True) if not r.error]
        if source is None and doubtful and (main := max((each for each in served if each[1]), default=None)):
            again = self._translator.compare_many([texts[i] for i in doubtful], target, main[1], **options)
            for index, result in zip(doubtful, again, strict=True):
                results[index] = result
        for number, result in enumerate(results, start=1):
            if result.error:
                result.error.args = (f"Text {number}: {result.error}" if source is None else str(result.error),)
                raise result.error
        return results


def _listed(coverage: Coverage, languages: set[str]) -> list[Language]:
    def with_varieties(codes: set[str]) -> list[str]:
        return sorted(codes | {tag for tag in coverage.varieties if base_language(tag) in codes})

    def targets(code: str) -> list[str]:
        reached = with_varieties(coverage.targets(code, DEFAULT_BRIDGE) & languages | {base_language(code)})
        return [_REPLY_CODES.get(target, target) for target in reached]

    return [
        Language(code=_REPLY_CODES.get(code, code), name=language_name(code), targets=targets(code))
        for code in with_varieties(languages)
    ]


def _controls(request: TranslateRequest | CompareRequest | FileRequest) -> dict[str, Any]:
    """The glossary is built here, since `Translator` remembers the last ones that it is given as plain terms."""
    glossary = Glossary.of(request.glossary) if request.glossary else None
    return {"glossary": glossary, "memory": request.memory or None, "formality": request.formality}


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
