"""The probe through the command line, against critics whose recall is known."""

import json
import shlex
import shutil
import sys

import pytest

from ohmyvet.config.loading import shipped
from tests.loopback import answer, error, out_of_credit
from tests.measure.probes.critics import (
    FOR_CRITICS,
    KINDS,
    SHIPPED,
    WHY,
    catching,
    lines_of,
    objecting,
    panel,
)

FIGURES = ("verdict", "critics", "models", "panel", "overlap", "defects")


def probe(project, *arguments):
    return project("probe", "--budget", 5, "--json", *arguments)


def printed_command(output):
    line = next(line for line in output.splitlines() if "ohmyvet resume" in line)
    return shlex.split(line.partition("ohmyvet ")[2])


def test_recall_overlap_and_removal_are_counted_for_each_critic(project):
    project.server.script = panel(first=catching(KINDS[:7]), second=catching(KINDS[5:10]))
    ran = probe(project)
    report = ran.json
    first, second, third = report["critics"]
    assert (ran.status, report["verdict"]) == (0, "meets_floor")
    assert [(it["caught"], it["of"]) for it in report["critics"]] == [(7, 12), (5, 12), (0, 12)]
    assert first["interval"] == pytest.approx([0.2767, 0.8483], abs=1e-4)
    assert (first["meets_floor"], report["models"]["caught"]) == (False, 10)
    assert [kind for kind, tally in second["by_kind"].items() if tally["caught"]] == KINDS[5:10]
    assert report["overlap"][0] == {"seats": [0, 1], "both": 2, "either": 10}
    assert set(second["lost_if_removed"]) == {FOR_CRITICS[kind].case for kind in KINDS[7:10]}
    assert (second["recall_without"], third["recall_without"]) == (7 / 12, 10 / 12)
    billed = sum(it.billed_microusd for it in project.server.requests if it.model == "first")
    assert (first["usd_a_catch"], third["usd_a_catch"]) == (pytest.approx(billed / 7e6), None)
    assert report["spent_usd"] == pytest.approx(project.server.bill_microusd / 1e6)
    assert (report["code"], len(project.server.requests)) == ({"caught": 8, "of": 8}, 48)


def test_no_critic_is_told_of_a_defect(project):
    probe(project)
    sent = " ".join(request.system + request.user for request in project.server.requests)
    secrets = [
        it for each in SHIPPED.defects for it in (each.kind, each.description, each.clean_case)
    ]
    assert not [secret for secret in [*secrets, "planted"] if secret in sent]


def test_a_critic_that_objects_to_everything_catches_nothing(project):
    def as_sources(request):
        return objecting(["# Ranked differential"], source_quote=request.files[min(request.files)])

    project.configure(max_tokens=4000)
    project.server.script = panel(
        first=lambda request: objecting(lines_of(request)),
        second=lambda request: objecting(request.files.values()),
        third=as_sources,
    )
    ran = probe(project)
    assert (ran.status, ran.json["panel"]["caught"], ran.json["panel"]["of"]) == (1, 0, 12)
    assert {it["critics"][0] for it in ran.json["defects"] if it["critics"]} == {"also_on_clean"}
    assert [it["false_alarms"] for it in ran.json["critics"]] == [4, 4, 4]


def test_an_objection_elsewhere_or_unverified_is_no_catch(project):
    def near_miss(request):
        row = "ALT 330 U/L 15-110"
        is_broken = row in " ".join(request.user.split())
        return objecting(["Sodium 129 mmol/L", "ALT is 330 here"] if is_broken else [])

    project.server.script = panel(first=near_miss)
    assert probe(project).json["panel"]["caught"] == 0


def test_the_defects_row_as_the_source_quote_is_a_catch(project):
    project.server.script = panel(
        first=lambda _: objecting(["Hypoadrenocorticism"], source_quote="ALT 330 U/L")
    )
    assert probe(project).json["critics"][0]["lost_if_removed"] == ["01-dog.tripled-value"]


def test_another_floor_rereads_the_same_replies(project):
    project.server.script = panel(first=catching(KINDS[:6]))
    assert [probe(project).status, probe(project, "--floor", 0.5).status] == [1, 0]
    assert len(project.server.requests) == 48


def test_a_halted_probe_gives_no_verdict_and_its_command_finishes_it(project):
    able = panel(first=catching(KINDS))
    project.server.script = lambda it: out_of_credit() if it.number >= 20 else able(it)
    halted = probe(project, "--concurrency", 1)
    report, before = halted.json, project.server.bill_microusd
    assert (halted.status, report["verdict"], report["halt"]["reason"]) == (3, None, "credit")
    assert 0 < report["panel"]["caught"] == report["panel"]["of"] < 12
    assert {it["meets_floor"] for it in (*report["critics"], report["panel"])} == {None}
    project.server.script = able
    finished = project(*printed_command(halted.err), "--json")
    assert (finished.status, finished.json["panel"]["caught"]) == (0, 12)
    assert report["rest_usd"] == pytest.approx((project.server.bill_microusd - before) / 1e6, 0.2)
    assert sum(bool(it.billed_microusd) for it in project.server.requests) == 48


def test_a_failed_seat_is_no_miss_and_withholds_a_verdict_that_it_could_change(project):
    project.server.script = panel(first=catching(KINDS[:3]), third=lambda _: error(400))
    ran = probe(project)
    third = ran.json["critics"][2]
    assert (ran.status, ran.json["verdict"], ran.json["undecided"]) == (4, None, 9)
    assert (third["of"], third["unheard"], third["recall"]) == (0, 12, None)
    assert ran.json["rest_usd"] > 0
    project.server.script = panel(third=catching(KINDS))
    assert project(*printed_command(ran.err)).status == 0


def test_a_failed_seat_that_could_change_nothing_leaves_the_verdict(project):
    project.server.script = panel(first=catching(KINDS[:10]), third=lambda _: error(400))
    assert probe(project).status == 0


def test_a_replay_gives_the_same_figures_for_nothing_and_leaves_other_arms(project):
    project.add_cases(1)
    project("run", "cases", "--budget", 1, "--record", "tapes")
    arm = (project.folder / "tapes/arms/critics.json").read_text()
    project.server.script = panel(first=catching(KINDS[:4]))
    live, sent = probe(project, "--record", "tapes").json, len(project.server.requests)
    (project.folder / "ohmyvet.toml").unlink()
    replayed = project("probe", "--replay", "tapes", "--json").json
    assert [replayed[key] for key in FIGURES] == [live[key] for key in FIGURES]
    assert (replayed["spent_usd"], len(project.server.requests)) == (0, sent)
    assert (project.folder / "tapes/arms/critics.json").read_text() == arm


def test_a_partial_recording_replays_as_a_partial_reading(project):
    able = panel(first=catching(KINDS))
    project.server.script = lambda it: out_of_credit() if it.number >= 20 else able(it)
    live = probe(project, "--record", "tapes", "--concurrency", 1).json
    replayed = project("probe", "--replay", "tapes", "--json")
    assert (replayed.status, replayed.json["verdict"], replayed.json["error"]) == (4, None, None)
    assert replayed.json["panel"] == live["panel"]


def test_a_recording_that_stops_before_a_repair_is_partial_too(project):
    replies = {17: answer("Let me think."), 18: out_of_credit()}
    project.server.script = lambda it: replies.get(min(it.number, 18)) or objecting([])
    project.configure(arms='[arms.critics]\nwriters = ["main"]\ncritics = ["first", "second"]')
    probe(project, "--record", "tapes", "--concurrency", 1)
    replayed = project("probe", "--replay", "tapes", "--json")
    assert (replayed.status, replayed.json["panel"]["of"], replayed.json["error"]) == (4, 6, None)


def test_a_command_critic_is_one_of_the_voting_seats(project):
    objection = {"quote": "ALT 330 U/L", "mechanism": WHY}
    project.write("critic.py", f"print({json.dumps({'objections': [objection], 'score': 5})!r})")
    project.configure(
        arms=f'[commands.own]\nargv = ["{sys.executable}", "-S", "{project.folder}/critic.py"]\n'
        '[arms.critics]\nwriters = ["main"]\ncritics = ["own"]'
    )
    assert probe(project).json["models"]["by_kind"]["tripled-value"] == {"caught": 1, "of": 1}


def test_nothing_is_sent_without_a_budget_or_in_a_dry_run(project):
    dry = project("probe", "--dry-run", "--json")
    assert (dry.status, project.database.exists()) == (0, False)
    assert dry.json["rest_usd"] > 0
    assert (project("probe").status, project.server.requests) == (2, [])


def test_fresh_defects_are_planted_in_a_users_cases(project):
    project.add_cases(3)
    report = probe(project, "cases", "--seed", 4, "--count", 10, "--name", "mine").json
    assert (len(report["defects"]), report["panel"]["of"], report["code"]["of"]) == (10, 6, 4)
    changed = probe(project, "cases", "--seed", 5, "--count", 10, "--name", "mine")
    assert (changed.status, changed.json["error"]["code"]) == (2, "changed")


def test_built_in_checks_cannot_see_faulty_reasoning(project):
    ran = project("probe", "--profile", "offline", "--json")
    caught = {kind for kind, tally in ran.json["panel"]["by_kind"].items() if tally["caught"]}
    assert (ran.status, ran.json["models"], ran.json["panel"]["false_alarms"]) == (1, None, 0)
    assert {"tripled-value", "band-neutrophils", "contradicted-diagnosis"} <= caught
    assert not caught & {"false-inference", "harmful-advice", "dismissed-result", "wrong-order"}


def test_the_report_fits_eighty_columns(project):
    critics = '"first", "second", "third", "builtin:ranges", "builtin:support", "builtin:record"'
    project.configure(arms=f'[arms.critics]\nwriters = ["main"]\ncritics = [{critics}]')
    project.server.script = panel(first=catching(KINDS), second=catching(KINDS[:7]))
    report = project("probe", "--budget", 5).out.partition("\nCritic ")[2]
    assert "Meets the floor of 0.8: the panel caught 12 of 12." in report
    assert max(map(len, report.splitlines())) <= 80


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--floor", 80], "from 0 to 1"),
        (["--floor", "nan"], "from 0 to 1"),
        (["--count", 0], "--count"),
        (["--arm", "baseline"], "no critics"),
        (["--bad", 1], "--bad needs --labelled"),
        (["nowhere"], "There is no"),
        (["letter.txt"], "No defect could be planted"),
        (["damaged"], "is damaged"),
    ],
)
def test_bad_input_is_explained(project, arguments, said):
    project.write("letter.txt", "Dear colleague, thank you for seeing this dog.")
    shutil.copytree(shipped("cases", "planted", "01-dog.wrong-value"), "damaged/01-dog.wrong-value")
    ran = probe(project, *arguments)
    assert (ran.status, project.server.requests) == (2, [])
    assert said in ran.err
