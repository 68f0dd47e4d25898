"""The stored studies: adding to them, listing, reading, closing and deleting them."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection, Row

from translator.errors import InputError, NotFoundError
from translator.evaluation.records import QUICK_VOTES, Contents, Item, Origin, Study, Vote
from translator.evaluation.studies import coverage, rows
from translator.evaluation.studies.database import Database
from translator.settings import Settings

_LONGEST_NAME = 80
_WOULD_BE_LOST = (
    "Rating is off, because this Space loses its disk at every restart. Its owner can switch it on: mount a storage "
    "bucket, and set the variable `TRANSLATOR_LASTING_FOLDER` to the path of the mount."
)
_ORIGINS = {"own": "a study made here", "quick": "quick votes", "wmt": "WMT's judgements"}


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


@dataclass(frozen=True)
class Added:
    added: int
    already_there: int
    differing: int  # Of those already there. The stored vote stays.

    def __str__(self) -> str:
        known = f" {self.already_there:,} were there already." if self.already_there else ""
        kept = f" {self.differing:,} of those differ in the file, and stay as stored." if self.differing else ""
        return f"Added {self.added:,} votes.{known}{kept}"


class StudyStore:
    """Safe to share between threads, and to open from several processes."""

    def __init__(self, home: Path, lasting: Path | None = None, *, is_disk_wiped: bool = False) -> None:
        self.database = Database(home, lasting, _WOULD_BE_LOST if is_disk_wiped and not lasting else None)

    @classmethod
    def of(cls, settings: Settings) -> "StudyStore":
        return cls(settings.home, settings.lasting_folder, is_disk_wiped=settings.on_space)

    def check_is_free(self, name: str) -> None:
        self.database.check_can_store()
        with self.database.read() as connection:
            _check_is_free(connection, name, "own")

    def create(self, contents: Contents) -> Summary:
        with self.database.write() as connection:
            _check_is_free(connection, contents.study.name, contents.study.origin)
            add_contents(connection, contents)
        return self.summary(contents.study.name)

    def add(self, contents: Contents) -> Added:
        """Into the study of that name, which is made if need be. A vote that it has already counts once."""
        with self.database.write() as connection:
            return add_contents(connection, contents)

    def load(self, name: str) -> Contents:
        with self.database.read() as connection:
            study = _require(connection, name)
            items = connection.execute("SELECT * FROM items WHERE study = ? ORDER BY key", (study["id"],))
            votes = connection.execute("SELECT * FROM votes WHERE study = ? ORDER BY rowid", (study["id"],))
            return Contents(rows.study_of(study), list(map(rows.item_of, items)), list(map(rows.vote_of, votes)))

    def summaries(self) -> list[Summary]:
        """The newest first."""
        with self.database.read() as connection:
            return [_summary(connection, row) for row in connection.execute("SELECT * FROM studies ORDER BY id DESC")]

    def summary(self, name: str) -> Summary:
        with self.database.read() as connection:
            return _summary(connection, _require(connection, name))

    def set_closed(self, name: str, is_closed: bool) -> None:
        with self.database.write() as connection:
            study = _require(connection, name)
            if not study["link"]:
                raise InputError(f"{study['name']} has no link for raters, so there is nothing to close or open.")
            connection.execute("UPDATE studies SET is_closed = ? WHERE id = ?", (is_closed, study["id"]))

    def delete(self, name: str, *, votes: int | None = None) -> None:
        """`votes` is how many the owner has agreed to lose."""
        with self.database.write() as connection:
            study = _require(connection, name)
            if votes is not None and (stored := _summary(connection, study).votes) > votes:
                raise InputError(f"Nothing was deleted: {name} has gained votes meanwhile, and now has {stored:,}.")
            connection.execute("DELETE FROM studies WHERE id = ?", (study["id"],))
        self.database.erase_deleted()


def find_study(connection: Connection, name: str) -> Row | None:
    if not 0 < len(name.strip()) <= _LONGEST_NAME or not name.strip().isprintable():
        raise InputError(f"Give the study a name of 1 to {_LONGEST_NAME} characters, on one line.")
    found: Row | None = connection.execute("SELECT * FROM studies WHERE folded_name = ?", (_fold(name),)).fetchone()
    return found


def _fold(name: str) -> str:
    return name.strip().casefold()


def _require(connection: Connection, name: str) -> Row:
    if found := find_study(connection, name):
        return found
    raise NotFoundError(f"There is no study named {name!r}. `translator study list` shows those that exist.")


def _check_is_free(connection: Connection, name: str, origin: Origin) -> None:
    if find_study(connection, name):
        raise InputError(f"A study named {name!r} exists already. Choose another name.")
    if _fold(name) == QUICK_VOTES and origin != "quick":
        raise InputError(f"The name {QUICK_VOTES} is kept for the votes of the page's visitors. Choose another.")


def add_contents(connection: Connection, contents: Contents) -> Added:
    study = contents.study
    if stored := find_study(connection, study.name):
        study_id = stored["id"]
        _merge_systems(connection, stored, study)
    else:
        study_id = _insert_study(connection, study)
    _merge_items(connection, study_id, contents.items, is_frozen=bool(stored) and study.origin == "own")
    known = [(vote, rows.find_vote(connection, study_id, vote.id) if stored else None) for vote in contents.votes]
    new = [vote for vote, twin in known if not twin]
    if stored and study.origin == "wmt":
        _check_screens_are_new(connection, study_id, new)
    rows.insert_votes(connection, study_id, new)
    if study.origin == "own":
        if not stored:
            coverage.lay_out(connection, study_id, contents.items)
        coverage.recount(connection, study_id)
    return Added(len(new), len(known) - len(new), sum(twin not in (None, vote) for vote, twin in known))


def _insert_study(connection: Connection, study: Study) -> int:
    _check_is_free(connection, study.name, study.origin)
    link = secrets.token_hex(12) if study.origin == "own" else None
    details = study.origin, study.design.model_dump_json(), json.dumps(study.systems), study.created, study.is_closed
    study_id: int = connection.execute(
        "INSERT INTO studies (name, folded_name, origin, design, systems, created, is_closed, link)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        (study.name.strip(), _fold(study.name), *details, link),
    ).fetchone()[0]
    return study_id


def _merge_systems(connection: Connection, stored: Row, study: Study) -> None:
    if stored["origin"] != study.origin:
        raise _other_study(f"{stored['name']} is {_ORIGINS[stored['origin']]}, and this is {_ORIGINS[study.origin]}")
    systems = json.loads(stored["systems"])
    for name, made_by in study.systems.items():
        if systems.setdefault(name, made_by).get("steps") != made_by.get("steps"):
            raise _other_study(f"In {stored['name']}, the system {name!r} was made with other models")
    connection.execute("UPDATE studies SET systems = ? WHERE id = ?", (json.dumps(systems), stored["id"]))


def _merge_items(connection: Connection, study_id: int, items: Sequence[Item], *, is_frozen: bool) -> None:
    changed = []
    for item in items:
        known = rows.find_item(connection, study_id, item.key)
        merged = replace(item, outputs={**known.outputs, **item.outputs}) if known else item
        if known and replace(merged, outputs={name: merged.outputs[name] for name in known.outputs}) != known:
            raise _other_study(f"The study has other texts for the item {item.key!r}")
        if merged != known and is_frozen:
            raise _other_study("The file has sentences or systems that the study was not made with")
        if merged != known:
            changed.append(merged)
    rows.put_items(connection, study_id, changed)


def _check_screens_are_new(connection: Connection, study_id: int, votes: Sequence[Vote]) -> None:
    """WMT publishes each ranking twice, collapsed and not, in rows that do not match."""

    def collapsed_screens(rows_of_votes: Sequence[Sequence[str]]) -> dict[tuple[str, ...], bool]:
        screens: dict[tuple[str, ...], bool] = {}
        for *screen, systems in rows_of_votes:
            screens[tuple(screen)] = screens.get(tuple(screen), False) or "+" in systems
        return screens

    query = "SELECT item, rater, screen, system_a || system_b FROM votes WHERE study = ?"
    stored = collapsed_screens(connection.execute(query, (study_id,)).fetchall())
    given = collapsed_screens([(v.item, v.rater, v.screen, v.system_a + v.system_b) for v in votes])
    if any(stored.get(screen, is_collapsed) != is_collapsed for screen, is_collapsed in given.items()):
        raise _other_study("The study has these rankings already, from the collapsed or the uncollapsed file")


def _other_study(cause: str) -> InputError:
    return InputError(f"{cause}. Nothing was added; import the file under another name.")


def _summary(connection: Connection, study: Row) -> Summary:
    def select(query: str) -> list[Row]:
        return connection.execute(query, {"study": study["id"]}).fetchall()

    pairs = select(
        "SELECT source_language || '-' || target_language, count(*) FROM items WHERE study = :study GROUP BY 1"
    )
    votes, raters = select("SELECT count(*), count(DISTINCT rater) FROM votes WHERE study = :study")[0]
    voted = select(
        "SELECT system_a FROM votes WHERE study = :study UNION SELECT system_b FROM votes WHERE study = :study"
    )
    names = [name for (names,) in voted for name in (names.split("+") if study["origin"] == "wmt" else [names])]
    return Summary(
        name=study["name"],
        origin=study["origin"],
        created=study["created"],
        pairs=[pair for pair, _ in pairs],
        systems=list(dict.fromkeys([*json.loads(study["systems"]), *names])),
        sentences=sum(count for _, count in pairs),
        votes=votes,
        raters=raters,
        link=study["link"] and f"/rate/{study['link']}",
        is_closed=bool(study["is_closed"]),
    )
