"""Where the translations of a file or a folder go, and how they get there without harm to what exists."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

from translator.errors import InputError, StorageError
from translator.formats import kinds


@dataclass(frozen=True)
class Destination:
    target: str
    path: Path


def destinations(
    path: Path, targets: Sequence[str], output: str | Path | None, suffix: str | None = None
) -> dict[Path, list[Destination]]:
    """For the file, or for each one in the folder. `suffix` is how a file is read, where its name does not tell."""
    with _usable_names():
        if path.is_dir():
            planned = _of_folder(path, targets, output)
        else:
            planned = {path: _of_file(path, suffix or kinds.suffix_of(path.name), targets, output)}
        inputs = {_identity(file.stat()) for file in planned if file.exists()}
        _check_free([own for group in planned.values() for own in group], inputs, is_named=output is not None)
    return planned


def destinations_of_text(
    name: str, targets: Sequence[str], output: str, source: os.stat_result | None
) -> list[Destination]:
    """`name` is made up for it. `source` is the file behind it, as behind standard input."""
    with _usable_names():
        planned = _of_file(Path(name), kinds.suffix_of(name), targets, output)
        _check_free(planned, {_identity(source)} if source else set(), is_named=True)
    return planned


@contextmanager
def _usable_names() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{str(error.filename)[:200]} cannot be used: {error.strerror}.") from None


def _check_free(planned: Sequence[Destination], inputs: set[tuple[int, int]], *, is_named: bool) -> None:
    """Only an output that the person has named may exist already."""
    for written in (own.path for own in planned if own.path.is_file()):
        if _identity(written.stat()) in inputs:
            raise InputError(f"{written} is the input, which is never replaced. Name another output.")
        if not is_named:
            raise InputError(f"{written} exists. To replace it, name it as the output.")


def _identity(status: os.stat_result) -> tuple[int, int]:
    """The same for a link, and for another spelling of the name."""
    return status.st_dev, status.st_ino


def _of_file(path: Path, suffix: str, targets: Sequence[str], output: str | Path | None) -> list[Destination]:
    written, wanted = _expanded(output or path.parent), kinds.suffix_of(str(output))
    is_folder = written.is_dir() or str(output).endswith(("/", os.sep))
    if output is None or is_folder or (len(targets) > 1 and not kinds.is_known(wanted)):
        new = path.suffix if suffix not in (*kinds.BINARY, ".pot") else kinds.written_as(suffix)[0]
        return [Destination(target, written / f"{path.stem}.{target}{new}") for target in targets]
    if len(targets) > 1:
        raise InputError(f"Several targets need a folder as the output, and {output} names a file.")
    fitting = kinds.written_as(kinds.known_or_text(suffix))
    is_free = len(fitting) == 1 and (not kinds.is_known(wanted) or wanted == kinds.suffix_of(path.name) != ".pot")
    is_text = {wanted, fitting[0]} <= {".txt", ".md"}
    if not (is_text or is_free or any(kinds.are_alike(wanted, own) for own in fitting)):
        raise InputError(f"{path.name} can be written as {' or '.join(fitting)} only, and not as {written.name}.")
    return [Destination(targets[0], written)]


def _expanded(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111  # Unlike pathlib, it leaves an unknown user's name.


def _of_folder(folder: Path, targets: Sequence[str], output: str | Path | None) -> dict[Path, list[Destination]]:
    if output is None:
        roots = [folder.resolve().with_name(f"{folder.resolve().name}.{target}") for target in targets]
    elif (root := _expanded(output)).is_file():
        raise InputError(f"A folder gives a folder, and {output} is a file.")
    else:
        roots = [root / target if len(targets) > 1 else root for target in targets]
    if folder.resolve() in (root.resolve() for root in roots):
        raise InputError(f"{folder} is the input, which is never replaced. Name another output.")
    files = sorted(_files_in(folder, {root.resolve() for root in roots}))
    if not any(kinds.suffix_of(file.name) in kinds.SUFFIXES for file in files):
        raise InputError(f"{folder} has no file of a kind that can be read: {' '.join(kinds.SUFFIXES)}.")
    names = {file: _renamed(file.relative_to(folder)) for file in files}
    counts = Counter(str(name).casefold() for name in names.values())
    for file, name in names.items():  # Such as a.pdf beside a.docx.
        if counts[str(name).casefold()] > 1 and name.name != file.name:
            names[file] = name.with_name(file.name + name.suffix)
    by_target = list(zip(targets, roots, strict=True))
    return {file: [Destination(target, root / name) for target, root in by_target] for file, name in names.items()}


def _renamed(path: Path) -> Path:
    suffix = kinds.suffix_of(path.name)
    return path if (new := kinds.written_as(suffix)[0]) == suffix else path.with_suffix(new)


def _files_in(folder: Path, skipped: set[Path]) -> Iterator[Path]:
    """Not what is hidden, or the lock file of an open Office document. Links are followed, but not in a circle."""
    for path in (path for path in folder.iterdir() if not path.name.startswith((".", "~$"))):
        if not path.is_dir():
            yield path
        elif path.resolve() not in (outer := {*skipped, folder.resolve()}):
            yield from _files_in(path, outer)


def check_writable(path: Path) -> None:
    """Before the work, and not after it."""
    nearest = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not nearest.is_dir() or not (os.access(nearest, os.W_OK) or _is_device(path)):
        raise StorageError(f"{path} cannot be written: it is a folder, or its own folder is none or is read-only.")


def save(path: Path, content: bytes | Path) -> None:
    """What is there is replaced only by a complete file. A path as `content` is copied."""
    path = path if _is_device(path) else path.resolve()
    draft = path if _is_device(path) else path.with_name(f".{token_hex(6)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(content, draft) if isinstance(content, Path) else draft.write_bytes(content)
        if draft != path:
            shutil.copymode(path, draft) if path.exists() else None
            draft.replace(path)
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True) if draft != path else None


def _is_device(path: Path) -> bool:
    """Such as /dev/stdout, which must be written to and not replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()
