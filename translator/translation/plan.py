"""Which models may serve a request, in tiers. Nothing here touches the disk or the network."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from translator.languages import base_language, language_name
from translator.models.library import Library
from translator.routing.coverage import Coverage
from translator.routing.router import Router
from translator.translation.request import RouteRequest


@dataclass(frozen=True)
class Plan:
    """The first tier whose models can be had serves all the routes, so the starter never faces OPUS-MT unasked."""

    source: str
    target: str
    routes: Collection[RouteRequest]
    tiers: list[Router]  # Those that have some route, or else the first.
    why_unreachable: str | None
    starter_tier: Router | None  # None where the settings rule the starter out.


class Planner:
    def __init__(self, library: Library) -> None:
        cards, catalogue, settings, defaults = library.cards, library.catalogue, library.settings, library.defaults
        self._is_starter_only = settings.model_source == "starter"

        def tier(*origins: str, with_defaults: bool = True, opus_mt_only: bool = False) -> Router:
            first = {name for name in defaults if cards[name].origin != "catalogue" or "catalogue" in origins}
            first = first if with_defaults else set()
            members = [card for card in cards.values() if card.origin in origins]
            if opus_mt_only:
                members = [card for card in members if card.origin != "catalogue" or card.id in catalogue.models]
            members += [cards[name] for name in first - {card.id for card in members}]
            return Router(members, catalogue, big_first=settings.quality == "best", defaults=first)

        hub, starter = tier("catalogue"), tier("starter", with_defaults=self._is_starter_only)
        self._own = tier("catalogue", "own", opus_mt_only=True)
        self._opus_mt = cache(lambda: tier("catalogue", opus_mt_only=True))
        self._has_own = any(card.origin == "own" for card in cards.values())
        self._starter = None if settings.model_source == "hub" else starter
        self._full = [hub, self._own]
        self._tiers = {
            "auto": [hub, starter, self._own],
            "hub": self._full,
            "starter": [starter, tier("starter", "own")],
        }[settings.model_source]
        self.coverage = Coverage(self._tiers, catalogue, library.unsuitable)

    def plan(self, source: str, target: str, routes: Collection[RouteRequest], *, full_models: bool = False) -> Plan:
        """`full_models` leaves the starter out, whatever the settings."""

        def has_a_route(tier: Router) -> bool:
            return any(tier.route(source, target, route.via) for route in routes)

        tiers = self._full if full_models else self._tiers
        if self._has_own and not has_a_route(self._opus_mt()):  # Then they come before the hub's other families.
            tiers = sorted(tiers, key=lambda tier: tier is not self._own)
        reaching = list(filter(has_a_route, tiers))
        is_reached = reaching or any(any(route.models) for route in routes)
        why_not = None if is_reached else self._why_unreachable(source, target, routes)
        return Plan(source, target, routes, reaching or tiers[:1], why_not, self._starter)

    def _why_unreachable(self, source: str, target: str, routes: Collection[RouteRequest]) -> str:
        if base_language(source) == base_language(target):
            return f"Source and target are both {language_name(base_language(source))}. Choose another target."
        if base_language(source) not in self.coverage.sources():
            cause = f"No available model translates from {language_name(source)}."
        elif base_language(target) not in self.coverage.targets():
            cause = f"No available model translates into {language_name(target)}."
        else:
            bridges = {language_name(via) for route in routes if route.legs(source, target) for via in route.via}
            even = f", even through {' or '.join(sorted(bridges))}" if bridges else ""
            cause = f"No model translates {language_name(source)} into {language_name(target)}{even}."
        if self._is_starter_only:
            return f"{cause} Only the starter model is in use; unset TRANSLATOR_MODEL_SOURCE to use OPUS-MT."
        return f"{cause} Choose another language, or put a model of your own in TRANSLATOR_MODELS."
