"""What the ledger says of a run."""

from typing import NamedTuple

from ohmyvet.store.database import Database
from ohmyvet.store.rows import AttemptRow

_OF_RUN = "command IN (SELECT id FROM commands WHERE run = ?)"


class Totals(NamedTuple):
    spent_microusd: int
    held_microusd: int
    unconfirmed_microusd: int


def totals(database: Database, run: str) -> Totals:
    [row] = database.rows(
        "SELECT total(cost_microusd), total(held_microusd) FILTER (WHERE state = 'held'),"
        f" total(held_microusd) FILTER (WHERE state = 'unconfirmed') FROM attempts WHERE {_OF_RUN}",
        run,
    )
    return Totals(*map(int, row))


def attempts(database: Database, run: str, case_id: str) -> list[AttemptRow]:
    rows = database.rows(f"SELECT * FROM attempts WHERE {_OF_RUN} AND case_id = ?", run, case_id)
    return [AttemptRow(*row) for row in rows]


def abandon_holds(database: Database, run: str) -> None:
    """For the holder of the run's lock: a hold that nobody is waiting on may have been billed."""
    database.rows(
        "UPDATE attempts SET state = 'unconfirmed', fault = 'abandoned'"
        f" WHERE {_OF_RUN} AND state = 'held'",
        run,
    )


def losses(database: Database, run: str) -> dict[str, tuple[int, int]]:
    """By call: what was billed for no reply, and what may have been."""
    rows = database.rows(
        "SELECT key, sum(cost_microusd), sum(iif(state = 'settled', 0, held_microusd))"
        f" FROM attempts WHERE {_OF_RUN}"
        " AND (state != 'settled' OR (fault IS NOT NULL AND cost_microusd > 0)) GROUP BY key",
        run,
    )
    return {key: (wasted, unconfirmed) for key, wasted, unconfirmed in rows}


def overbillings(database: Database, run: str) -> list[tuple[str, int, int]]:
    """The agent, the worst case and the bill, wherever the bill was more."""
    return database.rows(
        "SELECT DISTINCT agent, quoted_microusd, cost_microusd FROM attempts"
        f" WHERE {_OF_RUN} AND cost_microusd > quoted_microusd",
        run,
    )
