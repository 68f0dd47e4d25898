"""Translates the files at a path, and saves the results."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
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
        if file == path or kinds.suffix_of(file.name) in kinds.SUFFIXES:
            name = file.name if file == path else str(file.relative_to(path))
            saved += translate_into(file, name, partial(read_bytes, file), destinations, translate)
        else:
            saved += (_copy(file, destination.path) for destination in destinations)
    return unless_all_failed(saved)


def translate_into(
    file: Path, name: str, read: Callable[[], bytes], destinations: Sequence[outputs.Destination], translate: Translate
) -> Iterator[SavedFile]:
    outcomes = SentenceCache[Outcome](sys.maxsize)  # So that all targets share the bridge's first step.
    for destination in destinations:
        try:
            outputs.check_writable(path := destination.path)
            translated, suffix = translate(name, read(), destination.target, outcomes), kinds.suffix_of(path.name)
            outputs.save(path, translated.write(suffix if suffix in translated.source.suffixes else None))
            yield SavedFile(file, path, translated.comparison, translated.notes, translated.warnings)
        except TranslatorError as error:
            yield SavedFile(file, destination.path, error=error)


def unless_all_failed(saved: list[SavedFile]) -> list[SavedFile]:
    if saved and saved[0].error and all(file.error for file in saved):
        raise saved[0].error
    return saved


def _copy(file: Path, path: Path) -> SavedFile:
    """One that has text which cannot be read, such as an old Word file, gets a note of its own."""
    try:
        outputs.save(path, file)
    except TranslatorError as error:
        return SavedFile(file, path, error=error)
    suffix = kinds.suffix_of(file.name)
    refusal = kinds.refusal(file.name, suffix) if kinds.is_known(suffix) else None
    return SavedFile(file, path, notes=(f"Copied untranslated: {refusal}",) if refusal else ())
