"""How the models share the machine."""

import math
from dataclasses import dataclass
from typing import Literal

import loky

from translator.settings import Settings
from translator.spaces import is_on_zero_gpu

_MOST_LANES, _MOST_THREADS = 8, 4


@dataclass(frozen=True)
class Hardware:
    lanes: int = 1  # Batches at once, over all models.
    threads: int = 1  # For each batch.
    device: Literal["auto", "cpu", "cuda"] = "cpu"


def find_hardware(settings: Settings) -> Hardware:
    """A small step gains little from a second thread, so cores go to lanes first."""
    cores = math.ceil(settings.cores or loky.cpu_count())  # Unlike os.cpu_count(), it heeds a container's limits.
    lanes = min(cores, _MOST_LANES)
    return Hardware(lanes, min(cores // lanes, _MOST_THREADS), "cpu" if is_on_zero_gpu() else settings.device)
