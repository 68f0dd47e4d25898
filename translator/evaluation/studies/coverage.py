"""Which comparison needs a rater next, so that coverage is even and a set share is seen by several."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from sqlite3 import Connection, Row

from translator.evaluation.records import Item

HOLD_SECONDS = 30 * 60  # After this, a rater who has not voted is taken to have left.


def lay_out(connection: Connection, study_id: int, items: Sequence[Item]) -> None:
    """In rounds over the shuffled sentences, each of which starts one pair of systems further on."""
    items = random.sample(items, len(items))
    rounds = defaultdict(list)
    for position, item in enumerate(items):
        pairs = list(item.comparisons())
        for index, (first, second, is_identical) in enumerate(pairs):
            if not is_identical:
                rounds[(index + position) % len(pairs)].append((study_id, item.key, first, second))
    in_order = (comparison for turn in sorted(rounds) for comparison in rounds[turn])
    connection.executemany("INSERT INTO comparisons (study, item, first, second) VALUES (?, ?, ?, ?)", in_order)


def recount(connection: Connection, study_id: int) -> None:
    """After votes have come from a file."""
    query = "SELECT item, first, second, id FROM comparisons WHERE study = ?"
    ours = "rater IN (SELECT id FROM raters WHERE study = ?)"
    connection.execute(f"UPDATE tasks SET held_since = NULL WHERE {ours}", (study_id,))
    voted = (
        "SELECT item, min(system_a, system_b), max(system_a, system_b) FROM votes WHERE study = ? AND kind = 'first'"
    )
    votes = Counter(map(tuple, connection.execute(voted, (study_id,))))
    counts = [(votes[tuple(row[:3])], row["id"]) for row in connection.execute(query, (study_id,))]
    connection.executemany("UPDATE comparisons SET raters = ?1 WHERE id = ?2 AND raters != ?1", counts)


def next_comparison(connection: Connection, study_id: int, rater: str, overlap: float) -> Row:
    """One that this rater has not had: a second opinion while too few have one, else one with the fewest raters."""
    _release_abandoned(connection)
    seen, shared = connection.execute(
        "SELECT count(*), total(raters > 1) FROM comparisons WHERE study = ? AND raters > 0", (study_id,)
    ).fetchone()

    def least_seen(condition: str) -> Row:
        row: Row = connection.execute(
            f"SELECT * FROM comparisons WHERE study = ? AND {condition}"
            " AND id NOT IN (SELECT comparison FROM tasks WHERE rater = ?) ORDER BY raters, id LIMIT 1",
            (study_id, rater),
        ).fetchone()
        return row

    return (shared < overlap * seen and least_seen("raters = 1")) or least_seen("true")


def hold(connection: Connection, task_id: str) -> None:
    """Count the task's rater while they make up their mind, so that others are dealt something else."""
    _count(connection, task_id, +1)
    connection.execute("UPDATE tasks SET held_since = ? WHERE id = ? AND kind = 'first'", (time.time(), task_id))


def note_vote(connection: Connection, task_id: str) -> None:
    released = "UPDATE tasks SET held_since = NULL WHERE id = ? AND held_since IS NOT NULL"
    if not connection.execute(released, (task_id,)).rowcount:
        _count(connection, task_id, +1)


def note_undo(connection: Connection, task_id: str) -> None:
    _count(connection, task_id, -1)
    hold(connection, task_id)


def _release_abandoned(connection: Connection) -> None:
    release = "UPDATE tasks SET held_since = NULL WHERE held_since < ? RETURNING id"
    for (task_id,) in connection.execute(release, (time.time() - HOLD_SECONDS,)).fetchall():
        _count(connection, task_id, -1)


def _count(connection: Connection, task_id: str, change: int) -> None:
    comparison = "SELECT comparison FROM tasks WHERE id = ? AND kind = 'first'"
    connection.execute(f"UPDATE comparisons SET raters = raters + ? WHERE id = ({comparison})", (change, task_id))
