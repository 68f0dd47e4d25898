"""`translator study`. Whoever can run it can read the database, so it asks for no key.

SQLAlchemy, pandas and SciPy take a second to import, which only the commands that use them should pay.
"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from pydantic import ValidationError

from translator import outputs
from translator.cli import console
from translator.comparison import ROUTE_NAMES
from translator.errors import InputError
from translator.evaluation.records import Design
from translator.service import Translator
from translator.settings import read_settings

if TYPE_CHECKING:
    from translator.evaluation.studies.store import StudyStore

Name = Annotated[str, typer.Argument(metavar="NAME", help="The study's name.")]
PairOption = Annotated[str | None, typer.Option(help="Report on one language pair, such as de-fr.")]
FlaggedOption = Annotated[bool, typer.Option("--without-flagged", help="Leave out the raters who are flagged.")]
_USUAL = Design()


def build_app() -> typer.Typer:
    app = typer.Typer(help="Make blind studies, and report on their votes.", no_args_is_help=True)
    app.command()(create)
    app.command("list")(list_studies)
    app.command("import")(import_votes)
    for command in (report, export, close, delete):
        app.command()(command)
    return app


def _store() -> "StudyStore":
    from translator.evaluation.studies.store import StudyStore

    return StudyStore.of(read_settings())


def create(
    name: Name,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The sentences: txt, CSV, TSV or xlsx.")],
    source: console.SourceOption,
    target: console.TargetOption,
    systems: Annotated[
        list[str] | None,
        typer.Option(
            "--system",
            help="Once for each: direct, bridged, recommended, via:LANGUAGE, a model, "
            "FIRST,SECOND for a bridge, or a column. Default: direct and bridged.",
        ),
    ] = None,
    via: console.ViaOption = None,
    source_column: Annotated[str | None, typer.Option(help="Default: 'source', or the language.")] = None,
    reference_column: Annotated[str | None, typer.Option(help="Default: 'reference', or the language.")] = None,
    per_rater: Annotated[int, typer.Option(help="Comparisons for each rater.")] = _USUAL.per_rater,
    overlap: Annotated[float, typer.Option(help="The share that gets a second rater.")] = _USUAL.overlap,
    repeats: Annotated[float, typer.Option(help="The share that a rater sees twice.")] = _USUAL.repeats,
    checks: Annotated[float, typer.Option(help="Attention checks, as a share.")] = _USUAL.checks,
    instructions: Annotated[str, typer.Option(help="What raters read before they start.")] = "",
    as_json: console.JsonOption = False,
) -> None:
    """Translate a file of sentences, freeze the outputs, and give a link for raters."""
    from translator.evaluation.studies.creation import StudyRequest, create_study, draft_study
    from translator.tables.uploads import read_file

    try:
        design = Design(per_rater=per_rater, overlap=overlap, repeats=repeats, checks=checks, instructions=instructions)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"--{str(problem['loc'][0]).replace('_', '-')}: {problem['msg']}.") from None
    request = StudyRequest(name, source, target, systems or ROUTE_NAMES, source_column, reference_column, design, via)
    translator, store = Translator(), _store()
    draft = draft_study(translator, store, request, read_file(file))
    with console.progress_display() as show:
        created = create_study(translator, store, draft, lambda progress: show(name, progress))
    for note in created.notes:
        console.say(note)
    if as_json:
        console.write_json(asdict(created.summary))
    else:
        console.say("Run `translator serve`, and give raters this link, with the server's address if that differs:")
        print(f"http://127.0.0.1:7860{created.summary.link}")


def list_studies(as_json: console.JsonOption = False) -> None:
    """List the studies, with their links."""
    store = _store()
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


def report(
    name: Name, pair: PairOption = None, without_flagged: FlaggedOption = False, as_json: console.JsonOption = False
) -> None:
    """Show who wins, how surely, and how far the raters agree."""
    from translator.evaluation import wording
    from translator.evaluation.reporting import Reports

    result = Reports(_store()).report(name, pair, without_flagged=without_flagged)
    if as_json:
        console.write_json(result.to_dict())
        return
    print(*(console.printable(wording.shortened(line)) for line in result.summary), wording.counts(result), sep="\n")
    for section in wording.sections(result):
        print()
        console.print_table(section.title, section.columns, section.rows, section.caption, section.text_columns)


def export(
    name: Name,
    of_report: Annotated[bool, typer.Option("--report", help="Export the report rather than the votes.")] = False,
    form: Annotated[
        Literal["csv", "jsonl"] | None, typer.Option("--format", help="Default: by the name of --output, else CSV.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    pair: PairOption = None,
    without_flagged: FlaggedOption = False,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """Write the votes with all that is needed to import them again, or the report."""
    if (pair or without_flagged) and not of_report:
        raise InputError("The votes are always exported whole. --pair and --without-flagged go with --report.")
    if output and output.suffix.lower() in (".xlsx", ".xls", ".ods", ".tsv", ".gz"):
        raise InputError(f"An export is CSV or JSON Lines, not {output.suffix}. End the name in .csv or .jsonl.")
    form = form or ("jsonl" if as_json or (output and output.suffix.lower() in (".jsonl", ".json")) else "csv")
    if of_report:
        from translator.evaluation.reporting import Reports

        lines = Reports(_store()).export(name, form, pair, without_flagged=without_flagged)
    else:
        from translator.evaluation.files.exports import write_export

        lines = write_export(_store().load(name), form)
    if not output:
        sys.stdout.writelines(lines)
        return
    outputs.save(output, "".join(lines).encode())


def import_votes(
    name: Name,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An export of votes, or WMT's judgements.")],
    as_json: console.JsonOption = False,
) -> None:
    """Add a file's votes to a study, which is made if need be. No vote counts twice."""
    from translator.evaluation.files.imports import read_judgements
    from translator.tables.uploads import open_file

    with open_file(file) as stream:
        added = _store().add(read_judgements(name, file.name, stream))
    console.write_json(asdict(added)) if as_json else print(added)


def close(name: Name, reopen: Annotated[bool, typer.Option("--reopen", help="Take votes again.")] = False) -> None:
    """Take no more votes."""
    _store().set_closed(name, not reopen)


def delete(name: Name, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False) -> None:
    """Erase a study with its texts and votes."""
    store = _store()
    summary = store.summary(name)
    if not yes and not sys.stdin.isatty():
        raise InputError(f"This would erase {summary.name} and its {summary.votes:,} votes. Add --yes to go ahead.")
    if yes or typer.confirm(f"Erase {summary.name} and its {summary.votes:,} votes?", err=True):
        console.say(store.delete(name, votes=None if yes else summary.votes))
