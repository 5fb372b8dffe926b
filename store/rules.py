"""Rules, and which runs have been compared."""

import time

from ohmyvet.messages.rules import Registered, Rule
from ohmyvet.store.database import Database


def register_rule(database: Database, rule: Rule) -> tuple[Registered, bool]:
    """The rule's newest version, and whether this call added it."""
    with database.transaction():
        versions = rule_versions(database, rule.name)
        if versions and versions[-1].hash == rule.digest:
            return versions[-1], False
        registered = Registered(
            rule=rule,
            version=len(versions) + 1,
            hash=rule.digest,
            added_at=time.time(),
            baseline_cases_before=_cases_done(database, rule.baseline),
            run_cases_before=_cases_done(database, rule.run),
        )
        database.rows(
            "INSERT INTO rules VALUES (?, ?, ?)",
            *(rule.name, registered.version, registered.model_dump_json()),
        )
    return registered, True


def rule_versions(database: Database, name: str | None = None) -> list[Registered]:
    """Of one rule or of all, oldest first."""
    rows = database.rows(
        "SELECT registered FROM rules WHERE name = coalesce(?, name) ORDER BY rowid", name
    )
    return [database.parse(Registered, registered) for (registered,) in rows]


def note_comparison(database: Database, baseline: str, run: str) -> None:
    database.rows("INSERT OR REPLACE INTO comparisons VALUES (?, ?, ?)", baseline, run, time.time())


def compared_runs(database: Database) -> list[tuple[str, str]]:
    """Each baseline and run, the latest first."""
    return database.rows("SELECT baseline, run FROM comparisons ORDER BY made_at DESC")


def _cases_done(database: Database, run: str) -> int:
    rows = database.rows("SELECT count(*) FROM results WHERE run = ? AND state = 'done'", run)
    return int(rows[0][0])
