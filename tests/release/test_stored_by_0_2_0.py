"""What 0.2.0 stored opens whole, and is never bought again."""

import shutil
from functools import partial

import pytest

from tests.release import tour
from tests.release.test_stored_projects import HALTED, REVIEW, check_it_finishes, give
from tests.tasks import tickets

UNFINISHED = {
    **{name: HALTED[name] for name in ("halted-run", "halted-review", "halted-labelled")},
    "halted-task": ("run rows.jsonl", tickets.route, 0),
}
ROUTED = {"t1": ["billing"], "t2": ["delivery"], "t3": ["billing"]}


@pytest.fixture
def restore(restore):
    return partial(restore, release="0.2.0")


@pytest.mark.parametrize("resuming", [True, False], ids=["resume", "the same command"])
@pytest.mark.parametrize("name", UNFINISHED)
def test_a_halted_run_finishes_and_buys_no_stored_reply_again(project, restore, name, resuming):
    check_it_finishes(project, restore(name), UNFINISHED[name], resuming=resuming)


def test_rounds_and_rulings_are_kept(project, restore):
    old = restore("rulings")
    again = give(project, REVIEW)
    assert (again.status, again.json["round"]) == (0, 2)
    assert old.sent() == []


def test_a_rulings_file_clears_its_blockers_in_an_empty_database(project, restore):
    restore("shared-rulings")
    shutil.rmtree(project.database.parent)
    project.server.script = tour.critical
    assert give(project, REVIEW).status == 0
    (project.folder / "rulings.toml").unlink()
    shutil.rmtree(project.database.parent)
    assert give(project, REVIEW).status == 1


def test_a_task_keeps_its_answers_requests_and_cassettes(project, restore):
    old = restore("recorded-task")
    assert tickets.answers(project("status", "panel", "--json")) == ROUTED
    assert "Route this ticket to a team." in project("calls", "panel", "t3").out
    assert "deleted" in project("spend").out
    replay = project("run", "rows.jsonl", "--replay", "cassettes", "--db", "empty.db", "--json")
    assert tickets.answers(replay) == ROUTED
    assert old.sent() == []
