"""Error spans, documents, further columns, several language pairs, and published reports."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "3", "2"

_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("studies", sa.Column("is_published", sa.Boolean, nullable=False, server_default=sa.false()))
    for table, column, default in (
        ("items", "document", ""),
        ("items", "columns", "{}"),
        ("votes", "assessment_a", "null"),
        ("votes", "assessment_b", "null"),
        ("comparisons", "pair", ""),
        ("raters", "pairs", '[""]'),
    ):
        op.add_column(table, sa.Column(column, _TEXT, nullable=False, server_default=default))
    for table in ("comparisons", "tasks"):
        op.add_column(table, sa.Column("block", sa.Integer))
    op.drop_index("comparisons_by_need", "comparisons")
    op.create_index("comparisons_by_need", "comparisons", ["study", "pair", "raters", "id"])
    op.create_index("items_by_document", "items", ["study", "document", "key"])
