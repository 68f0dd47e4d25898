"""Translates the files at a path, and saves the results."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

from translator import outputs
from translator.errors import InputError, TranslatorError
from translator.formats import kinds
from translator.models.cache import SentenceCache
from translator.progress import Progress
from translator.results import SavedFile
from translator.text.translating import Outcome
from translator.translation.file import TranslatedFile

Translate = Callable[[str, bytes, str, SentenceCache[Outcome]], TranslatedFile]  # Name, content and target.


def read_stream(name: str, stream: IO[bytes]) -> bytes:
    kinds.check_size(name, len(content := stream.read(kinds.MOST_BYTES + 1)))
    return content


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return read_stream(path.name, stream)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def translate_paths(
    path: Path,
    targets: Sequence[str],
    output: str | Path | None,
    suffix: str | None,
    translate: Translate,
    watch: Callable[[str, Progress], None] | None,
) -> list[SavedFile]:
    """In a folder, files of other kinds are copied, so that pages keep their pictures."""
    planned, saved = outputs.destinations(path, targets, output, suffix), list[SavedFile]()
    for done, (file, destinations) in enumerate(planned.items()):
        if watch and len(planned) > 1:
            watch("", Progress("Files", done, len(planned), "files"))
        outcomes = SentenceCache[Outcome](sys.maxsize)  # So that all targets share the bridge's first step.
        for destination in destinations:
            try:
                outputs.check_writable(destination.path)
                if file != path and kinds.suffix_of(file.name) not in kinds.SUFFIXES:
                    outputs.save(destination.path, file)
                    saved.append(SavedFile(file, destination.path))
                    continue
                name = file.name if file == path else str(file.relative_to(path))
                saved.append(_save(translate(name, read_bytes(file), destination.target, outcomes), file, destination))
            except TranslatorError as error:
                saved.append(SavedFile(file, destination.path, error=error))
    if saved and saved[0].error and all(file.error for file in saved):
        raise saved[0].error
    return saved


def _save(translated: TranslatedFile, file: Path, destination: outputs.Destination) -> SavedFile:
    suffix = kinds.suffix_of(destination.path.name)
    outputs.save(destination.path, translated.write(suffix if suffix in translated.source.suffixes else None))
    return SavedFile(file, destination.path, translated.comparison, translated.notes, translated.warnings)
