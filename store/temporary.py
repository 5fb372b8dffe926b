"""Temporary folders. They hold copies of the user's documents, so none may outlast a crash."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ohmyvet.errors import OhMyVetError

_PREFIX = "ohmyvet-temporary-"


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Yield a private folder, and then remove it. Those that killed processes left go first.

    A folder is locked while it is in use, and the system frees a dead process's locks.
    """
    with ExitStack() as held:
        try:
            _remove_abandoned()
            folder = _new_locked(held)
        except OSError as error:
            raise no_room(error) from error
        yield folder


def no_room(error: OSError) -> OhMyVetError:
    return OhMyVetError(
        "scratch",
        f"Copies of your files cannot be written to the temporary folder ({error.strerror})."
        " Free some space, or point TMPDIR at another folder.",
    )


def _remove_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError), _opened(folder) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder, ignore_errors=True)


def _new_locked(held: ExitStack) -> Path:
    # Until it is locked, another process can take a new folder for an abandoned one.
    while True:
        made = tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True)
        folder = Path(held.enter_context(made))
        with suppress(FileNotFoundError):
            descriptor = held.enter_context(_opened(folder))
            # On a file system with no such locks, nobody else can get one either.
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        if folder.exists():
            return folder


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
