"""The stored studies: adding to them, listing, reading, closing and deleting them."""

from dataclasses import dataclass

from translator.errors import InputError, NotFoundError, StorageError
from translator.evaluation.records import Contents, Origin, Protocol
from translator.evaluation.storage import progress
from translator.evaluation.storage.database import Database
from translator.evaluation.storage.study import StoredStudy
from translator.evaluation.storage.transaction import Transaction
from translator.evaluation.studies.adding import Added, add_contents, check_is_free, find_study
from translator.settings import Settings


@dataclass(frozen=True)
class Summary:
    name: str
    origin: Origin
    created: str
    pairs: list[str]
    systems: list[str]
    sentences: int
    votes: int
    raters: int
    link: str | None  # The raters' page, from the root of the server.
    is_closed: bool
    protocol: Protocol
    is_published: bool


class StudyStore:
    def __init__(self, database: Database) -> None:
        self.database = database

    @classmethod
    def of(cls, settings: Settings) -> "StudyStore":
        return cls(Database.of(settings))

    def check_is_free(self, name: str) -> None:
        self.database.check_can_store()
        with self.database.read() as transaction:
            check_is_free(transaction, name, "own")

    def create(self, contents: Contents) -> Summary:
        with self.database.write() as transaction:
            check_is_free(transaction, contents.study.name, contents.study.origin)
            add_contents(transaction, contents)
            return _summary(require_study(transaction, contents.study.name))

    def add(self, contents: Contents) -> Added:
        """Into the study of that name, which is made if need be. A vote that it has already counts once."""
        with self.database.write() as transaction:
            return add_contents(transaction, contents)

    def load(self, name: str) -> Contents:
        with self.database.read() as transaction:
            return require_study(transaction, name).contents()

    def summaries(self) -> list[Summary]:
        """The newest first."""
        with self.database.read() as transaction:
            return list(map(_summary, reversed(transaction.studies())))

    def summary(self, name: str) -> Summary:
        with self.database.read() as transaction:
            return _summary(require_study(transaction, name))

    def set_closed(self, name: str, is_closed: bool) -> None:
        with self.database.write() as transaction:
            study = require_study(transaction, name)
            if not study.link:
                raise InputError(f"{study.record.name} has no link for raters, so there is nothing to close or open.")
            study.set_closed(is_closed)

    def set_published(self, name: str, is_published: bool) -> None:
        with self.database.write() as transaction:
            require_study(transaction, name).set_published(is_published)

    def published(self) -> list[str]:
        """Their names, the newest first."""
        with self.database.read() as transaction:
            return [study.record.name for study in reversed(transaction.studies()) if study.row["is_published"]]

    def progress(self, name: str) -> tuple[list[progress.PairProgress], list[progress.RaterProgress]]:
        with self.database.read() as transaction:
            if not (study := require_study(transaction, name)).link:
                raise InputError(f"{study.record.name} has no link for raters, so there is no progress to show.")
            return progress.by_pair(study), progress.by_rater(study)

    def delete(self, name: str, *, votes: int | None = None) -> str:
        """`votes` is how many the owner has agreed to lose. Returns what to tell them."""
        with self.database.write() as transaction:
            study = require_study(transaction, name)
            if votes is not None and (stored := study.counts().votes) > votes:
                raise InputError(f"Nothing was deleted: {name} has gained votes meanwhile, and now has {stored:,}.")
            study.delete()
        try:
            self.database.erase_deleted()
        except StorageError as error:
            return f"Deleted {name}, but its texts stay on the disk until the next start. {error}"
        return f"Deleted {name}."


def require_study(transaction: Transaction, name: str) -> StoredStudy:
    if found := find_study(transaction, name):
        return found
    raise NotFoundError(f"There is no study named {name!r}. `translator study list` shows those that exist.")


def _summary(stored: StoredStudy) -> Summary:
    study, counts = stored.record, stored.counts()
    voted = [
        name for names in counts.voted_systems for name in (names.split("+") if study.origin == "wmt" else [names])
    ]
    return Summary(
        name=study.name,
        origin=study.origin,
        created=study.created,
        pairs=list(counts.sentences),
        systems=list(dict.fromkeys([*study.systems, *voted])),
        sentences=sum(counts.sentences.values()),
        votes=counts.votes,
        raters=counts.raters,
        link=stored.link and f"/rate/{stored.link}",
        is_closed=study.is_closed,
        protocol=study.design.protocol,
        is_published=stored.row["is_published"],
    )
