"""From a file of sentences to a frozen study."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from translator.cancellation import Cancellation
from translator.comparison import DEFAULT_BRIDGE, ROUTE_NAMES, system_name, usual_routes
from translator.errors import InputError, NoRouteError
from translator.evaluation.files.sentences import SentenceFile, read_sentences
from translator.evaluation.outputs import Outputs, translate_all
from translator.evaluation.records import Contents, Design, Item, Study, fingerprint
from translator.evaluation.studies.store import StudyStore, Summary
from translator.languages import base_language, language_name, parse_language
from translator.progress import Report, silent
from translator.service import Translator
from translator.tables.reading import plain_name
from translator.tables.uploads import Upload
from translator.translation.request import RouteRequest
from translator.translation.run import RECOMMENDED

MOST_SYSTEMS, MOST_COMPARISONS = 20, 1_000_000
COLUMN, VIA = "column:", "via:"


@dataclass(frozen=True)
class Recommended:
    via: str


System = RouteRequest | Recommended


@dataclass(frozen=True)
class StudyRequest:
    name: str
    source: str
    target: str
    # Each is a route, via:LANGUAGE, a model, two models with a comma between, or a column.
    systems: Sequence[str] = ROUTE_NAMES
    source_column: str | None = None
    reference_column: str | None = None
    design: Design = field(default_factory=Design)
    via: str | None = None  # The bridge of every system that does not name its own.


@dataclass(frozen=True)
class Draft:
    """A request that has been checked against its file. Nothing is translated or stored yet."""

    request: StudyRequest
    source: str
    target: str
    file: SentenceFile
    systems: dict[str, System | str]  # By name: how to translate, or the column to take.


@dataclass(frozen=True)
class Created:
    summary: Summary
    notes: list[str]


def read_for(request: StudyRequest, upload: Upload) -> SentenceFile:
    source, target = parse_language(request.source), parse_language(request.target)
    if base_language(source) == base_language(target):
        raise InputError(f"Source and target are both {language_name(base_language(source))}. Choose another target.")
    file = read_sentences(upload, source, target, request.source_column, request.reference_column)
    file.texts(file.source_column)
    return file


def draft_study(translator: Translator, store: StudyStore, request: StudyRequest, upload: Upload) -> Draft:
    store.check_is_free(request.name)
    file = read_for(request, upload)
    systems: dict[str, System | str] = {}
    for given in request.systems:
        name, system = _system(translator, file, given.strip(), parse_language(request.via or DEFAULT_BRIDGE))
        if systems.setdefault(name, system) != system:
            systems[COLUMN + name if isinstance(system, str) else f"{name} (translated here)"] = system
    if not 2 <= len(systems) <= MOST_SYSTEMS:
        raise InputError(f"A study compares 2 to {MOST_SYSTEMS} different systems, and this has {len(systems)}.")
    if len(file.table.rows) * len(systems) * (len(systems) - 1) // 2 > MOST_COMPARISONS:
        raise InputError(f"These make over {MOST_COMPARISONS:,} comparisons. Use fewer sentences or systems.")
    for column in (system for system in systems.values() if isinstance(system, str)):
        file.texts(column)
    return Draft(request, parse_language(request.source), parse_language(request.target), file, systems)


def create_study(
    translator: Translator,
    store: StudyStore,
    draft: Draft,
    report: Report = silent,
    cancellation: Cancellation | None = None,
) -> Created:
    file, request = draft.file, draft.request
    sources = file.texts(file.source_column)
    references = file.texts(file.reference_column, may_be_empty=True) if file.reference_column else [""] * len(sources)
    outputs = _outputs(translator, draft, sources, report, cancellation)
    items = [
        Item(
            f"s{index + 1:05d}-{fingerprint(draft.source, draft.target, source)[:8]}",
            draft.source,
            draft.target,
            source,
            reference,
            {name: made.texts[index] for name, made in outputs.items()},
        )
        for index, (source, reference) in enumerate(zip(sources, references, strict=True))
    ]
    same = [is_identical for item in items for *_, is_identical in item.comparisons()]
    if all(same):
        raise InputError(f"{' and '.join(outputs)} give the same text for every sentence, so there is nothing to rate.")
    made_by = {name: made.made_by for name, made in outputs.items()}
    summary = store.create(Contents(Study(request.name, "own", request.design, made_by), items))

    notes = describe_file(translator, file, draft.source)
    if unused := [column for column in file.other_columns if column not in draft.systems.values()]:
        notes.append(f"Not used: the column(s) {', '.join(unused)}. To compare one, name it as a system.")
    if any(same):
        notes.append(f"In {sum(same):,} of {len(same):,} comparisons the outputs are the same. They count as ties.")
    notes += dict.fromkeys(warning for made in made_by.values() for warning in made.get("warnings", ()))
    return Created(summary, notes)


def describe_file(translator: Translator, file: SentenceFile, source: str) -> list[str]:
    """How the file was read, so that a misreading shows before anyone rates."""
    sources, notes = file.texts(file.source_column), list(file.table.notes)
    columns = f" from the column {file.source_column!r}" if len(file.table.columns) > 1 else ""
    references = f", with references from {file.reference_column!r}" if file.reference_column else ""
    notes.append(f"Read {len(sources):,} sentences{columns}{references}.")
    found = translator.detect("\n".join(sources[:50]))
    if found.is_sure and found.language and base_language(found.language) != base_language(source):
        notes.append(f"The sentences look like {language_name(found.language)}, not {language_name(source)}.")
    return notes


def _system(translator: Translator, file: SentenceFile, given: str, via: str) -> tuple[str, System | str]:
    columns = {plain_name(name): name for name in file.table.columns if name != file.source_column}
    column = columns.get(plain_name(given.removeprefix(COLUMN)))
    try:
        name, choice = _route(translator, given.removeprefix("model:"), via)
    except InputError as error:
        if column:
            return column, column
        others = f" The file's other columns are {', '.join(columns.values())}." if columns else ""
        raise InputError(f"{given[:80]!r} is not a route, a column or a model. {error}{others}") from None
    if column and not given.startswith("model:"):
        raise InputError(f"{given!r} is also a column of {file.name}. Write {COLUMN}{given} or model:{given}.")
    return name, choice


def _route(translator: Translator, given: str, via: str) -> tuple[str, System]:
    if given.lower().startswith(VIA):
        given, via = "bridged", parse_language(given[len(VIA) :])
    if route := usual_routes(via).get(given.lower()):
        return system_name(*route.via), route
    if given.lower() == RECOMMENDED:
        return RECOMMENDED, Recommended(via)
    cards = tuple(translator.models.any_card(name) for name in given.split(","))
    return " + ".join(card.name for card in cards), RouteRequest((via,) if len(cards) > 1 else (), cards)


def _outputs(
    translator: Translator, draft: Draft, sources: list[str], report: Report, cancellation: Cancellation | None
) -> dict[str, Outputs]:
    systems = draft.systems.values()
    rivals = [
        route for system in systems if isinstance(system, Recommended) for route in usual_routes(system.via).values()
    ]
    names = {system: name for name, system in draft.systems.items() if isinstance(system, RouteRequest)}
    names |= {route: system_name(*route.via) for route in rivals}
    routes, among = {name: route for route, name in names.items()}, [names[route] for route in rivals]
    try:
        pair = draft.source, draft.target
        made = (
            translate_all(translator, sources, pair, routes, report, cancellation, recommends_among=among)
            if routes
            else {}
        )
    except NoRouteError as error:
        raise NoRouteError(f"{error} In that route's place, name a bridge, a model or a column as a system.") from None

    def outputs(system: System | str) -> Outputs:
        if isinstance(system, str):
            return Outputs(draft.file.texts(system), {"file": draft.file.name, "column": system})
        return made[RECOMMENDED if isinstance(system, Recommended) else names[system]]

    return {name: outputs(system) for name, system in draft.systems.items()}
