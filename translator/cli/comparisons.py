"""Prints comparisons: as a table on a terminal, plainly into a pipe, or as JSON."""

import sys

from rich import box
from rich.table import Table
from rich.text import Text

from translator.cli import console
from translator.comparison import ROUTE_NAMES, RouteOption, route_title
from translator.languages import language_name
from translator.results import Comparison, Translation
from translator.text.differences import Run, mark_differences


def line_of(result: Comparison, lines: bool) -> str:
    return result.text + ("" if result.text.endswith(("\n", "\r")) and not lines else "\n")


def print_results(results: list[Comparison], wanted: RouteOption, lines: bool, as_json: bool) -> None:
    if as_json:
        for result in results:
            console.write_json(result.to_dict())
    elif wanted != "both":
        sys.stdout.writelines(line_of(result, lines) for result in results)
    elif sys.stdout.isatty():
        print_table(results)
    else:
        _print_plain(results, lines)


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
        rows = zip(*(route.sentences for route in routes.values()), strict=True)
        for row, verdict in zip(rows, result.verdicts, strict=True):
            marked = mark_differences(row[0].text, row[-1].text)
            cells = [_styled(runs, sentence.intermediate) for runs, sentence in zip(marked, row, strict=False)]
            if verdict.kind not in ("same", "only") or row[0].is_remembered or row[0].is_doubtful:
                sign = "✓ " * (verdict.kind == "better")
                differences = (f". They differ in {own.kind}" for own in verdict.differences)
                cells[list(routes).index(verdict.route)].append(
                    f"\n{sign}{verdict.reason}{''.join(differences)}", "italic"
                )
            table.add_row(*cells)
    screen.print(table) if table.columns else None


def _styled(runs: list[Run], intermediate: str | None) -> Text:
    cell = Text.assemble(*((run.text, "bold underline" if run.differs else "") for run in runs))
    return cell.append(f"\n{intermediate}", "dim") if intermediate else cell


def print_remarks(texts: list[str], results: list[Comparison], lines: bool, *, shows_both: bool) -> None:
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
