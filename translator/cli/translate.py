"""`translator translate`."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer

from translator import folders, outputs
from translator.cli import comparisons, console, files
from translator.comparison import RouteName, RouteOption
from translator.errors import InputError, TranslatorError
from translator.formats import Format, format_of, kinds, suffix_for
from translator.languages import language_name, parse_language
from translator.models.cache import SentenceCache
from translator.results import SavedFile
from translator.service import Options, Translator
from translator.text.translating import Outcome
from translator.translation.file import TranslatedFile
from translator.translation.formality import Formality
from translator.translation.glossary_files import as_glossary
from translator.translation.memory_files import as_memory


def translate(
    targets: Annotated[list[str], typer.Option("--to", help="The target language: a code or a name. Repeat for more.")],
    text: console.TextArgument = None,
    source: Annotated[str | None, typer.Option("--from", help="The source language; detected if left out.")] = None,
    route: Annotated[
        Literal["both", "direct", "bridged"] | None,
        typer.Option(help="Default: both on a terminal and in JSON; into a pipe or file, the recommended one."),
    ] = None,
    via: console.ViaOption = None,
    model: Annotated[str | None, typer.Option(help="The model of the direct route.")] = None,
    bridge: Annotated[str | None, typer.Option(metavar="FIRST,SECOND", help="The models of the bridged route.")] = None,
    format: Annotated[Format | None, typer.Option(help="Default: by the name of --input, else text.")] = None,
    glossary: Annotated[Path | None, typer.Option(help="Terms that must be used: CSV, TSV, xlsx or TBX.")] = None,
    memory: Annotated[Path | None, typer.Option(help="Sentences to reuse: TMX, TSV, CSV or xlsx.")] = None,
    formality: Annotated[Formality, typer.Option(help="How to address the reader. auto keeps the source's.")] = "auto",
    prefix: Annotated[str | None, typer.Option(help="What the translation must begin with.")] = None,
    lines: console.LinesOption = False,
    file: Annotated[Path | None, typer.Option("--input", "-i", help="A file, or a folder of them.")] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", help="The file or folder to write.")] = None,
    columns: Annotated[
        list[str] | None, typer.Option("--column", help="Of CSV or TSV, by name or number. Default: those with prose.")
    ] = None,
    as_json: console.JsonOption = False,
) -> None:
    """Translate a text, a file or a folder, directly and through a bridge."""
    if text is not None and file:
        raise InputError("Give either a text or --input, not both.")
    models: dict[RouteName, list[str | None]] = {}
    if model:
        models["direct"] = [model]
    if bridge:
        models["bridged"] = [name.strip() or None for name in bridge.split(",")]
    if route not in (None, "both", *models) and models:
        raise InputError(f"The chosen model is no part of the {route} route. Leave out --route.")
    if via and route == "direct":
        raise InputError("The direct route has no bridge. Leave out --route or --via.")
    suffix = kinds.suffix_of(file.name) if file and not (format or lines) else ""
    if columns and (lines or not (file or output) or (file and not file.is_dir() and suffix not in kinds.TABLES)):
        raise InputError("--column is for a CSV or TSV file, given with --input.")
    is_saved = bool(output or (file and (file.is_dir() or suffix in kinds.BINARY or (len(targets) > 1 and not lines))))
    wants_both = not is_saved and (as_json or sys.stdout.isatty() or bool(via and model))
    wanted: RouteOption = route or _default_route(list(models), wants_both=wants_both)
    options: Options = {"route": wanted, "via": via, "format": format, "models": models}
    options |= {
        "glossary": as_glossary(glossary),
        "memory": as_memory(memory),
        "formality": formality,
        "prefix": prefix,
    }
    job = _Job(text, file, list(dict.fromkeys(map(parse_language, targets))), source, columns or [], options, as_json)
    is_string = suffix == ".txt" or (file and format_of(file) != "text" and (as_json or wanted == "both"))
    if is_saved and not lines:
        files.print_saved(job.save(output), as_json)
    elif file and kinds.is_known(suffix) and not is_string:
        files.print_file(job.translate_file(file), shows_both=wanted == "both", as_json=as_json)
    else:
        options["format"] = format or (format_of(file) if file and not lines else None)
        job.translate_texts(lines, output)


def _default_route(chosen: list[RouteName], *, wants_both: bool) -> RouteOption:
    if wants_both or len(chosen) > 1:
        return "both"
    return chosen[0] if chosen else "recommended"


@dataclass(frozen=True)
class _Job:
    text: str | None
    file: Path | None
    targets: list[str]
    source: str | None
    columns: list[str]
    options: Options
    as_json: bool

    def save(self, output: str | None) -> list[SavedFile]:
        """What has no name of its own is read as its output's name says."""
        translator, source, options = Translator(), self.source, self.options

        def translate(name: str, content: bytes, target: str, shared: SentenceCache[Outcome]) -> TranslatedFile:
            columns = self.columns
            return translator.translate_content(
                name, content, target, source, outcomes=shared, columns=columns, **options
            )

        with console.progress_display() as options["watch"]:
            if self.file or not output:
                file, columns = self.file or "", self.columns
                return translator.translate_files(file, self.targets, source, output=output, columns=columns, **options)
            given, own = options["format"], kinds.suffix_of(output)
            name = "text" + (suffix_for(given) if given else kinds.known_or_text(own))
            places = outputs.destinations_of_text(name, self.targets, output, self._status())
            content = console.read_content(self.text, None)
            return folders.unless_all_failed(
                list(folders.translate_into(Path(name), name, lambda: content, places, translate))
            )

    def translate_file(self, file: Path) -> TranslatedFile:
        name, content, options = file.name, folders.read_bytes(file), self.options
        with console.progress_display() as options["watch"]:
            return Translator().translate_content(
                name, content, self.targets[0], self.source, columns=self.columns, **options
            )

    def translate_texts(self, lines: bool, output: str | None) -> None:
        """A target that fails stops no other."""
        content, options, wanted = console.read_text(self.text, self.file), self.options, self.options["route"]
        texts = console.split_lines(content) if lines else [content]
        name = f"{self.file.stem if self.file else 'text'}.txt"
        places = outputs.destinations_of_text(name, self.targets, output, self._status()) if output else []
        translator, failures = Translator(), list[str]()
        for index, target in enumerate(self.targets):
            try:
                with console.progress_display() as options["watch"]:
                    results = translator.compare_many(texts, target, self.source, **options)
            except TranslatorError as error:
                failures.append(str(error))
                continue
            if places:
                outputs.save(places[index].path, "".join(comparisons.line_of(own, lines) for own in results).encode())
            elif len(self.targets) > 1 and not (self.as_json or sys.stdout.isatty()):
                print(f"{language_name(target)}:")
            if self.as_json or not places:
                comparisons.print_results(results, wanted, lines, self.as_json)
            if not self.as_json:
                comparisons.print_remarks(texts, results, lines, shows_both=wanted == "both")
            if failed := [number for number, result in enumerate(results, start=1) if result.error]:
                failures.append(
                    f"{len(failed)} line(s) are left untranslated, the first being line {failed[0]}. "
                    "If their language is misjudged, give it with --from."
                )
        if failures:
            raise InputError(" ".join(dict.fromkeys(failures)))

    def _status(self) -> os.stat_result | None:
        """Of the file that is read, which may stand behind standard input."""
        with suppress(OSError):
            return None if self.text is not None else self.file.stat() if self.file else os.fstat(sys.stdin.fileno())
        return None
