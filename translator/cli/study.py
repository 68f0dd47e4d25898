"""`translator study`. Whoever can run it can read the database, so it asks for no key."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from translator.cli import console
from translator.cli.study_design import create, plan
from translator.cli.study_options import Name, open_store
from translator.cli.study_report import export, paper, progress, publish, report
from translator.errors import InputError
from translator.settings import read_settings


def build_app() -> typer.Typer:
    app = typer.Typer(help="Make blind studies, and report on their votes.", no_args_is_help=True)
    for command in (plan, create):
        app.command()(command)
    app.command("list")(list_studies)
    app.command("import")(import_votes)
    for other in (progress, report, paper, export, publish, close, delete):
        app.command()(other)
    return app


def list_studies(as_json: console.JsonOption = False) -> None:
    """List the studies, with their links."""
    store = open_store()
    summaries = store.summaries()
    if note := store.database.left_behind(read_settings()):
        console.say(note)
    if as_json:
        console.write_json([asdict(summary) for summary in summaries])
    elif not summaries:
        console.say("There is no study yet. `translator study create` makes one.")
    else:
        rows = [
            (s.name, ", ".join(s.pairs), "closed" if s.is_closed else s.link or "", s.sentences, s.votes, s.raters)
            for s in summaries
        ]
        console.print_table("", ("Study", "Pairs", "Link", "Sentences", "Votes", "Raters"), rows, text_columns=3)


def import_votes(
    name: Name,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="An export, WMT's rankings, Appraise's ESA or Google's MQM.")
    ],
    pair: Annotated[str | None, typer.Option(help="Of an MQM file whose name lacks it, or the one to take.")] = None,
    as_json: console.JsonOption = False,
) -> None:
    """Add a file's votes to a study, which is made if need be. No vote counts twice."""
    from translator.evaluation.files.imports import read_judgements
    from translator.tables.uploads import open_file

    with open_file(file) as stream:
        added = open_store().add(read_judgements(name, file.name, stream, pair))
    console.write_json(asdict(added)) if as_json else print(added)


def close(name: Name, reopen: Annotated[bool, typer.Option("--reopen", help="Take votes again.")] = False) -> None:
    """Take no more votes."""
    open_store().set_closed(name, not reopen)


def delete(name: Name, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False) -> None:
    """Erase a study with its texts and votes."""
    store = open_store()
    summary = store.summary(name)
    if not yes and not sys.stdin.isatty():
        raise InputError(f"This would erase {summary.name} and its {summary.votes:,} votes. Add --yes to go ahead.")
    if yes or typer.confirm(f"Erase {summary.name} and its {summary.votes:,} votes?", err=True):
        console.say(store.delete(name, votes=None if yes else summary.votes))
