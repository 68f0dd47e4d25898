"""Turns the disk's refusals into messages."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from translator.errors import StorageError

_REMEDY = "Free some space (`translator models remove` can help), or set TRANSLATOR_HOME to a folder on another disk."


def require_space(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise StorageError(
            f"The disk is too full: the model needs {needed / 1e6:,.0f} MB and {free / 1e6:,.0f} MB are free. {_REMEDY}"
        )


@contextmanager
def explain_disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise StorageError(f"The disk is full. {_REMEDY}") from error
        raise StorageError(
            f"The model cannot be stored ({error}). Set TRANSLATOR_HOME to a folder that you can write to."
        ) from error
