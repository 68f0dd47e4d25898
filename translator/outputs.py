"""Where the translations of a file or a folder go, and how they get there without harm to what exists."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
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
    """For the file, or for each one in the folder. Only an output that the person has named may exist already.

    `suffix` is how the file is read, where its name does not tell.
    """
    if path.is_dir():
        planned = _of_folder(path, targets, output)
    else:
        planned = {
            path: [
                Destination(target, _of_file(path, suffix or kinds.suffix_of(path.name), target, output, len(targets)))
                for target in targets
            ]
        }
    inputs = {_identity(file) for file in planned if file.exists()}
    for written in (own.path for group in planned.values() for own in group if own.path.exists()):
        if _identity(written) in inputs:
            raise InputError(f"{written} is the input, which is never replaced. Name another output.")
        if output is None:
            raise InputError(f"{written} exists. To replace it, name it as the output.")
    return planned


def _identity(path: Path) -> tuple[int, int]:
    """The same for a link, and for another spelling of the name."""
    return (status := path.stat()).st_dev, status.st_ino


def _of_file(path: Path, suffix: str, target: str, output: str | Path | None, target_count: int) -> Path:
    name = f"{path.stem}.{target}{kinds.written_as(suffix)[0]}"
    if output is None:
        return path.with_name(name)
    written, wanted = Path(output).expanduser(), kinds.suffix_of(str(output))
    if written.is_dir() or str(output).endswith(("/", os.sep)) or (target_count > 1 and not kinds.is_known(wanted)):
        return written / name
    if target_count > 1:
        raise InputError(f"Several targets need a folder as the output, and {output} names a file.")
    fitting = kinds.written_as(suffix if kinds.is_known(suffix) else ".txt")
    is_text = fitting == (".txt",) and wanted not in kinds.BINARY
    is_free = not kinds.is_known(wanted) and len(fitting) == 1
    if not (is_text or is_free or any(kinds.are_alike(wanted, own) for own in fitting)):
        raise InputError(f"{path.name} can be written as {' or '.join(fitting)} only, and not as {written.name}.")
    return written


def _of_folder(folder: Path, targets: Sequence[str], output: str | Path | None) -> dict[Path, list[Destination]]:
    if output is None:
        roots = [folder.resolve().with_name(f"{folder.resolve().name}.{target}") for target in targets]
    elif (root := Path(output).expanduser()).is_file():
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
    """Not what is hidden, or the lock file of an open Office document."""
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and Path(parent, name).resolve() not in skipped]
        yield from (Path(parent, name) for name in files if not name.startswith((".", "~$")))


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
