"""`translator models list|download|remove`."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer
from rich import box
from rich.table import Table

from translator.cli import console
from translator.errors import InputError
from translator.languages import parse_language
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
    models = translator.models
    if pair := _pair(source, target):
        cards = [step.card for step in translator.coverage.candidates(*pair)]
    else:
        cards = [card for card in models.cards if everything or models.is_on_disk(card)]
        cards += models.unlisted_cards()
    if as_json:
        console.write_json(list(map(asdict, models.holdings(cards))))
    else:
        table = Table("Model", "From", "To", "State", "Stored", box=box.SIMPLE_HEAD)
        table.columns[0].overflow = "fold"
        for card, row in zip(cards, models.holdings(cards), strict=True):
            stored = f"{row.bytes / 1e6:,.0f} MB" if row.bytes else ""
            table.add_row(card.name, _brief(row.sources), _brief(row.targets), row.state, stored)
        console.results_console().print(table)
    for name, problem in models.unused_folders.items():
        console.say(f"The folder {name} is not used: {problem}.")


def download(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[MODEL]...", help="Such as opus-mt-de-fr, or a hub id.")
    ] = None,
    source: _Source = None,
    target: _Target = None,
    via: console.ViaOption = None,
    as_json: console.JsonOption = False,
) -> None:
    """Get models ready for use without a network, and keep them whatever the disk budget."""
    translator = Translator()
    models = translator.models
    cards, pair = [models.any_card(name) for name in names or []], _pair(source, target)
    if not cards and not pair:
        raise InputError("Name a model, or a pair with --from and --to.")
    with console.progress_display() as show:
        report = partial(show, "models")
        for card in cards:
            models.keep(card, report)
        failures = []
        for kept in translator.download(*pair, via, report) if pair else ():
            if isinstance(kept, Exception):
                failures.append(kept)
                continue
            cards += [step.card for step in kept.steps]
            for warning in kept.warnings:
                console.say(warning)
    cards = list(dict.fromkeys(cards))
    if as_json:
        console.write_json(list(map(asdict, models.holdings(cards))))
    elif cards:
        print("\n".join(f"Kept {card.id}" for card in cards))
    if failures:
        raise failures[0]


def remove(
    names: Annotated[list[str], typer.Argument(metavar="MODEL...")], as_json: console.JsonOption = False
) -> None:
    """Delete the app's own copies of models. Your folder and your Hugging Face cache stay as they are."""
    models = Translator().models
    freed = []
    for card in [models.any_card(name) for name in names]:
        freed.append({"model": card.id, "bytes": (size := models.remove(card))})
        if not as_json:
            print(f"Removed {card.id} ({size / 1e6:,.0f} MB)")
    if as_json:
        console.write_json(freed)


def _pair(source: str | None, target: str | None) -> tuple[str, str] | None:
    if source and target:
        return parse_language(source), parse_language(target)
    if source or target:
        raise InputError("Give both --from and --to.")
    return None


def _brief(languages: list[str]) -> str:
    return " ".join(languages) if len(languages) <= _MOST_LANGUAGES_SHOWN else f"{len(languages)} languages"
