"""`translator models list|download|remove`."""

from functools import partial
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table

from translator.cli import console
from translator.errors import InputError, NoRouteError, RefusedError, TranslatorError, UnsuitableModelError
from translator.languages import parse_language
from translator.models.library import Library
from translator.planning import Plan, RouteChoice
from translator.progress import Report
from translator.routing.cards import ModelCard
from translator.routing.routes import ROUTE_KINDS
from translator.service import Translator

_Source = Annotated[str | None, typer.Option("--from", help="With --to: the models of this pair.")]
_Target = Annotated[str | None, typer.Option("--to")]
_MOST_LANGUAGES_SHOWN = 6


def build_app() -> typer.Typer:
    app = typer.Typer(help="List, download and remove models.", no_args_is_help=True)
    app.command("list")(list_models)
    app.command()(download)
    app.command()(remove)
    return app


def list_models(
    source: _Source = None,
    target: _Target = None,
    everything: Annotated[bool, typer.Option("--all", help="The whole catalogue.")] = False,
    as_json: console.JsonOption = False,
) -> None:
    """List the models on this machine, or all that serve a pair, the best first."""
    translator = Translator()
    library = translator.library
    if pair := _pair(source, target):
        cards = [step.card for step in translator.planner.candidates(*pair)]
    else:
        cards = [card for card in library.cards.values() if everything or library.is_on_disk(card)]
        cards += library.unlisted_cards()
    rows = _describe(cards, library)
    if as_json:
        console.write_json(rows)
    else:
        table = Table("Model", "From", "To", "State", "Stored", box=box.SIMPLE_HEAD)
        table.columns[0].overflow = "fold"
        for card, row in zip(cards, rows, strict=True):
            stored = f"{row['bytes'] / 1e6:,.0f} MB" if row["bytes"] else ""
            table.add_row(card.name, _brief(row["sources"]), _brief(row["targets"]), row["state"], stored)
        console.results_console().print(table)
    for name, problem in library.local.problems.items():
        console.say(f"The folder {name} is not used: {problem}.")


def download(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[MODEL]...", help="Such as opus-mt-de-fr, or a hub id.")
    ] = None,
    source: _Source = None,
    target: _Target = None,
    as_json: console.JsonOption = False,
) -> None:
    """Get models ready for use without a network, and keep them whatever the disk budget."""
    translator = Translator()
    cards, pair = [translator.library.any_card(name) for name in names or []], _pair(source, target)
    if not cards and not pair:
        raise InputError("Name a model, or a pair with --from and --to.")
    with console.progress_display() as show:
        report = partial(show, "models")
        for card in cards:
            translator.library.prepare(card, report, keep=True)
        failures = []
        if pair:
            plan = translator.planner.plan_download(*pair)
            for kind in ROUTE_KINDS:
                try:
                    cards += _keep_route(plan, RouteChoice(kind), translator.library, report)
                except NoRouteError:
                    continue
                except TranslatorError as error:
                    failures.append(error)
    cards = list(dict.fromkeys(cards))
    if as_json:
        console.write_json(_describe(cards, translator.library))
    elif cards:
        print("\n".join(f"Kept {card.id}" for card in cards))
    if failures:
        raise failures[0]


def remove(
    names: Annotated[list[str], typer.Argument(metavar="MODEL...")], as_json: console.JsonOption = False
) -> None:
    """Delete the app's own copies of models. Your folder and your Hugging Face cache stay as they are."""
    library = Translator().library
    freed = []
    for card in [library.any_card(name) for name in names]:
        freed.append({"model": card.id, "bytes": (size := library.remove(card))})
        if not as_json:
            print(f"Removed {card.id} ({size / 1e6:,.0f} MB)")
    if as_json:
        console.write_json(freed)


def _keep_route(plan: Plan, choice: RouteChoice, library: Library, report: Report) -> list[ModelCard]:
    """The models that translating would end up with: the next one, where the best is gone or lacks its token."""
    while True:
        planned = plan.resolve(choice)
        try:
            for step in planned.route.steps:
                library.prepare(step.card, report, step=step, keep=True)
        except (UnsuitableModelError, RefusedError) as error:
            plan.rule_out(step, error)
            continue
        for warning in planned.warnings:
            console.say(warning)
        return [step.card for step in planned.route.steps]


def _pair(source: str | None, target: str | None) -> tuple[str, str] | None:
    if source and target:
        return parse_language(source), parse_language(target)
    if source or target:
        raise InputError("Give both --from and --to.")
    return None


def _describe(cards: list[ModelCard], library: Library) -> list[dict[str, Any]]:
    entries, rows = library.store.entries(), []
    for card in cards:
        copies = [entry for entry in entries if entry.model == card.id]
        if card.id in library.local.folders:
            state = "packaged" if card.origin == "starter" else "your folder"
        elif copies:
            state = "kept" if any(entry.is_kept for entry in copies) else "on demand"
        else:
            state = "on disk" if library.is_on_disk(card) else "not downloaded"
        size = sum(entry.size for entry in copies)
        rows.append(
            {
                "model": card.id,
                "sources": sorted(card.sources),
                "targets": sorted(card.targets),
                "state": state,
                "bytes": size,
            }
        )
    return rows


def _brief(languages: list[str]) -> str:
    return " ".join(languages) if len(languages) <= _MOST_LANGUAGES_SHOWN else f"{len(languages)} languages"
