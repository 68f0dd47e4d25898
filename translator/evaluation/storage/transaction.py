"""Finds and makes studies. One that writes has each study that it finds to itself, until it ends."""

import json

import sqlalchemy as sa

from translator.evaluation.records import Study
from translator.evaluation.storage import statements
from translator.evaluation.storage.study import Change, Row, StoredStudy, folded
from translator.evaluation.storage.tables import studies

_STUDIES = sa.select(studies).order_by(studies.c.id)
_NAMED = _STUDIES.where(studies.c.folded_name == sa.bindparam("name"))
_LINKED = _STUDIES.where(studies.c.link == sa.bindparam("link"))
_LOCKING = {query: query.with_for_update() for query in (_STUDIES, _NAMED, _LINKED)}


class Transaction:
    def __init__(self, connection: sa.Connection, *, writes: bool, notes_changes: bool = False) -> None:
        self.connection, self._writes = connection, writes
        self.changes: dict[str, Change] | None = {} if notes_changes else None
        self.changed_scores: dict[str, Row | None] = {}  # None for those deleted.

    def studies(self) -> list[StoredStudy]:
        """The oldest first."""
        return self._find(_STUDIES)

    def study_named(self, name: str) -> StoredStudy | None:
        """To a writer, a name that is free stays free."""
        if self._writes:
            statements.lock(self.connection, f"study {folded(name)}")
        return next(iter(self._find(_NAMED, name=folded(name))), None)

    def study_at(self, link: str) -> StoredStudy | None:
        return next(iter(self._find(_LINKED, link=link)), None)

    def add_study(self, study: Study, link: str | None) -> StoredStudy:
        names = {"name": study.name.strip(), "folded_name": folded(study.name)}
        details = {"design": study.design.model_dump_json(), "systems": json.dumps(study.systems)}
        state = {"origin": study.origin, "created": study.created, "link": link, "is_closed": study.is_closed}
        return self.add_study_row(names | details | state)

    def add_study_row(self, row: Row) -> StoredStudy:
        added = self.connection.execute(sa.insert(studies).returning(studies), row).one()
        study = StoredStudy(self.connection, added._asdict(), self.changes)
        study.note_change()
        return study

    def _find(self, query: sa.Select[*tuple[object, ...]], **parameters: str) -> list[StoredStudy]:
        rows = self.connection.execute(_LOCKING[query] if self._writes else query, parameters)
        return [StoredStudy(self.connection, row._asdict(), self.changes) for row in rows]
