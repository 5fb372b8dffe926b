-- A rule is only ever added to: a change is a new version beside the old.
CREATE TABLE rules (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    registered TEXT NOT NULL,
    PRIMARY KEY (name, version)
);
CREATE TRIGGER rules_never_change BEFORE UPDATE ON rules
BEGIN SELECT RAISE(ABORT, 'a rule cannot be changed: add a new version'); END;
CREATE TRIGGER rules_never_go BEFORE DELETE ON rules
BEGIN SELECT RAISE(ABORT, 'a rule cannot be removed: add a new version'); END;

-- Which runs have been compared. The figures are worked out afresh from their results.
CREATE TABLE comparisons (
    baseline TEXT NOT NULL,
    run TEXT NOT NULL,
    made_at REAL NOT NULL,
    PRIMARY KEY (baseline, run)
);
