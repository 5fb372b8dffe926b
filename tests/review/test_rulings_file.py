"""Rulings that are committed, and so hold in a clone with an empty database."""

import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.project import ARMS
from tests.review.panel import (
    FACTS,
    HIRING,
    MIGRATION,
    PLAN,
    REVENUE,
    edit,
    objection,
    review,
    review_with_facts,
    says,
    seat,
)

SOURCE = "Revenue grew 14% in the spring quarter."
GROWTH, CHURN = "Revenue grew 40%", "churn fell to 2%"
RULINGS = Path("rulings.toml")


@pytest.fixture
def project(project):
    project.configure(arms=f'{ARMS}rulings = "rulings.toml"\n')
    return project


@pytest.fixture
def clone(project, monkeypatch, tmp_path_factory):
    """Go on in a copy of the folder at another path, without its database."""

    def go():
        folder = tmp_path_factory.mktemp("clone") / "deeper" / "repository"
        shutil.copytree(project.folder, folder, ignore=shutil.ignore_patterns(".ohmyvet"))
        project.folder = folder
        monkeypatch.chdir(folder)

    return go


def untrue(*quotes, **fields):
    return says(8, *(objection(it, "truth", **fields) for it in quotes))


def rule(project, item, ruling="failed", defense="The audit is out of date."):
    assert project("debate", "defend", item, defense).status == 0
    assert project("debate", "rule", item, ruling).status == 0


def raise_and_rule(project, ruling="failed", **fields):
    seat(project, first=untrue(GROWTH, **fields))
    item = review_with_facts(project).json["blockers"][0]["id"]
    rule(project, item, ruling)
    return item


def verdict(project):
    return review_with_facts(project).json["verdict"]


def test_a_ruling_is_one_small_table_and_clears_its_blocker_in_a_clone(project, clone):
    project.write("facts.md", f"# Audit\n\n{SOURCE}\n")
    raise_and_rule(project, source_quote=SOURCE)
    [table] = tomllib.loads(RULINGS.read_text())["objection"]
    assert table | {"at": 0, "critic_said": 0} == {
        "file": "plan.md",
        "sentence": REVENUE,
        "quote": GROWTH,
        "critic_said": 0,
        "evidence": [SOURCE],
        "defenses": ["The audit is out of date."],
        "ruling": "failed",
        "at": 0,
    }
    here = review_with_facts(project).json
    assert (len(here["notes"][0]["debate"]), here["warnings"]) == (2, [])
    clone()
    there = project("review", "plan.md", "--facts", "facts.md", "--budget", 1)
    assert (there.status, "ruled failed in rulings.toml" in there.out) == (0, True)
    RULINGS.unlink()
    assert verdict(project) == "block"


@pytest.mark.parametrize(
    ("old", "new", "reply", "expected"),
    [
        ("two engineers", "three engineers", untrue(GROWTH), "pass"),
        ("grew 40% in", "grew **40%**\nin", untrue(GROWTH), "pass"),
        ("# Plan", "# Plan", untrue("grew 40% in the spring"), "pass"),
        ("# Plan", "# Plan", untrue(CHURN), "block"),
        ("# Plan", "# Plan", untrue(GROWTH, source_quote=SOURCE), "block"),
        ("to 2%", "to 2%, guaranteed", untrue(GROWTH), "block"),
    ],
)
def test_a_clone_applies_the_same_narrow_rule(project, clone, old, new, reply, expected):
    raise_and_rule(project)
    clone()
    edit(project, old, new)
    seat(project, first=reply)
    assert verdict(project) == expected


def test_an_item_that_was_separate_still_blocks_in_a_clone(project, clone):
    seat(project, first=untrue(REVENUE), second=untrue(CHURN), third=says(8, objection(GROWTH)))
    blockers = {it["quote"]: it["id"] for it in review_with_facts(project).json["blockers"]}
    rule(project, blockers[REVENUE])
    clone()
    assert [it["quote"] for it in review_with_facts(project).json["blockers"]] == [CHURN]


@pytest.mark.parametrize(
    ("name", "text", "quote"),
    [
        ("a.md", "The [move](x.md) takes\n*two* hours & `more`.", "The move takes two hours"),
        ("a.html", "<p>The R&amp;D move takes <b>two</b> hours.</p>", "R&D move takes two hours"),
        ("a.md", "| Step | Time |\n|---|---|\n| The move | two hours |", "two hours"),
        ("a.md", 'It is "safe" in C:\\new. It takes two hours.', "in C:\\new. It takes two"),
        ("a.md", "这次迁移只需要**两个小时**就能完成。", "只需要两个小时"),
        ("a.diff", "--- a/x\n+++ b/x\n@@ -0,0 +1,2 @@\n+It takes\n+two hours.", "takes two hours"),
    ],
)
def test_any_passage_survives_the_file(project, clone, name, text, quote):
    project.write(f"docs/{name}", f"{text}\n")
    seat(project, first=untrue(quote))
    flags = {"document": f"docs/{name}"}
    [item] = review(project, "--facts", "facts.md", **flags).json["blockers"]
    defense = 'Said "so"\n[[objection]]\n\x7f\u202e \\u0041'
    rule(project, item["id"], defense=defense)
    assert tomllib.loads(RULINGS.read_text())["objection"][0]["defenses"] == [defense]
    clone()
    assert review(project, "--facts", "facts.md", **flags).status == 0


def test_a_ruling_is_for_its_own_file_from_whichever_folder_it_is_reviewed(
    project, clone, monkeypatch
):
    raise_and_rule(project)
    clone()
    project.write("other/plan.md", PLAN)
    monkeypatch.chdir("other")
    flags = "--facts", "../facts.md", "--config", "../ohmyvet.toml"
    assert review(project, *flags, document="../plan.md").status == 0
    assert review(project, *flags).status == 1


def test_a_blocker_that_landed_stands_in_a_clone_whose_critics_miss_it(project, clone):
    item = raise_and_rule(project, ruling="landed", source_quote=SOURCE)
    assert len(review_with_facts(project).json["blockers"]) == 1
    clone()
    seat(project)
    assert [it["id"] for it in review_with_facts(project).json["blockers"]] == [item]
    assert "only a model" in project("debate", "elaborate", item, "--budget", 1).err
    assert project("probation").status == 0
    project.write("facts.md", FACTS.replace("14", "40"))
    assert verdict(project) == "pass"
    project.write("facts.md", FACTS)
    edit(project, "40%", "14%")
    assert verdict(project) == "pass"


def test_the_later_ruling_holds_whichever_clone_made_it(project, clone, monkeypatch):
    item, first = raise_and_rule(project), project.folder
    clone()
    assert verdict(project) == "pass"
    assert project("debate", "rule", item, "landed").status == 0
    assert len(tomllib.loads(RULINGS.read_text())["objection"]) == 1
    shutil.copy(RULINGS, first)
    monkeypatch.chdir(first)
    assert verdict(project) == "block"


def test_a_ruling_that_the_file_lacks_is_named_and_can_be_added(project, clone):
    project.configure()
    item = raise_and_rule(project)
    project.configure(arms=f'{ARMS}rulings = "rulings.toml"\n')
    [warning] = review_with_facts(project).json["warnings"]
    assert warning.endswith(f"ohmyvet debate rule {item} failed")
    project("debate", "rule", item, "failed")
    clone()
    assert verdict(project) == "pass"


def test_what_a_person_wrote_is_read_and_kept(project):
    mine = (
        f"# Agreed with finance.\n[[objection]]\nfile = './plan.md'\nsentence = '{REVENUE}'\n"
        "defenses = 'Restated.'  # in May\nruling = 'Failed'\n"
    )
    RULINGS.write_text(mine)
    seat(project, first=untrue(GROWTH, HIRING))
    [blocker] = review(project, "--facts", ".").json["blockers"]
    rule(project, blocker["id"])
    assert mine in RULINGS.read_text()
    again = review(project, "--facts", ".").json
    assert (again["verdict"], again["facts"]) == ("pass", ["facts.md"])
    assert review_with_facts(project, "--out", RULINGS).status == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<<<<<<< HEAD\n=======\n>>>>>>> theirs\n", "merge conflict"),
        ("[[objection]]\nfile = 'plan.md'\nsentence = 'A.'\nruling = 'failed'", "needs `defenses"),
        ("[[objection]]\nfile = 'plan.md'\nsentence = 'A.'\nrulling = 'landed'", "unknown key"),
    ],
)
def test_a_damaged_file_stops_the_review_before_anything_is_sent(project, text, cause):
    RULINGS.write_text(text)
    result = review_with_facts(project)
    assert (result.status, cause in result.err, project.server.requests) == (2, True, [])


def test_rulings_of_two_branches_are_both_kept_by_a_union_merge(project):
    seat(project, first=untrue(GROWTH, CHURN, MIGRATION), second=untrue(HIRING))
    *items, last = (it["id"] for it in review_with_facts(project).json["blockers"])
    rule(project, last)
    base = RULINGS.read_text()
    for name, own in (("base", []), ("theirs", items[:1]), ("ours", items[1:])):
        RULINGS.write_text(base)
        for item in own:
            rule(project, item)
        RULINGS.rename(name)
    subprocess.run(["git", "merge-file", "--union", "ours", "base", "theirs"], check=True)
    Path("ours").rename(RULINGS)
    shutil.rmtree(".ohmyvet")
    assert verdict(project) == "pass"


@pytest.mark.parametrize("in_a_clone", [True, False])
def test_a_ruling_in_a_diff_is_for_its_own_changed_file(project, clone, in_a_clone):
    def reviewed(file, line):
        project.write("a.diff", f"--- a/{file}\n+++ b/{file}\n@@ -0,0 +{line} @@\n+{REVENUE}\n")
        return review(project, "--facts", "facts.md", document="a.diff").json

    seat(project, first=untrue(GROWTH))
    rule(project, reviewed("plan.md", 3)["blockers"][0]["id"])
    if in_a_clone:
        clone()
    assert reviewed("plan.md", 9)["verdict"] == "pass"
    assert reviewed("advert.md", 9)["verdict"] == "block"
