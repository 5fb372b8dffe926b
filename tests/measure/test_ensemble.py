import threading

import pytest

from ohmyvet.config.loading import load_config
from tests.loopback import answer
from tests.measure.arms import POTASSIUM, RIGHT, SODIUM, WRONG, entry, run_arm

ARMS = """
[arms.ensemble]
writers = ["main", "first", "second"]

[arms.resample]
writers = ["main", "main", "main"]
"""
LISTS = {
    "main": [entry(WRONG), entry(RIGHT, SODIUM)],
    "first": [entry("Addison's disease", POTASSIUM), entry("sepsis")],
    "second": [entry("leptospirosis"), entry("Hypoadrenocorticism", SODIUM)],
}


def write(request, **options):
    return answer({"differential": LISTS[request.model]}, cost_microusd=1000, **options)


@pytest.fixture(autouse=True)
def three_writers(project):
    project.configure(arms=ARMS)
    project.add_cases(1)
    project.server.script = write


def test_writers_work_at_once_and_unseen_by_each_other(project):
    all_asked = threading.Event()

    def script(request):
        if request.number == 2:
            all_asked.set()
        return write(request, until=all_asked)

    project.configure(arms=ARMS, provider="timeout = 5\nretries = 0")
    project.server.script = script
    assert run_arm(project, "ensemble").status == 0
    assert project.server.peak_in_flight == 3
    assert len({(request.system, request.user) for request in project.server.requests}) == 1


def test_lists_merge_by_rank_joining_synonyms_and_keeping_citations(project):
    [case] = run_arm(project, "ensemble", "--json").json["cases"]
    names = [it["diagnosis"] for it in case["differential"]]
    assert names == ["Addison's disease", WRONG, "leptospirosis", "sepsis"]
    assert sorted(it["line"] for it in case["differential"][0]["citations"]) == [3, 4]


def test_resample_buys_as_many_draws_and_is_compared_like_any_arm(project):
    run_arm(project, "resample")
    assert [request.model for request in project.server.requests] == ["main"] * 3
    run_arm(project, "ensemble")
    found = project("compare", "resample", "ensemble", "--json").json
    assert (found["cost_ratio"], found["metrics"]["dx_top1_hit"]["delta"]) == (1, 1)


@pytest.mark.parametrize("profile", ["openrouter", "ollama"])
def test_each_profile_for_live_models_ships_the_ensemble_and_its_control(profile):
    arms = load_config(profile=profile).settings.arms
    ensemble, resample = arms["ensemble"].writers, arms["resample"].writers
    assert len(set(ensemble)) == len(ensemble) == len(resample) > 1
    assert len(set(resample)) == 1
