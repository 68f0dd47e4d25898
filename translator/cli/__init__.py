"""The `translator` command. Results go to standard output, all else to standard error."""

import logging
import sys

import typer

from translator.cli import database, evaluate, lookup, memory, models, serve, study, training, translate
from translator.errors import TranslatorError


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="translator",
        help="Translate with OPUS-MT, directly and through a bridge, side by side.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
    )
    everyday = (serve.serve, translate.translate, lookup.detect, lookup.route, lookup.languages)
    for command in (*everyday, memory.memory, training.align, training.train, evaluate.evaluate):
        app.command()(command)
    app.add_typer(models.build_app(), name="models")
    app.add_typer(study.build_app(), name="study")
    app.add_typer(database.build_app(), name="database")
    return app


def main(arguments: list[str] | None = None) -> None:
    # Output is UTF-8 with the input's own line ends, whatever the platform.
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    # The library's notes on each retry would bury our one line.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        sys.exit(build_app()(arguments, prog_name="translator", standalone_mode=False))
    except typer.Abort:
        sys.exit(130)
    except (TranslatorError, typer.TyperException) as error:
        message = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        if message:
            print(f"translator: {message}", file=sys.stderr)
        sys.exit(2)
