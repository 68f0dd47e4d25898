"""Runs the converter in a child process."""

import errno
import os
import subprocess
import sys
from pathlib import Path

from translator.errors import ModelError, TranslatorError


def convert_in_child(checkpoint: Path, output: Path, precision: str) -> None:
    # On a Space the package is not installed, only importable from where it lies.
    search_path = filter(None, [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")])
    child = subprocess.run(
        [sys.executable, "-P", "-m", "translator.models.conversion.converter", checkpoint, output, precision],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(search_path), "HF_HUB_OFFLINE": "1", "PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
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
