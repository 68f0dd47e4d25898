"""What front ends may do with models: look them up, list them, keep them and remove them."""

import shutil
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from translator.models.families import FAMILIES
from translator.models.library import Library
from translator.progress import Progress, Report
from translator.routing.cards import ModelCard

_SAMPLE_OF_OPUS_MT = "Helsinki-NLP/opus-mt-en-de"


@dataclass(frozen=True)
class Holding:
    model: str
    sources: list[str]
    targets: list[str]
    state: str
    bytes: int


class ModelManager:
    def __init__(self, library: Library) -> None:
        self._library = library
        self.cards, self.unused_folders = library.cards.values(), library.local.problems
        self.card, self.any_card, self.unlisted_cards = library.card, library.any_card, library.unlisted_cards
        self.is_on_disk, self.checksum, self.remove = library.is_on_disk, library.checksum, library.remove

    def languages(self) -> set[str]:
        """Of every model, in use or not."""
        return {language for card in self.cards for language in card.sources | card.targets}

    def given_by_hub(self, cards: Collection[ModelCard]) -> set[ModelCard]:
        """OPUS-MT has too many models to ask about each, so one answers for all."""
        opus_mt = self._library.catalogue.models
        asked = {card: _SAMPLE_OF_OPUS_MT if card.id in opus_mt else card.id for card in cards}
        ids = set(asked.values())
        with ThreadPoolExecutor() as threads:  # A slow hub then costs one timeout.
            obstacles = dict(zip(ids, threads.map(self._library.hub.obstacle, ids), strict=True))
        return {card for card in cards if not obstacles[asked[card]]}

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
