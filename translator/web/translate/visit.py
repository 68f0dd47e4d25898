"""What the browser sends with each request, and the columns that this makes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, NonNegativeInt, TypeAdapter, ValidationError

from translator.comparison import DEFAULT_BRIDGE, RouteName, route_title, usual_routes
from translator.errors import InputError, UnknownLanguageError
from translator.formats import Format
from translator.languages import parse_language
from translator.results import Translation
from translator.routing.routes import Leg, legs
from translator.service import Translator
from translator.translation.events import RouteState
from translator.translation.formality import Formality
from translator.translation.request import RouteRequest
from translator.translation.source import AUTOMATIC, SourceText

DETECT, SECOND = "auto", "second"


class OpenFile(BaseModel):
    key: str
    page: NonNegativeInt = 0
    columns: list[str] = []
    is_cancelled: bool = False


class Visit(BaseModel):
    """`static/visit.js` keeps it."""

    number: int = 0  # Of the request, since requests can arrive in any order.
    is_typed: bool = False  # Sent by a pause in typing, not by the person.
    text: str = ""
    format: Format = "text"
    file: OpenFile | None = None  # It takes the place of the text.
    source: str = DETECT
    target: str = "fr"
    via: str = DEFAULT_BRIDGE
    detour: str | None = None  # The bridge for pairs that have `via` at one end.
    models: dict[str, str | None] = {}  # By `model_key`.
    linked_models: str | None = None  # A link's, until the source is known and they can go into `models`.
    blind: bool = False
    glossary: dict[str, str] = {}
    memory: list[dict[str, str]] = []  # Each is a sentence and its translation, by language.
    formality: Formality = "auto"

    def unaided(self) -> None:
        """A vote is about the models alone."""
        self.glossary, self.memory, self.formality = {}, [], "off"

    def settle_languages(self) -> list[str]:
        """A link may give names, or nonsense. Returns what was wrong."""
        problems = []
        for name in ("source", "target", "via", "detour"):
            given, language = getattr(self, name) or "", Visit.model_fields[name].default
            try:
                language = language if given.lower() in AUTOMATIC else parse_language(given)
            except UnknownLanguageError as error:
                problems.append(str(error))
            setattr(self, name, language)
        return problems

    def bridge(self, text: SourceText) -> str:
        fitting = (via for via in (self.via, self.detour) if via and legs(text.language, text.target, [via]))
        return next(fitting, DEFAULT_BRIDGE)


class LinkedRoute(BaseModel):
    kind: RouteName
    models: list[str | None] = []


LINKED_MODELS = TypeAdapter(dict[RouteName, LinkedRoute])  # By column.


@dataclass
class Column:
    slot: str  # Its place on the page.
    role: str  # The same, or `SECOND` where it runs the other place's route with another model.
    route: RouteRequest
    legs: list[Leg]
    notices: list[str] = field(default_factory=list)
    state: RouteState = field(default_factory=lambda: RouteState(""))

    @property
    def title(self) -> str:
        return "Second model" if self.role == SECOND else route_title(*self.route.via)

    @property
    def translation(self) -> Translation | None:
        return next(iter(self.state.translations), None)

    @property
    def is_working(self) -> bool:
        return not (self.translation or self.state.error)


def model_key(role: str, leg: Leg) -> str:
    """A choice holds wherever its column has that step."""
    return f"{role}:{leg[0]}>{leg[1]}"


def linked_choices(visit: Visit, text: SourceText) -> dict[str, str | None]:
    try:
        linked = LINKED_MODELS.validate_json(visit.linked_models or "{}")
    except ValidationError:
        raise InputError("The link's choice of models is cut short or damaged, so the usual ones serve.") from None
    routes = usual_routes(visit.bridge(text))
    return {
        model_key(slot if route.kind == slot else SECOND, leg): name
        for slot, route in linked.items()
        for leg, name in zip(routes[route.kind].legs(text.language, text.target), route.models, strict=False)
    }


def build_columns(translator: Translator, text: SourceText, via: str, models: Mapping[str, str | None]) -> list[Column]:
    def column(slot: str, role: str, route: RouteRequest) -> Column:
        built, cards = Column(slot, role, route, route.legs(text.language, text.target)), []
        for leg in built.legs:
            try:
                cards.append(translator.models.card(name) if (name := models.get(model_key(role, leg))) else None)
            except InputError as error:
                cards.append(None)
                built.notices.append(f"{error} The usual model serves in its place.")
        built.route = RouteRequest(route.via, tuple(cards))
        return built

    routes, existing = usual_routes(via), translator.route(text.language, text.target, via=via)
    columns = [column(slot, slot, route) for slot, route in routes.items()]
    for index, (own, other) in enumerate(zip(columns, columns[::-1], strict=True)):
        second = column(own.slot, SECOND, routes[other.slot])
        if not getattr(existing, own.slot) and not any(own.route.models) and any(second.route.models):
            columns[index] = second
    return columns


def link_to(text: SourceText, via: str, columns: list[Column]) -> dict[str, Any]:
    chosen = {
        column.slot: LinkedRoute(
            kind="bridged" if column.route.via else "direct",
            models=[card.id if card else None for card in column.route.models],
        )
        for column in columns
        if any(column.route.models)
    }
    link = {"from": text.language, "to": text.target, "via": via != DEFAULT_BRIDGE and via}
    link["models"] = bool(chosen) and LINKED_MODELS.dump_json(chosen).decode()  # type: ignore[arg-type]
    return {name: value for name, value in link.items() if value}
