"""`translator translate`."""

import sys
from typing import Annotated, Literal

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from translator.cli import console
from translator.comparison import ROUTE_NAMES, RouteName, RouteOption, route_title
from translator.errors import InputError
from translator.formats import Format, format_of
from translator.languages import language_name
from translator.results import Comparison, Translation
from translator.service import Translator
from translator.text.differences import Run, mark_differences


def translate(
    target: console.TargetOption,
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
    file: console.InputOption = None,
    as_json: console.JsonOption = False,
) -> None:
    """Translate a text, directly and through a bridge."""
    content = console.read_text(text, file)
    texts = console.split_lines(content) if lines else [content]
    models: dict[RouteName, list[str | None]] = {}
    if model:
        models["direct"] = [model]
    if bridge:
        models["bridged"] = [name.strip() or None for name in bridge.split(",")]
    if route not in (None, "both", *models) and models:
        raise InputError(f"The chosen model is no part of the {route} route. Leave out --route.")
    if via and route == "direct":
        raise InputError("The direct route has no bridge. Leave out --route or --via.")
    wanted: RouteOption = route or _default_route(
        list(models), wants_both=as_json or sys.stdout.isatty() or bool(via and model)
    )
    format = format or (format_of(file) if file and not lines else None)
    with console.progress_display() as show:
        results = Translator().compare_many(
            texts, target, source, route=wanted, via=via, format=format, models=models, watch=show
        )

    if as_json:
        for result in results:
            console.write_json(result.to_dict())
    elif wanted != "both":
        for result in results:
            print(result.text, end="" if result.text.endswith(("\n", "\r")) and not lines else "\n")
    elif sys.stdout.isatty():
        print_table(results)
    else:
        _print_plain(results, lines)
    if not as_json:
        _print_remarks(texts, results, lines, shows_both=wanted == "both")
    if failed := [number for number, result in enumerate(results, start=1) if result.error]:
        raise InputError(
            f"{len(failed)} line(s) are left untranslated, the first being line {failed[0]}. "
            "If their language is misjudged, give it with --from."
        )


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
