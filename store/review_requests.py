"""Looking up what reviews were asked for."""

from typing import NamedTuple

from ohmyvet.messages.reviews import Submission
from ohmyvet.store.database import Database

_REQUESTS = (
    "SELECT json_extract(submission, '$.history') history, updated_at at, name run, submission"
    " FROM submissions JOIN runs ON name = submissions.run"
    " UNION ALL SELECT history, stopped_at, NULL, submission FROM stopped_submissions"
    # Two histories can share a run, which remembers only the last to ask for it.
    " UNION ALL SELECT history, 0, json_extract(draw, '$.run'), json_extract(draw, '$.submission')"
    " FROM draws"
)


class Request(NamedTuple):
    """The last that was asked of a history, whether or not the panel has answered."""

    at: float
    run: str | None
    """None where a free check stopped it."""
    submission: Submission


def save_stopped(database: Database, submission: Submission, at: float) -> None:
    database.rows(
        "INSERT OR REPLACE INTO stopped_submissions VALUES (?, ?, ?)",
        *(submission.history, at, submission.model_dump_json()),
    )


def latest_requests(database: Database) -> list[Request]:
    """Return the last request of each history, with the latest first."""
    rows = database.rows(
        f"SELECT max(at), run, submission FROM ({_REQUESTS}) GROUP BY history ORDER BY 1 DESC"
    )
    return [Request(at, run, database.parse(Submission, asked)) for at, run, asked in rows]


def last_changes(database: Database) -> tuple[object, ...]:
    """Return values of which one changes with any review's request, round or debate."""
    [row] = database.rows(
        "SELECT (SELECT max(shown_at) FROM draws), (SELECT max(serial) FROM moves),"
        " (SELECT max(stopped_at) FROM stopped_submissions), max(updated_at), count(*)"
        " FROM runs WHERE kind IN ('review', 'elaboration')"
    )
    return tuple(row)


def was_drawn(database: Database, draw: str) -> bool:
    """Say whether any run has begun this draw of the panel."""
    query = "SELECT 1 FROM submissions WHERE json_extract(submission, '$.draw') = ? LIMIT 1"
    return bool(database.rows(query, draw))


def continued_runs(database: Database) -> set[str]:
    """Return the runs whose work was taken over by another run."""
    query = (
        "SELECT run FROM submissions"
        " WHERE json_extract(submission, '$.request.continued_as') IS NOT NULL"
    )
    return {run for (run,) in database.rows(query)}
