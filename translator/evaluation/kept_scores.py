"""Keeps what was scored on the page."""

import json
import secrets
from typing import Any

from pydantic import TypeAdapter

from translator.errors import StorageError
from translator.evaluation.contrastive.results import ContrastiveEvaluation
from translator.evaluation.records import now
from translator.evaluation.score_plans import Result
from translator.evaluation.scoring import Evaluation
from translator.evaluation.storage import scores
from translator.evaluation.storage.database import Database
from translator.evaluation.storage.scores import StoredScores

FORMAT = 1
_KINDS: dict[str, TypeAdapter[Any]] = {
    "multiway": TypeAdapter(Evaluation),
    "contrastive": TypeAdapter(ContrastiveEvaluation),
}


class KeptScores:
    """Where the disk gets wiped and no study is stored, these still are, for as long as it lasts."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, title: str, evaluation: Result) -> str:
        """Returns their id."""
        kind = "contrastive" if isinstance(evaluation, ContrastiveEvaluation) else "multiway"
        result = json.dumps({"format": FORMAT, "kind": kind, **_KINDS[kind].dump_python(evaluation, mode="json")})
        with self._database.write(must_last=False) as transaction:
            scores.add(transaction, stored := StoredScores(secrets.token_hex(6), title, now(), result))
        return stored.id

    def listed(self) -> list[StoredScores]:
        with self._database.read() as transaction:
            return scores.listed(transaction)

    def load(self, scores_id: str) -> tuple[StoredScores, Result]:
        with self._database.read() as transaction:
            stored = scores.find(transaction, scores_id)
        if (found := (result := json.loads(stored.result))["format"]) != FORMAT:
            raise StorageError(f"These scores have format {found}, and this release reads {FORMAT}. Upgrade it.")
        return stored, _KINDS[result["kind"]].validate_python(result)

    def delete(self, scores_id: str) -> None:
        with self._database.write(must_last=False) as transaction:
            scores.delete(transaction, scores_id)
