"""The results under Scores. They hold figures, and none of the test set's text."""

from dataclasses import dataclass

import sqlalchemy as sa

from translator.errors import NotFoundError
from translator.evaluation.storage import statements
from translator.evaluation.storage.tables import scores
from translator.evaluation.storage.transaction import Transaction


@dataclass(frozen=True)
class StoredScores:
    id: str
    title: str
    created: str
    result: str = ""  # JSON. A list leaves it out.


def add(transaction: Transaction, new: StoredScores) -> None:
    statements.insert(transaction.connection, scores, [vars(new)], "keep")
    transaction.changed_scores[new.id] = vars(new)


def listed(transaction: Transaction) -> list[StoredScores]:
    """The newest first."""
    query = sa.select(scores.c.id, scores.c.title, scores.c.created).order_by(scores.c.created.desc(), scores.c.id)
    return [StoredScores(*row) for row in transaction.connection.execute(query)]


def find(transaction: Transaction, scores_id: str) -> StoredScores:
    if not (row := transaction.connection.execute(sa.select(scores).filter_by(id=scores_id)).first()):
        raise NotFoundError("These scores are not stored. They may have been deleted.")
    return StoredScores(*row)


def delete(transaction: Transaction, scores_id: str) -> None:
    transaction.connection.execute(sa.delete(scores).filter_by(id=find(transaction, scores_id).id))
    transaction.changed_scores[scores_id] = None
