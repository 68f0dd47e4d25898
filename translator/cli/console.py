"""What the commands share: options, reading text, and writing results and progress."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from translator import folders
from translator.decoding import decode
from translator.errors import InputError
from translator.progress import Progress

TextArgument = Annotated[str | None, typer.Argument(metavar="[TEXT]", help="The text; else --input or standard input.")]
InputOption = Annotated[Path | None, typer.Option("--input", "-i", help="A text file.")]
LinesOption = Annotated[bool, typer.Option("--lines", help="Treat each line as a text of its own.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Write JSON.")]
SourceOption = Annotated[str, typer.Option("--from", help="The source language: a code or a name.")]
TargetOption = Annotated[str, typer.Option("--to", help="The target language: a code or a name.")]
ViaOption = Annotated[str | None, typer.Option(metavar="LANGUAGE", help="The bridge's language. Default: English.")]


def read_text(text: str | None, file: Path | None) -> str:
    content = read_content(text, file)
    return decode(content, str(file or "Standard input"))[0] if text is None else text


def read_content(text: str | None, file: Path | None) -> bytes:
    if text is not None and file:
        raise InputError("Give either a text or --input, not both.")
    if text is None and not file and sys.stdin.isatty():
        raise InputError("No text. Give it as an argument, with --input FILE, or on standard input.")
    if text is None:
        return folders.read_bytes(file) if file else folders.read_stream("Standard input", sys.stdin.buffer)
    if re.search("[\ud800-\udfff]", text):
        raise InputError("The text is not UTF-8. Give it as a file, whose encoding is found out.")
    return text.encode()


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, only real line ends count, so that aligned files stay aligned."""
    lines = re.split(r"\r?\n" if "\n" in text else "\r", text)
    return lines if lines[-1] else lines[:-1]


def write_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False))


def say(message: str) -> None:
    print(message, file=sys.stderr)


def results_console() -> Console:
    # Users' text must never be read as markup or as emoji codes.
    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)


def printable(text: str) -> str:
    """Raters' names and comments must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def print_table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[object]], caption: str = "", text_columns: int = 1
) -> None:
    """Columns after the first `text_columns` hold figures."""
    table, screen = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), results_console()
    for index, column in enumerate(columns):
        table.add_column(printable(column), justify="left" if index < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else printable(str(cell)) for cell in row))
    for part in filter(None, (Text(title, "bold"), table, Text(printable(caption), "dim"))):
        screen.print(part)


@contextmanager
def progress_display() -> Iterator[Callable[[str, Progress], None]]:
    """A bar per name on a terminal. In a log, a line for each tenth of the work."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield progress_logger()
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[amount]}"),
        bars.TimeRemainingColumn(),
    )
    tasks: dict[str, tuple[str, bars.TaskID]] = {}
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:

        def show(name: str, progress: Progress) -> None:
            if name in tasks and tasks[name][0] != progress.label:
                display.remove_task(tasks.pop(name)[1])
            if name not in tasks:
                tasks[name] = (
                    progress.label,
                    display.add_task(f"{name}: {progress.label}".removeprefix(": "), total=None, amount=""),
                )
            display.update(tasks[name][1], completed=progress.done, total=progress.total, amount=progress.amount)

        yield show


def progress_logger() -> Callable[[str, Progress], None]:
    last: dict[str, tuple[str, int]] = {}

    def show(name: str, progress: Progress) -> None:
        stage = progress.label, 10 * progress.done // (progress.total or 1)
        if last.get(name) != stage:
            last[name] = stage
            speaker = "" if name in progress.label else f"{name}: "
            say(f"{speaker}{progress.label} {progress.amount}".rstrip())

    return show
