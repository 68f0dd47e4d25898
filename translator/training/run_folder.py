"""The folder of a run.

OUTPUT/                       the best model so far, as transformers lays it out
OUTPUT/training.json          the format's version, the configuration, the data, and each validation
OUTPUT/work/                  what resuming needs; the model does not
OUTPUT/work/data/             the first model and the encoded pairs; it appears whole, by one rename
OUTPUT/work/checkpoint.pt     replaced by one rename
OUTPUT/work/tensorboard/
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from translator.errors import InputError, StorageError
from translator.models.checkpoint import TRAINING_FORMAT, TRAINING_RECORD
from translator.training.config import Config

_MARK = "made-by-translator-train"
_MAY_CHANGE = {"output", "credit", "training.steps", "training.checkpoint_steps", "training.precision"}


class RunFolder:
    def __init__(self, config: Config) -> None:
        self.path = config.output
        self.work = self.path / "work"
        self.data, self.checkpoint = self.work / "data", self.work / "checkpoint.pt"
        self.first_model, self.prepared = self.data / "model", self.data / "prepared.json"
        self.config = portable(config)

    def check(self) -> None:
        """Refuses a folder that holds anything but this run."""
        if self.prepared.exists():
            earlier = json.loads(self.prepared.read_bytes())
            if earlier["format"] != TRAINING_FORMAT:
                raise InputError(f"{self.path} is of format {earlier['format']}. Upgrade the translator.")
            before, now = dict(_flat(earlier["config"])), dict(_flat(self.config))
            if key := next((key for key in {**now, **before} if before.get(key) != now.get(key)), None):
                raise InputError(
                    f"{self.path} holds a run in which {key} is {json.dumps(before.get(key))}. "
                    "Put that back to resume it, or choose another output."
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
