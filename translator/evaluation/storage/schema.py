"""Brings a database to this release's schema, within the caller's transaction: all of the way, or not at all."""

from pathlib import Path

import sqlalchemy as sa

from translator.errors import StorageError
from translator.evaluation.storage.tables import metadata

VERSION = "3"  # Alembic's revisions are the whole numbers.
_STORED_VERSION = sa.text("SELECT version_num FROM alembic_version")


def stored_version(connection: sa.Connection) -> str:
    return str(connection.execute(_STORED_VERSION).scalar() or 0)


def check_is_known(version: str, place: object) -> None:
    if version not in map(str, range(1, int(VERSION) + 1)):
        remedy = (
            "It is not the translator's" if version == "0" else "Upgrade the translator, if it is one of its databases"
        )
        raise StorageError(f"{place} has schema version {version}, and this release reads up to {VERSION}. {remedy}.")


def upgrade(connection: sa.Connection, version: str | None) -> None:
    """`version` is None for an empty database."""
    from alembic import command  # It takes longer to import than most commands take to run.
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    if version is None:
        metadata.create_all(connection, checkfirst=False)
        command.stamp(config, VERSION)
    else:  # Version 1 has no table of Alembic's, and Alembic's first step is empty.
        command.upgrade(config, VERSION)
