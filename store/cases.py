"""A run's cases and their results."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import orjson

from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.cases import Case, CaseResult, CaseState, Label
from ohmyvet.messages.tasks import Row
from ohmyvet.store.database import Database
from ohmyvet.store.rows import ResultRow


class Intake(NamedTuple):
    """A case on its way in. `case` is None where the stored one has the same digest."""

    id: str
    position: int
    digest: str
    label: Label | None
    case: Case | None
    row: str | None = None
    """The whole row that it came from, as JSON. Only scorers are given it."""


class CaseLine(NamedTuple):
    """A case in brief."""

    id: str
    state: CaseState
    cost_microusd: int
    headline: str
    """The leading claim, the panel's median, or why the case is not done."""
    size_bytes: int


def case_digests(database: Database, run: str) -> dict[str, str]:
    return dict(database.rows("SELECT id, digest FROM cases WHERE run = ?", run))


def save_cases(database: Database, run: str, intakes: Sequence[Intake]) -> None:
    """A case that has changed loses its result. Its replies stay, for whatever still matches."""
    with database.transaction():
        for case_id, position, digest, label, case, row in intakes:
            label_json = label.model_dump_json() if label else None
            if case is None:
                database.rows(
                    "UPDATE cases SET position = ?1, label = ?2, cells = ?3 WHERE run = ?4"
                    " AND id = ?5 AND (position, label, cells) IS NOT (?1, ?2, ?3)",
                    *(position, label_json, row, run, case_id),
                )
                continue
            database.rows("DELETE FROM results WHERE run = ? AND case_id = ?", run, case_id)
            database.rows(
                "INSERT INTO cases VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0, ?8) ON CONFLICT DO UPDATE"
                " SET position = ?3, digest = ?4, size_bytes = ?5, label = ?6, content = ?7,"
                " cells = ?8, edited_after = iif(digest = ?4, edited_after,"
                " (SELECT coalesce(max(id), 0) FROM commands))",
                *(run, case_id, position, digest, case.size_bytes, label_json),
                *(case.model_dump_json(), row),
            )


def drop_cases(database: Database, run: str, case_ids: Collection[str]) -> None:
    with database.transaction():
        for case_id in case_ids:
            database.rows("DELETE FROM results WHERE run = ? AND case_id = ?", run, case_id)
            database.rows("DELETE FROM cases WHERE run = ? AND id = ?", run, case_id)


def get_case(database: Database, run: str, case_id: str) -> Case:
    rows = database.rows("SELECT content FROM cases WHERE run = ? AND id = ?", run, case_id)
    if not rows:
        raise OhMyVetError(
            "unknown_case", f"Run {run} has no case {case_id}. `ohmyvet status {run}` lists them."
        )
    return database.parse(Case, rows[0][0])


def case_labels(database: Database, run: str) -> dict[str, Label | None]:
    rows = database.rows("SELECT id, label FROM cases WHERE run = ? ORDER BY position", run)
    return {case_id: label and database.parse(Label, label) for case_id, label in rows}


def case_row(database: Database, run: str, case_id: str) -> Row | None:
    """Return the whole row that a case came from. One that was read from documents has none."""
    rows = database.rows("SELECT cells FROM cases WHERE run = ? AND id = ?", run, case_id)
    return orjson.loads(rows[0][0]) if rows and rows[0][0] else None


def case_lines(database: Database, run: str) -> list[CaseLine]:
    rows = database.stream(
        "SELECT id, coalesce(state, 'pending'), coalesce(cost_microusd, 0),"
        " coalesce(headline, ''), size_bytes FROM cases"
        " LEFT JOIN results ON (results.run, case_id) = (cases.run, id)"
        " WHERE cases.run = ? ORDER BY position",
        run,
    )
    return [CaseLine(*row) for row in rows]


def case_states(database: Database, run: str) -> set[CaseState]:
    rows = database.rows(
        "SELECT DISTINCT coalesce(state, 'pending') FROM cases"
        " LEFT JOIN results ON (results.run, case_id) = (cases.run, id) WHERE cases.run = ?",
        run,
    )
    return {state for (state,) in rows}


def last_serial(database: Database) -> int:
    return int(database.rows("SELECT coalesce(max(serial), 0) FROM results")[0][0])


def case_lines_since(database: Database, run: str, serial: int) -> list[tuple[int, CaseLine]]:
    """Results stored after `serial`, oldest first, each with its own serial."""
    rows = database.rows(
        "SELECT serial, id, state, cost_microusd, headline, size_bytes FROM results"
        " CROSS JOIN cases ON (results.run, case_id) = (cases.run, id)"
        " WHERE serial > ? AND +results.run = ? ORDER BY serial",
        *(serial, run),
    )
    return [(row[0], CaseLine(*row[1:])) for row in rows]


def find_result(database: Database, run: str, case_id: str) -> CaseResult | None:
    rows = database.rows("SELECT result FROM results WHERE run = ? AND case_id = ?", run, case_id)
    return database.parse(CaseResult, rows[0][0]) if rows else None


def case_results(
    database: Database, run: str, *, rounds: bool = True
) -> Iterator[tuple[CaseLine, CaseResult]]:
    """Every case in order, begun or not. Leaving out the rounds makes a long run quick to read."""
    for line in case_lines(database, run):
        column = "result" if rounds else "json_remove(result, '$.rounds', '$.draft')"
        rows = database.rows(
            f"SELECT {column} FROM results WHERE run = ? AND case_id = ?", run, line.id
        )
        yield line, database.parse(CaseResult, rows[0][0] if rows else '{"state": "pending"}')


def result_row(run: str, case_id: str, result: CaseResult) -> ResultRow:
    stored = result.model_dump_json(exclude_none=True)
    return ResultRow(run, case_id, result.state, result.cost_microusd, _headline(result), stored)


def _headline(result: CaseResult) -> str:
    if result.state != "done":
        return result.reason
    if result.answer is None:
        # A review's verdict is not stored: it follows the threshold and rulings of the day.
        median = result.rounds[0].decision.median if result.rounds else None
        return "" if median is None else f"median score {median:g}"
    if result.answer.claims:
        caveat = f" ({' '.join(result.unread)})" if result.unread else ""
        return result.answer.claims[0].text + caveat
    return result.assessment.reason if result.assessment else "An empty list"
