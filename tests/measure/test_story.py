"""From a baseline to "delete", through an empty account and back from cassettes."""

import random
import shlex

import pytest

from tests.loopback import answer, out_of_credit
from tests.measure.arms import RIGHT, WRONG, add_rule, entry, objection, patient, prose, run_arm
from tests.project import RECORD

CASES = 30
ARMS = """
[arms.base]
writers = ["main"]

[arms.new]
writers = ["main"]
critics = ["first", "second", "third"]
reviser = "main"
"""


def fruitless_panel(request):
    """Critics block every other list and every third revision. The reviser only rewords."""
    listing = request.files.get("review/differential.md", "")
    number = patient(request)
    call = random.Random(f"{number} {request.model} {listing}")
    if request.answer == "draft":
        reason = f"{'Reworded' if listing else 'Drafted'}. " + "It fits. " * call.randint(2, 40)
        names = [WRONG, RIGHT] if number % 5 else [WRONG]
        return answer({"differential": [entry(name, reason=reason) for name in names]})
    blocks = number % (3 if "Reworded" in listing else 2) == 0
    objections = [objection(f"1. {WRONG}")] * call.randint(int(blocks), 4)
    return answer({"objections": objections, "score": 3 if blocks else 8})


def add_records_of_many_lengths(project):
    project.add_cases(CASES)
    for number in range(CASES):
        notes = "The owner reports no change.\n" * random.Random(number).randint(0, 60)
        project.write(f"cases/c{number:02}/report.txt", RECORD.format(number=number) + notes)


def test_critics_that_buy_nothing_are_deleted(project):
    server = project.server
    project.configure(top="concurrency = 1", arms=ARMS)
    add_records_of_many_lengths(project)
    server.script = fruitless_panel
    assert run_arm(project, "base", "--record", "tapes").status == 0

    balance = 3 * server.bill_microusd
    server.script = lambda request: (
        fruitless_panel(request) if server.bill_microusd < balance else out_of_credit()
    )
    halted = run_arm(project, "new", "--record", "tapes", "--json")
    assert (halted.status, halted.json["halt"]["reason"]) == (3, "credit")
    done = sum(case["state"] == "done" for case in halted.json["cases"])
    assert 5 < done < 20

    so_far = project("compare", "base", "new", "--json")
    assert (so_far.status, so_far.json["decision"], so_far.json["cases"]) == (4, None, done)

    conditions = (
        'metric = "dx_top5_hit", gain_above = 0',
        'metric = "citation_resolution_rate", at_least = 1.0',
    )
    rule = add_rule(project, *conditions).json
    assert (rule["baseline_cases_before"], rule["run_cases_before"]) == (CASES, done)
    assert project("compare", "--rule", "earns", "--json").json["decision"] == "undecided"
    undecided = project("compare", "base", "new", "--rule", "earns")
    assert undecided.status == 4
    assert "No decision" in undecided.out

    server.script, billed = fruitless_panel, server.bill_microusd
    [finish] = [line for line in undecided.out.splitlines() if "ohmyvet resume" in line]
    assert project(*shlex.split(finish)[1:]).status == 0
    assert so_far.json["rest_usd"] == pytest.approx((server.bill_microusd - billed) / 1e6, rel=0.2)

    live = project("compare", "base", "new", "--rule", "earns", "--json")
    assert (live.status, live.json["decision"], live.json["rest_usd"]) == (1, "delete", 0)
    assert [it["outcome"] for it in live.json["rule"]["checked"]] == ["unmet", "no_gain"]
    # The run's cost includes the drafts that it shares with the baseline, so it is the whole bill.
    assert live.json["metrics"]["cost_per_case"]["run"] * CASES == pytest.approx(
        server.bill_microusd / 1e6
    )
    words = prose(project("compare", "--rule", "earns"))
    assert f"when base had results for 30 cases and new for {done}." in words
    assert "Decision: delete" in words

    sent, elsewhere = len(server.requests), ("--db", "empty.db")
    assert project("rule", "add", "rule.toml", *elsewhere).status == 0
    for arm in ("base", "new"):
        assert (
            run_arm(project, arm, "--replay", "tapes", "--json", *elsewhere).json["spent_usd"] == 0
        )
    replayed = project("compare", "--rule", "earns", "--json", *elsewhere).json
    assert len(server.requests) == sent
    for part in ("decision", "metrics", "cost_ratio", "changed", "smallest_effect"):
        assert replayed[part] == live.json[part]
    assert replayed["metrics"]["latency"]["baseline"] > 0
    assert replayed["rule"]["run_cases_before"] == 0
    assert replayed["rule"]["run_cases_bought_before"] == CASES


def test_a_case_far_longer_than_those_done_is_priced_by_its_length(project):
    project.configure(arms=ARMS)
    project.add_cases(3)
    project.write("cases/c02/notes.txt", "A long and uneventful history.\n" * 1000)
    capped = run_arm(project, "base", "--case-ceiling", 0.05, "--json").json
    assert [case["state"] for case in capped["cases"]] == ["done", "done", "capped"]
    rest = run_arm(project, "base", "--case-ceiling", 1, "--json").json["spent_usd"]
    assert capped["rest_usd"] == pytest.approx(rest, rel=0.2)
