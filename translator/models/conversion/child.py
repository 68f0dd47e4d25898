"""Runs the converter in a child process."""

import errno
import os
from pathlib import Path

from translator.children import run_module
from translator.errors import ModelError, TranslatorError


def convert_in_child(checkpoint: Path, output: Path, precision: str) -> None:
    child = run_module("translator.models.conversion.converter", checkpoint, output, precision)
    if child.returncode == errno.ENOSPC:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if child.returncode < 0:
        raise TranslatorError(
            f"Converting the model was stopped by signal {-child.returncode}, most often for lack of memory. "
            "Close other programs and try again."
        )
    if child.returncode and child.stdout.strip():
        raise ModelError(child.stdout.strip().splitlines()[-1])
    if child.returncode:
        cause = child.stderr.strip().rpartition("\n")[2]
        raise TranslatorError(f"The model converter did not start ({cause}). Install the requirements again.")
