"""The board in a real headless Chromium. OHMYVET_TEST_BROWSER names one that is not found."""

import os
import shutil
import threading
from pathlib import Path

import pytest

from ohmyvet.messages.money import dollars
from tests.board.scenes import (
    CLAIM,
    MARKUP,
    PLAN,
    POTASSIUM,
    SODIUM,
    review_plan,
    run_cases,
)
from tests.loopback import sensible

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect

PATIENCE_MS = 90_000
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Playwright keeps an event loop running in this thread, so it must end with the module.
@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        chosen = os.environ.get("OHMYVET_TEST_BROWSER")
        names = [chosen] if chosen else [*BROWSERS, driver.chromium.executable_path]
        program = next(filter(None, map(shutil.which, names)), None)
        if program is None:
            pytest.skip("No Chromium was found: install one, or name it in OHMYVET_TEST_BROWSER")
        expect.set_options(timeout=PATIENCE_MS)
        with driver.chromium.launch(
            executable_path=program, args=FLAGS, chromium_sandbox=os.geteuid() != 0
        ) as launched:
            yield launched


@pytest.fixture
def page(browser, board_url):
    """A script that fails, or anything that the policy has to block, fails the test."""
    faults = []
    with browser.new_context(base_url=board_url) as context:
        context.set_default_timeout(PATIENCE_MS)
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        opened.on("console", lambda it: "Security Policy" in it.text and faults.append(it.text))
        yield opened
    assert faults == []


def test_a_live_runs_cost_changes_without_a_reload(project, page):
    drafted, reviewed = threading.Event(), threading.Event()
    project.add_cases(1)
    project.server.script = lambda it: sensible(
        it, until=drafted if it.answer == "draft" else reviewed
    )
    page.goto("/")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    with project.spawn("run", "cases", "--name", "live", "--budget", "1") as process:
        try:
            page.get_by_role("link", name="live", exact=True).click()
            spent, held = (page.locator(".tile", has_text=it) for it in ("Spent", "Held"))
            expect(held).to_contain_text("1 call in flight")
            expect(spent.locator("b")).to_have_text("$0.00")
            page.get_by_role("searchbox").fill("half-typed")

            drafted.set()
            expect(held).to_contain_text("3 calls in flight")
            draft = dollars(project.server.requests[0].billed_microusd)
            expect(spent.locator("b")).to_have_text(draft)
            expect(page.get_by_role("row", name="c00")).to_contain_text(draft)
        finally:
            drafted.set()
            reviewed.set()
            process.communicate()
    expect(page.locator("h1")).to_have_text("live done")
    expect(spent.locator("b")).to_have_text(dollars(project.server.bill_microusd))
    expect(page.get_by_role("img", name="Spend rises")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_have_value("half-typed")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_choosing_a_citation_brings_its_line_into_view_and_lights_it(project, page):
    project.write("cases/c00/history.txt", "An uneventful visit.\n" * 200)
    run_cases(project, 1)
    page.goto("/case?run=trial&id=c00")
    chosen = page.locator(".line.chosen")
    expect(page.locator(".line", has_text="Sodium")).not_to_be_in_viewport()
    page.get_by_role("link", name="report.txt:3").click()
    expect(chosen).to_contain_text(SODIUM)
    expect(chosen).to_be_in_viewport()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(chosen).to_contain_text(POTASSIUM)


def test_a_dismissal_is_refused_until_the_attack_is_defended(project, page):
    review_plan(project, f"{PLAN}{MARKUP}\n")
    page.goto("/reviews")
    page.get_by_role("link", name="plan.md").click()
    expect(page.get_by_text(MARKUP)).to_be_visible()
    page.get_by_role("link", name=CLAIM).click()
    expect(page.locator(".tabs [aria-current]")).to_have_text("Debate")
    attack = page.get_by_role("article").filter(has_text=CLAIM)

    attack.get_by_role("button", name="Failed").click()
    expect(attack.get_by_role("alert")).to_contain_text("cannot be ruled failed")
    expect(page.locator("h1")).to_have_text("plan.md block")

    attack.get_by_role("textbox").fill(f"A later audit found 40%. {MARKUP}")
    attack.get_by_role("button", name="Defend").click()
    expect(attack.locator(".moves")).to_contain_text(MARKUP)
    attack.get_by_role("button", name="Failed").click()
    expect(page.locator("h1")).to_have_text("plan.md pass")
    expect(attack).to_contain_text("ruled failed")
    assert page.evaluate("window.obeyed") is None


def test_an_export_works_from_a_file_and_fetches_nothing(project, page):
    run_cases(project)
    project("board", "--export", "page.html")
    address, fetched = Path("page.html").resolve().as_uri(), set()
    page.on("request", lambda request: fetched.add(request.url))
    page.goto(address)
    expect(page.get_by_role("heading", level=1)).to_have_text("trial done")
    page.get_by_role("link", name="c01").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("c01 done")
    page.get_by_role("link", name="report.txt:4").click()
    expect(page.locator(".line.chosen")).to_contain_text(POTASSIUM)
    expect(page.locator(".line.chosen")).to_be_visible()
    assert fetched == {address}


def test_pages_fit_a_phone(project, page):
    name = "long" * 25
    run_cases(project, 1, name=name)
    review_plan(project)
    page.set_viewport_size({"width": 360, "height": 640})
    for address in (
        "/",
        f"/run?name={name}",
        f"/case?run={name}&id=c00",
        f"/comparison?baseline={name}&run={name}",
        *(f"/review?name=booking#round1-{tab}" for tab in ("document", "debate", "history")),
    ):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address
