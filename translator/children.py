"""Runs one of our modules in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path


def run_module(module: str, *arguments: str | Path, given: str = "") -> subprocess.CompletedProcess[str]:
    """`given` is its standard input."""
    # On a Space the package is not installed, only importable from where it lies.
    search_path = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    return subprocess.run(
        [sys.executable, "-P", "-m", module, *arguments],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(search_path), "HF_HUB_OFFLINE": "1", "PYTHONUTF8": "1"},
        input=given,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
