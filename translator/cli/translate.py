"""`translator translate`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from translator import outputs
from translator.cli import console
from translator.comparison import ROUTE_NAMES, RouteName, RouteOption, route_title
from translator.errors import InputError
from translator.formats import Format, format_of, kinds
from translator.languages import language_name, parse_language
from translator.results import Comparison, SavedFile, Translation
from translator.service import Options, Translator
from translator.text.differences import Run, mark_differences
from translator.text.leftovers import quoted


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
    targets = list(dict.fromkeys(map(parse_language, targets)))
    suffix = kinds.suffix_of(file.name) if file and not (format or lines) else ""
    is_saved = bool(output or (file and (file.is_dir() or suffix in kinds.BINARY or (len(targets) > 1 and not lines))))
    wants_both = not is_saved and (as_json or sys.stdout.isatty() or bool(via and model))
    wanted: RouteOption = route or _default_route(list(models), wants_both=wants_both)
    options: Options = {"route": wanted, "via": via, "format": format, "models": models}
    if columns and not (suffix in (".csv", ".tsv") or (file and file.is_dir())):
        raise InputError("--column is for a CSV or TSV file, given with --input.")
    if is_saved and file and not lines:
        with console.progress_display() as options["watch"]:
            saved = Translator().translate_files(file, targets, source, output=output, columns=columns or (), **options)
        return _print_saved(saved, as_json)
    is_string = suffix == ".txt" or (file and format_of(file) != "text" and (as_json or wanted == "both"))
    if file and kinds.is_known(suffix) and not is_string:
        return _print_file(file, targets[0], source, columns or [], options, as_json)
    options["format"] = format or (format_of(file or Path(output or "")) if not lines else None)
    content = console.read_text(text, file)
    texts = console.split_lines(content) if lines else [content]
    places = outputs.destinations(Path(file or "text.txt"), targets, output, ".txt") if output else {}
    translator, failed = Translator(), list[int]()
    for index, target in enumerate(targets):
        with console.progress_display() as options["watch"]:
            results = translator.compare_many(texts, target, source, **options)
        if len(targets) > 1 and not (as_json or output or sys.stdout.isatty()):
            print(f"{language_name(target)}:")
        for own in places.values():
            outputs.save(own[index].path, "".join(_line(result, lines) for result in results).encode())
        _print_results(results, wanted, lines, as_json) if as_json or not output else None
        if not as_json:
            _print_remarks(texts, results, lines, shows_both=wanted == "both")
        failed += [number for number, result in enumerate(results, start=1) if result.error]
    if failed:
        raise InputError(
            f"{len(failed)} line(s) are left untranslated, the first being line {failed[0]}. "
            "If their language is misjudged, give it with --from."
        )
    return None


def _line(result: Comparison, lines: bool) -> str:
    return result.text + ("" if result.text.endswith(("\n", "\r")) and not lines else "\n")


def _print_results(results: list[Comparison], wanted: RouteOption, lines: bool, as_json: bool) -> None:
    if as_json:
        for result in results:
            console.write_json(result.to_dict())
    elif wanted != "both":
        sys.stdout.writelines(_line(result, lines) for result in results)
    elif sys.stdout.isatty():
        print_table(results)
    else:
        _print_plain(results, lines)


def _print_file(
    file: Path, target: str, source: str | None, columns: list[str], options: Options, as_json: bool
) -> None:
    """The file itself, or where both routes are wanted, its plain text."""
    with console.progress_display() as options["watch"]:
        translated = Translator().translate_content(
            file.name, console.read_bytes(file), target, source, columns=columns, **options
        )
    if as_json or options["route"] == "both":
        _print_results([translated.comparison], "both", False, as_json)
    else:
        sys.stdout.buffer.write(translated.write())
    for remark in () if as_json else (*translated.notes, *translated.warnings):
        console.say(console.printable(remark))


def _print_saved(saved: list[SavedFile], as_json: bool) -> None:
    said: set[str] = set()
    for file in saved:
        if as_json:
            console.write_json(file.to_dict())
        elif file.error or file.comparison:
            remarks = [_failure(file) if file.error else f"Wrote {file.output}.", *file.notes]
            for remark in (*remarks, *(warning for warning in file.warnings if warning not in said)):
                console.say(console.printable(remark))
            said.update(file.warnings)
    if not as_json and (copied := list({f.input.name: 0 for f in saved if not (f.comparison or f.error)})):
        console.say(console.printable(f"Copied as they are, being of no kind that is translated: {quoted(copied)}."))
    if failed := [file for file in saved if file.error]:
        raise InputError(f"{len(failed)} of {len(saved)} files were not written, the first being {failed[0].output}.")


def _failure(file: SavedFile) -> str:
    return str(file.error) if file.input.name in str(file.error) else f"{file.input}: {file.error}"


def _default_route(chosen: list[RouteName], *, wants_both: bool) -> RouteOption:
    if wants_both or len(chosen) > 1:
        return "both"
    return chosen[0] if chosen else "recommended"


def _routes(result: Comparison) -> dict[str, Translation]:
    return {kind: route for kind, route in (("direct", result.direct), ("bridged", result.bridged)) if route}


def _heading(translation: Translation) -> str:
    steps = " → ".join(f"{step.card.name} {step.token or ''}".strip() for step in translation.steps)
    return f"{route_title(translation.via)} ({steps})"


def _print_plain(results: list[Comparison], lines: bool) -> None:
    for result in results:
        routes = _routes(result)
        if lines:
            cells = (routes[kind].text if kind in routes else "" if routes else result.text for kind in ROUTE_NAMES)
            print("\t".join(cell.replace("\t", " ") for cell in cells))
        else:
            blocks = (f"{_heading(route)}:\n{route.text.rstrip()}" for route in routes.values() if route.steps)
            print("\n\n".join(blocks) or result.text)


def print_table(results: list[Comparison]) -> None:
    screen = console.results_console()
    table, headings = Table(), None
    for result in results:
        routes = {kind: route for kind, route in _routes(result).items() if route.steps}
        if (wanted := [_heading(route) for route in routes.values()]) != headings or not routes:
            screen.print(table) if table.columns else None
            title = f"{language_name(result.source.language or 'und')} → {language_name(result.target)}"
            table, headings = Table(*wanted, title=title, title_justify="left", box=box.SIMPLE_HEAD), wanted
        if not routes:
            screen.print(result.text)
        for row in zip(*(route.sentences for route in routes.values()), strict=True):
            marked = mark_differences(row[0].text, row[-1].text)
            cells = [_styled(runs, sentence.intermediate) for runs, sentence in zip(marked, row, strict=False)]
            table.add_row(*cells)
    screen.print(table) if table.columns else None


def _styled(runs: list[Run], intermediate: str | None) -> Text:
    cell = Text.assemble(*((run.text, "bold underline" if run.differs else "") for run in runs))
    return cell.append(f"\n{intermediate}", "dim") if intermediate else cell


def _print_remarks(texts: list[str], results: list[Comparison], lines: bool, *, shows_both: bool) -> None:
    remarks: dict[str, None] = {}
    for number, (text, result) in enumerate(zip(texts, results, strict=True), start=1):
        place, routes = f"Line {number}: " if lines else "", _routes(result).values()
        if text.strip():
            remarks |= dict.fromkeys(place + note for note in result.notes)
        of_models = {warning for route in routes for warning in route.model_warnings}
        warnings = [warning for route in routes for warning in route.warnings] if shows_both else result.warnings
        remarks |= dict.fromkeys(warning if warning in of_models else place + warning for warning in warnings)
    for remark in remarks:
        console.say(remark)
