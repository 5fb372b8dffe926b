-- What each run of a review was last asked for.
CREATE TABLE submissions (
    run TEXT PRIMARY KEY,
    submission TEXT NOT NULL
);

-- A history is a document's rounds, and a round is every draw of the panel on one version.
CREATE TABLE draws (
    serial INTEGER PRIMARY KEY,
    history TEXT NOT NULL,
    round INTEGER NOT NULL,
    key TEXT NOT NULL,
    shown_at REAL NOT NULL,
    draw TEXT NOT NULL,
    UNIQUE (history, round, key)
);

-- Defenses, elaborations, rulings and overrides. None is ever changed or removed.
CREATE TABLE moves (
    serial INTEGER PRIMARY KEY,
    history TEXT NOT NULL,
    move TEXT NOT NULL
);
CREATE INDEX moves_of_history ON moves (history);

-- Keep-or-drop decisions at the end of a probation.
CREATE TABLE sentences (
    serial INTEGER PRIMARY KEY,
    sentence TEXT NOT NULL
);
