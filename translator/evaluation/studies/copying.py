"""Backs up, restores and moves all that a database holds: studies with their links and raters, and scores."""

import secrets
from dataclasses import dataclass, replace
from pathlib import Path

from translator.errors import DiskFullError, InputError, StorageError
from translator.evaluation.records import fingerprint, now
from translator.evaluation.storage import changes, scores
from translator.evaluation.storage.database import Database
from translator.evaluation.storage.study import Change, Row, StoredStudy
from translator.evaluation.storage.transaction import Transaction
from translator.evaluation.studies.adding import Added, OtherStudyError, add_contents
from translator.tables.uploads import open_file

_SQLITE_MARK = b"SQLite format 3\0"


@dataclass(frozen=True)
class Copied:
    name: str
    new_name: str  # Another, where a different study has the name.
    votes: Added
    left_out: int = 0  # Votes that their rater has taken back, or gone on without.

    def __str__(self) -> str:
        renamed = f", now {self.new_name} since another study has its name" if self.new_name != self.name else ""
        left_out = f" Left out {self.left_out:,} that their raters have undone or gone on without." * bool(
            self.left_out
        )
        return f"{self.name}{renamed}: {self.votes}{left_out}"


def back_up(database: Database, path: Path) -> list[Copied]:
    """To a database of SQLite's, as of one moment. An earlier backup is replaced only by a complete one."""
    _check_may_replace(path := path.resolve(), database)
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with database.read() if database.is_shared else database.read_copy() as source:
            _check_is_not_empty(source, database)
            copied = _copy(source, Database(draft))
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
    with Database(path).read_copy() as source:
        return _copy(source, database)


def move(home: Database, database: Database) -> tuple[list[Copied], Path]:
    """Leaves a backup beside `home`, and nothing in it."""
    assert home.path
    backup = home.path.with_name(f"before-move-{now()[:19].replace(':', '')}.sqlite3")
    with home.leaving_for(database) as source:
        _check_is_not_empty(source, home)
        back_up(Database(home.path), backup)  # Without its lasting folder, which would wait for this write.
        copied = _copy(source, database)
        for study in source.studies():
            study.delete()
        for listed in scores.listed(source):
            scores.delete(source, listed.id)
    home.erase_deleted()
    return copied, backup


def _check_may_replace(path: Path, database: Database) -> None:
    if path.is_dir() or path == (database.path and database.path.resolve()):
        raise InputError(f"{path} is a folder, or the database itself. Name another file.")
    if path.exists():
        with open_file(path) as file:
            if file.read(len(_SQLITE_MARK)) not in (_SQLITE_MARK, b""):
                raise InputError(f"{path} exists, and is no backup. Name another file.")


def _check_is_not_empty(source: Transaction, database: Database) -> None:
    if not source.studies() and not scores.listed(source):
        raise InputError(
            f"There are no studies or scores in {database}. Check TRANSLATOR_HOME and TRANSLATOR_DATABASE_URL."
        )


def _copy(source: Transaction, database: Database) -> list[Copied]:
    """A study at a time, so that the raters of the others need not wait."""
    copied = []
    for study in source.studies():
        with database.write() as target:
            copied.append((_copy_linked if study.link else _copy_unlinked)(study, target))
    with database.write() as target:
        for listed in scores.listed(source):
            scores.add(target, scores.find(source, listed.id))
    return copied


def _copy_linked(study: StoredStudy, target: Transaction) -> Copied:
    assert study.link
    target.study_named(study.record.name)  # Every writer locks a name before a study, so none waits in a circle.
    change, votes, known, twin = changes.whole(study), study.votes(), {}, target.study_at(study.link)
    if twin:
        known, change = twin.find_votes(vote.id for vote in votes), _continuation(change, changes.whole(twin))
    (replay := changes.Replay(target, [twin] if twin else [])).apply(study.key, change)
    replay.finish()
    added, new = len(change.get("votes", ())), Added.of(votes, known)
    return Copied(
        study.record.name, replay.studies[study.key].record.name, replace(new, added=added), new.added - added
    )


def _continuation(given: Change, stored: Change) -> Change:
    """What a copy of a study adds. A rater who has gone another way since the copies parted keeps to that way."""
    dealt = {task["id"]: task for task in stored.get("tasks", ())}
    last = {task["rater"]: task for task in sorted(dealt.values(), key=lambda task: task["number"])}
    parted = {task["rater"] for task in given.get("tasks", ()) if dealt.get(task["id"], task) != task}
    known = {vote["id"] for vote in stored.get("votes", ())}

    def is_new(vote: Row) -> bool:
        """An open task that its rater has gone past had a vote, which they undid."""
        task, latest = dealt.get(vote["id"]), last.get(vote["rater"])
        is_undone = task and latest and task != latest and (task["block"] is None or task["block"] != latest["block"])
        return vote["id"] not in known and vote["rater"] not in parted and not is_undone

    tasks = [task for task in given.get("tasks", ()) if task["rater"] not in parted]
    votes = list(filter(is_new, given.get("votes", ())))
    return {"study": given["study"], "raters": given.get("raters", []), "tasks": tasks, "votes": votes}


def _copy_unlinked(study: StoredStudy, target: Transaction) -> Copied:
    contents, name = study.contents(), study.record.name
    try:
        return Copied(name, name, add_contents(target, contents))
    except OtherStudyError:
        renamed = replace(contents.study, name=f"{name[:73]} {fingerprint(name, contents.study.created)[:6]}")
        return Copied(name, renamed.name, add_contents(target, replace(contents, study=renamed)))
