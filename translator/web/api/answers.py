"""What the API answers, in LibreTranslate's terms."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from translator.cancellation import Cancellation
from translator.comparison import DEFAULT_BRIDGE, RouteOption
from translator.languages import ENGLISH, base_language, language_name, parse_language
from translator.results import Comparison, Detection
from translator.service import Translator
from translator.text.document import split_text
from translator.text.html import Page
from translator.translation.source import AUTOMATIC, NO_WORDS, SourceText
from translator.web.api.shapes import CompareRequest, Detected, DetectRequest, Language, Translated, TranslateRequest

_THEIR_CODES = {"zt": "zh-Hant", "pb": "pt-BR", "zh-hans": "zh"}
_REPLY_CODES = {"zh": "zh-Hans"}
_MOST_GUESSES = 3


@dataclass(frozen=True)
class _Item:
    text: str
    source: Detection
    results: Sequence[Comparison]
    notes: Sequence[str]
    alternatives: Iterable[str] = ()


class Answers:
    def __init__(self, translator: Translator) -> None:
        self._translator = translator

    def translate(self, request: TranslateRequest, cancellation: Cancellation) -> Translated:
        source, target = _language(request.source), _language(request.target) or request.target
        if request.format == "html":
            items = self._pages(request.texts, target, source, cancellation)
        else:
            is_wide = request.alternatives > 0
            route: RouteOption = "both" if is_wide else "recommended"
            results = self._compare(request.texts, target, source, route, cancellation, alternatives=is_wide)
            items = [
                _Item(
                    result.text,
                    result.source,
                    [result],
                    result.notes if text.strip() else (),
                    _alternatives(text, result),
                )
                for text, result in zip(request.texts, results, strict=True)
            ]

        def each(field: Callable[[_Item], Any]) -> Any:
            return field(items[0]) if isinstance(request.q, str) else list(map(field, items))

        def alternatives(item: _Item) -> list[str]:
            others = [text for text in dict.fromkeys(item.alternatives) if text and text != item.text]
            return others[: request.alternatives]

        warnings = [warning for item in items for result in item.results for warning in result.warnings]
        place = "" if isinstance(request.q, str) else "Text {}: "
        notes = [place.format(number) + note for number, item in enumerate(items, start=1) for note in item.notes]
        return Translated(
            translatedText=each(lambda item: item.text),
            detectedLanguage=None if source else each(lambda item: _guesses(item.source)[0]),
            alternatives=each(alternatives) if request.alternatives > 0 else None,
            warnings=list(dict.fromkeys(warnings)) or None,
            notes=list(dict.fromkeys(notes)) or None,
        )

    def compare(self, request: CompareRequest, cancellation: Cancellation) -> Any:
        source, target = _language(request.source), _language(request.target) or request.target
        compared = self._compare(request.texts, target, source, request.route, cancellation, via=_language(request.via))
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

    def _pages(self, texts: Sequence[str], target: str, source: str | None, cancellation: Cancellation) -> list[_Item]:
        """A page is read as one text, whose paragraphs are its passages."""
        pages = list(map(Page, texts))
        wholes = [
            self._translator.read(["\n\n".join(page.passages)], target, source)[0] for page in cancellation.each(pages)
        ]
        wanted = [_to_translate(page, whole) for page, whole in zip(pages, wholes, strict=True)]
        done: dict[str, Iterator[Comparison]] = {}
        for language in {whole.language for whole in wholes if whole.needs_model}:
            own = [
                p
                for passages, whole in zip(wanted, wholes, strict=True)
                if whole.language == language
                for p in passages
            ]
            done[language] = iter(self._compare(own, target, language, "recommended", cancellation))
        items = []
        for page, whole, passages in zip(pages, wholes, wanted, strict=True):
            results = list(islice(done.get(whole.language, ()), len(passages)))
            translations = {passage: result.text for passage, result in zip(passages, results, strict=True)}
            notes = [*whole.notes, *(note for result in results for note in result.notes if note != NO_WORDS)]
            items.append(
                _Item(page.join([translations.get(p, p) for p in page.passages]), whole.detection, results, notes)
            )
        return items


def _to_translate(page: Page, whole: SourceText) -> list[str]:
    def is_left(passage: str) -> bool:
        return bool(whole.left) and whole.left.issuperset(split_text(passage, whole.language).sentences)

    return [passage for passage in page.passages if whole.needs_model and not is_left(passage)]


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


def _alternatives(text: str, result: Comparison) -> Iterator[str]:
    """Each route's translation, then the text with every sentence's second candidate, its third, and so on."""
    routes = [route for route in (result.direct, result.bridged) if route and route.steps]
    yield from (route.text for route in routes)
    document = split_text(text, result.source.language or ENGLISH)
    for rank in range(max((len(s.alternatives) for route in routes for s in route.sentences), default=0)):
        for route in routes:
            chosen = [(*s.alternatives[rank:], s.text)[0] for s in route.sentences]
            yield document.join(chosen, result.target)
