"""The entailment critic as a seat, through the command line."""

import threading

import pytest

from ohmyvet.actors import supervisor
from ohmyvet.cli import reporter
from ohmyvet.entailment import model
from ohmyvet.errors import OhMyVetError
from tests.entailment.reader import AGAINST, FALSE
from tests.loopback import answer

LOCAL = ("--facts", "facts.md", "--profile", "local")
HERE = '[providers.here]\nkind = "nli"\n[models.near]\nprovider = "here"\nid = "{id}"\n'


def seat(project, critics='"near"', model_id="some/model", more=""):
    project.configure(arms=f"{HERE.format(id=model_id)}{more}[review]\ncritics = [{critics}]\n")


def test_a_false_sentence_blocks_and_a_true_one_passes_with_no_budget(project, reader):
    blocked = project("review", "post.md", *LOCAL, "--json")
    [blocker] = blocked.json["blockers"]
    assert (blocked.status, blocker["quote"], blocker["line"]) == (1, FALSE, 5)
    assert blocker["attacks"][0]["source"]["quote"] == AGAINST
    assert "go to no host" in blocked.err
    assert project("review", "true.md", *LOCAL).status == 0


def test_a_pass_says_what_it_does_not_vouch_for(project, reader):
    project.write("true.md", "The archive holds 40 terabytes. We love cats.")
    result = project("review", "true.md", *LOCAL)
    assert result.status == 0
    assert 'nothing for or against "We love cats."' in " ".join(result.out.split())


def test_a_reply_is_stored_and_replays_without_the_extra(project, reader, monkeypatch):
    first = project("review", "post.md", *LOCAL, "--record", "tape", "--json")
    reader.pairs.clear()
    assert project("review", "post.md", *LOCAL, "--threshold", "6").status == 1
    monkeypatch.setattr(model, "find_spec", lambda _: None)
    again = project("review", "post.md", *LOCAL, "--replay", "tape", "--db", "new.db", "--json")
    assert again.json["blockers"] == first.json["blockers"]
    assert not reader.pairs


def test_it_cannot_judge_without_facts(project, reader):
    result = project("review", "post.md", "--profile", "local", "--json")
    assert (result.status, result.json["verdict"]) == (4, "inconclusive")
    assert "cannot judge without facts" in result.json["critics"][0]["failure"]
    assert not reader.sources


@pytest.mark.parametrize("command", [("review", "post.md", "--facts", "facts.md"), ("doctor",)])
def test_without_the_extra_it_says_how_to_install_it(project, monkeypatch, command):
    monkeypatch.setattr(model, "find_spec", lambda _: None)
    result = project(*command, "--profile", "local")
    assert result.status == 2
    assert "pip install 'ohmyvet[local]'" in " ".join((result.out + result.err).split())


def test_a_model_that_did_not_load_can_be_asked_again(project, reader, monkeypatch):
    def offline(source):
        raise OhMyVetError("setup", "the hub is away")

    monkeypatch.setattr(model, "load", offline)
    failed = project("review", "post.md", *LOCAL, "--json")
    assert (failed.status, failed.json["critics"][0]["failure"]) == (4, "the hub is away")
    monkeypatch.setattr(model, "load", reader.load)
    assert project("review", "post.md", *LOCAL).status == 1


def test_a_folder_is_relative_to_the_configuration(project, reader, monkeypatch):
    project.write("models/mine/config.json", "{}")
    seat(project, model_id="models/mine")
    monkeypatch.chdir("models")
    project("review", "../post.md", "--facts", "../facts.md", "--config", "../ohmyvet.toml")
    assert reader.sources == [project.folder / "models/mine"]


def test_other_critics_and_the_display_go_on_while_it_works(project, reader, monkeypatch):
    monkeypatch.setattr(supervisor, "_HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(reporter, "LOOK_EVERY_SECONDS", 0.01)
    monkeypatch.setattr(reporter, "SECONDS_BETWEEN_LOG_LINES", 0)
    seat(project, '"near", "first"')
    project.server.script = lambda _: answer('{"objections": [], "score": 8}')
    seen, odds, so_far = threading.Event(), reader.odds, reporter._so_far

    def watched(watcher, began):
        if watcher.live.spent_microusd and "at sentence" in "".join(watcher.live.working):
            seen.set()
        return so_far(watcher, began)

    monkeypatch.setattr(reporter, "_so_far", watched)
    reader.odds = lambda *pair: odds(*pair) if seen.wait(20) else None
    result = project("review", "post.md", "--facts", "facts.md", "--budget", "1")
    assert result.status == 1
    assert "near is at sentence 1 of 2" in result.err


@pytest.mark.parametrize(
    ("more", "complaint"),
    [
        ("temperature = 0.2\n", "`temperature` does not apply to nli"),
        ('[arms.mine]\nwriters = ["near"]\n', "can only be a critic"),
        ('[providers.there]\nkind = "nli"\nbase_url = "x"\n', "`base_url` does not apply to nli"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(project, more, complaint):
    seat(project, more=more)
    result = project("review", "post.md", "--facts", "facts.md")
    assert result.status == 2
    assert complaint in " ".join(result.err.split())


@pytest.mark.parametrize(
    ("labels", "weights", "status", "words"),
    [
        ('"0": "CONTRADICTION", "1": "ENTAILMENT"', "model.safetensors", 0, "is on this machine"),
        ('"0": "contradiction", "1": "entailment"', "README.md", 2, "holds no weights"),
        ('"0": "sad", "1": "glad"', "model.safetensors", 2, "no entailment model"),
        ("broken", "model.safetensors", 2, "could not be loaded"),
    ],
)
def test_doctor_looks_into_a_folder(project, reader, labels, weights, status, words):
    project.write("ohmyvet.toml", HERE.format(id="./mine"))
    project.write("mine/config.json", f'{{"id2label": {{{labels}}}}}')
    project.write(f"mine/{weights}", "")
    result = project("doctor", "--json")
    assert result.status == status
    assert words in result.json["checks"][-1]["detail"]
