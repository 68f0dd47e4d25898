"""`translator evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from translator.cli import console
from translator.errors import TranslatorError
from translator.languages import parse_language
from translator.service import Translator, for_model
from translator.settings import read_settings
from translator.tables.uploads import read_file

if TYPE_CHECKING:
    from translator.evaluation.scoring import Cell, Evaluation


def evaluate(
    test: Annotated[
        Path, typer.Option(help="A table with a language per column, a folder of aligned files, or a contrastive set.")
    ],
    model: Annotated[str | None, typer.Option(metavar="DIR", help="A model's folder or name, for every step.")] = None,
    pairs: Annotated[str | None, typer.Option(metavar="de-fr,...", help="Default: all that have a model.")] = None,
    via: console.ViaOption = None,
    system: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Output to score too, a line for each sentence. Repeatable."),
    ] = None,
    only_files: Annotated[bool, typer.Option("--only-files", help="Score the files, and translate nothing.")] = False,
    paper: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write the tables, figures and method for a paper.")
    ] = None,
    as_json: console.JsonOption = False,
) -> None:
    """Score direct against bridged: with BLEU and chrF, or by what they keep of a contrastive set."""
    # These import pandas and SciPy, which no other command should wait for.
    from translator.evaluation import score_plans, score_tables, scoring

    translator, card = for_model(model, read_settings()) if model else (Translator(), None)
    setup = scoring.Setup(card, via and parse_language(via), only_files=only_files)
    plan = score_plans.plan(translator, test, pairs, setup, [read_file(path) for path in system or ()])
    with console.progress_display() as show:
        result = plan.run(lambda progress: show(plan.test_set.name, progress))
    if as_json:
        console.write_json([row.to_dict() for row in result.rows])
    else:
        if isinstance(result, scoring.Evaluation):
            _print_grids(result)
        for section in score_tables.sections(result):
            console.print_table(
                section.title, section.columns, section.rows, section.caption + "\n", section.text_columns
            )
    if paper:
        from translator.evaluation.paper import bundle

        bundle.save(bundle.of_scores(result), paper)
    for note in result.notes:
        console.say(note)
    if result.failures:
        raise TranslatorError(f"{len(result.failures)} pair(s) were not scored. {result.failures[0]}")


def _print_grids(result: "Evaluation") -> None:
    from translator.evaluation.scoring import METRIC_NAMES

    sources, targets = result.axes()
    for metric, name in METRIC_NAMES.items():
        if grid := result.grid(metric):
            rows = [[source, *(_cell(grid.get((source, target))) for target in targets)] for source in sources]
            title = f"{name}: direct / bridged, * where p < 0.05; under them, recommended"
            console.print_table(title, ["From \\ to", *targets], rows, result.summary(metric) + "\n")


def _cell(cell: "Cell | None") -> Text:
    if cell is None:
        return Text()
    scores = " / ".join("–" if score is None else f"{score:.1f}" for score in (cell.direct, cell.bridged))
    colour = "" if cell.has_too_few else "green" if (cell.lead or 0) > 0 else "yellow"
    text = Text(f"{scores}*", f"bold {colour}") if cell.is_clear else Text(scores, colour if cell.lead else "")
    return text if cell.recommended is None else Text.assemble(text, (f"\n{cell.recommended:.1f}", "dim"))
