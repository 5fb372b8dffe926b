"""One case: its record beside its list, its rounds and its calls."""

from ohmyvet.board.changes import rounds_with_changes
from ohmyvet.board.charts import timeline
from ohmyvet.board.marking import Mark, marked_lines
from ohmyvet.board.rendering import Page
from ohmyvet.board.run_pages import model_ids
from ohmyvet.labs.record import read_record
from ohmyvet.messages.cases import CaseResult
from ohmyvet.messages.runs import Run
from ohmyvet.store.cases import find_result, get_case
from ohmyvet.store.database import Database
from ohmyvet.store.ledger import attempts
from ohmyvet.store.runs import latest_live


def case_page(
    database: Database,
    run: Run,
    case_id: str,
    beside: tuple[str | None, str | None],
    anchor: str = "case",
) -> Page:
    """`beside` is the cases before and after it, and `anchor` begins every id on the page."""
    case = get_case(database, run.name, case_id)
    result = find_result(database, run.name, case_id) or CaseResult(state="pending")
    diagnoses = result.differential.diagnoses if result.differential else ()
    marks = [Mark(cited, "cited") for entry in diagnoses for cited in entry.citations]
    results = () if case.subject else read_record(case.sources).results
    documents = (*case.subject, *case.sources)
    live = latest_live(database, run.name)
    lost = ("unconfirmed",) if run.state == "running" else ("unconfirmed", "held")
    tried = attempts(database, run.name, case_id)
    facts = {
        "run": run,
        "case": case,
        "result": result,
        "beside": beside,
        "anchor": anchor,
        "documents": [(it, marked_lines(it, marks, results)) for it in documents],
        "files": {it.name: f"{anchor}-file{number}" for number, it in enumerate(documents)},
        "rounds": list(rounds_with_changes(result)),
        "timeline": timeline(result.calls),
        "models": model_ids(run),
        "ceiling": live.ceiling_microusd if live else None,
        "unconfirmed": sum(row.held_microusd for row in tried if row.state in lost),
    }
    return Page("case.html", f"{case_id} · {run.name}", "runs", facts)
