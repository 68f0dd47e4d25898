"""What a study compares: routes and models that translate here, columns of its file, and files of output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from translator.cancellation import Cancellation
from translator.comparison import system_name, usual_routes
from translator.errors import InputError, NoRouteError
from translator.evaluation.files.system_outputs import OutputFile
from translator.evaluation.outputs import Outputs, translate_all
from translator.evaluation.studies.parts import Part
from translator.languages import parse_language
from translator.progress import Report
from translator.service import Translator
from translator.tables.reading import plain_name
from translator.translation.request import RouteRequest
from translator.translation.run import RECOMMENDED

COLUMN, VIA = "column:", "via:"


@dataclass(frozen=True)
class Recommended:
    via: str


System = RouteRequest | Recommended | Outputs  # How to translate, or what was given.


def choose_systems(
    translator: Translator, part: Part, names: Sequence[str], files: Sequence[OutputFile], via: str
) -> dict[str, System]:
    """Each name is a route, via:LANGUAGE, a model, two models with a comma between, or a column."""
    named = [_system(translator, part, name.strip(), via) for name in names]
    named += [(file.system, file.outputs(part.is_used)) for file in files if file.pair == part.pair]
    systems: dict[str, System] = {}
    for name, system in named:
        if systems.setdefault(name, system) != system:
            kind = ("column" if "column" in system.made_by else "file") if isinstance(system, Outputs) else None
            systems[f"{kind}:{name}" if kind else f"{name} (translated here)"] = system
    return systems


def lacking(part: Part, parts: Sequence[Part], names: Sequence[str]) -> list[str]:
    """Those of the names that are columns of other pairs only."""
    columns = {name: name.strip().removeprefix(COLUMN) for name in names}
    return [n for n, own in columns.items() if not part.find_column(own) and any(p.find_column(own) for p in parts)]


def serves(translator: Translator, part: Part, system: System) -> bool:
    """Whether it has anything for this pair."""
    if isinstance(system, Outputs):
        return True
    if isinstance(system, Recommended):
        return all(serves(translator, part, route) for route in usual_routes(system.via).values())
    if system.models:
        legs = system.legs(*part.pair)
        return bool(legs) and all(
            not card or card.translates(*leg) for card, leg in zip(system.models, legs, strict=True)
        )
    routes = translator.route(*part.pair, via=next(iter(system.via), None))
    return bool(routes.bridged if system.via else routes.direct)


def outputs_of(
    translator: Translator, part: Part, systems: Mapping[str, System], report: Report, cancellation: Cancellation | None
) -> dict[str, Outputs]:
    recommended = [system for system in systems.values() if isinstance(system, Recommended)]
    rivals = [route for system in recommended for route in usual_routes(system.via).values()]
    names = {system: name for name, system in systems.items() if isinstance(system, RouteRequest)}
    names |= {route: system_name(*route.via) for route in rivals}
    routes, among, made = {name: route for route, name in names.items()}, [names[route] for route in rivals], {}
    if routes:
        sources = part.file.texts(part.file.source_column)
        try:
            made = translate_all(translator, sources, part.pair, routes, report, cancellation, recommends_among=among)
        except NoRouteError as error:
            raise NoRouteError(
                f"{error} In that route's place, name a bridge, a model or a column as a system."
            ) from None

    def outputs(system: System) -> Outputs:
        if isinstance(system, Outputs):
            return system
        return made[RECOMMENDED if isinstance(system, Recommended) else names[system]]

    return {name: outputs(system) for name, system in systems.items()}


def _system(translator: Translator, part: Part, given: str, via: str) -> tuple[str, System]:
    file, wanted = part.file, plain_name(given.removeprefix(COLUMN))
    column, columns = part.find_column(wanted), [name for name in file.table.columns if name != file.source_column]
    try:
        name, choice = _route(translator, given.removeprefix("model:"), via)
    except InputError as error:
        if column:
            name = column if plain_name(column) == wanted else wanted
            return name, Outputs(file.texts(column), {"file": file.name, "column": column})
        others = f" The file's other columns are {', '.join(columns)}." if columns else ""
        raise InputError(f"{given[:80]!r} is not a route, a column, a file or a model. {error}{others}") from None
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
