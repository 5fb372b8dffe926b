"""Real processes: closed pipes, signals, crashes, and two that work at once."""

import json
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from ohmyvet.messages.calls import CallKey, CallUse
from ohmyvet.store.cassettes import Cassettes
from tests.faults.invariants import query
from tests.loopback import answer, sensible

RUN = ("run", "cases", "--arm", "critics", "--budget", "5")
SLEEPER = """
[commands.sleeper]
argv = ["sh", "sleeper.sh"]

[arms.critics]
writers = ["main"]
critics = ["sleeper"]
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def started(project, *arguments, **options):
    with project.spawn(*arguments, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_nothing_is_sent_when_the_output_is_closed_from_the_start(project):
    project.add_cases(2)
    reading, writing = os.pipe()
    os.close(reading)
    with started(project, *RUN, stdout=writing) as process:
        os.close(writing)
        said = process.stderr.read()
    assert said.startswith("The output was closed")
    assert said.count("\n") == 1
    assert project.server.requests == []


def test_closing_the_output_halts_a_run_and_loses_nothing(project):
    project.add_cases(50)
    project.server.script = lambda request: sensible(request, delay=0.05)
    with started(project, *RUN, "--concurrency", 1) as process:
        wait_until(lambda: project.server.requests)
        process.stdout.close()
        said = process.stderr.read()
    assert said.startswith("The output was closed")
    assert said.count("\n") == 1
    [(stored, settled)] = query(
        project.database, "SELECT count(*), sum(cost_microusd) FROM replies"
    )
    assert (stored, settled) == (len(project.server.requests), project.server.bill_microusd)
    assert stored < 100


def test_closing_the_terminal_stores_the_call_in_flight(project):
    project.add_cases(1)
    release = threading.Event()
    project.server.script = lambda request: sensible(request, until=release)
    with started(project, *RUN, preexec_fn=_hang_up_as_usual) as process:
        wait_until(lambda: project.server.requests)
        process.send_signal(signal.SIGHUP)
        assert any("Stopping" in line for line in process.stdout)
        process.send_signal(signal.SIGHUP)
        release.set()
        assert process.wait(60) == 130
    assert query(project.database, "SELECT state FROM attempts") == [("settled",)]


def _hang_up_as_usual():
    """The tests themselves may be running under `nohup`."""
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def test_two_processes_that_buy_one_call_use_one_reply_and_book_both_payments(project):
    project.add_cases(1)
    both_asked = threading.Event()

    def script(request):
        if request.number == 1:
            both_asked.set()
        draft = {"differential": [{"diagnosis": f"guess {request.number}"}]}
        return answer(draft, until=both_asked)

    project.server.script = script
    command = "run", "cases", "--arm", "baseline", "--budget", 1, "--json", "--name"
    with started(project, *command, "a") as a, started(project, *command, "b") as b:
        results = [json.loads(process.communicate(timeout=60)[0]) for process in (a, b)]
    assert len(project.server.requests) == 2
    assert results[0]["cases"] == results[1]["cases"]
    assert round(sum(it["spent_usd"] for it in results) * 1e6) == project.server.bill_microusd


def test_recorders_that_share_a_folder_keep_each_others_calls(tmp_path):
    def key(sample):
        return CallKey(
            sample=sample, case="c", role="critic", seat=0, round=1, repair=0, digest="d"
        )

    def record(sample):
        call = CallUse(key=key(sample), agent="first", failure="it timed out")
        Cassettes(tmp_path, "critics").record("c", [call], journal=None)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(record, range(40)))
    recalled = [Cassettes(tmp_path, "critics").recall(key(it)).outcome for it in range(40)]
    assert {outcome.message for outcome in recalled} == {"it timed out"}


@pytest.fixture
def scratch(project, monkeypatch):
    """A project whose critic starts a child, notes both ids and sleeps, the first time only."""
    project.add_cases(1)
    project.configure(arms=SLEEPER)
    pids = project.folder / "pids"
    project.write(
        "sleeper.sh",
        f'test -e "{pids}" || {{ sleep 90 & echo $$ $! > "{pids}"; wait; }}\n'
        """echo '{"objections": [], "score": 9}'\n""",
    )
    (folder := project.folder / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


def sleepers(project):
    path = project.folder / "pids"
    wait_until(lambda: path.exists() and path.read_text().endswith("\n"))
    return path.read_text().split()


def test_abandoning_a_command_critic_ends_its_processes_and_removes_its_files(project, scratch):
    with started(project, *RUN) as process:
        pids = sleepers(project)
        process.send_signal(signal.SIGINT)
        assert any("Stopping" in line for line in process.stdout)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert not any(map(is_running, pids))
    assert list(scratch.iterdir()) == []


def test_a_crash_ends_a_command_critic_and_a_resume_sweeps_its_files(project, scratch):
    with started(project, *RUN):
        pids = sleepers(project)
    wait_until(lambda: not any(map(is_running, pids)))
    assert list(scratch.glob("*/*/review/*"))
    assert project(*RUN).status == 0
    assert list(scratch.iterdir()) == []
    assert len(project.server.requests) == 1
