"""Ranks the models that serve a pair. Pure: it knows nothing of disks or the hub."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import groupby

from translator.languages import base_language
from translator.routing.cards import ModelCard
from translator.routing.catalogue import Catalogue
from translator.routing.routes import Route, Step, legs

_FAMILY_RANKS = {"marian": 0, "bert": 0, "m2m100": 1}


class Router:
    def __init__(
        self,
        cards: Collection[ModelCard],
        catalogue: Catalogue,
        *,
        big_first: bool = False,
        defaults: Collection[str] = (),
    ) -> None:
        """`defaults` are the ids of models that the user put before all others."""
        self.cards, self._catalogue = cards, catalogue
        self._sizes = ("big", "base", "tiny") if big_first else ("base", "big", "tiny")
        self._defaults = defaults
        self._by_source: dict[str, list[ModelCard]] = defaultdict(list)
        self._targets: set[str] = set()
        for card in cards:
            for language in card.sources:
                self._by_source[language].append(card)
            self._targets |= card.targets
        self._ranked = lru_cache(maxsize=256)(self._rank)  # One request needs the same ranking a dozen times.

    def candidates(self, source: str, target: str) -> list[Step]:
        """Every model that serves the pair in one step, the best first."""
        return list(self._ranked(source, target))

    def _rank(self, source: str, target: str) -> list[Step]:
        cards = [card for card in self._reading(source) if card.translates(source, target)]
        cards.sort(
            key=lambda card: (self._precedence(card, source, target), len(card.sources) + len(card.targets), card.id)
        )
        return [
            Step(card, source, target)
            for _, equals in groupby(cards, key=lambda card: self._precedence(card, source, target))
            for card in self._by_score(list(equals), source, target)
        ]

    def route(self, source: str, target: str, via: Sequence[str] = ()) -> Route | None:
        ranked = [self.candidates(*leg) for leg in legs(source, target, via)]
        return Route(tuple(steps[0] for steps in ranked)) if ranked and all(ranked) else None

    def sources(self) -> set[str]:
        return set(self._by_source)

    def targets(self, source: str | None = None, via: str | None = None) -> set[str]:
        """The languages that are reached from `source`, directly or through `via`; or from any language."""
        if source is None:
            return set(self._targets)
        direct = self._direct_targets(source)
        bridged = self._direct_targets(via) if via and base_language(via) in direct else set()
        return (direct | bridged) - {base_language(source)}

    def _reading(self, source: str) -> list[ModelCard]:
        return self._by_source.get(base_language(source), [])

    def _direct_targets(self, source: str) -> set[str]:
        return set().union(*(card.targets_from(source) for card in self._reading(source)))

    def _precedence(self, card: ModelCard, source: str, target: str) -> tuple[int, ...]:
        return (
            card.id not in self._defaults,
            card.origin == "own",
            card.weakness_for(source, target) is not None,
            _FAMILY_RANKS.get(card.family, len(_FAMILY_RANKS)),
            not card.writes_variety(target),
            self._sizes.index(card.size),
            card.is_group,
        )

    def _by_score(self, narrowest_first: list[ModelCard], source: str, target: str) -> list[ModelCard]:
        """Scores compare only on a shared test set, which is no total order: take the narrowest unbeaten model."""
        chrf = {
            card.id: {name: s.chrf for name, s in self._catalogue.scores(card.id, source, target).items() if s.chrf}
            for card in narrowest_first
        }

        def beats(one: ModelCard, other: ModelCard) -> bool:
            ours, theirs = chrf[one.id], chrf[other.id]
            return round(sum(ours[name] - theirs[name] for name in ours if name in theirs), 3) > 0

        ranked, rest = [], list(narrowest_first)
        while rest:
            unbeaten = (card for card in rest if not any(beats(other, card) for other in rest))
            ranked.append(next(unbeaten, rest[0]))
            rest.remove(ranked[-1])
        return ranked
