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

if TYPE_CHECKING:
    from translator.evaluation.scoring import Cell


def evaluate(
    test: Annotated[Path, typer.Option(help="A table with a language per column, or a folder of aligned files.")],
    model: Annotated[str | None, typer.Option(metavar="DIR", help="A model's folder or name, for every step.")] = None,
    pairs: Annotated[str | None, typer.Option(metavar="de-fr,...", help="Default: all that have a model.")] = None,
    via: console.ViaOption = None,
    as_json: console.JsonOption = False,
) -> None:
    """Score direct against bridged on a test set, with BLEU and chrF."""
    from translator.evaluation import scoring  # Imports pandas, which no other command should wait for.
    from translator.evaluation.files.test_sets import read_test_set

    translator, card = for_model(model, read_settings()) if model else (Translator(), None)
    test_set = read_test_set(test, translator.models.languages())
    setup = scoring.Setup(card, via and parse_language(via))
    chosen = scoring.choose_pairs(translator, test_set, pairs, setup)
    with console.progress_display() as show:
        result = scoring.evaluate(translator, test_set, chosen, setup, lambda progress: show(test_set.name, progress))
    if as_json:
        console.write_json([row.to_dict() for row in result.rows])
    else:
        sources, targets = result.axes()
        for metric, name in scoring.METRIC_NAMES.items():
            grid = result.grid(metric)
            rows = [[source, *(_cell(grid.get((source, target))) for target in targets)] for source in sources]
            caption = "\n".join([result.summary(metric), *result.signatures(metric), ""])
            title = f"{name}: direct / bridged, * where p < 0.05; under them, recommended"
            console.print_table(title, ["From \\ to", *targets], rows, caption)
    for note in result.notes:
        console.say(note)
    if result.failures:
        raise TranslatorError(f"{len(result.failures)} pair(s) were not scored. {result.failures[0]}")


def _cell(cell: "Cell | None") -> Text:
    if cell is None:
        return Text()
    scores = " / ".join("–" if score is None else f"{score:.1f}" for score in (cell.direct, cell.bridged))
    colour = "green" if (cell.lead or 0) > 0 else "yellow"
    text = Text(f"{scores}*", f"bold {colour}") if cell.is_clear else Text(scores, colour if cell.lead else "")
    return text if cell.recommended is None else Text.assemble(text, (f"\n{cell.recommended:.1f}", "dim"))
