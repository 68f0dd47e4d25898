"""How the models share the machine."""

import ctypes
import math
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

import loky

from translator.errors import ModelError
from translator.settings import Settings
from translator.spaces import is_on_zero_gpu

_MOST_WORKERS, _MOST_THREADS = 8, 4


@dataclass(frozen=True)
class Hardware:
    workers: int = 1  # Steps at once, over all models.
    threads: int = 1  # For each step.


def find_hardware(settings: Settings) -> Hardware:
    """A small step gains little from a second thread, so cores go to workers first."""
    cores = math.ceil(settings.cores or loky.cpu_count())  # Unlike os.cpu_count(), it heeds a container's limits.
    workers = min(cores, _MOST_WORKERS)
    return Hardware(workers, min(cores // workers, _MOST_THREADS))


def uses_cuda(settings: Settings) -> bool:
    if settings.device == "cpu" or is_on_zero_gpu():
        return False
    if (obstacle := cuda_obstacle()) and settings.device == "cuda":
        raise ModelError(f"CUDA cannot be used: {obstacle}. Unset TRANSLATOR_DEVICE to use the CPU.")
    return not obstacle


@cache
def cuda_obstacle() -> str | None:
    """A machine without a GPU is told without importing torch, which takes seconds and much memory."""
    if version("torch").endswith("+cpu"):
        return "this is torch's build for the CPU"
    if not _has_driver():
        return "there is no NVIDIA driver"
    import torch

    try:  # A machine can have a GPU and lack cuBLAS, which shows only at the first product.
        ones = torch.ones(2, 2, device="cuda")
        (ones @ ones).cpu()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0].rstrip(".")
    return None


def _has_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True
