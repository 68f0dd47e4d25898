"""`translator align` and `translator train`. Each imports its libraries itself, since they take seconds."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import progress as bars
from rich.console import Console

from translator.cli import console
from translator.errors import InputError
from translator.languages import parse_language, parse_pair
from translator.service import Translator
from translator.settings import read_settings
from translator.training import MOST_TRANSLATIONS

if TYPE_CHECKING:
    from translator.training.alignment import Alignment
    from translator.training.loop import Pace, Watcher

_LOG_SECONDS = 20


def align(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables, aligned files, or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Gets de-fr.tsv and so on.")],
    languages: Annotated[
        str | None,
        typer.Option(metavar="en,de", help="Of the columns or aligned files, where their names do not tell."),
    ] = None,
    columns: Annotated[str | None, typer.Option(metavar="1,2", help="The ones to read, of tables with more.")] = None,
    shared: Annotated[str | None, typer.Option(help="The language to join on. Default: the one in most files.")] = None,
    exclude: Annotated[list[Path] | None, typer.Option(help="A test set to leave out. May be repeated.")] = None,
    max_translations: Annotated[
        int, typer.Option(min=1, help="How many of one sentence's translations into a language are joined.")
    ] = MOST_TRANSLATIONS,
    as_json: console.JsonOption = False,
) -> None:
    """Make a corpus for every pair of languages, from corpora that share one."""
    from translator.training import alignment

    known = Translator().models.languages()
    if columns and not re.fullmatch(r"[1-9]\d{0,3}(, ?[1-9]\d{0,3})+", columns):
        raise InputError("--columns takes numbers from 1, with commas between, such as 2,3.")
    named = list(map(parse_language, languages.split(","))) if languages else []
    readers = alignment.open_readers(files, known, named, list(map(int, columns.split(","))) if columns else [])
    unwanted = list(alignment.sentences_of(exclude or [], known))
    with console.progress_display() as show:
        result = alignment.align(
            readers,
            output,
            shared=shared and parse_language(shared),
            excluded=unwanted,
            cap=max_translations,
            report=lambda progress: show("", progress),
        )
    console.write_json(result.to_dict()) if as_json else _print_alignment(result)
    for file in result.files:
        console.say(file.describe())
    if exclude:
        console.say(f"Left out {result.excluded:,} rows that have an excluded sentence.")
    if result.capped:
        console.say(f"{result.capped:,} times, only {result.cap} of a sentence's translations were joined, as for")
        for capped in result.most_capped:
            console.say(f"  {capped.sentence[:60]!r}, which has {capped.translations:,} in {capped.language}")


def _print_alignment(result: "Alignment") -> None:
    counts = {pair: f"{count:,}" for name, count in result.pairs.items() if (pair := parse_pair(name))}
    firsts, seconds = (sorted({pair[side] for pair in counts}) for side in (0, 1))
    rows = [[first, *(counts.get((first, second), "") for second in seconds)] for first in firsts]
    console.print_table("Sentence pairs", ["", *seconds], rows)
    print()
    ways = [[languages, f"{count:,}"] for languages, count in result.ways.items()]
    console.print_table(
        f"Sentences in {result.shared}, by the languages they exist in", ["Languages", "Sentences"], ways
    )


def train(
    file: Annotated[Path, typer.Argument(metavar="CONFIG.json", help="See assets/ for examples.")],
    as_json: console.JsonOption = False,
) -> None:
    """Train or fine-tune a model. The same command resumes a run that was stopped."""
    from translator.training.config import read_config

    config, settings = read_config(file), read_settings()
    from translator.training import loop

    with _watching() as watcher:
        record = loop.train(config, settings, watcher)
    if record and as_json:
        console.write_json(record)
    elif record:
        console.say(
            f"The best step was {record['best']['step']:,}, with a validation chrF of {record['best']['chrf']}."
        )
        if (base := record["base"]) and base["chrf"] >= record["best"]["chrf"]:
            console.say(f"That is no better than the base model's {base['chrf']}. Try a lower rate, or more data.")
        print(config.output)


def _describe(pace: "Pace") -> str:
    figures = f"loss {pace.loss:.3f}, {pace.tokens_a_second:,.0f} tokens/s"
    return f"Step {pace.step:,} of {pace.steps:,}: {figures}, {timedelta(seconds=round(pace.seconds_left))} left"


@contextmanager
def _watching() -> Iterator["Watcher"]:
    """A bar on a terminal. In a log, a line now and then."""
    from translator.training.loop import Watcher

    screen, log = Console(stderr=True, markup=False, highlight=False), console.progress_logger()
    logged = -float(_LOG_SECONDS)
    columns = bars.BarColumn(20), bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as display:
        task = display.add_task("Getting ready", total=None)

        def pace(now: "Pace") -> None:
            nonlocal logged
            display.update(task, description=_describe(now), completed=now.step, total=now.steps)
            if display.disable and time.monotonic() - logged >= _LOG_SECONDS:
                logged = time.monotonic()
                console.say(_describe(now))

        yield Watcher(lambda progress: log("", progress), pace, console.say)
