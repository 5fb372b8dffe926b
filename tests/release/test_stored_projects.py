"""What 0.1.0 stored opens whole, keeps its names and keys, and is never bought again."""

import json
import shutil

import pytest

from tests.loopback import sensible
from tests.release import stages, tour
from tests.release.stored import place_of

REVIEW = "review plan.md --facts facts.md"

# For each halted project: the command that began it, the provider, and the status at its end.
HALTED = {
    "halted-run": ("run cases", stages.working, 0),
    "halted-profile": ("run cases --profile openrouter", stages.working, 0),
    "shipped-cases": ("run", sensible, 0),
    "halted-review": (REVIEW, tour.critical, 1),
    "halted-probe": ("probe planted", sensible, 1),
    "halted-labelled": ("probe --labelled rows.csv --bad bad", tour.critical, 0),
}


def give(project, command):
    return project(*command.split(), "--budget", 20, "--json")


def check_it_finishes(project, old, halted, *, resuming):
    command, project.server.script, status = halted
    result = give(project, "resume" if resuming else command)
    assert result.status == status, result.err
    assert result.json["run"] == old.runs[-1]
    assert project("status", old.runs[-1], "--json").json["state"] == "done"
    assert old.sent()
    assert old.bought_again() == []
    assert old.keys < old.reply_keys()


@pytest.mark.parametrize("name", [*HALTED, "rule", "rulings"])
def test_every_run_shows_the_state_and_the_money_that_were_stored(project, restore, name):
    old = restore(name)
    states = old.column("SELECT run ->> 'state' FROM runs ORDER BY run ->> 'created_at'")
    booked = old.column("SELECT sum(cost_microusd) FROM attempts")[0]
    shown = [project("status", run, "--json").json for run in old.runs]
    assert [run["state"] for run in shown] == states
    assert sum(run["spent_usd"] for run in shown) == pytest.approx(booked / 1e6)
    assert old.sent() == []


@pytest.mark.parametrize("resuming", [True, False], ids=["resume", "the same command"])
@pytest.mark.parametrize("name", HALTED)
def test_a_halted_run_finishes_and_buys_no_stored_reply_again(project, restore, name, resuming):
    check_it_finishes(project, restore(name), HALTED[name], resuming=resuming)


def test_a_run_of_the_shipped_cases_is_found_though_the_upgrade_moved_them(project, restore):
    old = restore("shipped-cases", project.folder / "removed" / "ohmyvet" / "cases")
    assert give(project, "run --arm baseline").json["run"] == old.runs[0]
    assert old.sent() == []
    result = give(project, "run --profile openrouter")
    assert (result.status, result.json["run"]) == (0, old.runs[-1])
    assert old.bought_again() == []


@pytest.mark.parametrize("name", ["halted-run", "halted-profile"])
def test_each_case_goes_on_from_its_step_with_the_models_that_it_had(project, restore, name):
    old = restore(name)
    (plan,) = map(json.loads, old.column("SELECT run -> 'plan' FROM runs"))
    command, project.server.script, _ = HALTED[name]
    cases = give(project, command).json["cases"]

    steps = sorted(map(stages.case_and_step, project.server.requests))
    assert steps == sorted(
        [("unstarted", "draft"), ("mid-panel", "panel"), ("after-panel", "revision")]
        + 3 * [("unstarted", "panel"), ("after-draft", "panel")]
        + 3 * [(f"after-{step}", "second panel") for step in ("panel", "ranges", "support")]
    )
    models = {agent["id"] for agent in plan["writers"] + plan["critics"] if "id" in agent}
    assert {request.model for request in project.server.requests} == models
    revised = {
        case["id"]
        for case in cases
        if case["differential"][0]["diagnosis"] == stages.REVISED_DIAGNOSIS
    }
    assert revised == {"after-panel", "after-ranges", "after-support", "done-revised"}


@pytest.mark.parametrize("name", ["halted-run", "halted-review", "halted-probe", "halted-labelled"])
def test_the_same_configuration_and_files_give_a_new_run_the_same_name(project, restore, name):
    old = restore(name)
    shutil.rmtree(project.database.parent)
    command, project.server.script, _ = HALTED[name]
    assert give(project, command).json["run"] == old.runs[-1]


@pytest.mark.parametrize("name", [it for it in HALTED if it != "shipped-cases"])
def test_a_stored_run_that_lost_its_replies_asks_under_the_same_keys(project, restore, name):
    """Requests that follow a built-in check are left out, as they hold that check's words."""
    old = restore(name)
    for table in ("replies", "results"):
        old.column(f"DELETE FROM {table}")
    project.server.script = HALTED[name][1]
    give(project, "resume")
    early = {key for key in old.keys if "/reviser/" not in key and "/round-2/" not in key}
    places = {*map(place_of, early)}
    assert early
    assert {key for key in old.sent() if place_of(key) in places} == early


def test_rulings_and_rounds_keep_their_meaning(project, restore):
    old = restore("rulings")

    def debates(number):
        attacks = project("debate", "list", "--all", "--round", number, "--json").json["attacks"]
        return {attack["quote"]: attack for attack in attacks}

    first, second = debates(1), debates(2)
    assert first[tour.REVENUE]["ruling"] == "landed"
    assert first[tour.MIGRATION]["ruling"] == second[tour.MIGRATION]["ruling"] == "failed"
    assert "A snapshot is taken first." in json.dumps(second[tour.MIGRATION]["debate"])
    rounds = project("debate", "history", "--json").json["rounds"]
    assert [held["verdict"] for held in rounds] == ["block", "pass"]
    probation = project("probation", "--json").json
    assert (probation["changes"], probation["decisions"][0]["decision"]) == (1, "keep")

    again = give(project, REVIEW)
    assert (again.status, again.json["round"], again.json["run"]) == (0, 2, old.runs[-1])
    assert old.sent() == []


def test_a_rule_gives_the_same_decision_and_its_runs_are_not_bought_again(project, restore):
    old = restore("rule")
    assert give(project, "run cases --arm baseline --name base").status == 0
    assert give(project, "resume panel").status == 0
    assert project("rule", "add", "rule.toml").status == 0
    (rule,) = project("rule", "list", "--json").json["rules"]
    assert (rule["name"], rule["version"]) == ("critics-earn-their-cost", 1)
    compared = project("compare", "--rule", rule["name"], "--json")
    assert (compared.status, compared.json["decision"]) == (1, "delete")
    assert old.sent() == []
