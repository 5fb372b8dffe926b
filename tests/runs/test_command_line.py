"""Mistakes, settings, and text that must stay text."""

import os
import pty
import re
import sys

import pytest
import typer
from rich.cells import cell_len

from ohmyvet.cli.main import app
from ohmyvet.config.access import access_to
from ohmyvet.config.loading import PROFILES, load_config
from ohmyvet.config.plans import arm_plan
from ohmyvet.vet.task import DifferentialTask
from tests import loopback
from tests.runs.scripts import listing


def commands(command=None, path=()):
    command = command or typer.main.get_command(app)
    yield path
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*path, name))


@pytest.mark.parametrize("path", list(commands()), ids=" ".join)
def test_every_help_has_an_example(project, path):
    result = project(*path, "--help")
    assert (result.status, "Example: ohmyvet" in result.out) == (0, True)
    assert "<bool>" not in result.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "nowhere"], "There is no"),
        # From Python 3.14, such a path merely does not exist.
        (["run", "x" * 300], "name too long" if sys.version_info < (3, 14) else "There is no"),
        (["--db", "my.db", "status"], "command comes first"),
        (["run", "--budget", "2,60"], "decimal point"),
        (["run", "--budget", "nan"], "--budget takes"),
        (["run", "--budget", "-1"], "--budget takes"),
        (["run", "--concurrency", "0"], "--concurrency takes"),
        (["run", "--arm", "nope"], "baseline, critics"),
        (["run", "--profile", "nope"], "offline"),
        (["run", "--config", "nope.toml"], "ohmyvet init"),
        (["run", "--rehearse"], "--replay"),
        (["run", "--replay", "nowhere"], "no cassettes"),
        (["run", "--bugdet", "1"], "--budget"),
        (["resume"], "no runs"),
        (["status", "nope"], "no run named nope"),
        (["status", "caf\udce9"], "not valid UTF-8"),
        (["show", "nope"], "Missing argument"),
    ],
)
def test_a_mistake_exits_2_with_its_cause_in_one_json_document(project, arguments, cause):
    result = project(*arguments, "--json")
    assert result.status == 2
    assert cause in result.json["error"]["message"]
    assert project.server.requests == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("case_celing = 1", "`case_celing` is an unknown key"),
        ("case_ceiling = $1", "not valid TOML"),
        ("concurrency = 0", "`concurrency`"),
        ('[arms.a]\nwriters = ["ghost"]', "names 'ghost'; add [models.ghost]"),
        ('[providers.p]\nkind = "openai"\napi_key = "sk-secret"', "api_key_env"),
        ('[providers.p]\nkind = "openai"\napi_key_env = "sk-secret"', "not the key itself"),
    ],
)
def test_a_mistake_in_the_settings_is_named_without_repeating_a_key(project, settings, cause):
    project.write("ohmyvet.toml", settings)
    result = project("run", "--budget", 1)
    assert (result.status, cause in result.err, "sk-secret" in result.err) == (2, True, False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_saved_on_windows_are_read(project, encoding):
    path = project.folder / "ohmyvet.toml"
    clean = load_config().settings
    path.write_text(path.read_text(), encoding=encoding, newline="\r\n")
    assert load_config().settings == clean


@pytest.mark.parametrize("profile", [name for name in PROFILES if name != "local"])
def test_every_model_of_a_shipped_profile_has_a_known_price(profile):
    config = load_config(profile=profile)
    prices = {}
    for arm in config.settings.arms:
        prices |= access_to(arm_plan(config, arm, DifferentialTask().prompts()), config).prices
    assert set(prices) == set(config.settings.models)


def test_a_models_words_cannot_restyle_the_terminal(project):
    project.add_cases(1)
    project.server.script = lambda _: listing(("\x1b[2J[bold]Doom\x9b\u202e", "Species: Canine"))
    shown = project("run", "cases", "--arm", "baseline", "--budget", 1, "--name", "r").out
    shown += project("show", "r", "c00").out + project("status").out
    assert "[bold]Doom" in shown
    assert not re.search("[\x1b\x9b\u202e]", shown)


def without_escapes(screen):
    return re.sub(r"\x1b\[[\d;?]*\w", "", screen)


def test_on_a_terminal_it_asks_before_spending_and_shows_a_live_table(project, monkeypatch):
    project.add_cases(2)
    project.server.script = lambda request: loopback.sensible(request, delay=0.6)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    ours, theirs = pty.openpty()
    process = project.spawn("run", "cases", stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    os.write(ours, b"y\n")
    screen = b""
    while b"real patients" not in screen:
        screen += os.read(ours, 65536)
    assert process.wait() == 0
    os.close(ours)
    text = without_escapes(screen.decode())
    assert "Go on, with a budget of" in text
    assert re.search(r"c00 +critics, round 1 +\$0\.00\d+ of \$0\.50 +● ● ●", text)
    assert re.search(r"spent \$[\d.]+ +held \$0\.0\d+ +left", text)


def test_the_live_table_keeps_its_columns_whatever_a_case_is_called(project, monkeypatch):
    project.add_cases(2)
    short, long = sorted((project.folder / "cases").iterdir())
    long.rename(long.with_stem("猫" * 30))
    project.server.script = lambda request: loopback.sensible(request, delay=0.6)
    monkeypatch.setattr("ohmyvet.cli.live._LONGEST_SECONDS_A_FRAME", 0)
    for name, value in {"TERM": "xterm", "COLUMNS": "64", "FORCE_COLOR": "1"}.items():
        monkeypatch.setenv(name, value)
    text = without_escapes(project("run", "cases", "--budget", 1).out)
    rows = [line for line in text.splitlines() if "critics, round 1" in line]
    assert {row.split()[0] for row in rows} == {short.stem, "猫" * 7}
    assert {cell_len(row.partition("critics")[0]) for row in rows} == {18}
    assert max(map(cell_len, rows)) <= 64


def test_the_version_is_printed(project):
    assert re.fullmatch(r"ohmyvet \d+\.\d+\.\d+\n", project("--version").out)


def test_a_halted_review_is_found_and_resumed_by_its_name(project):
    project.write("plan.md", "We will move the backup on Friday.")
    assert project("review", "plan.md", "--name", "p", "--budget", 0).status == 3
    assert project("status", "p", "--json").json["state"] == "halted"
    assert project("resume", "p", "--budget", 1, "--json").json["verdict"] == "pass"
