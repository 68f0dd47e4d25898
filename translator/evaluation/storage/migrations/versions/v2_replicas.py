"""Orders of rows that do not rest on SQLite's rowid; and jobs, scores and keys, which were in memory.

Version 1 was only ever SQLite.
"""

from alembic import op

revision, down_revision = "2", "1"

_STUDY = "study INTEGER NOT NULL REFERENCES studies (id) ON DELETE CASCADE"
_FIRSTS = "(SELECT study, min(id) AS id FROM old_comparisons GROUP BY study) AS firsts USING (study)"
_STEPS = f"""
DROP INDEX votes_by_rater;
DROP INDEX comparisons_by_need;
DROP INDEX tasks_held;
ALTER TABLE votes RENAME TO old_votes;
ALTER TABLE comparisons RENAME TO old_comparisons;
ALTER TABLE tasks RENAME TO old_tasks;

CREATE TABLE votes (
    position INTEGER NOT NULL PRIMARY KEY, {_STUDY}, id TEXT NOT NULL, item TEXT NOT NULL, rater TEXT NOT NULL,
    rater_name TEXT NOT NULL, system_a TEXT NOT NULL, system_b TEXT NOT NULL, choice TEXT NOT NULL, kind TEXT NOT NULL,
    blind BOOLEAN NOT NULL, damaged_side TEXT NOT NULL, damaged_text TEXT NOT NULL, tags_a TEXT NOT NULL,
    tags_b TEXT NOT NULL, comment TEXT NOT NULL, seconds DOUBLE, time TEXT NOT NULL, screen TEXT NOT NULL,
    UNIQUE (study, id)
);
INSERT INTO votes SELECT rowid, * FROM old_votes;

CREATE TABLE comparisons (
    {_STUDY}, id INTEGER NOT NULL, item TEXT NOT NULL, first TEXT NOT NULL, second TEXT NOT NULL,
    raters INTEGER NOT NULL, PRIMARY KEY (study, id)
);
INSERT INTO comparisons
SELECT study, old.id - firsts.id, item, first, second, raters FROM old_comparisons AS old JOIN {_FIRSTS};

CREATE TABLE tasks (
    id TEXT NOT NULL PRIMARY KEY, {_STUDY}, rater TEXT NOT NULL REFERENCES raters (id) ON DELETE CASCADE,
    number INTEGER NOT NULL, comparison INTEGER NOT NULL, item TEXT NOT NULL, kind TEXT NOT NULL,
    system_a TEXT NOT NULL, system_b TEXT NOT NULL, damaged_side TEXT NOT NULL, damaged_text TEXT NOT NULL,
    held_since DOUBLE, UNIQUE (rater, number)
);
INSERT INTO tasks
SELECT old.id, study, rater, number, comparison - firsts.id, item, kind, system_a, system_b, damaged_side,
    damaged_text, held_since
FROM old_tasks AS old JOIN raters ON raters.id = old.rater JOIN {_FIRSTS};

DROP TABLE old_votes;
DROP TABLE old_comparisons;
DROP TABLE old_tasks;
CREATE INDEX votes_by_rater ON votes (study, rater, item);
CREATE INDEX comparisons_by_need ON comparisons (study, raters, id);
CREATE INDEX tasks_held ON tasks (study, held_since);

CREATE TABLE derived ({_STUDY}, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (study, key));
CREATE TABLE scores (id TEXT NOT NULL PRIMARY KEY, title TEXT NOT NULL, created TEXT NOT NULL, result TEXT NOT NULL);
CREATE TABLE jobs (
    id TEXT NOT NULL PRIMARY KEY, kind TEXT NOT NULL, title TEXT NOT NULL, progress TEXT NOT NULL,
    started DOUBLE NOT NULL, heartbeat DOUBLE NOT NULL, result TEXT, error TEXT, is_cancelled BOOLEAN NOT NULL
);
CREATE TABLE secrets (name TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS lasting_files (name TEXT PRIMARY KEY, study TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS lasting_owed (study TEXT NOT NULL, removal TEXT NOT NULL)
"""


def upgrade() -> None:
    for step in _STEPS.split(";"):
        op.execute(step)
