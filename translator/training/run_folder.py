"""The folder of a run.

OUTPUT/                       the best model so far, as transformers lays it out
OUTPUT/training.json          the format's version, the configuration, the data, and each validation
OUTPUT/work/                  what resuming needs; the model does not
OUTPUT/work/data/             the first model and the encoded pairs; it appears whole, by one rename
OUTPUT/work/checkpoint.pt     replaced by one rename
OUTPUT/work/tensorboard/
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from translator.errors import InputError, StorageError
from translator.models.checkpoint import TRAINING_FORMAT, TRAINING_RECORD
from translator.tables.uploads import open_file
from translator.training.config import Config

_MARK = "made-by-translator-train"
_MAY_CHANGE = {"output", "credit", "training.steps", "training.checkpoint_steps", "training.precision"}


class RunFolder:
    def __init__(self, config: Config) -> None:
        self.path = config.output
        self.work = self.path / "work"
        self.data, self.checkpoint = self.work / "data", self.work / "checkpoint.pt"
        self.first_model, self.prepared = self.data / "model", self.data / "prepared.json"
        self.config, self._full_config = portable(config), config

    @cached_property
    def inputs(self) -> dict[str, list[str]]:
        """Checksums of the files that the configuration names. Where they lie, and when they were saved, may change."""
        data, model = self._full_config.data, self._full_config.model
        named = {"data.train": data.train, "data.validation": data.validation, "data.exclude": data.exclude}
        named |= {"data.phrases.corpora": data.phrases.corpora} if data.phrases else {}
        models = {
            "model.base": getattr(model, "base", None),
            "model.encoder": getattr(model, "encoder", None),
            "data.fill.model": getattr(data.fill, "model", None),
        }
        named |= {key: [Path(name)] * Path(name).is_absolute() for key, name in models.items() if name}
        return {key: [_checksum(file) for path in paths for file in _files_of(path)] for key, paths in named.items()}

    def check(self) -> None:
        """Refuses a folder that holds anything but this run."""
        if self.prepared.exists():
            earlier = json.loads(self.prepared.read_bytes())
            if earlier["format"] != TRAINING_FORMAT:
                raise InputError(f"{self.path} is of format {earlier['format']}. Upgrade the translator.")
            before, now = dict(_flat(earlier["config"])), dict(_flat(self.config))
            if key := next((key for key in now | before if before.get(key) != now.get(key)), None):
                was = "not set" if before.get(key) is None else json.dumps(before[key])
                raise InputError(
                    f"{self.path} holds a run in which {key} is {was}. "
                    "Put that back to resume it, or choose another output."
                )
            if key := next((key for key, sums in earlier["inputs"].items() if self.inputs.get(key) != sums), None):
                raise InputError(
                    f"The files of {key} have changed since the run in {self.path} began. Choose another output."
                )
        elif (self.path / TRAINING_RECORD).exists():
            raise InputError(f"{self.path} holds a trained model without its work. Fine-tune it into another output.")
        elif self.path.exists() and (not self.path.is_dir() or self._holds_other_files()):
            raise InputError(f"output: {self.path} exists and is not empty. Choose another folder.")

    def _holds_other_files(self) -> bool:
        return any(path != self.work or not (path / _MARK).exists() for path in self.path.iterdir())

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            with FileLock(self.work / "running", timeout=0):
                (self.work / _MARK).touch()
                yield
        except Timeout:
            raise InputError(f"Another process is training in {self.path}.") from None
        except OSError as error:
            raise StorageError(
                f"{error.filename or self.path} cannot be written: {error.strerror or error}."
            ) from error


def _files_of(path: Path) -> list[Path]:
    files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    return [file for file in files if file.is_file() and file.suffix != ".md"]


def _checksum(path: Path) -> str:
    with open_file(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def replace_durably(draft: Path, final: Path) -> None:
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.replace(final)


def portable(config: Config) -> dict[str, Any]:
    """With file names in place of paths: a model is passed on, and a run may move."""

    def shortened(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: shortened(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(shortened, value))
        return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value

    content: dict[str, Any] = shortened(config.model_dump(mode="json"))
    return content


def _flat(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in section.items():
        if prefix + key not in _MAY_CHANGE:
            yield from _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
