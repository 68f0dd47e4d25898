"""The files of a checkpoint in transformers' layout that every family has."""

import json
from pathlib import Path
from typing import Any

from translator.errors import ModelError

CONFIG, TOKENIZER_CONFIG = "config.json", "tokenizer_config.json"
_INDEX = ".index.json"  # It names the shards of a large model.
# In order of preference.
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin", f"model.safetensors{_INDEX}", f"pytorch_model.bin{_INDEX}")
TRAINING_RECORD, TRAINING_FORMAT = "training.json", 1


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise ModelError(f"{path.name} is not valid JSON ({error})") from None
    if not isinstance(content, dict):
        raise ModelError(f"{path.name} does not hold a JSON object")
    return content


def read_json_if_any(path: Path) -> dict[str, Any]:
    return read_json(path) if path.is_file() else {}


def weight_files(folder: Path) -> list[str]:
    """The names of the preferred weights. Shards are named whether they are there or not."""
    name = next((name for name in WEIGHT_FILES if (folder / name).is_file()), None)
    if not name or not name.endswith(_INDEX):
        return [name] if name else []
    shards = sorted(set(map(str, read_json(folder / name).get("weight_map", {}).values())))
    if not shards or any(Path(shard).name != shard for shard in shards):
        raise ModelError(f"{name} names no shards beside it")
    return [name, *shards]


def check_format(folder: Path) -> None:
    stated = read_json_if_any(folder / TRAINING_RECORD).get("format")
    if isinstance(stated, int) and stated > TRAINING_FORMAT:
        raise ModelError(f"it has format {stated}, from a later release; upgrade the translator")
