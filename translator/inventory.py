"""What a translator has to offer, languages and models, and the keeping of those models on disk."""

import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from translator.errors import NoRouteError, TranslatorError
from translator.languages import ENGLISH, VARIETIES, writers_of
from translator.models.families import FAMILIES
from translator.models.library import Library
from translator.progress import Progress, Report
from translator.routing.bridges import bridge_languages, by_kinship
from translator.routing.cards import ModelCard
from translator.routing.catalogue import Score
from translator.routing.routes import Step
from translator.translation.availability import Availability, AvailableRoute
from translator.translation.plan import Planner
from translator.translation.request import RouteRequest

_COMMON_FROM = ((10, 300_000), (1, 35_000_000))  # Enough models and enough writers, in either proportion.


@dataclass(frozen=True)
class Holding:
    model: str
    sources: list[str]
    targets: list[str]
    state: str
    bytes: int


class Inventory:
    def __init__(self, library: Library, planner: Planner) -> None:
        self._library = library
        self.sources, self.targets, self._planner = planner.sources, planner.targets, planner
        self.card, self.any_card, self.unlisted_cards = library.card, library.any_card, library.unlisted_cards
        self.is_on_disk, self.checksum, self.remove = library.is_on_disk, library.checksum, library.remove
        self.bridges = lru_cache(256)(self._bridges)
        self.cards, self.unused_folders = library.cards.values(), library.local.problems

    def languages(self) -> set[str]:
        """Of every model, in use or not."""
        return {language for card in self.cards for language in card.sources | card.targets}

    @cached_property
    def common_languages(self) -> set[str]:
        """Most of the other thousand have only a catch-all model."""
        models = Counter(
            language for card in self.cards if not card.weakness for language in card.sources | card.targets
        )
        return {
            language
            for language, count in models.items()
            if len(language) == 2
            and any(count >= enough and writers_of(language) >= many for enough, many in _COMMON_FROM)
        }

    @cached_property
    def varieties(self) -> list[str]:
        return [
            tag for tag in VARIETIES if any(step.card.writes_variety(tag) for step in self.candidates(ENGLISH, tag))
        ]

    def candidates(self, source: str, target: str) -> list[Step]:
        """Every model that can be chosen for a step, the best first."""
        steps = dict.fromkeys(step for tier in self._planner.tiers for step in tier.candidates(source, target))
        return [step for step in steps if (step.model, step.token) not in self._library.unsuitable]

    def _bridges(self, source: str, target: str, relative: str, beside: ModelCard | None) -> list[str]:
        """Common languages that can be the bridge, the closest to `relative` first.

        Those that the family of the model `beside` serves come before the rest: where it can be had, so can they.
        """
        is_starter = beside.origin == "starter" if beside else self._library.settings.model_source == "starter"
        cards = [card for card in self.cards if (card.origin == "starter") == is_starter and not card.weakness]
        languages = bridge_languages(cards, source, target) & self.common_languages
        alike = bridge_languages([card for card in cards if beside and card.family == beside.family], source, target)
        ranked = by_kinship(languages, relative, self._library.catalogue.models.values())
        return sorted(ranked, key=lambda language: language not in alike)

    def published_score(self, step: Step) -> Score | None:
        return self._library.catalogue.headline_score(step.model, step.source, step.target)

    def holdings(self, cards: Collection[ModelCard]) -> Iterator[Holding]:
        entries = self._library.store.entries()
        for card in cards:
            copies = [entry for entry in entries if entry.model == card.id]
            if card.id in self._library.local.folders:
                state = "packaged" if card.origin == "starter" else "your folder"
            elif copies:
                state = "kept" if any(entry.is_kept for entry in copies) else "on demand"
            else:
                state = "on disk" if self.is_on_disk(card) else "not downloaded"
            yield Holding(card.id, sorted(card.sources), sorted(card.targets), state, sum(copy.size for copy in copies))

    def keep(self, card: ModelCard, report: Report) -> None:
        """Gets a model ready for use without a network, whatever the disk budget."""
        self._library.prepare(card, report, keep=True)

    def keep_routes(
        self, source: str, target: str, routes: Collection[RouteRequest], report: Report
    ) -> Iterator[AvailableRoute | TranslatorError]:
        """Keeps the models that translating would end up with, other than the starter."""
        availability = Availability(self._planner.plan(source, target, routes, full_models=True), self._library)
        for route in routes:
            try:
                yield availability.fetch(route, lambda _, s: self._library.prepare(s.card, report, step=s, keep=True))[
                    0
                ]
            except NoRouteError:
                continue
            except TranslatorError as error:
                yield error

    def copy_checkpoint(self, card: ModelCard, output: Path, report: Report) -> None:
        family = FAMILIES[card.family]
        with self._library.checkpoint(card, report, family.check) as folder:
            for path in [*family.files(folder), *folder.glob("generation_config.json")]:
                shutil.copyfile(path, output / path.name)

    def observe_downloads(self, observer: Callable[[str, Progress], None]) -> None:
        self._library.observer = observer

    def limit_downloads(self, refuse: Callable[[], None]) -> None:
        """`refuse` is called before each download, and raises to prevent it."""
        self._library.before_download = refuse
