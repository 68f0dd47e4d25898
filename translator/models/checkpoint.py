"""The files of a checkpoint in transformers' layout, and what can be told from the small ones."""

import json
from pathlib import Path
from typing import Any

from translator.errors import ModelError, UnsuitableModelError
from translator.routing.routes import Step

WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")  # In order of preference.
TOKENIZER_FILES = ("vocab.json", "source.spm", "target.spm")
REQUIRED_FILES = ("config.json", *TOKENIZER_FILES)
OPTIONAL_FILES = ("tokenizer_config.json",)
WORDPIECE_FILES = ("tokenizer.json", "target_tokenizer.json")  # A BERT encoder-decoder has these instead.
TRAINING_RECORD, TRAINING_FORMAT = "training.json", 1


def is_bert(folder: Path) -> bool:
    return (folder / WORDPIECE_FILES[1]).is_file()


def _required_files(folder: Path) -> tuple[str, ...]:
    return ("config.json", *WORDPIECE_FILES) if is_bert(folder) else REQUIRED_FILES


def checkpoint_files(folder: Path) -> list[Path]:
    """The files in `folder` that conversion reads."""
    weights = [folder / name for name in WEIGHT_FILES if (folder / name).is_file()]
    small = [folder / name for name in (*_required_files(folder), *OPTIONAL_FILES) if (folder / name).is_file()]
    return small + weights[:1]


def missing_files(folder: Path) -> list[str]:
    present = {path.name for path in checkpoint_files(folder)}
    missing = [name for name in _required_files(folder) if name not in present]
    return missing if present & set(WEIGHT_FILES) else [*missing, " or ".join(WEIGHT_FILES)]


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise ModelError(f"{path.name} is not valid JSON ({error})") from None
    if not isinstance(content, dict):
        raise ModelError(f"{path.name} does not hold a JSON object")
    return content


def read_tokenizer_config(folder: Path) -> dict[str, Any]:
    path = folder / "tokenizer_config.json"
    return read_json(path) if path.is_file() else {}


def check_supported(folder: Path, name: str) -> None:
    config = read_json(folder / "config.json")
    if (kind := config.get("model_type", "marian")) != ("encoder-decoder" if is_bert(folder) else "marian"):
        raise UnsuitableModelError(f"{name} is a {kind} model. Only Marian models, and BERT ones trained here, run.")
    # The converter would silently read the output through the source's vocabulary.
    if read_tokenizer_config(folder).get("separate_vocabs") or not config.get("share_encoder_decoder_embeddings", True):
        raise UnsuitableModelError(f"{name} has separate source and target vocabularies, which cannot be converted.")


def check_format(folder: Path) -> None:
    stated = read_json(folder / TRAINING_RECORD).get("format") if (folder / TRAINING_RECORD).is_file() else None
    if isinstance(stated, int) and stated > TRAINING_FORMAT:
        raise ModelError(f"it has format {stated}, from a later release; upgrade the translator")


def read_vocabulary(folder: Path) -> dict[str, int]:
    """Where a target's token would be. BERT models have none."""
    return {} if is_bert(folder) else read_json(folder / "vocab.json")


def check_token(step: Step, vocabulary: dict[str, int]) -> None:
    """A token that the model lacks would become <unk>, and the output any language at all."""
    if step.token and step.token not in vocabulary:
        raise UnsuitableModelError(f"{step.card.name} has no {step.token} in its vocabulary.")
