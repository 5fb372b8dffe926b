"""Temporary folders hold the user's documents, and must not outlast a crash."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from ohmyvet.errors import OhMyVetError
from ohmyvet.store.temporary import temporary_folder
from tests.project import ROOT

KILLED_IN_A_DRY_RUN = """
import os, signal
from ohmyvet.cli.main import invoke
from ohmyvet.runs import execution
execution.run_job = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
invoke(["run", "cases", "--dry-run"])
"""


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def test_any_later_run_removes_what_a_killed_dry_run_left(project, temporary, monkeypatch):
    project.add_cases(1)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    subprocess.run([sys.executable, "-c", KILLED_IN_A_DRY_RUN], cwd=project.folder, check=False)
    assert list(temporary.glob("*/dry.db"))
    assert project("run", "cases", "--name", "another", "--budget", 1).status == 0
    assert list(temporary.iterdir()) == []


def test_a_folder_in_use_is_never_removed(temporary):
    def use(number):
        with temporary_folder() as folder:
            (folder / "file").write_text(str(number))
            with temporary_folder():
                return int((folder / "file").read_text())

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(use, range(200))) == list(range(200))
    assert list(temporary.iterdir()) == []


def test_a_link_with_such_a_name_is_not_followed(temporary, tmp_path):
    (kept := tmp_path / "kept.txt").write_text("mine")
    (temporary / "ohmyvet-temporary-link").symlink_to(tmp_path)
    with temporary_folder():
        assert kept.exists()


def test_a_missing_temporary_folder_is_explained(temporary):
    temporary.rmdir()
    with pytest.raises(OhMyVetError, match="point TMPDIR at another folder"), temporary_folder():
        pass
