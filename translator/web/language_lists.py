"""The entries of the two language lists."""

from collections import Counter
from collections.abc import Collection

from translator.languages import VARIETIES, base_language, language_name
from translator.service import Translator
from translator.web.board import DETECT

Choices = list[tuple[str, str]]
_WELL_SERVED_BY = 20  # Models of fair quality.


class LanguageLists:
    """Well-served languages come first: most of the other thousand have only a catch-all model."""

    def __init__(self, translator: Translator) -> None:
        self._planner = translator.planner
        cards = [card for card in translator.library.cards.values() if not card.weakness]
        self._models = Counter(language for card in cards for language in card.sources | card.targets)

    def sources(self, including: str = DETECT) -> Choices:
        return [("Detect", DETECT), *self._listed((self._planner.sources() | {including}) - {DETECT})]

    def targets(self, source: str, including: str) -> Choices:
        """What `source` reaches. The current target stays listed, so that the page can say why it fails."""
        reached = self._planner.targets(None if source == DETECT else source)
        varieties = {
            tag
            for tag in VARIETIES
            if base_language(tag) in reached
            and any(step.card.writes_variety(tag) for step in self._planner.candidates("en", tag))
        }
        return self._listed(reached | varieties | {including})

    def _listed(self, tags: Collection[str]) -> Choices:
        order = sorted(tags, key=lambda tag: (self._models[base_language(tag)] < _WELL_SERVED_BY, language_name(tag)))
        return [(language_name(tag), tag) for tag in order]
