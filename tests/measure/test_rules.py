from fractions import Fraction

import pytest

from ohmyvet.errors import OhMyVetError
from ohmyvet.measure.paired_scores import Paired
from ohmyvet.measure.rules import decide
from ohmyvet.messages.rules import Rule
from ohmyvet.store.database import open_database
from tests.measure.arms import add_rule, hits, prose, run_both

GAIN = 'metric = "dx_top5_hit", gain_above = 0'
HITS = {"metric": "dx_top5_hit", "gain_above": 0}
CITED = {"metric": "citation_resolution_rate", "at_least": 0.9}


@pytest.mark.parametrize(
    ("keep_if", "conditions", "figures", "expected"),
    [
        ("any", [HITS], ["20/30 21/30"], "keep"),
        ("any", [HITS], ["20/30 20/30"], "delete"),
        ("any", [HITS | {"gain_above": 0.3}], ["1/10 4/10"], "delete"),
        ("any", [HITS | {"gain_above": -0.1}], ["20/30 19/30"], "delete"),
        ("any", [CITED], ["0.8 0.9"], "keep"),
        ("any", [CITED], ["0.9 0.95"], "keep"),
        ("any", [CITED], ["1 1"], "delete"),
        ("any", [CITED], ["1 0.95"], "delete"),
        ("any", [CITED], ["0.7 0.8"], "delete"),
        ("any", [HITS, CITED], [None, "0.8 0.9"], "keep"),
        ("any", [HITS, CITED], [None, "1 1"], "undecided"),
        ("any", [{"metric": "cost_per_case", "gain_above": 0}], ["0.2 0.1"], "keep"),
        ("any", [{"metric": "cost_per_case", "gain_above": 0}], ["0.1 0.2"], "delete"),
        ("all", [HITS, CITED], ["0.5 0.6", "1 0.95"], "keep"),
        ("all", [HITS, CITED], ["0.5 0.6", "1 0.85"], "delete"),
        ("all", [CITED], ["1 1"], "delete"),
        ("all", [HITS, CITED], [None, "0.8 0.9"], "undecided"),
        ("all", [HITS, CITED], [None, "0.8 0.8"], "delete"),
        ("all", [HITS, {"metric": "latency", "at_most": 9}], ["0.5 0.6", "2 9"], "keep"),
        ("all", [HITS, {"metric": "latency", "at_most": 9}], ["0.5 0.6", "2 10"], "delete"),
    ],
)
def test_a_run_is_kept_only_where_it_beats_the_baseline(keep_if, conditions, figures, expected):
    rule = Rule(name="r", baseline="a", run="b", **{f"keep_if_{keep_if}": conditions})
    metrics = {
        condition.metric: Paired(condition.metric, (), *map(Fraction, pair.split()))
        for condition, pair in zip(rule.conditions, figures, strict=True)
        if pair
    }
    assert decide(rule, metrics) == expected


def test_a_rule_may_come_before_its_runs(project):
    added = add_rule(project, GAIN).json
    assert (added["version"], added["run_cases_before"], len(added["hash"])) == (1, 0, 64)
    run_both(project, hits(0, 2), hits(1, 2))
    kept = project("compare", "base", "new", "--rule", "earns")
    assert kept.status == 0
    assert "before either run had a result. Keep if any" in prose(kept)
    assert "Decision: keep The rule is met, but by no more than chance" in prose(kept)


def test_a_changed_rule_is_a_new_version_and_the_newest_decides(project):
    first = add_rule(project, 'metric = "dx_top5_hit", gain_above = 0.5').json
    run_both(project, hits(0, 2), hits(1, 2))
    assert project("compare", "--rule", "earns").status == 1
    second = add_rule(project, GAIN).json
    assert (second["version"], second["run_cases_before"]) == (2, 2)
    found = project("compare", "--rule", "earns")
    assert found.status == 0
    assert f"Version 1 says delete. Hash {first['hash'][:12]}" in prose(found)
    listed = project("rule", "list", "--json").json["rules"]
    assert [it["hash"] for it in listed] == [first["hash"], second["hash"]]


def test_adding_the_same_rule_again_keeps_its_date_and_its_count(project):
    first = add_rule(project, GAIN).json
    run_both(project, hits(0, 1), hits(1, 1))
    assert add_rule(project, 'gain_above=0.0,metric="dx_top5_hit"').json == first | {"added": False}


@pytest.mark.parametrize("statement", ["UPDATE rules SET version = 7", "DELETE FROM rules"])
def test_a_stored_rule_cannot_be_changed(project, statement):
    add_rule(project, GAIN)
    with open_database(project.database) as database, pytest.raises(OhMyVetError, match="a rule"):
        database.rows(statement)


def test_a_rule_decides_only_about_its_own_runs(project):
    add_rule(project, GAIN)
    run_both(project, hits(1, 1), hits(0, 1))
    swapped = project("compare", "new", "base", "--rule", "earns")
    assert swapped.status == 2
    assert "is about baseline base and run new" in swapped.err


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        ((), "either `keep_if_any` or `keep_if_all`"),
        (('metric = "top5", gain_above = 0',), "dx_top5_hit"),
        (('metric = "dx_top5_hit"',), "either `gain_above` or `at_least`"),
        ((f"{GAIN}, at_least = 0.5",), "and no other"),
        (('metric = "cost_per_case", at_least = 1',), "`at_most`"),
        (('metric = "dx_top5_hit", at_least = 80',), "write 80% as 0.8"),
        (('metric = "latency", at_most = -1',), "no negative"),
        (('metric = "latency", at_most = nan',), "finite"),
        (('metric = "dx_top5_hit", at_least = true',), "number"),
        (('metric = "dx_top5_hit", gain_abve = 0',), "unknown key"),
    ],
)
def test_a_mistaken_rule_is_refused_with_its_cause(project, conditions, words):
    refused = add_rule(project, *conditions)
    assert refused.status == 2
    assert words in refused.json["error"]["message"]
    assert project("rule", "list", "--json").json["rules"] == []
