"""The schema of 0.2.0, where migrations begin. A new database is made from `tables.py` instead."""

revision, down_revision = "1", None


def upgrade() -> None:
    """The file has it already."""
