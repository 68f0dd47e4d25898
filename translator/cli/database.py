"""`translator database`. SQLAlchemy is imported only by the commands that need it."""

from pathlib import Path
from typing import Annotated

import typer

from translator.cli import console
from translator.errors import InputError
from translator.settings import read_settings

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup, a SQLite file.")]


def build_app() -> typer.Typer:
    app = typer.Typer(help="Back up, restore and move studies and scores.", no_args_is_help=True)
    for command in (backup, restore, move):
        app.command()(command)
    return app


def backup(file: File) -> None:
    """Write all studies, with their links and raters, and all scores to one file. Servers may go on meanwhile."""
    from translator.evaluation.storage.database import Database
    from translator.evaluation.studies import copying

    database = Database.of(read_settings())
    copied = copying.back_up(database, file)
    print(f"Studies: {len(copied):,}. Votes: {sum(study.votes.added for study in copied):,}. Saved as {file}.")


def restore(file: File) -> None:
    """Add what a backup has and the database lacks. Nothing is removed, and no vote counts twice."""
    from translator.evaluation.storage.database import Database
    from translator.evaluation.studies import copying

    print("\n".join(map(str, copying.restore(file, Database.of(read_settings())))) or "The backup has no study.")


def move() -> None:
    """Move this home's studies and scores to TRANSLATOR_DATABASE_URL. Raters' links go on working."""
    from translator.evaluation.storage.database import Database
    from translator.evaluation.studies import copying

    settings = read_settings()
    if not settings.database_url:
        raise InputError("Set TRANSLATOR_DATABASE_URL to the database that the studies are to move to.")
    database = Database(settings.database_url.get_secret_value())
    copied, kept = copying.move(Database.of_home(settings), database)
    for study in copied:
        print(study)
    console.say(f"All is now in {database}. A backup of what was here is {kept}.")
