CREATE TABLE studies (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    design TEXT NOT NULL,
    systems TEXT NOT NULL,
    created TEXT NOT NULL,
    link TEXT UNIQUE,  -- Null where there is nothing to deal: quick votes and WMT's judgements.
    is_closed INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE items (
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    key TEXT NOT NULL,
    source_language TEXT NOT NULL,
    target_language TEXT NOT NULL,
    source TEXT NOT NULL,
    reference TEXT NOT NULL,
    outputs TEXT NOT NULL,
    PRIMARY KEY (study, key)
);

CREATE TABLE votes (
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    id TEXT NOT NULL,
    item TEXT NOT NULL,
    rater TEXT NOT NULL,
    rater_name TEXT NOT NULL,
    system_a TEXT NOT NULL,
    system_b TEXT NOT NULL,
    choice TEXT NOT NULL,
    kind TEXT NOT NULL,
    blind INTEGER NOT NULL,
    damaged_side TEXT NOT NULL,
    damaged_text TEXT NOT NULL,
    tags_a TEXT NOT NULL,
    tags_b TEXT NOT NULL,
    comment TEXT NOT NULL,
    seconds REAL,
    time TEXT NOT NULL,
    screen TEXT NOT NULL,
    PRIMARY KEY (study, id)
);
CREATE INDEX votes_by_rater ON votes (study, rater, item);

-- Two outputs that differ. The ids give the order of dealing.
CREATE TABLE comparisons (
    id INTEGER PRIMARY KEY,
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    item TEXT NOT NULL,
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    raters INTEGER NOT NULL DEFAULT 0  -- Those who voted on it, or hold it now.
);
CREATE INDEX comparisons_by_need ON comparisons (study, raters, id);

CREATE TABLE raters (
    id TEXT PRIMARY KEY,
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    name TEXT NOT NULL,
    token_hash TEXT NOT NULL UNIQUE,
    schedule TEXT NOT NULL  -- The kind of each task.
);

-- What was put before a rater. It is answered when a vote has its id.
CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    rater TEXT NOT NULL REFERENCES raters ON DELETE CASCADE,
    number INTEGER NOT NULL,
    comparison INTEGER NOT NULL,
    item TEXT NOT NULL,
    kind TEXT NOT NULL,
    system_a TEXT NOT NULL,
    system_b TEXT NOT NULL,
    damaged_side TEXT NOT NULL,
    damaged_text TEXT NOT NULL,
    held_since REAL,  -- Set while it awaits a first vote, and counts in comparisons.raters.
    UNIQUE (rater, number)
);
CREATE INDEX tasks_held ON tasks (held_since) WHERE held_since IS NOT NULL;
