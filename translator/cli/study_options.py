"""What the commands of `translator study` share.

SQLAlchemy, pandas and SciPy take a second to import, which only the commands that use them should pay.
"""

from typing import TYPE_CHECKING, Annotated

import typer

from translator.settings import read_settings

if TYPE_CHECKING:
    from translator.evaluation.studies.store import StudyStore

Name = Annotated[str, typer.Argument(metavar="NAME", help="The study's name.")]


def open_store() -> "StudyStore":
    from translator.evaluation.studies.store import StudyStore

    return StudyStore.of(read_settings())
