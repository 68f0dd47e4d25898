"""What there is to choose from: languages, the models for a step, and bridges."""

import re
from collections import Counter
from collections.abc import Collection, Container, Sequence
from functools import cached_property, lru_cache

from translator.languages import ENGLISH, VARIETIES, base_language, writers_of
from translator.routing.cards import ModelCard
from translator.routing.catalogue import Catalogue
from translator.routing.router import Router
from translator.routing.routes import Step

_COMMON_FROM = ((10, 300_000), (1, 35_000_000))  # Enough models and enough writers, in either proportion.
# OPUS-MT names a model for a language family by that family's ISO 639-5 code, as in opus-mt-en-gmw.
_INTO_A_FAMILY = re.compile(r"opus-mt-en-[a-z]{3}")


class Coverage:
    def __init__(
        self, routers: Sequence[Router], catalogue: Catalogue, unsuitable: Container[tuple[str, str | None]]
    ) -> None:
        """`unsuitable` has the models, each with a token, that were found to lack it."""
        self._routers, self._catalogue, self._unsuitable = routers, catalogue, unsuitable
        self.cards = {card for router in routers for card in router.cards}
        self._sound = [card for card in self.cards if not card.weakness]
        self.bridges, self.published_score = lru_cache(256)(self._bridges), catalogue.headline_score

    def limited_to(self, cards: Container[ModelCard]) -> "Coverage":
        """What these models reach. The tiers stay apart, since no route takes its steps from two."""
        routers = [Router([card for card in tier.cards if card in cards], self._catalogue) for tier in self._routers]
        return Coverage(routers, self._catalogue, self._unsuitable)

    def sources(self) -> set[str]:
        return {language for router in self._routers for language in router.sources()}

    def targets(self, source: str | None = None, via: str | None = None) -> set[str]:
        return {language for router in self._routers for language in router.targets(source, via)}

    @cached_property
    def common_languages(self) -> set[str]:
        """Most of the other thousand have only a catch-all model."""
        cards = {*self._sound, *(card for card in self._catalogue.models.values() if not card.weakness)}
        models = Counter(language for card in cards for language in card.sources | card.targets)
        return {
            language
            for language, count in models.items()
            if len(language) == 2
            and any(count >= enough and writers_of(language) >= many for enough, many in _COMMON_FROM)
        }

    @cached_property
    def varieties(self) -> list[str]:
        return [tag for tag in VARIETIES if any(s.card.writes_variety(tag) for s in self.candidates(ENGLISH, tag))]

    def candidates(self, source: str, target: str) -> list[Step]:
        """Every model that can be chosen for a step, the best first."""
        steps = dict.fromkeys(step for router in self._routers for step in router.candidates(source, target))
        return [step for step in steps if (step.model, step.token) not in self._unsuitable]

    def _bridges(self, source: str, target: str, relative: str, beside: ModelCard | None) -> list[str]:
        """Common languages that can be the bridge: those in the smallest family with `relative` first.

        `beside` is a model in use. Bridges that its family serves come before all, since the hub gives those.
        """
        cards = [c for c in self._sound if not beside or (c.origin == "starter") == (beside.origin == "starter")]
        alike = _between([card for card in cards if beside and card.family == beside.family], source, target)
        listed = [card for card in self._catalogue.models.values() if not card.weakness]
        families = [
            c.targets for c in listed if base_language(relative) in c.targets and _INTO_A_FAMILY.fullmatch(c.name)
        ]
        models = Counter(language for card in listed if not card.is_group for language in card.sources | card.targets)

        def distance(language: str) -> tuple[bool, float, int, str]:
            family = min((len(family) for family in families if language in family), default=float("inf"))
            return language not in alike, family, -models[language], language

        return sorted(_between(cards, source, target) & self.common_languages, key=distance)


def _between(cards: Collection[ModelCard], source: str, target: str) -> set[str]:
    """The languages that some model writes from the source, and some model translates into the target."""
    source, target = base_language(source), base_language(target)
    reached = {language for card in cards for language in card.targets_from(source)}
    writers = [card for card in cards if target in card.targets]
    onward = {language for card in writers for language in card.sources & reached if card.translates(language, target)}
    return onward - {source, target}
