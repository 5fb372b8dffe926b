-- Amounts are millionths of a dollar, and times are seconds since 1970.

CREATE TABLE runs (
    name TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    updated_at REAL NOT NULL,
    run TEXT NOT NULL
);

-- One row each time that a run is started or resumed.
CREATE TABLE commands (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL,
    live TEXT NOT NULL
);
CREATE INDEX commands_of_run ON commands (run);

CREATE TABLE cases (
    run TEXT NOT NULL,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    digest TEXT NOT NULL,
    size_bytes INTEGER NOT NULL,
    label TEXT,
    content TEXT NOT NULL,
    UNIQUE (run, id)
);

-- The serial only grows, so that a watcher can ask for what is new.
CREATE TABLE results (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL,
    case_id TEXT NOT NULL,
    state TEXT NOT NULL,
    cost_microusd INTEGER NOT NULL,
    headline TEXT NOT NULL,
    result TEXT NOT NULL,
    UNIQUE (run, case_id)
);

-- The ledger. A row is on disk, as held, before its request leaves.
CREATE TABLE attempts (
    command INTEGER NOT NULL,
    number INTEGER NOT NULL,
    case_id TEXT NOT NULL,
    key TEXT NOT NULL,
    role TEXT NOT NULL,
    agent TEXT NOT NULL,
    quoted_microusd INTEGER NOT NULL,
    held_microusd INTEGER NOT NULL,
    started_at REAL NOT NULL,
    state TEXT NOT NULL,
    cost_microusd INTEGER NOT NULL,
    fault TEXT,
    ended_at REAL,
    PRIMARY KEY (command, number)
) WITHOUT ROWID;

CREATE TABLE replies (
    scope TEXT NOT NULL,
    key TEXT NOT NULL,
    raw TEXT NOT NULL,
    cost_microusd INTEGER NOT NULL,
    started_at REAL NOT NULL,
    seconds REAL NOT NULL,
    UNIQUE (scope, key)
);

-- The failed seats of rounds that were decided without them.
CREATE TABLE failures (
    run TEXT NOT NULL,
    key TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (run, key)
) WITHOUT ROWID;
