"""Every model that the app can use: where it comes from, and getting it ready to run."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from translator.cancellation import Cancellation
from translator.engine.hardware import find_hardware, gpu_warning, uses_cuda
from translator.errors import InputError, ModelError, TranslatorError, UnsuitableModelError
from translator.models import conversion
from translator.models.conversion.child import convert_in_child
from translator.models.conversion.migration import migrate
from translator.models.downloads import Downloads
from translator.models.families import FAMILIES, family_of
from translator.models.families.tokenizer import Tokenizer
from translator.models.hub import Hub
from translator.models.listed import listed_cards
from translator.models.loaded import LoadedModel, load_model
from translator.models.local import find_local_models
from translator.models.pool import Pool
from translator.models.store import Lease, Store
from translator.progress import Progress, Report, silent
from translator.routing.cards import ModelCard, short_name
from translator.routing.catalogue import Catalogue
from translator.routing.routes import Step
from translator.settings import Settings

_MEGABYTE = 1_000_000
_HUB_ID = re.compile(r"\w(?!.*(?:--|\.\.))[\w.-]{0,95}/\w[\w.-]{0,94}\w", re.ASCII)
_CHECKPOINT, _CONVERTER = ".checkpoint", f".v{conversion.VERSION}"


class Library:
    def __init__(self, settings: Settings, catalogue: Catalogue, extra_model: Path | None = None) -> None:
        self.catalogue, self.settings = catalogue, settings
        listed = {**catalogue.models, **{card.id: card for card in listed_cards()}}
        self.local = find_local_models(settings.models, listed, catalogue.left_out, extra_model)
        self.cards = {**listed, **{card.id: card for card in self.local.cards}}
        self._unlisted: dict[str, ModelCard] = {}
        self.unsuitable: dict[tuple[str, str | None], UnsuitableModelError] = {}  # By model and token, once fetched.
        self.hub = Hub(settings.hub_timeout, on_space=settings.on_space)
        self._downloads = Downloads(settings.home / "store" / "downloads", settings.hub_timeout)
        self.store = Store(settings.home, settings.disk_mb * _MEGABYTE)
        self.hardware = find_hardware(settings)
        self.pool = Pool(settings.memory_mb * _MEGABYTE, self._load)
        self.observer: Callable[[str, Progress], None] | None = None  # Sees every download, whoever caused it.
        self.before_download: Callable[[], None] = lambda: None  # It raises to refuse one.
        self.defaults = {self._offer(name).id for name in settings.default_models}

    def card(self, name: str) -> ModelCard:
        """The listed model with this id or short name. Nothing else is ever fetched or opened for a visitor."""
        if card := self._listed(name):
            return card
        raise InputError(f"Unknown model {name[:80]!r}. `translator models list --all` lists them.")

    def any_card(self, name: str) -> ModelCard:
        """For the owner: a listed model, or any on the hub that is of a known family."""
        model_id = name.strip()
        if not _HUB_ID.fullmatch(model_id) or self._listed(model_id):
            return self.card(name)
        if model_id not in self._unlisted:
            self._unlisted[model_id] = self._describe(model_id)
        return self._unlisted[model_id]

    def _offer(self, name: str) -> ModelCard:
        """Lists one of the owner's choosing, so that visitors get it too."""
        card = self.any_card(name)
        return self.cards.setdefault(card.id, card)

    def unlisted_cards(self) -> list[ModelCard]:
        """Of the stored models that the owner once named."""
        cards = []
        for model_id in {entry.model for entry in self.store.entries()} - self.cards.keys():
            with suppress(TranslatorError):
                cards.append(self.any_card(model_id))
        return sorted(cards, key=lambda card: card.id)

    def is_on_disk(self, card: ModelCard) -> bool:
        if card.id in self.local.folders:
            return True
        return self._is_stored(self._entry_name(card)) or self.hub.cached_checkpoint(card.id) is not None

    def checksum(self, card: ModelCard) -> str | None:
        """Identifies the stored weights, which a name alone does not."""
        return self.store.checksum(self._entry_name(card))

    @contextmanager
    def open(
        self, step: Step, report: Report = silent, cancellation: Cancellation | None = None
    ) -> Iterator[LoadedModel]:
        """The step's model, downloaded, converted and loaded as far as needed."""
        name = self._entry_name(step.card)
        fetch = partial(self._lease, name, step.card, step)
        with self.pool.use(name, fetch, report, cancellation or Cancellation()) as model:
            _check_token(step, model.tokenizer)
            yield model

    def slowness(self, step: Step, model: LoadedModel) -> Iterator[str]:
        """Warnings, where a model does not run on the back end that it should."""
        if model.disagreement:
            yield f"{step.card.name} runs on transformers, which is slower, because {model.disagreement}."
        yield from filter(None, [gpu_warning(self.settings)])

    def prepare(
        self, card: ModelCard, report: Report = silent, *, step: Step | None = None, keep: bool = False
    ) -> None:
        """Download and convert without loading. `keep` exempts the model from the disk budget."""
        lease = self._lease(self._entry_name(card), card, step, report)
        try:
            if step:  # A copy that was already stored has not been checked for this step.
                _check_token(step, FAMILIES[card.family].tokenizer(lease.folder))
            if keep:
                lease.keep()
        finally:
            lease.release()

    @contextmanager
    def checkpoint(self, card: ModelCard, report: Report, inspect: Callable[[Path], None]) -> Iterator[Path]:
        """A folder with the model's own files. `inspect` can refuse them before any weights are downloaded."""
        family = FAMILIES[card.family]
        if not (local := self._local_checkpoint(card)):
            self.before_download()
            with self._downloads.checkpoint(card.id, family, report, inspect) as folder:
                yield folder
        elif missing := family.missing_files(local):
            raise ModelError(f"it lacks {', '.join(missing)}")
        else:
            inspect(local)
            yield local

    def remove(self, card: ModelCard) -> int:
        """Delete the app's own copies of the model, and return the bytes freed."""
        entries, name = [entry for entry in self.store.entries() if entry.model == card.id], self._entry_name(card)
        # By name too, since a copy with a damaged manifest does not say whose it is.
        names = {*(entry.folder.name for entry in entries), *filter(self.store.has, [name, _first_version(name)])}
        if not names:
            raise InputError(f"No copy of {card.name} is stored. `translator models list` shows what is.")
        self.pool.clear()
        removed = [self.store.remove(name, even_if_kept=True) for name in names]
        if not all(removed):
            raise InputError(f"{card.name} is in use by a running translator. Stop that, then remove it.")
        return sum(entry.size for entry in entries)

    def _local_checkpoint(self, card: ModelCard) -> Path | None:
        return self.local.folders.get(card.id) or self.hub.cached_checkpoint(card.id)

    def _listed(self, name: str) -> ModelCard | None:
        wanted = name.strip().lower()
        for card in self.cards.values():
            if wanted in (card.id.lower(), card.name.lower()):
                return card
        if name in self.local.problems:
            raise InputError(f"The folder {name} is not used: {self.local.problems[name]}.")
        for model_id, status in self.catalogue.left_out.items():
            if wanted in (model_id.lower(), short_name(model_id).lower()):
                raise InputError(f"{short_name(model_id)} is left out, as known to be {status}. Choose another model.")
        return None

    def _describe(self, model_id: str) -> ModelCard:
        """From a copy on the disk if there is one, so that a kept model needs no network."""
        stored = (entry.folder for entry in self.store.entries() if entry.model == model_id)
        at_hand = next(stored, None) or self.hub.cached_checkpoint(model_id)
        if not at_hand and (obstacle := self.hub.obstacle(model_id)):
            raise type(obstacle)(str(obstacle))
        try:
            with nullcontext(at_hand) if at_hand else self._downloads.small_files(model_id) as folder:
                family = family_of(folder)
                family.check(folder)
                return family.describe(folder, model_id, "catalogue")
        except ModelError as error:
            raise InputError(f"{model_id} cannot be used: {error}.") from None

    def _entry_name(self, card: ModelCard) -> str:
        """A local folder can change, so the state of its files is part of the name."""
        stem, family = card.name.replace("/", "--"), FAMILIES[card.family]
        if folder := self.local.folders.get(card.id):
            state = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in family.files(folder)]
            stem += f".{hashlib.sha256(repr(state).encode()).hexdigest()[:12]}"
        converted, checkpoint = f"{stem}.{self.settings.precision}{_CONVERTER}", stem + _CHECKPOINT
        if self.settings.engine == "transformers" or not family.converts:
            return checkpoint
        # A GPU needs the checkpoint. But a model that is kept for the CPU must go on working without a network.
        is_for_cpu = self.settings.device == "auto" and not folder and not self.store.has(checkpoint)
        return checkpoint if uses_cuda(self.settings) and not (is_for_cpu and self._is_stored(converted)) else converted

    def _is_stored(self, name: str) -> bool:
        return self.store.has(name) or self.store.has(_first_version(name))

    def _lease(self, name: str, card: ModelCard, step: Step | None, report: Report) -> Lease:
        def report_to_all(progress: Progress) -> None:
            report(progress)
            if self.observer:
                self.observer(card.name, progress)

        lease = self.store.lease(name, card.id, partial(self._build, name, card, step, report_to_all), report)
        if name != _first_version(name):
            self.store.replace(_first_version(name), lease)
        elif not FAMILIES[card.family].converts:  # Version 1 put a precision in these names too.
            self.store.replace(f"{name.removesuffix(_CHECKPOINT)}.{self.settings.precision}", lease)
        self.store.trim()
        return lease

    def _build(self, name: str, card: ModelCard, step: Step | None, report: Report, output: Path) -> None:
        family, preparing = FAMILIES[card.family], Progress(f"Preparing {card.name} (only the first time)")
        if name != _first_version(name) and (earlier := self.store.lease_if_intact(_first_version(name))):
            try:
                report(preparing)
                return migrate(earlier.folder, output)
            finally:
                earlier.release()

        def inspect(folder: Path) -> None:
            if family_of(folder) is not family:
                raise UnsuitableModelError(f"it is no {family.name} model")
            family.check(folder)
            if step and step.token and not family.tokenizer(folder).knows(step.token):
                raise UnsuitableModelError(f"it has no {step.token} in its vocabulary")

        try:
            with self.checkpoint(card, report, inspect) as folder:
                report(preparing)
                if not name.endswith(_CHECKPOINT):
                    return convert_in_child(folder, output, self.settings.precision)
                for path in family.files(folder):
                    shutil.copyfile(path, output / path.name)
        except UnsuitableModelError as error:
            raise UnsuitableModelError(f"{card.name} {str(error).removeprefix('it ')}.") from None
        except ModelError as error:
            local = self._local_checkpoint(card)
            remedy = f"Replace the files in {local}" if local else "Try again to download it afresh"
            raise ModelError(
                f"The model {card.name} is corrupt or incomplete: {str(error).rstrip('.')}. "
                f"{remedy}, or choose another model."
            ) from error

    def _load(self, folder: Path) -> LoadedModel:
        try:
            return load_model(self.settings, self.hardware, folder)
        except Exception as error:  # Each library has its own exceptions for a file that it cannot read.
            cause = str(error).partition("\n")[0]
            remedy = "Set TRANSLATOR_DEVICE=cpu" if "CUDA" in cause else "Delete it with `translator models remove`"
            raise ModelError(
                f"The stored model {folder.name} cannot be loaded ({cause}). {remedy}, or choose another model."
            ) from error


def _first_version(name: str) -> str:
    return name.removesuffix(_CONVERTER)


def _check_token(step: Step, tokenizer: Tokenizer) -> None:
    """A token that the model lacks would become <unk>, and the output any language at all."""
    if step.token and not tokenizer.knows(step.token):
        raise UnsuitableModelError(f"{step.card.name} has no {step.token} in its vocabulary.")
