"""From a file of sentences to a frozen study."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from translator.errors import InputError, NoRouteError
from translator.evaluation.files.sentences import SentenceFile, read_sentences
from translator.evaluation.files.tables import plain_name
from translator.evaluation.files.uploads import Upload
from translator.evaluation.outputs import Outputs, Recommended, System, routes_of, translate_all
from translator.evaluation.records import Contents, Design, Item, Study, fingerprint
from translator.evaluation.studies.store import StudyStore, Summary
from translator.languages import base_language, language_name, parse_language
from translator.planning import RouteChoice
from translator.progress import Report, silent
from translator.routing.routes import RECOMMENDED, ROUTE_KINDS
from translator.service import Translator

MOST_SYSTEMS, MOST_COMPARISONS = 20, 1_000_000
COLUMN = "column:"


@dataclass(frozen=True)
class Request:
    name: str
    source: str
    target: str
    systems: Sequence[str] = ROUTE_KINDS  # A route, a model, two models with a comma between, or a column.
    source_column: str | None = None
    reference_column: str | None = None
    design: Design = field(default_factory=Design)


@dataclass(frozen=True)
class Draft:
    """A request that has been checked against its file. Nothing is translated or stored yet."""

    request: Request
    source: str
    target: str
    file: SentenceFile
    systems: dict[str, System | str]  # By name: how to translate, or the column to take.


@dataclass(frozen=True)
class Created:
    summary: Summary
    notes: list[str]


def read_for(request: Request, upload: Upload) -> SentenceFile:
    source, target = parse_language(request.source), parse_language(request.target)
    if base_language(source) == base_language(target):
        raise InputError(f"Source and target are both {language_name(base_language(source))}. Choose another target.")
    file = read_sentences(upload, source, target, request.source_column, request.reference_column)
    file.texts(file.source_column)
    return file


def draft_study(translator: Translator, store: StudyStore, request: Request, upload: Upload) -> Draft:
    store.check_is_free(request.name)
    file = read_for(request, upload)
    systems: dict[str, System | str] = {}
    for given in request.systems:
        name, system = _system(translator, file, given.strip())
        if systems.setdefault(name, system) != system:
            systems[COLUMN + name if isinstance(system, str) else f"{name} (translated here)"] = system
    if not 2 <= len(systems) <= MOST_SYSTEMS:
        raise InputError(f"A study compares 2 to {MOST_SYSTEMS} different systems, and this has {len(systems)}.")
    if len(file.table.rows) * len(systems) * (len(systems) - 1) // 2 > MOST_COMPARISONS:
        raise InputError(f"These make over {MOST_COMPARISONS:,} comparisons. Use fewer sentences or systems.")
    for column in (system for system in systems.values() if isinstance(system, str)):
        file.texts(column)
    return Draft(request, parse_language(request.source), parse_language(request.target), file, systems)


def create_study(translator: Translator, store: StudyStore, draft: Draft, report: Report = silent) -> Created:
    file, request = draft.file, draft.request
    sources = file.texts(file.source_column)
    references = file.texts(file.reference_column, may_be_empty=True) if file.reference_column else [""] * len(sources)
    outputs = _outputs(translator, draft, sources, report)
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


def _system(translator: Translator, file: SentenceFile, given: str) -> tuple[str, System | str]:
    columns = {plain_name(name): name for name in file.table.columns if name != file.source_column}
    column = columns.get(plain_name(given.removeprefix(COLUMN)))
    try:
        name, choice = _route(translator, given.removeprefix("model:"))
    except InputError as error:
        if column:
            return column, column
        others = f" The file's other columns are {', '.join(columns.values())}." if columns else ""
        raise InputError(f"{given[:80]!r} is not a route, a column or a model. {error}{others}") from None
    if column and not given.startswith("model:"):
        raise InputError(f"{given!r} is also a column of {file.name}. Write {COLUMN}{given} or model:{given}.")
    return name, choice


def _route(translator: Translator, given: str) -> tuple[str, System]:
    if kind := next((kind for kind in ROUTE_KINDS if kind == given.lower()), None):
        return kind, RouteChoice(kind)
    if given.lower() == RECOMMENDED:
        return RECOMMENDED, Recommended()
    cards = [translator.library.any_card(name) for name in given.split(",")]
    choice = RouteChoice("direct" if len(cards) == 1 else "bridged", tuple(card.id for card in cards))
    return " + ".join(card.name for card in cards), choice


def _outputs(translator: Translator, draft: Draft, sources: list[str], report: Report) -> dict[str, Outputs]:
    choices = {name: system for name, system in draft.systems.items() if not isinstance(system, str)}
    translated = {}
    if choices:
        routes = [(name, choice) for name, system in choices.items() for choice in routes_of(system)]
        plan = translator.planner.plan(draft.source, draft.target, [choice for _, choice in routes], for_owner=True)
        for name, choice in routes:  # So that a missing route is refused before any work.
            try:
                plan.resolve(choice)
            except NoRouteError as error:
                raise NoRouteError(f"{error} In place of {name}, name a model or a column as a system.") from None
        translated = dict(
            zip(choices, translate_all(translator, plan, list(choices.values()), sources, report), strict=True)
        )

    def uploaded(column: str) -> Outputs:
        return Outputs(draft.file.texts(column), {"file": draft.file.name, "column": column})

    return {
        name: uploaded(system) if isinstance(system, str) else translated[name]
        for name, system in draft.systems.items()
    }
