import json
from xml.etree import ElementTree

import pytest

from tests.loopback import error
from tests.review.panel import MIGRATION, PLAN, REVENUE, objection, says, seat

HOSTILE = "The audit \x1b[31m\x00\uffff]]><img src=x> [says](http://x.test) {0}\n# otherwise here."


@pytest.fixture
def report(project):
    untrue = objection(REVENUE, "truth", mechanism=HOSTILE, source_quote="Revenue grew 14%")
    agreed = objection(MIGRATION)
    seat(project, first=says(9, untrue, agreed), second=says(9, agreed), third=error(400))
    project.write("my plan.md", PLAN)

    def report(*arguments):
        return project("review", "my plan.md", "--facts", "facts.md", "--budget", "1", *arguments)

    return report


def test_junit_fails_only_what_blocks_and_stays_well_formed(report):
    suite = ElementTree.fromstring(report("--format", "junit").out.encode())[0]
    counts = [suite.get(name) for name in ("tests", "failures", "errors", "skipped")]
    assert counts == ["7", "2", "0", "1"]
    assert suite.findall("*/failure")[1].get("message").startswith("my plan.md:3: The audit")
    strict = ElementTree.fromstring(report("--format", "junit", "--strict").out.encode())
    assert strict.get("failures") == "3"


def test_sarif_places_each_item_and_holds_no_link(report):
    blocker, agreed = json.loads(report("--format", "sarif").out)["runs"][0]["results"]
    assert (blocker["level"], agreed["level"]) == ("error", "warning")
    place = blocker["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("my%20plan.md", 3)
    assert blocker["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 2
    assert r"\[says\](http://x.test) {{0}}" in blocker["message"]["text"]


def test_a_block_on_scores_alone_is_no_clean_sarif_report(project):
    result = project("review", "plan.md", "--budget", "1", "--threshold", "9", "--format", "sarif")
    assert [it["ruleId"] for it in result.json["runs"][0]["results"]] == ["gate"]


def test_a_models_words_stay_words_in_markdown_and_on_a_terminal(report):
    markdown, text = report("--format", "markdown").out, report().out
    assert r"\<img src=x\> \[says\]" in markdown
    for shown in (markdown, text):
        assert "\x1b" not in shown
        assert "\n# otherwise" not in shown


def test_out_takes_the_report_and_leaves_the_text_on_the_terminal(project, report):
    result = report("--format", "sarif", "--out", "review.sarif")
    assert (result.status, "my plan.md:3: blocker" in result.out) == (1, True)
    assert json.loads((project.folder / "review.sarif").read_text())["version"] == "2.1.0"
    printed = report("--json", "--out", "review.json").json
    assert json.loads((project.folder / "review.json").read_text()) == printed


def test_format_json_is_one_document_on_an_error_too(project):
    assert project("review", "gone.md", "--format", "json").json["error"]["code"] == "unreadable"
