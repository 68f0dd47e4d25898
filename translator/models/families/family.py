"""What a family knows: its files, its tokenizer, how it is told the languages, and its weights."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from translator.engine.backend import Backend
from translator.engine.onnx.weights import Architecture, Tensors
from translator.errors import ModelError
from translator.languages import base_language, parse_language, tag_of_code
from translator.models.checkpoint import CONFIG, TOKENIZER_CONFIG, WEIGHT_FILES, read_json_if_any, weight_files
from translator.models.families.tokenizer import Tokenizer
from translator.routing.cards import MARIAN_TOKEN, ModelCard, Origin, languages_of


class NoGraphError(Exception):
    """A model has a part that the graphs lack. transformers can still run it."""


class Family(ABC):
    name: str
    model_type: str  # As in config.json.
    tokenizer_class = ""  # How its name begins, where that tells two families apart.
    model_class: str  # In transformers.
    tokenizer_files: tuple[str, ...]
    converts = True
    fits_float16 = True

    @abstractmethod
    def tokenizer(self, folder: Path) -> Tokenizer: ...

    @abstractmethod
    def describe(self, folder: Path, model_id: str, origin: Origin) -> ModelCard:
        """The languages that a model's small files state."""

    def check(self, folder: Path) -> None:  # noqa: B027
        """Refuses, from the small files, a model that cannot be run."""

    def required_files(self) -> tuple[str, ...]:
        return CONFIG, *self.tokenizer_files

    def small_files(self, folder: Path) -> list[Path]:
        return [folder / name for name in (*self.required_files(), TOKENIZER_CONFIG) if (folder / name).is_file()]

    def files(self, folder: Path) -> list[Path]:
        """All that conversion reads."""
        return self.small_files(folder) + [folder / name for name in weight_files(folder) if (folder / name).is_file()]

    def missing_files(self, folder: Path) -> list[str]:
        weights = weight_files(folder) or [" or ".join(WEIGHT_FILES[:2])]
        return [name for name in (*self.required_files(), *weights) if not (folder / name).is_file()]

    def load(self, folder: Path, **changes: Any) -> Any:
        from translator.models.pretrained import load_pretrained

        return load_pretrained(self.model_class, folder, **changes)

    def positions(self, config: Any) -> int:
        return int(config.max_position_embeddings)

    def backend(self, model: Any, tokenizer: Tokenizer, writable: Sequence[int]) -> Backend:
        """Runs a loaded checkpoint as it is."""
        from translator.engine.torch_backend import TorchBackend

        ids = tokenizer.target_vocabulary
        return TorchBackend(model, writable, ids[tokenizer.start], ids[tokenizer.end], self.positions(model.config))

    def export(self, model: Any, tokenizer: Tokenizer) -> tuple[Architecture, Tensors]:
        """A loaded checkpoint, in the terms of `engine.onnx.weights`."""
        raise NoGraphError(f"{self.name} models are not converted")

    def stated_languages(self, folder: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
        config = read_json_if_any(folder / TOKENIZER_CONFIG)
        return _stated_languages(config, "source_lang"), _stated_languages(config, "target_lang")

    def stated_card(self, folder: Path, model_id: str, origin: Origin, tokens: Iterable[str] = ()) -> ModelCard:
        """From the languages in `tokenizer_config.json`, and the codes of the model's `>>xx<<` tokens."""
        sources, targets = self.stated_languages(folder)
        spelled = tuple(code for code in tokens if language_of(code) in languages_of(targets))
        if len(targets) == 1 and not spelled:
            return ModelCard(model_id, sources, targets, None, origin, family=self.name)
        if tokenless := sorted(languages_of(targets) - languages_of(spelled)):
            raise ModelError(f"it has several targets, but its vocabulary has no token for {', '.join(tokenless)}")
        return ModelCard(model_id, sources, spelled, MARIAN_TOKEN, origin, family=self.name)


def language_of(code: str) -> str | None:
    try:
        return base_language(tag_of_code(code))
    except ValueError:  # Tokens can also mark a domain or a register.
        return None


def _stated_languages(config: dict[str, Any], key: str) -> tuple[str, ...]:
    codes = re.findall(r"[\w-]+", str(config.get(key) or ""))
    if not codes:
        raise ModelError(f'its tokenizer_config.json states no {key}, such as "de" or "de+fr"')
    return tuple(parse_language(code) for code in codes)
