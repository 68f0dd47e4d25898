"""The schema as it is today. A change here needs a migration, and a new `schema.VERSION`."""

import re
from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData()


class _PostgresText(sa.TypeDecorator[str]):
    """As SQLite's text: it is sorted by code point, and may hold NUL, for which PostgreSQL needs an escape."""

    impl = sa.Text(collation="C")
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\1", "\1\2").replace("\0", "\1\1")

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return re.sub("\1(.)", lambda escape: chr(ord(escape[1]) - 1), value) if value and "\1" in value else value


_TEXT = sa.Text().with_variant(_PostgresText(), "postgresql")
_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")  # SQLite counts up only an INTEGER.


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, _TEXT, nullable=False) for name in names]


def _optional(name: str, default: str) -> sa.Column[str]:
    """Rows from a lasting folder of an earlier format lack it."""
    return sa.Column(name, _TEXT, nullable=False, server_default=default)


def _study(**options: Any) -> sa.Column[int]:
    return sa.Column("study", sa.Integer, sa.ForeignKey("studies.id", ondelete="CASCADE"), nullable=False, **options)


studies = sa.Table(
    "studies",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", _TEXT, nullable=False),
    sa.Column("folded_name", _TEXT, nullable=False, unique=True),
    *_texts("origin", "design", "systems", "created"),
    sa.Column("link", _TEXT, unique=True),  # Null where there is nothing to deal: quick votes and WMT's judgements.
    sa.Column("is_closed", sa.Boolean, nullable=False),
    sa.Column("is_published", sa.Boolean, nullable=False, server_default=sa.false()),
)

items = sa.Table(
    "items",
    metadata,
    _study(primary_key=True),
    sa.Column("key", _TEXT, primary_key=True),
    *_texts("source_language", "target_language", "source", "reference", "outputs"),
    _optional("document", ""),
    _optional("columns", "{}"),
    sa.Index("items_by_document", "study", "document", "key"),
)

votes = sa.Table(
    "votes",
    metadata,
    sa.Column("position", _SERIAL, primary_key=True),  # The order in which they came.
    _study(),
    *_texts("id", "item", "rater", "rater_name", "system_a", "system_b", "choice", "kind"),
    sa.Column("blind", sa.Boolean, nullable=False),
    *_texts("damaged_side", "damaged_text", "tags_a", "tags_b", "comment"),
    sa.Column("seconds", sa.Double),
    *_texts("time", "screen"),
    _optional("assessment_a", "null"),
    _optional("assessment_b", "null"),
    sa.UniqueConstraint("study", "id"),
    sa.Index("votes_by_rater", "study", "rater", "item"),
)

# What there is to rate: two outputs, or one, with nothing as `first`.
comparisons = sa.Table(
    "comparisons",
    metadata,
    _study(primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True),  # Its place in the study's order of dealing, from 0.
    *_texts("item", "first", "second"),
    sa.Column("raters", sa.Integer, nullable=False, default=0),  # Those who voted on it, or hold it now.
    _optional("pair", ""),  # Only in a study of several.
    sa.Column("block", sa.Integer),  # The id of the first of those that make up a document, and are dealt together.
    sa.Index("comparisons_by_need", "study", "pair", "raters", "id"),
)

raters = sa.Table(
    "raters",
    metadata,
    sa.Column("id", _TEXT, primary_key=True),
    _study(),
    sa.Column("name", _TEXT, nullable=False),
    sa.Column("token_hash", _TEXT, nullable=False, unique=True),
    sa.Column("schedule", _TEXT, nullable=False),  # The kind of each task.
    _optional("pairs", '[""]'),  # Those that they know, as in comparisons.pair.
)

# What was put before a rater. It is answered when a vote has its id.
tasks = sa.Table(
    "tasks",
    metadata,
    sa.Column("id", _TEXT, primary_key=True),
    _study(),
    sa.Column("rater", _TEXT, sa.ForeignKey("raters.id", ondelete="CASCADE"), nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("comparison", sa.Integer, nullable=False),
    *_texts("item", "kind", "system_a", "system_b", "damaged_side", "damaged_text"),
    sa.Column("held_since", sa.Double),  # Set while it awaits a first vote, and counts in comparisons.raters.
    sa.Column("block", sa.Integer),
    sa.UniqueConstraint("rater", "number"),
    sa.Index("tasks_held", "study", "held_since"),
)

# What took long to work out from a study's texts, by a fingerprint of all that it depends on.
derived = sa.Table(
    "derived", metadata, _study(primary_key=True), sa.Column("key", _TEXT, primary_key=True), *_texts("value")
)

# The results under Scores.
scores = sa.Table("scores", metadata, sa.Column("id", _TEXT, primary_key=True), *_texts("title", "created", "result"))

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", _TEXT, primary_key=True),
    *_texts("kind", "title", "progress"),
    sa.Column("started", sa.Double, nullable=False),
    sa.Column("heartbeat", sa.Double, nullable=False),
    sa.Column("result", _TEXT),
    sa.Column("error", _TEXT),
    sa.Column("is_cancelled", sa.Boolean, nullable=False),
)

# The keys that replicas share.
secrets = sa.Table("secrets", metadata, sa.Column("name", _TEXT, primary_key=True), *_texts("value"))

# The files of a lasting folder that the database holds, and the removals that the folder has yet to get.
lasting_files = sa.Table("lasting_files", metadata, sa.Column("name", _TEXT, primary_key=True), *_texts("study"))
lasting_owed = sa.Table("lasting_owed", metadata, *_texts("study", "removal"))
