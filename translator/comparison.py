"""The pair of routes that people compare, and how a run's results become a `Comparison`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from translator.errors import InputError, NoRouteError
from translator.languages import ENGLISH, language_name, parse_language
from translator.results import Comparison, Later, Routes, Translation
from translator.routing.cards import ModelCard
from translator.translation.events import TextResult
from translator.translation.request import RouteRequest
from translator.translation.source import SourceText

RouteName = Literal["direct", "bridged"]
RouteOption = Literal["both", "direct", "bridged", "recommended"]
ROUTE_NAMES: tuple[RouteName, ...] = ("direct", "bridged")
DEFAULT_BRIDGE = ENGLISH


def usual_routes(via: str | None = None) -> dict[str, RouteRequest]:
    return {"direct": RouteRequest(), "bridged": RouteRequest((parse_language(via) if via else DEFAULT_BRIDGE,))}


def with_models(
    routes: dict[str, RouteRequest], models: Mapping[RouteName, Sequence[str | None]], find: Callable[[str], ModelCard]
) -> dict[str, RouteRequest]:
    if not models.keys() <= routes.keys() or any(isinstance(names, str) for names in models.values()):
        raise InputError('Give models as lists, one name a step: {"direct": [NAME], "bridged": [NAME, NAME]}.')
    cards = {route: tuple(find(name) if name else None for name in names) for route, names in models.items()}
    return routes | {route: replace(routes[route], models=own) for route, own in cards.items()}


def route_title(via: str | None = None) -> str:
    return f"Via {language_name(via)}" if via else "Direct"


def system_name(via: str | None = None) -> str:
    """What studies and votes call a route. Each bridge has its own name, so that their votes are never pooled."""
    return "direct" if not via else "bridged" if via == DEFAULT_BRIDGE else f"bridged via {via}"


def compared(result: TextResult, *, is_bridge_chosen: bool) -> Comparison:
    """Failures become notes. That a route does not exist is one only where the person chose the bridge."""
    text, recommended, verdict = result.source, result.recommended, result.verdict
    if not (recommended and verdict):
        error = min(result.errors.values(), key=lambda error: isinstance(error, NoRouteError))
        return Comparison(text.detection, text.target, text.text, notes=(*text.notes, str(error)), error=error)
    failures = (
        f"The {name} route failed. {error}"
        for name, error in result.errors.items()
        if not isinstance(error, NoRouteError) or (is_bridge_chosen and name == "bridged")
    )
    direct, bridged = map(result.translations.get, ROUTE_NAMES)
    best = (lambda: recommended().text) if direct and bridged else recommended().text
    judge = Later(lambda: tuple(map(verdict, range(len(text.sentences)))))
    return Comparison(text.detection, text.target, best, direct, bridged, (*text.notes, *failures), judge=judge)


def unchanged(text: SourceText, routes: Routes | None, route: RouteOption) -> Comparison:
    """With known languages and no words, the text itself is each route's result, in no steps."""
    direct = Translation(text.text, (), (), 0) if routes and routes.direct and route != "bridged" else None
    via = routes.bridged.via if routes and routes.bridged and route != "direct" else None
    bridged = Translation(text.text, (), (), 0, (), via, text.text) if via else None
    return Comparison(text.detection, text.target, text.text, direct, bridged, text.notes)
