"""`ohmyvet tune`, and real runs of the lines that it prints."""

import json
import re
from random import Random

import pytest

from tests.loopback import error
from tests.measure.probes.critics import KINDS, catching, objecting, panel

ROWS = [
    {"text": f"Trial {n} enrolled {dogs} dogs.", "source": f"Trial {n} had 40 dogs.", "label": bad}
    for n in range(20)
    for dogs, bad in ((40, 0), (55, 1))
]


def critics(request):
    """`first` guesses. The others are nearly always right, but also raise small objections."""
    text = request.files["review/text.txt"].strip()
    random = Random(f"{text} {request.body.get('seed')} {request.model}")
    if random.random() < (0.5 if request.model == "first" else 0.95 if "55" in text else 0.05):
        return objecting([text], random.randint(3, 7), kind="truth", severity="high")
    return objecting(
        [text] * (random.random() < 0.4), random.randint(5, 9), kind="truth", severity="low"
    )


def measure(project, *flags):
    project.write("rows.json", json.dumps(ROWS))
    return project("probe", "--labelled", "rows.json", "--bad", 1, "--json", *flags).json


@pytest.mark.parametrize("names", [["first", "second", "third"], ["first", "second", "second"]])
def test_the_pasted_lines_decide_as_foretold_and_buy_nothing(project, names):
    project.configure(arms=f"[review]\ncritics = {json.dumps(names)}")
    project.server.script = critics
    before = measure(project, "--budget", 5, "--record", "tape")
    bought = len(project.server.requests)
    found = project("tune", before["run"], "--json").json
    assert found["current"]["critics"] == names
    assert found["current"]["accuracy"] == before["gate"]["balanced_accuracy"]
    assert found["current"]["cost_usd"] == before["spent_usd"]
    best = found["best"]
    assert (len(best["critics"]), best["veto"]) == (1, "high")

    printed = project("tune").out
    project.configure(arms=printed[printed.index("[review]") :])
    for flags in ([], ["--replay", "tape", "--db", "other.db"]):
        after = measure(project, *flags)
        assert (after["state"], after["spent_usd"]) == ("done", 0)
        assert after["gate"]["balanced_accuracy"] > before["gate"]["balanced_accuracy"]
        [alone] = after["critics"]
        assert alone["cost_usd"] == best["cost_usd"]
    assert len(project.server.requests) == bought

    again = project("tune", "--json").json
    assert (again["advice"], again["best"], again["lines"]) == ("keep", again["current"], [])


def test_every_panel_in_the_table_gets_the_verdicts_of_a_real_run(project, monkeypatch):
    # With nothing held out, the table's figures are those of its own settings on every row.
    monkeypatch.setattr(
        "ohmyvet.measure.tuning.choosing.Search.held_out", lambda it, choose: choose(it.whole).right
    )
    project.configure(arms='[review]\ncritics = ["first", "second", "second"]')
    project.server.script = critics
    measure(project, "--budget", 5)
    panels = project("tune", "--json").json["panels"]
    assert len(panels) == 5
    for it in panels:
        lines = (f"{key} = {json.dumps(it[key])}" for key in ("critics", "veto", "threshold"))
        project.configure(arms="\n".join(["[review]", *lines]))
        real = measure(project)["gate"]
        assert (real["bad_flagged"] / 20, real["good_passed"] / 20) == (
            it["bad_blocked"],
            it["good_passed"],
        )


def test_a_critic_that_never_answers_is_not_recommended_for_being_free(project):
    project.server.script = lambda it: error(400) if it.model == "first" else critics(it)
    measure(project, "--budget", 5)
    found = project("tune", "--json").json
    assert found["failed_seats"] == len(ROWS)
    assert "first" not in found["best"]["critics"]


def test_a_probe_is_tuned_on_its_broken_and_clean_copies(project):
    project.server.script = panel(second=catching(KINDS))
    project("probe", "--budget", 5)
    found = project("tune", "--json").json
    assert (found["rows"], found["documents"], found["advice"]) == (16, 4, "too_little_data")
    assert found["best"] == found["current"]


def test_each_built_in_check_is_a_critic_of_its_own(project):
    project("probe", "--profile", "offline")
    panels = project("tune", "--json").json["panels"]
    assert len({it["critics"][0] for it in panels if len(it["critics"]) == 1}) == 3


def test_a_probes_lines_name_its_arm(project, monkeypatch):
    monkeypatch.setattr("ohmyvet.measure.tuning.tune.FEWEST_DOCUMENTS", 4)
    project.configure(
        arms='[arms."my arm"]\nwriters = ["main"]\ncritics = ["first", "builtin:support"]'
    )
    project("probe", "--budget", 5)
    lines = project("tune", "--json").json["lines"]
    assert lines[:2] == ['[arms."my arm"]', 'critics = ["builtin:support"]']


def test_a_run_that_cannot_be_tuned_says_what_to_do(project):
    project.add_cases(1)
    project("run", "cases", "--profile", "offline", "--name", "cases")
    measure(project, "--profile", "offline", "--name", "free")
    measure(project, "--budget", 0.02, "--name", "halted")
    for name, advice in {
        "cases": "known to be good or bad",
        "free": "no critic that votes",
        "halted": "not finished",
        "absent": "no run",
    }.items():
        result = project("tune", name, "--json")
        assert result.status == 2
        assert re.search(advice, result.json["error"]["message"])
