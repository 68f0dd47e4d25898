"""Translator: the one object that the page, the API, the commands, studies and programs call."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypedDict, Unpack, get_args

from translator.cancellation import Cancellation
from translator.comparison import RouteName, RouteOption, compared, unchanged, usual_routes, with_models
from translator.detection import Detector
from translator.engine.workers import Scheduler
from translator.errors import InputError, NoRouteError, TranslatorError
from translator.folders import translate_paths
from translator.formats import Format, kinds, suffix_for
from translator.formats.files import Wanted
from translator.formats.segments import Parsed, joined
from translator.languages import base_language, language_name, parse_language
from translator.models.cache import SentenceCache
from translator.models.library import Library
from translator.models.local import STARTER_ID
from translator.models.manager import ModelManager
from translator.progress import Progress, Report, silent
from translator.results import Comparison, Detection, Routes, SavedFile
from translator.routing.cards import ModelCard
from translator.routing.catalogue import load_catalogue
from translator.routing.routes import Step
from translator.settings import Settings, read_settings
from translator.text.characters import normalise
from translator.text.checks import check
from translator.text.rounds import Hypothesis
from translator.text.translating import Outcome
from translator.translation.availability import Availability, AvailableRoute
from translator.translation.events import TextResult
from translator.translation.file import SourceFile, TranslatedFile, with_notes_on
from translator.translation.formality import Formality, checked_formality
from translator.translation.glossary_files import GivenGlossary, as_glossary
from translator.translation.inspection import Inspector
from translator.translation.memory_files import GivenMemory, as_memory
from translator.translation.plan import Plan, Planner
from translator.translation.request import TranslationRequest
from translator.translation.run import Run
from translator.translation.sentence import translate_bare
from translator.translation.source import AUTOMATIC, SourceText, parse_texts, read_texts
from translator.translation.workspace import Workspace


class Options(TypedDict, total=False):
    route: RouteOption
    via: str | None
    format: Format | None
    glossary: GivenGlossary | None  # Terms with their translations, or the path of a file of them.
    memory: GivenMemory | None  # Sentences with their translations, or the path of a file of them.
    formality: Formality | None
    prefix: str | None  # What the translation must begin with.
    models: Mapping[RouteName, Sequence[str | None]] | None  # For each route, a name or None for each step.
    watch: Callable[[str, Progress], None] | None
    alternatives: bool  # These three are as in a `TranslationRequest`.
    cancellation: Cancellation
    cache_scope: Hashable


class FileOptions(Options, total=False):
    columns: Sequence[str | int] | int  # Of a CSV or TSV file, by name or by number from 1.
    admit: Callable[[int], None]  # It is told the length of the file's text before any work on that, and may raise.


_NOT_OF_A_REQUEST = ("route", "via", "format", "models", "watch", "columns", "admit")


@dataclass(frozen=True)
class Language:
    code: str
    name: str


class Translator:
    """Safe to share between threads. Models are loaded when first needed."""

    def __init__(self, settings: Settings | None = None, *, extra_model: Path | None = None) -> None:
        """`extra_model` is a model's folder outside `settings.models`. Its path is its name."""
        self.settings = settings or read_settings()
        self._library = library = Library(self.settings, load_catalogue(), extra_model)
        self._planner, self._detector = Planner(library), Detector()
        self._shared = Workspace(library, Scheduler(library.hardware.workers))
        self.models, self.coverage = ModelManager(library), self._planner.coverage

    def compare(self, text: str, target: str, source: str | None = None, **options: Unpack[Options]) -> Comparison:
        """Translate by both routes. One that fails is None, with the cause in `notes`; if all fail, this raises."""
        return self.compare_many([text], target, source, **options)[0]

    def translate(self, text: str, target: str, source: str | None = None, **options: Unpack[Options]) -> Comparison:
        """The recommended translation, chosen at once. Beside a sound route, a weak one runs only if need be."""
        return self.compare(text, target, source, **options | {"route": "recommended"})

    def compare_many(
        self, texts: Sequence[str], target: str, source: str | None = None, **options: Unpack[Options]
    ) -> list[Comparison]:
        """One comparison per text, in order. Each text has its own language; those that share one share batches.

        Texts in a language that cannot be served come back untranslated, with `error` set. If all do, this raises.
        """
        route, via = _route_in(options), options.get("via")
        results = [
            compared(result, is_bridge_chosen=bool(via))
            if (text := result.source).needs_model
            else unchanged(text, self.route(text.language, target, via=via) if text.document else None, route)
            for result in self._results(lambda: self.read(texts, target, source, **options), options)
        ]
        errors = [result.error for text, result in zip(texts, results, strict=True) if text.strip()]
        if errors and errors[0] and all(errors):
            raise errors[0]
        return [replace(result, text=result.text) for result in results] if route == "recommended" else results

    def _results(
        self, read: Callable[[], list[SourceText]], options: Options, outcomes: SentenceCache[Outcome] | None = None
    ) -> list[TextResult]:
        """The options are checked before the texts are read, which may take long."""
        route, watch = _route_in(options), options.get("watch")
        both = with_models(usual_routes(options.get("via")), options.get("models") or {}, self.models.any_card)
        passed: dict[str, Any] = {name: given for name, given in options.items() if name not in _NOT_OF_A_REQUEST}
        passed |= {"glossary": as_glossary(options.get("glossary")), "memory": as_memory(options.get("memory"))}
        passed |= {"formality": checked_formality(options.get("formality")), "prefix": _prefix_in(options)}
        passed |= dict.fromkeys(("recommends_at_once", "spares_weak_routes"), route == "recommended")
        routes = {str(route): both[route]} if route in both else both
        with self.run(TranslationRequest(read(), routes, both.values(), outcomes=outcomes, **passed)) as run:
            for state in run:
                if watch and state.progress:
                    watch(state.name, state.progress)
        return run.results or []

    def translate_file(
        self,
        path: str | Path,
        target: str,
        source: str | None = None,
        *,
        output: str | Path | None = None,
        **options: Unpack[FileOptions],
    ) -> SavedFile:
        """The recommended translation, or one route's. Without `output`, report.docx gives report.de.docx."""
        if Path(path).is_dir():
            raise InputError(f"{path} is a folder. Give it to translate_files.")
        (saved,) = self.translate_files(path, [target], source, output=output, **options)
        return saved

    def translate_files(
        self,
        path: str | Path,
        targets: str | Sequence[str],
        source: str | None = None,
        *,
        output: str | Path | None = None,
        **options: Unpack[FileOptions],
    ) -> list[SavedFile]:
        """A file or a folder into each target. What fails among several has `error` set; if all do, this raises."""
        wanted = list(dict.fromkeys(map(parse_language, [targets] if isinstance(targets, str) else targets)))

        suffix, file = suffix_for(given) if (given := options.get("format")) else None, Path(path).expanduser()

        def translate(name: str, content: bytes, target: str, outcomes: SentenceCache[Outcome]) -> TranslatedFile:
            has_columns = not file.is_dir() or kinds.suffix_of(name) in kinds.TABLES
            own = options if has_columns else options | {"columns": ()}
            return self.translate_content(name, content, target, source, outcomes=outcomes, **own)

        return translate_paths(file, wanted, output, suffix, translate, options.get("watch"))

    def translate_content(
        self,
        name: str,
        content: bytes,
        target: str,
        source: str | None = None,
        *,
        outcomes: SentenceCache[Outcome] | None = None,
        **options: Unpack[FileOptions],
    ) -> TranslatedFile:
        """A file in memory. Calls with the same `outcomes` share their work, such as the bridge's first step."""
        if options.get("via") and options.get("route") == "direct":
            raise InputError("The direct route has no bridge. Leave out route or via.")
        if options.get("prefix"):
            raise InputError("A prefix is for a text, and not for a file.")
        file = self.read_file(name, content, target, source, **options)
        given: Options = {"route": "recommended", **options}  # type: ignore[typeddict-unknown-key]
        (result,) = self._results(lambda: [file.text], given, outcomes)
        if not file.text.needs_model:
            return TranslatedFile(file, unchanged(file.text, None, "both"), None)
        if (comparison := compared(result, is_bridge_chosen=bool(options.get("via")))).error:
            raise comparison.error
        return TranslatedFile(file, comparison, result.recommended() if result.recommended else None)

    def read_file(
        self, name: str, content: bytes, target: str, source: str | None = None, **options: Unpack[FileOptions]
    ) -> SourceFile:
        format, own = options.get("format"), kinds.suffix_of(name)
        suffix = suffix_for(format) if format else kinds.known_or_text(own)
        columns = options.get("columns") or ()
        if columns and suffix not in kinds.TABLES:
            raise InputError(f"{name} is no CSV or TSV file, so it has no columns to choose.")
        wanted = Wanted(
            parse_language(target), list(map(str, [columns] if isinstance(columns, str | int) else columns))
        )
        parsed = (file := kinds.read_file(name, content, wanted, suffix)).as_text
        if own and own != suffix and not format:
            file = replace(file, notes=[f"Read as plain text, since {own} is no kind that is known.", *file.notes])
        source = file.language if (source or "").strip().lower() in AUTOMATIC else source
        plain = joined(parsed.parts, {})
        if admit := options.get("admit"):
            admit(len(plain))
        (text,) = self._read([plain], [parsed], target, source, options)
        return SourceFile(name, suffix, content, file, with_notes_on(file, text))

    def read(
        self, texts: Sequence[str], target: str, source: str | None = None, **options: Unpack[Options]
    ) -> list[SourceText]:
        """Settles each text's language. Between close guesses, it asks the disk and the hub which has a model."""
        parsed = parse_texts(texts, options.get("format"), options.get("cancellation") or Cancellation())
        return self._read(texts, parsed, target, source, options)

    def _read(
        self, texts: Sequence[str], parsed: Sequence[Parsed], target: str, source: str | None, options: Options
    ) -> list[SourceText]:
        def can_serve(language: str, target: str) -> bool:
            return bool(Availability(self.plan(language, target, via=options.get("via")), self._library).serving)

        cancellation = options.get("cancellation") or Cancellation()
        return read_texts(texts, parsed, target, source, self._detector, can_serve, cancellation)

    def run(self, request: TranslationRequest) -> Run:
        return Run(request, self._planner, self._shared)

    def inspector(self, scope: Hashable = None) -> Inspector:
        """For a closer look at translated sentences. `scope` is as a request's `cache_scope`."""
        return Inspector(replace(self._shared, scope=scope))

    def detect(self, text: str) -> Detection:
        return self._detector.detect(text)

    def check(self, text: str, translation: str, *, source: str, target: str) -> list[str]:
        """The warnings that this translation would get from any of our models. A sound one gets an empty list."""
        languages = base_language(parse_language(source)), base_language(parse_language(target))
        return [fault.warning for fault in check(normalise(text), normalise(translation), languages)]

    def plan(self, source: str, target: str, *, via: str | None = None) -> Plan:
        return self._planner.plan(parse_language(source), parse_language(target), usual_routes(via).values())

    def route(self, source: str, target: str, *, via: str | None = None) -> Routes:
        """The best routes for a pair, without touching the disk or the network. One that does not exist is None."""
        plan = self.plan(source, target, via=via)
        return Routes(*(plan.tiers[0].route(plan.source, plan.target, route.via) for route in plan.routes))

    def download(
        self, source: str, target: str, via: str | None, report: Report
    ) -> Iterator[AvailableRoute | Exception]:
        """Keeps on disk the models that each route would end up with, other than the starter."""
        plan = self._planner.plan(source, target, usual_routes(via).values(), full_models=True)
        availability = Availability(plan, self._library)

        def keep(_: object, step: Step) -> None:
            self._library.prepare(step.card, report, step=step, keep=True)

        for route in plan.routes:
            try:
                yield availability.fetch(route, keep)[0]
            except TranslatorError as error:
                if plan.why_unreachable or (via and route.via) or not isinstance(error, NoRouteError):
                    yield error

    def languages(self) -> list[Language]:
        """Every language that is a source or a target of some model, by name."""
        codes = self.coverage.sources() | self.coverage.targets()
        return sorted((Language(code, language_name(code)) for code in codes), key=lambda language: language.name)

    def decode(self, step: Step, sentences: Sequence[str], report: Report = silent) -> list[Hypothesis | None]:
        """What one model writes, without the text layer. None for a sentence that leaves it too few positions."""
        with self._library.open(step, report) as model:
            fitting = [text for text in sentences if model.tokenizer.count(text) < model.positions // 3]
            beams = self._shared.scheduler.finish(translate_bare(model, step, text) for text in fitting)
        return list(map({text: beam[0] for text, beam in zip(fitting, beams, strict=True)}.get, sentences))

    def warm_up(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        """Do ahead of the first text what needs no network: the detector, these pairs' models, and the starter."""
        threading.Thread(target=self.detect, args=("Guten Morgen",), daemon=True).start()
        routes = [route for pair in pairs for route in vars(self.route(*pair)).values() if route]
        for step in dict.fromkeys(step for route in routes for step in route.steps):
            if self._library.is_on_disk(step.card):
                with suppress(TranslatorError), self._library.open(step):
                    pass
        if self.settings.model_source != "hub":
            with suppress(TranslatorError):  # The first translation will say what is wrong.
                self._library.prepare(self._library.card(STARTER_ID))


def _route_in(options: Options) -> RouteOption:
    if (route := options.get("route", "both")) not in get_args(RouteOption):
        raise InputError(f"Unknown route {route!r}. Use one of {', '.join(get_args(RouteOption))}.")
    return route


def _prefix_in(options: Options) -> str:
    if not isinstance(prefix := options.get("prefix") or "", str):
        raise InputError("Give the prefix as text.")
    return normalise(prefix.encode(errors="ignore").decode())


def for_model(model: str, settings: Settings) -> tuple[Translator, ModelCard]:
    """A translator that has one model, given by its folder or its name."""
    if Path(model).is_dir() or model.startswith((".", "/", "~")):
        folder = Path(model).expanduser().resolve()
        # With the folder in hand, there is nothing to ask the hub.
        translator = Translator(settings.model_copy(update={"model_source": "starter"}), extra_model=folder)
        return translator, next(card for card in translator.models.cards if card.id == str(folder))
    translator = Translator(settings)
    return translator, translator.models.any_card(model)
