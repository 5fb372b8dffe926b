"""`init` and `doctor`."""

import re

import pytest

from ohmyvet.config.loading import load_config
from tests import loopback


@pytest.mark.parametrize("profile", ["openrouter", "ollama", "offline"])
def test_init_writes_its_profile_and_the_commented_examples_are_valid(project, profile):
    path = project.folder / "new.toml"
    assert project("init", "--profile", profile, "--config", path).status == 0
    assert load_config(path).settings == load_config(profile=profile).settings
    path.write_text(re.sub(r"^# (\[|\w+ = )", r"\1", path.read_text(), flags=re.MULTILINE))
    assert "lint" in load_config(path).settings.commands


def test_init_never_overwrites(project):
    before = (project.folder / "ohmyvet.toml").read_text()
    assert project("init").status == 2
    assert (project.folder / "ohmyvet.toml").read_text() == before


def problems(project):
    result = project("doctor", "--json")
    found = {it["subject"]: it["detail"] for it in result.json["checks"] if not it["ok"]}
    assert result.status == (2 if found else 0)
    assert project.server.requests == []
    return found


def test_doctor_passes_a_sound_set_up_and_names_a_missing_model(project):
    project.configure(kind="ollama")
    project.server.models = ["main", "first", "second", "third"]
    assert problems(project) == {}
    project.server.models.remove("second")
    assert "ollama pull second" in problems(project)["model second"]


def test_doctor_names_a_missing_key_once(project, monkeypatch):
    monkeypatch.delenv("LOOPBACK_KEY")
    assert list(problems(project)) == ["key of hosted"]


def test_doctor_names_a_missing_price_a_missing_program_and_a_damaged_database(project):
    project.server.models = ["main", "first", "second", "third"]
    settings = (project.folder / "ohmyvet.toml").read_text().replace("price =", "# price =", 1)
    project.write("ohmyvet.toml", settings + '[commands.lint]\nargv = ["./gone"]\n')
    project.write(".ohmyvet/ohmyvet.db", "not a database, " * 100)
    assert set(problems(project)) == {"database", "command lint", "model main"}


def test_doctor_passes_a_host_that_lists_no_models_and_says_what_is_untried(project):
    project.server.pages["/api/v1/key"] = loopback.error(501)
    result = project("doctor")
    assert (result.status, "lists no models" in result.out) == (0, True)
