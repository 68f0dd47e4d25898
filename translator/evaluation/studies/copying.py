"""Backs up, restores and moves all that a database holds: studies with their links and raters, and scores."""

import secrets
from dataclasses import dataclass, replace
from pathlib import Path

from translator.errors import DiskFullError, InputError, StorageError
from translator.evaluation.records import fingerprint, now
from translator.evaluation.storage import changes, scores
from translator.evaluation.storage.database import Database
from translator.evaluation.storage.study import StoredStudy
from translator.evaluation.storage.transaction import Transaction
from translator.evaluation.studies.adding import Added, OtherStudyError, add_contents


@dataclass(frozen=True)
class Copied:
    name: str
    new_name: str  # Another, where a different study has the name.
    votes: Added

    def __str__(self) -> str:
        renamed = f", now {self.new_name} since another study has its name" if self.new_name != self.name else ""
        return f"{self.name}{renamed}: {self.votes}"


def back_up(database: Database, path: Path) -> list[Copied]:
    """To a database of SQLite's, as of one moment. An earlier backup is replaced only by a complete one."""
    path = path.resolve()
    if path.is_dir() or path == (database.path and database.path.resolve()):
        raise InputError(f"{path} is a folder, or the database itself. Name another file.")
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with database.read() as source, Database(draft).write() as target:
            copied = _copy(source, target)
        if Path(f"{draft}-wal").exists():  # SQLite does not say when it cannot fold its log into the file.
            raise DiskFullError(f"The disk with {path} is too full for the backup.")
        draft.replace(path)
    except StorageError as error:
        raise StorageError(str(error).replace(str(draft), str(path))) from None
    finally:
        for litter in path.parent.glob(f"{draft.stem}.*"):
            litter.unlink()
    return copied


def restore(path: Path, database: Database) -> list[Copied]:
    """Adds what the database lacks, and takes nothing away. The file stays as it is."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    with Database(path).read_copy() as source, database.write() as target:
        return _copy(source, target)


def move(home: Database, database: Database) -> tuple[list[Copied], Path]:
    """Leaves a backup beside `home`, and nothing in it, where a server would take votes that nobody sees."""
    assert home.path
    with home.read() as source:
        if not source.studies() and not scores.listed(source):
            raise InputError(f"There is nothing to move in {home}.")
    backup = home.path.with_name(f"before-move-{now()[:19].replace(':', '')}.sqlite3")
    with home.write() as source:  # No vote comes in between.
        with database.write() as target:
            copied = _copy(source, target)
            back_up(Database(home.path), backup)  # Without its lasting folder, which would wait for this write.
        for study in source.studies():
            study.delete()
        for listed in scores.listed(source):
            scores.delete(source, listed.id)
    home.erase_deleted()
    return copied, backup


def _copy(source: Transaction, target: Transaction) -> list[Copied]:
    copied = [(_copy_linked if study.link else _copy_unlinked)(study, target) for study in source.studies()]
    for listed in scores.listed(source):
        scores.add(target, scores.find(source, listed.id))
    return copied


def _copy_linked(study: StoredStudy, target: Transaction) -> Copied:
    change, replay, votes = changes.whole(study), changes.Replay(target), study.votes()
    known = {}
    if twin := replay.studies.get(study.key):
        known = twin.find_votes(vote.id for vote in votes)
        change = {part: change.get(part, []) for part in ("study", "raters", "tasks", "votes")}
        change["votes"] = [vote for vote in change["votes"] if vote["id"] not in known]
    replay.apply(study.key, change)
    replay.finish()
    return Copied(study.record.name, replay.studies[study.key].record.name, Added.of(votes, known))


def _copy_unlinked(study: StoredStudy, target: Transaction) -> Copied:
    contents, name = study.contents(), study.record.name
    try:
        return Copied(name, name, add_contents(target, contents))
    except OtherStudyError:
        renamed = replace(contents.study, name=f"{name[:73]} {fingerprint(name, contents.study.created)[:6]}")
        return Copied(name, renamed.name, add_contents(target, replace(contents, study=renamed)))
