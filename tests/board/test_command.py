import json
import re
import signal

import httpx

from ohmyvet.board import export
from ohmyvet.board.server import listen
from tests.board.scenes import CLAIM, MENDED, PLAN, review_plan, run_cases


def test_the_board_prints_its_address_serves_and_ends_quietly(project):
    run_cases(project, 1)
    with project.spawn("board", "trial", "--port", "0", "--json") as process:
        try:
            lines = [*iter(process.stdout.readline, "}\n"), "}"]
            url = json.loads("".join(lines))["url"]
            assert url.startswith("http://127.0.0.1:")
            assert "c00" in httpx.get(url, trust_env=False, timeout=60).text
        finally:
            process.send_signal(signal.SIGTERM)
        rest, errors = process.communicate()
    assert (process.returncode, rest) == (0, "")
    assert "Traceback" not in errors


def test_a_busy_port_is_named_with_the_way_round(project):
    with listen(0) as taken:
        port = taken.getsockname()[1]
        result = project("board", "--port", port)
    assert result.status == 2
    assert f"Port {port} is in use" in result.err


def test_an_export_has_no_form_no_path_and_no_link_that_leaves_it(project):
    run_cases(project)
    review_plan(project)
    review_plan(project, PLAN.replace(CLAIM, MENDED))
    for name, kind in (("trial", "run"), ("booking", "review"), ("plan.md", "review")):
        assert project("board", name, "--export", "out/page.html", "--json").json["kind"] == kind
        page = (project.folder / "out/page.html").read_text(encoding="utf-8")
        ids = re.findall(r' id="([^"]*)"', page)
        links = set(re.findall(r' (?:href|src|action|data-live)="([^"]*)"', page))
        assert len(ids) == len(set(ids))
        assert len(links) > 3
        assert links <= {f"#{it}" for it in ids}
        assert "<form" not in page
        assert str(project.folder) not in page


def test_an_export_is_by_default_of_the_latest_work(project):
    assert "There are no runs" in project("board", "--export", "page.html").err
    run_cases(project, 1)
    assert "Wrote run trial" in project("board", "--export", "page.html").out
    review_plan(project)
    assert "Wrote review booking" in project("board", "--export", "page.html").out
    assert "Wrote run trial" in project("board", "--name", "trial", "--export", "page.html").out
    assert "no run or review named x" in project("board", "x", "--export", "page.html").err


def test_an_export_replaces_nothing_but_an_earlier_export(project):
    review_plan(project)
    assert "is no earlier export" in project("board", "--export", "plan.md").err
    assert (project.folder / "plan.md").read_text() == PLAN
    assert "cannot be written" in project("board", "--export", ".").err


def test_a_long_export_lists_every_case_and_keeps_the_failed_in_full(project, monkeypatch):
    monkeypatch.setattr(export, "MOST_CASES_IN_FULL", 2)
    project.write("cases/z.txt", "")
    run_cases(project, 3)
    project("board", "--export", "page.html")
    page = (project.folder / "page.html").read_text(encoding="utf-8")
    assert re.findall(r'<td><a href="#case\d">(\w+)<', page) == ["c00", "z"]
    assert "<td>c02</td>" in page
    assert "holds 2 of them in full" in page
