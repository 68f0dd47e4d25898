"""The commands of `translator study` that plan one and make it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from translator.cli import console
from translator.cli.study_options import Name, open_store
from translator.comparison import ROUTE_NAMES
from translator.errors import InputError
from translator.evaluation.records import Design, Protocol
from translator.service import Translator

_FILE, _USUAL = "file:", Design()
ProtocolOption = Annotated[Protocol, typer.Option(case_sensitive=False, help="What raters are asked.")]
SideBySide = Annotated[bool, typer.Option("--side-by-side", help="In ESA and MQM, show two outputs at a time.")]
PerRater = Annotated[int, typer.Option(help="Tasks for each rater.")]
Overlap = Annotated[float, typer.Option(help="The share that gets a second rater.")]
Repeats = Annotated[float, typer.Option(help="The share that a rater sees twice.")]
Checks = Annotated[float, typer.Option(help="Attention checks, as a share.")]


@contextmanager
def _as_options() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"--{str(problem['loc'][-1]).replace('_', '-')}: {problem['msg']}.") from None


def plan(
    protocol: ProtocolOption = _USUAL.protocol,
    difference: Annotated[
        float | None, typer.Option(help="In ESA or MQM points, or in points of preference over 50%.")
    ] = None,
    systems: Annotated[int, typer.Option(help="How many are compared.")] = 2,
    pairs: Annotated[int, typer.Option(help="How many language pairs.")] = 1,
    document_length: Annotated[float, typer.Option(help="Sentences in a document.")] = 1,
    power: Annotated[float, typer.Option(help="The chance of finding the difference.")] = 0.8,
    side_by_side: SideBySide = False,
    per_rater: PerRater = _USUAL.per_rater,
    overlap: Overlap = _USUAL.overlap,
    repeats: Repeats = _USUAL.repeats,
    checks: Checks = _USUAL.checks,
    as_json: console.JsonOption = False,
) -> None:
    """Say how many ratings and rater-hours a difference between two systems needs."""
    from translator.evaluation.statistics import planning

    with _as_options():
        design = Design(
            protocol=protocol,
            side_by_side=side_by_side,
            per_rater=per_rater,
            overlap=overlap,
            repeats=repeats,
            checks=checks,
        )
    found = planning.plan(design, difference, systems, pairs, power, document_length=document_length)
    console.write_json(asdict(found)) if as_json else print(found, *found.assumptions, sep="\n")


def create(
    name: Name,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The sentences: txt, CSV, TSV or xlsx, or a folder of aligned files.")
    ],
    source: Annotated[str, typer.Option("--from", help="The source language.")] = "",
    target: Annotated[str, typer.Option("--to", help="The target language.")] = "",
    pairs: Annotated[
        str, typer.Option(metavar="de-fr,...", help="Instead, for a file with a language per column.")
    ] = "",
    protocol: ProtocolOption = _USUAL.protocol,
    side_by_side: SideBySide = False,
    systems: Annotated[
        list[str] | None,
        typer.Option(
            "--system",
            help="Once for each: direct, bridged, recommended, via:LANGUAGE, a model, FIRST,SECOND for a bridge, "
            "a column, or a file of output. Default: direct and bridged.",
        ),
    ] = None,
    via: console.ViaOption = None,
    source_column: Annotated[str | None, typer.Option(help="Default: 'source', or the language.")] = None,
    reference_column: Annotated[str | None, typer.Option(help="Default: 'reference', or the language.")] = None,
    document_column: Annotated[
        str | None, typer.Option(help="Default: 'document' or 'doc id', if there is one.")
    ] = None,
    per_rater: PerRater = _USUAL.per_rater,
    overlap: Overlap = _USUAL.overlap,
    repeats: Repeats = _USUAL.repeats,
    checks: Checks = _USUAL.checks,
    instructions: Annotated[str, typer.Option(help="What raters read before they start.")] = "",
    completion_code: Annotated[str, typer.Option(help="What a crowd worker gets at the end.")] = "",
    failure_code: Annotated[str, typer.Option(help="And one who fails the checks. Default: CHECKS-FAILED.")] = "",
    return_url: Annotated[str, typer.Option(help="Send them to `prolific`, or to an address with {code} in it.")] = "",
    as_json: console.JsonOption = False,
) -> None:
    """Translate a file of sentences, freeze the outputs, and give a link for raters."""
    from translator.evaluation.studies.creation import StudyRequest, create_study, draft_study
    from translator.evaluation.studies.crowd import crowd_of
    from translator.evaluation.studies.parts import Reading
    from translator.tables.uploads import read_file

    with _as_options():
        design = Design(
            protocol=protocol,
            side_by_side=side_by_side,
            per_rater=per_rater,
            overlap=overlap,
            repeats=repeats,
            checks=checks,
            instructions=instructions,
            crowd=crowd_of(completion_code, failure_code, return_url),
        )
    paths = {given: path for given in systems or () if (path := _output_file(given))}
    named = [given for given in systems or ROUTE_NAMES if given not in paths]
    reading = Reading(source, target, pairs, source_column, reference_column, document_column)
    request = StudyRequest(name, reading, named, list(map(read_file, paths.values())), design, via)
    translator, store = Translator(), open_store()
    draft = draft_study(translator, store, request, file)
    with console.progress_display() as show:
        created = create_study(translator, store, draft, lambda progress: show(name, progress))
    for note in created.notes:
        console.say(note)
    if as_json:
        console.write_json(asdict(created.summary))
    else:
        console.say("Run `translator serve`, and give raters this link, with the server's address if that differs:")
        print(f"http://127.0.0.1:7860{created.summary.link}")


def _output_file(system: str) -> Path | None:
    """A name without an ending or a folder is a route, a model or a column, even if a file has it too."""
    path = Path(system.removeprefix(_FILE))
    is_path = len(system) < 256 and (path.suffix or len(path.parts) > 1) and path.is_file()
    return path if is_path or system.startswith(_FILE) else None
