"""What was done to a study, in a form that can be applied to any database.

A change has the study's row, the rows that it added under their tables' names, the ids of the votes `undone`, and
`closed` or `published` if that changed; or else only `deleted`. It holds none of the database's own numbers, so two
servers can write to one folder. Who holds which comparison is left out: that is counted again.
"""

import json
from collections.abc import Iterable

import sqlalchemy as sa

from translator.evaluation.storage import coverage, tables
from translator.evaluation.storage.statements import OnConflict
from translator.evaluation.storage.study import STUDY_ID, Change, Row, StoredStudy, folded
from translator.evaluation.storage.transaction import Transaction

# Parents first. Replacing a rater would delete their tasks.
_ON_CONFLICT: dict[sa.Table, OnConflict] = {
    tables.items: "replace",
    tables.comparisons: "keep",
    tables.raters: "keep",
    tables.tasks: "keep",
    tables.votes: "replace",
}
_NOT_KEPT = {"study", "position", "raters", "held_since"}


def whole(study: StoredStudy) -> Change:
    change: Change = {"study": study.row, "closed": study.row["is_closed"], "published": study.row["is_published"]}
    for table in _ON_CONFLICT:
        kept = sa.select(*(column for column in table.c if column.name not in _NOT_KEPT))
        found = study.run(kept.where(table.c.study == STUDY_ID).order_by(*table.primary_key))
        if rows := [row._asdict() for row in found]:
            change[table.name] = rows
    return change


def can_make_study(change: Change) -> bool:
    """A study with a link is made with all its sentences. The others gain theirs vote by vote."""
    return "items" in change or not change["study"]["link"]


class Replay:
    """Applies changes in time that grows with their size alone. Applying one twice does no harm."""

    def __init__(self, transaction: Transaction, studies: Iterable[StoredStudy]) -> None:
        """`studies` are the stored ones that the changes may be to."""
        self._transaction = transaction
        self.studies = {study.key: study for study in studies}
        self._raters: dict[str, set[str]] = {}  # Of each study that was changed.

    def apply(self, key: str, change: Change) -> bool:
        """False where it belongs to a study that is not there."""
        if change.get("deleted"):
            self._raters.pop(key, None)
            if deleted := self.studies.pop(key, None):
                deleted.delete()
            return True
        if key not in self.studies and not can_make_study(change):
            return False
        study = self._put_study(key, change["study"])
        if "closed" in change:
            study.set_closed(bool(change["closed"]))
        if "published" in change:
            study.set_published(change["published"])
        for vote in change.get("undone", ()):
            study.remove_vote(vote)
        if key not in self._raters:
            self._raters[key] = set(study.run(sa.select(tables.raters.c.id).filter_by(study=STUDY_ID)).scalars())
        self._raters[key].update(rater["id"] for rater in change.get("raters", ()))
        for table, on_conflict in _ON_CONFLICT.items():
            rows: Iterable[Row] = change.get(table.name, ())
            if table is tables.tasks:  # The file of their rater may be lost. Votes stand on their own.
                rows = [task for task in rows if task["rater"] in self._raters[key]]
            if rows:
                study.insert(table, rows, on_conflict)
        return True

    def finish(self) -> None:
        for study in (self.studies[key] for key in self._raters):
            if study.link:
                coverage.recount(study)

    def _put_study(self, key: str, row: Row) -> StoredStudy:
        if study := self.studies.get(key):
            if row["systems"] != study.row["systems"]:
                study.set_systems(json.loads(study.row["systems"]) | json.loads(row["systems"]))
            return study
        # Two servers each gave a study this name. One without a link is known by its name, so it keeps that.
        if namesake := self._transaction.study_named(row["name"]):
            other_name = f"{row['name'][:73]} {key[:6]}"
            if row["link"]:
                row = {**row, "name": other_name, "folded_name": folded(other_name)}
            else:
                self.studies[namesake.key].rename(other_name)
        self.studies[key] = self._transaction.add_study_row(row)
        return self.studies[key]
