"""Which languages can stand between a source and a target, and which of them to suggest."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from translator.languages import base_language
from translator.routing.cards import ModelCard

# OPUS-MT names a model for a language family by that family's ISO 639-5 code, as in opus-mt-en-gmw.
_INTO_A_FAMILY = re.compile(r"opus-mt-en-[a-z]{3}")


def bridge_languages(cards: Collection[ModelCard], source: str, target: str) -> set[str]:
    """Those that some model writes from the source, and some model translates into the target."""
    source, target = base_language(source), base_language(target)
    reached = {language for card in cards for language in card.targets_from(source)}
    writers = [card for card in cards if target in card.targets]
    onward = {language for card in writers for language in card.sources & reached if card.translates(language, target)}
    return onward - {source, target}


def by_kinship(languages: Iterable[str], relative: str, catalogue: Collection[ModelCard]) -> list[str]:
    """Those that share the smallest family with `relative` first; among equals, those with the most models."""
    families = [
        card.targets
        for card in catalogue
        if base_language(relative) in card.targets and _INTO_A_FAMILY.fullmatch(card.name) and not card.weakness
    ]
    models = Counter(language for card in catalogue if not card.is_group for language in card.sources | card.targets)

    def distance(language: str) -> tuple[float, int, str]:
        sizes = [len(family) for family in families if language in family]
        return min(sizes, default=float("inf")), -models[language], language

    return sorted(languages, key=distance)
