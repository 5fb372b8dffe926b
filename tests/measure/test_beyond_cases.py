"""Each critic's own accuracy, comparing labelled runs, a required probe, and a lack of room."""

import json

import pytest

from tests.loopback import error, sensible
from tests.measure.arms import add_rule, hits, prose, run_both
from tests.measure.probes.critics import KINDS, catching, objecting, panel

GAIN = 'metric = "dx_top1_hit", gain_above = 0'
ROWS = [
    {"text": f"Trial {n} enrolled {dogs} dogs.", "source": f"Trial {n} had 40 dogs.", "label": bad}
    for n in range(8)
    for dogs, bad in ((40, 0), (55, 1), (70, 1))
]


def critics(request):
    """`first` sees one of the two kinds of bad row, `second` both, and `third` never answers."""
    text = request.files["review/text.txt"].strip()
    if request.model == "third":
        return error(400)
    is_seen = "55" in text or (request.model == "second" and "70" in text)
    return objecting([text] * is_seen, kind="truth")


def measure(project, name, *names, rows=ROWS):
    project.configure(arms=f"[review]\ncritics = {json.dumps(names)}")
    project.server.script = critics
    project.write("rows.json", json.dumps(rows))
    flags = "--labelled", "rows.json", "--bad", 1, "--budget", 5, "--json"
    return project("probe", *flags, "--name", name).json


def test_a_labelled_run_gives_each_critics_own_accuracy_and_cost(project):
    report = measure(project, "all", "first", "second", "third", "builtin:figures")
    own = [(it["balanced_accuracy"], it["unjudged"]) for it in report["critics"]]
    assert own == [(0.75, 0), (1, 0), (None, 24), (1, 0)]
    bills = [
        sum(it.billed_microusd for it in project.server.requests if it.model == critic["name"])
        for critic in report["critics"]
    ]
    assert [it["cost_usd"] for it in report["critics"]] == [it / 10**6 for it in bills]


def test_two_labelled_runs_are_compared_by_document_and_a_rule_decides(project):
    add_rule(project, 'metric = "balanced_accuracy", gain_above = 0.2')
    measure(project, "base", "first")
    measure(project, "new", "second")
    found = project("compare", "--rule", "earns", "--json").json
    assert (found["decision"], found["unit"], found["cases"]) == ("keep", "document", 8)
    gain = found["metrics"]["balanced_accuracy"]
    assert (gain["baseline"], gain["run"], gain["better"], gain["worse"]) == (0.75, 1, 8, 0)
    assert found["metrics"]["good_passed"]["delta"] == 0
    assert "on 8 documents" in prose(project("compare", "base", "new"))


@pytest.mark.parametrize(
    ("rows", "code"),
    [(ROWS[:-1], "different_cases"), ([ROWS[0] | {"label": 1}, *ROWS[1:]], "different_labels")],
)
def test_labelled_runs_of_other_rows_are_not_compared(project, rows, code):
    measure(project, "base", "first")
    measure(project, "new", "first", rows=rows)
    assert project("compare", "base", "new", "--json").json["error"]["code"] == code


@pytest.mark.parametrize(
    ("caught", "arm", "status", "words"),
    [
        (9, "new", 0, "met, as the panel caught 9 of 12"),
        (8, "new", 1, "lack the recall"),
        (12, "other", 4, "critics are not those of new"),
        (None, None, 4, "no such probe"),
    ],
)
def test_a_rule_can_require_a_probes_recall(project, caught, arm, status, words):
    arms = (
        '[arms.base]\nwriters = ["main"]\n[arms.new]\nwriters = ["first"]\ncritics = ["second"]\n'
    )
    project.configure(arms=arms + '[arms.other]\nwriters = ["first"]\ncritics = ["third"]\n')
    project.add_cases(1)
    project.server.script = lambda it: (
        objecting(["vomiting and weak"]) if it.answer == "critique" else sensible(it)
    )
    for name in ("new", "base"):
        project("run", "cases", "--arm", name, "--name", name, "--budget", 1)
    rule = (
        'name = "earns"\nbaseline = "base"\nrun = "new"\n'
        'keep_if_any = [{ metric = "objections_raised", gain_above = 0 }]\n'
        'probe = { run = "planted", recall_at_least = 0.75 }\n'
    )
    assert "also requires" in project("rule", "add", project.write("rule.toml", rule)).out
    if arm:
        project.server.script = panel(second=catching(KINDS[:caught]), third=catching(KINDS))
        project("probe", "--arm", arm, "--name", "planted", "--budget", 1)
    result = project("compare", "--rule", "earns")
    assert (result.status, words in prose(result)) == (status, True)


@pytest.mark.parametrize(("right", "has_room"), [(16, False), (11, False), (10, True)])
def test_a_baseline_that_leaves_no_room_is_said_to(project, right, has_room):
    add_rule(project, GAIN)
    run_both(project, hits(right, 16), hits(right, 16))
    found = project("compare", "--rule", "earns", "--json").json
    assert (found["decision"], "dx_top1_hit" not in found["no_room"]) == ("delete", has_room)
    assert ("That says little" not in prose(project("compare", "--rule", "earns"))) == has_room
