"""How the models share the machine."""

import ctypes
import math
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from translator.errors import ModelError
from translator.settings import Settings

_MOST_WORKERS, _MOST_THREADS = 8, 4
_CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")  # Microseconds of work in each period, or "max"; then the period.


@dataclass(frozen=True)
class Hardware:
    workers: int = 1  # Steps at once, over all models.
    threads: int = 1  # For each step.


def find_hardware(settings: Settings) -> Hardware:
    """A small step gains little from a second thread, so cores go to workers first."""
    cores = math.ceil(settings.cores or usable_cores())
    workers = min(cores, _MOST_WORKERS)
    return Hardware(workers, min(cores // workers, _MOST_THREADS))


def usable_cores() -> float:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, _CONTAINER_QUOTA.read_bytes().split())
        return min(cores, quota / period)
    return cores


def uses_cuda(settings: Settings) -> bool:
    if settings.device == "cpu" or settings.on_zero_gpu:
        return False
    if (obstacle := _why_no_gpu() or _gpu_fault()) and settings.device == "cuda":
        raise ModelError(f"CUDA cannot be used: {obstacle}. Unset TRANSLATOR_DEVICE to use the CPU.")
    return not obstacle


def gpu_warning(settings: Settings) -> str | None:
    """For a machine that is set up for CUDA, and falls back to the CPU."""
    if settings.device != "auto" or settings.on_zero_gpu or _why_no_gpu() or not (fault := _gpu_fault()):
        return None
    return f"The GPU failed ({fault}), so the CPU translates. To use the CPU on purpose, set TRANSLATOR_DEVICE=cpu."


@cache
def _why_no_gpu() -> str | None:
    """Told without importing torch, which takes seconds and much memory."""
    if version("torch").endswith("+cpu"):
        return "this is torch's build for the CPU"
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "there is no NVIDIA driver"
    return None


@cache
def _gpu_fault() -> str | None:
    import torch

    try:  # A machine can have a GPU and lack cuBLAS, which shows only at the first product.
        ones = torch.ones(2, 2, device="cuda")
        (ones @ ones).cpu()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0].rstrip(".")
    return None
