"""The entries of the two language lists."""

from collections import Counter
from collections.abc import Collection

from translator.languages import ENGLISH, VARIETIES, base_language, language_name, native_name, other_names, writers_of
from translator.planning import Planner
from translator.service import Translator
from translator.web.visit import DETECT

Entry = tuple[str, str, str, bool, list[str]]  # Tag, name, native name, whether it is common, and other names.
_COMMON_FROM = ((10, 300_000), (1, 35_000_000))  # Enough models and enough writers, in either proportion.


def offered_varieties(planner: Planner) -> list[str]:
    return [tag for tag in VARIETIES if any(s.card.writes_variety(tag) for s in planner.candidates(ENGLISH, tag))]


class LanguageLists:
    """Common languages come first: most of the other thousand have only a catch-all model."""

    def __init__(self, translator: Translator) -> None:
        self._planner = translator.planner
        cards = [card for card in translator.library.cards.values() if not card.weakness]
        models = Counter(language for card in cards for language in card.sources | card.targets)
        self._common = {
            language
            for language, count in models.items()
            if len(language) == 2
            and any(count >= enough and writers_of(language) >= many for enough, many in _COMMON_FROM)
        }

    def sources(self, including: str = DETECT) -> list[Entry]:
        return [(DETECT, "Detect", "", True, []), *self._listed((self._planner.sources() | {including}) - {DETECT})]

    def targets(self, source: str, including: str) -> list[Entry]:
        """What `source` reaches. The current target stays listed, so that the page can say why it fails."""
        reached = self._planner.targets(None if source == DETECT else source)
        varieties = {tag for tag in offered_varieties(self._planner) if base_language(tag) in reached}
        return self._listed(reached | varieties | {including})

    def _listed(self, tags: Collection[str]) -> list[Entry]:
        entries = [
            (tag, language_name(tag), native_name(tag), base_language(tag) in self._common, other_names(tag))
            for tag in tags
        ]
        return sorted(entries, key=lambda entry: (not entry[3], entry[1]))
