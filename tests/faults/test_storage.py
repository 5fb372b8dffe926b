"""A database or cassette that fails: a clear message, no further spending, and nothing lost."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from ohmyvet.store import commits, database
from tests.faults.invariants import query
from tests.loopback import sensible
from tests.project import ROOT

RUN = ("run", "cases", "--arm", "critics", "--name", "trial", "--budget", "5")
CALLS = 12
NOBODY = 65534


@pytest.fixture
def project(project, monkeypatch):
    for module in (database, commits):
        monkeypatch.setattr(module, "BUSY_SECONDS", 0.05)
    project.add_cases(3)
    return project


@pytest.fixture
def halted(project):
    assert project(*RUN[:-1], "0.02", "--concurrency", 1).status == 3
    assert 0 < len(project.server.requests) < CALLS
    return project


def change(project, sql):
    with closing(sqlite3.connect(project.database)) as connection, connection:
        connection.execute(sql)


def refused(project, words, *arguments):
    sent = len(project.server.requests)
    result = project(*arguments or RUN)
    assert (result.status, len(project.server.requests)) == (2, sent)
    assert words in result.err
    return result


def finishes(project, *, lost=0):
    result = project(*RUN, "--json").json
    assert result["state"] == "done"
    assert len(project.server.requests) == CALLS + lost
    [(settled, doubted)] = query(
        project.database,
        "SELECT total(cost_microusd), total(held_microusd * (state != 'settled')) FROM attempts",
    )
    assert settled <= project.server.bill_microusd <= settled + doubted
    assert bool(doubted) == bool(lost)


def at_fifth_call(project, mishap):
    def script(request):
        if request.number == 4:
            mishap()
        return sensible(request)

    project.server.script = script
    return project(*RUN, "--concurrency", 1)


def test_a_disk_that_fills_stops_the_run_and_costs_only_the_call_in_flight(project):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill():
        size = Path(f"{project.database}-wal").stat().st_size
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))

    try:
        result = at_fifth_call(project, fill)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (result.status, len(project.server.requests)) == (2, 5)
    assert "disk has space" in result.err
    finishes(project, lost=1)


def test_a_lock_taken_during_a_run_stops_it_and_costs_only_the_call_in_flight(project):
    with closing(sqlite3.connect(project.folder / "x", check_same_thread=False)) as other:

        def lock():
            other.execute("ATTACH ? AS runs", [str(project.database)])
            other.execute("BEGIN IMMEDIATE")

        result = at_fifth_call(project, lock)
    assert (result.status, len(project.server.requests)) == (2, 5)
    assert "locked by another program" in result.err
    finishes(project, lost=1)


def test_a_reply_whose_commit_fails_is_stored_by_the_next(project, monkeypatch):
    commit, failing = commits.Committer.commit, []

    async def failing_once(committer, rows):
        fails = bool(failing) and failing.pop()
        await committer._connection.execute(f"PRAGMA query_only = {fails}")
        await commit(committer, rows)

    monkeypatch.setattr(commits.Committer, "commit", failing_once)
    assert at_fifth_call(project, lambda: failing.append(True)).status == 2
    finishes(project)


def test_a_locked_database_is_refused_and_can_still_be_read(halted):
    with closing(sqlite3.connect(halted.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        refused(halted, "locked by another program")
        assert "Halted" in halted("status", "trial").out
    finishes(halted)


def test_a_newer_database_is_refused_and_left_as_it_is(halted):
    change(halted, "PRAGMA user_version = 999")
    before = halted.database.read_bytes()
    refused(halted, "newer OhMyVet")
    assert halted.database.read_bytes() == before


def test_a_read_only_database_is_refused(halted):
    # Root may write to anything, so the child gives that up once its imports are done.
    program = (
        "import os, sys; from ohmyvet.cli.main import main, invoke;"
        f"invoke([*sys.argv[1:], '--dry-run']); os.getuid() or os.setuid({NOBODY}); main()"
    )
    sent = len(halted.server.requests)
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(halted.folder, Path(name), dirs_exist_ok=True)
        folder.chmod(0o755)
        if os.getuid() == 0 and not all(it.stat().st_mode & 1 for it in (ROOT, *ROOT.parents)):
            pytest.skip("run as root, from a checkout that no other user can read")
        (folder / ".ohmyvet/ohmyvet.db").chmod(0o444)
        child = subprocess.run(
            [sys.executable, "-P", "-c", program, *RUN[:4], *RUN[6:], "--config", "ohmyvet.toml"],
            cwd=folder,
            env={**os.environ, "PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
        )
        assert (child.returncode, len(halted.server.requests)) == (2, sent), child.stderr
        assert "writable" in child.stderr
        assert (folder / ".ohmyvet/ohmyvet.db").read_bytes() == halted.database.read_bytes()


def page_of(project, table):
    [(page,)] = query(project.database, "SELECT rootpage FROM sqlite_master WHERE name = ?", table)
    [(size,)] = query(project.database, "PRAGMA page_size")
    return (page - 1) * size


@pytest.mark.parametrize(
    "place", ["header", "schema", "end", "runs", "cases", "results", "attempts", "replies"]
)
def test_a_corrupt_database_is_called_damaged_and_goes_on_once_restored(halted, place):
    sound = halted.database.read_bytes()
    if place == "schema":
        # Some builds of SQLite leave older copies of it in free space.
        damaged = sound.replace(b"CREATE TABLE runs", b"CREATE " + b"\xff" * 10)
    elif place == "end":
        damaged = sound[: len(sound) // 2]
    else:
        start = 0 if place == "header" else page_of(halted, place)
        damaged = sound[:start] + b"\xff" * 16 + sound[start + 16 :]
    halted.database.write_bytes(damaged)
    sent = len(halted.server.requests)
    refused(halted, "is damaged")
    halted.database.write_bytes(sound)
    assert len(halted.server.requests) == sent
    finishes(halted)


@pytest.mark.parametrize("garbage", ["'{\"cut'", "'{\"other\": 1}'", "CAST(x'7bff' AS TEXT)"])
@pytest.mark.parametrize(
    ("table", "column", "commands"),
    [
        ("runs", "run", [RUN, ("resume",), ("status",)]),
        ("cases", "content", [RUN]),
        ("results", "result", [("status", "trial"), ("show", "trial", "c00")]),
        ("commands", "live", [("status", "trial")]),
    ],
)
def test_a_garbled_row_is_called_damage(halted, table, column, commands, garbage):
    change(halted, f"UPDATE {table} SET {column} = {garbage}")
    for command in commands:
        refused(halted, "is damaged", *command)


def test_a_garbled_case_does_not_cost_the_calls_in_flight(project):
    assert project(*RUN[:-1], 0).status == 3
    garble = "UPDATE cases SET content = '{' WHERE id = 'c02'"
    change(project, garble)
    project.server.script = lambda it: sensible(it, delay=0.1 * ("patient 1" in it.user))
    assert "is damaged" in project(*RUN, "--concurrency", 2).err
    [(replies,)] = query(project.database, "SELECT count(*) FROM replies")
    assert replies == len(project.server.requests) > 0


def _with_first_reply(**fields):
    def damage(text):
        file = json.loads(text)
        next(iter(file["replies"].values())).update(fields)
        return json.dumps(file)

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:200],
        lambda text: "",
        lambda text: text.replace("/", "-"),
        _with_first_reply(cost_microusd=-1),
        _with_first_reply(cost_microusd=10**30),
        _with_first_reply(seconds=float("nan")),
    ],
    ids=["cut short", "empty", "keys", "negative cost", "vast cost", "no duration"],
)
def test_a_damaged_cassette_is_named_before_anything_is_played_or_bought(project, damage):
    assert project(*RUN, "--record", "tapes").status == 0
    tape = project.folder / "tapes/cases/c01.json"
    tape.write_text(damaged := damage(tape.read_text()))
    for flags in (["--replay"], ["--rehearse", "--replay"], ["--record"]):
        refused(project, "c01.json is damaged", *RUN, "--db", "new.db", *flags, "tapes")
    assert tape.read_text() == damaged
