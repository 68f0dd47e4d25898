"""The commands of `translator study` that give out what it has found."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from translator import outputs
from translator.cli import console
from translator.cli.study_options import Name, open_store
from translator.errors import InputError

PairOption = Annotated[str | None, typer.Option(help="Only one language pair, such as de-fr.")]
FlaggedOption = Annotated[bool, typer.Option("--without-flagged", help="Leave out the raters who are flagged.")]
ByOption = Annotated[str | None, typer.Option(metavar="COLUMN", help="Break the results down by a column of the file.")]


def progress(name: Name, as_json: console.JsonOption = False) -> None:
    """Show how far each language pair and each rater has come."""
    from translator.evaluation.studies.progress import progress_tables

    pairs, raters = open_store().progress(name)
    if as_json:
        console.write_json({"pairs": list(map(asdict, pairs)), "raters": list(map(asdict, raters))})
        return
    for table in progress_tables(pairs, raters):
        console.print_table(*table)


def report(
    name: Name,
    pair: PairOption = None,
    by: ByOption = None,
    without_flagged: FlaggedOption = False,
    as_json: console.JsonOption = False,
) -> None:
    """Show who wins, how surely, and how far the raters agree."""
    from translator.evaluation import wording
    from translator.evaluation.reporting import Reports

    result = Reports(open_store()).report(name, pair, without_flagged=without_flagged, by=by)
    if as_json:
        console.write_json(result.to_dict())
        return
    print(*(console.printable(wording.shortened(line)) for line in result.summary), wording.counts(result), sep="\n")
    for section in wording.sections(result):
        print()
        console.print_table(section.title, section.columns, section.rows, section.caption, section.text_columns)


def paper(
    name: Name,
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder, or a name that ends in .zip.")],
    pair: PairOption = None,
    by: ByOption = None,
    without_flagged: FlaggedOption = False,
) -> None:
    """Write each table as LaTeX and CSV, each figure as SVG and PDF, and a paragraph of method."""
    from translator.evaluation.paper import bundle
    from translator.evaluation.reporting import Reports

    bundle.save(files := Reports(open_store()).paper(name, pair, without_flagged=without_flagged, by=by), output)
    console.say(f"Wrote {len(files)} files to {output}. all-results.tex shows them together.")


def export(
    name: Name,
    of_report: Annotated[bool, typer.Option("--report", help="Export the report rather than the votes.")] = False,
    form: Annotated[
        Literal["csv", "jsonl", "mqm", "appraise"] | None,
        typer.Option("--format", help="Default: by the name of --output, else CSV."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    pair: PairOption = None,
    by: ByOption = None,
    without_flagged: FlaggedOption = False,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """Write the votes with all that is needed to import them again, or the report."""
    suffix = output.suffix.lower() if output else ""
    if (by or without_flagged or (pair and form not in ("mqm", "appraise"))) and not of_report:
        raise InputError("The votes are always exported whole. --pair, --by and --without-flagged go with --report.")
    if suffix in (".xlsx", ".xls", ".ods", ".gz") or (suffix == ".tsv" and form != "mqm"):
        raise InputError(f"An export is CSV or JSON Lines, not {suffix}. End the name in .csv or .jsonl.")
    form = form or ("jsonl" if as_json or suffix in (".jsonl", ".json") else "csv")
    if not of_report:
        from translator.evaluation.files.exporting import write_votes

        lines = write_votes(open_store().load(name), form, pair)
    elif form == "csv" or form == "jsonl":
        from translator.evaluation.reporting import Reports

        lines = Reports(open_store()).export(name, form, pair, without_flagged=without_flagged, by=by)
    else:
        raise InputError(f"The format {form} is for ratings. The report is exported as csv or jsonl.")
    outputs.save(output, "".join(lines).encode()) if output else sys.stdout.writelines(lines)


def publish(name: Name, withdraw: Annotated[bool, typer.Option("--withdraw", help="Hide it again.")] = False) -> None:
    """Let visitors read the report, without its texts and its raters' names."""
    from urllib.parse import urlencode

    (store := open_store()).set_published(name, not withdraw)
    if not withdraw:
        print(f"http://127.0.0.1:7860/reports/?{urlencode({'study': store.summary(name).name})}")
