"""Every model that the app can use: where it comes from, and getting it ready to run."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from translator import allocator
from translator.errors import InputError, ModelError, UnsuitableModelError
from translator.models import checkpoint, hub
from translator.models.conversion import convert_in_child
from translator.models.engine import CTranslate2Engine, Engine
from translator.models.hardware import Hardware, find_hardware
from translator.models.local import find_local_models
from translator.models.pool import Pool
from translator.models.store import Lease, Store
from translator.progress import Progress, Report, silent
from translator.routing.cards import ModelCard, short_name
from translator.routing.catalogue import Catalogue
from translator.routing.routes import Step
from translator.settings import Settings

_MEGABYTE = 1_000_000


@dataclass(frozen=True)
class LoadedModel:
    engine: Engine
    version: str  # Changes when the model's files do.


class Library:
    def __init__(self, settings: Settings, catalogue: Catalogue, extra_model: Path | None = None) -> None:
        self.catalogue = catalogue
        self.local = find_local_models(settings.models, catalogue, extra_model)
        self.cards = {**catalogue.models, **{card.id: card for card in self.local.cards}}
        self.hub = hub.Hub(settings.hub_timeout)
        self.store = Store(settings.home, settings.disk_mb * _MEGABYTE)
        self.hardware = find_hardware(settings)
        allocator.share_heaps(max(1, self.hardware.lanes // 2))
        self.pool = Pool(settings.memory_mb * _MEGABYTE, partial(_load_engine, settings, self.hardware))
        self.observer: Callable[[str, Progress], None] | None = None  # Sees every download, whoever caused it.
        self.before_download: Callable[[], None] = lambda: None  # It raises to refuse one.
        self._format = settings.precision if settings.engine == "ctranslate2" else "checkpoint"

    def card(self, name: str) -> ModelCard:
        """The model with this id or short name. Nothing else is ever fetched or opened."""
        wanted = name.strip().lower()
        for card in self.cards.values():
            if wanted in (card.id.lower(), card.name.lower()):
                return card
        if name in self.local.problems:
            raise InputError(f"The folder {name} is not used: {self.local.problems[name]}.")
        for model_id, status in self.catalogue.left_out.items():
            if wanted in (model_id.lower(), short_name(model_id).lower()):
                raise InputError(f"{short_name(model_id)} is left out, as known to be {status}. Choose another model.")
        raise InputError(f"Unknown model {name[:80]!r}. `translator models list --all` lists them.")

    def languages(self) -> set[str]:
        """Of every model, in use or not."""
        return {language for card in self.cards.values() for language in card.sources | card.targets}

    def is_on_disk(self, card: ModelCard) -> bool:
        if card.id in self.local.folders:
            return True
        return self.store.has(self._entry_name(card)) or hub.cached_checkpoint(card.id) is not None

    def checksum(self, card: ModelCard) -> str | None:
        """Identifies the stored weights, which a name alone does not."""
        return self.store.checksum(self._entry_name(card))

    @contextmanager
    def open(self, step: Step, report: Report = silent) -> Iterator[LoadedModel]:
        """The step's model, downloaded, converted and loaded as far as needed."""
        name = self._entry_name(step.card)
        with self.pool.use(name, partial(self._lease, name, step.card, step), report) as engine:
            checkpoint.check_token(step, engine.tokenizer.vocabulary)
            yield LoadedModel(engine, name)

    def prepare(
        self, card: ModelCard, report: Report = silent, *, step: Step | None = None, keep: bool = False
    ) -> None:
        """Download and convert without loading. `keep` exempts the model from the disk budget."""
        lease = self._lease(self._entry_name(card), card, step, report)
        try:
            if step:  # A copy that was already stored has not been checked for this step.
                checkpoint.check_token(step, checkpoint.read_vocabulary(lease.folder))
            if keep:
                lease.keep()
        finally:
            lease.release()

    def remove(self, card: ModelCard) -> int:
        """Delete the app's own copies of the model, and return the bytes freed."""
        entries = [entry for entry in self.store.entries() if entry.model == card.id]
        # By name too, since a copy with a damaged manifest does not say whose it is.
        names = {*(entry.folder.name for entry in entries), *filter(self.store.has, [self._entry_name(card)])}
        if not names:
            raise InputError(f"No copy of {card.name} is stored. `translator models list` shows what is.")
        self.pool.clear()
        removed = [self.store.remove(name, even_if_kept=True) for name in names]
        if not all(removed):
            raise InputError(f"{card.name} is in use by a running translator. Stop that, then remove it.")
        return sum(entry.size for entry in entries)

    def _entry_name(self, card: ModelCard) -> str:
        """A local folder can change, so the state of its files is part of the name."""
        if folder := self.local.folders.get(card.id):
            state = [
                (str(path), path.stat().st_size, path.stat().st_mtime_ns)
                for path in checkpoint.checkpoint_files(folder)
            ]
            return f"{card.name}.{hashlib.sha256(repr(state).encode()).hexdigest()[:12]}.{self._format}"
        return f"{card.name}.{self._format}"

    def _lease(self, name: str, card: ModelCard, step: Step | None, report: Report) -> Lease:
        def report_to_all(progress: Progress) -> None:
            report(progress)
            if self.observer:
                self.observer(card.name, progress)

        lease = self.store.lease(name, card.id, partial(self._build, card, step, report_to_all), report)
        self.store.trim()
        return lease

    def _build(self, card: ModelCard, step: Step | None, report: Report, scratch: Path, output: Path) -> None:
        def inspect(folder: Path) -> None:
            checkpoint.check_supported(folder, card.name)
            if step:
                checkpoint.check_token(step, checkpoint.read_vocabulary(folder))

        local = self.local.folders.get(card.id) or hub.cached_checkpoint(card.id)
        try:
            if local is None:
                self.before_download()
                hub.download(card.id, scratch, report, inspect)
            elif missing := checkpoint.missing_files(local):
                raise ModelError(f"it lacks {', '.join(missing)}")
            else:
                inspect(local)
            report(Progress(f"Preparing {card.name} (only the first time)"))
            if self._format == "checkpoint" or checkpoint.is_bert(local or scratch):
                for path in checkpoint.checkpoint_files(local or scratch):
                    shutil.copyfile(path, output / path.name)
            else:
                convert_in_child(local or scratch, output, self._format)
        except UnsuitableModelError:
            raise
        except ModelError as error:
            remedy = f"Replace the files in {local}" if local else "Try again to download it afresh"
            raise ModelError(
                f"The model {card.name} is corrupt or incomplete: {str(error).rstrip('.')}. "
                f"{remedy}, or choose another model."
            ) from error


def _load_engine(settings: Settings, hardware: Hardware, folder: Path) -> Engine:
    try:
        if settings.engine == "transformers" or checkpoint.is_bert(folder):
            from translator.models.reference import TransformersEngine  # Imports torch.

            return TransformersEngine(folder, settings.beam_size)
        return CTranslate2Engine(folder, settings.beam_size, hardware, is_exact=settings.precision == "float32")
    except Exception as error:  # Each library has its own exceptions for a file that it cannot read.
        cause = str(error).partition("\n")[0]
        remedy = "Unset TRANSLATOR_DEVICE" if hardware.device == "cuda" else "Delete it with `translator models remove`"
        raise ModelError(
            f"The stored model {folder.name} cannot be loaded ({cause}). {remedy}, or choose another model."
        ) from error
