"""One process to a run. The system frees a dead process's lock, which is how a crash is known."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ohmyvet.errors import OhMyVetError
from ohmyvet.store.database import explain

# A watcher takes the lock for an instant to see whether it is free.
_PATIENCE_SECONDS = 0.5


@contextmanager
def locked(database: Path, run: str) -> Iterator[None]:
    lock = FileLock(_lock_path(database, run))
    try:
        lock.acquire(timeout=_PATIENCE_SECONDS)
    except Timeout:
        raise OhMyVetError(
            "busy", f"Run {run} is under way in another process. Follow it with `ohmyvet watch`."
        ) from None
    except OSError as error:
        raise explain(database, error) from error
    try:
        yield
    finally:
        lock.release()


def is_locked(database: Path, run: str) -> bool:
    path = _lock_path(database, run)
    if not path.exists():
        return False
    try:
        # Long enough to outlast another watcher's glance.
        with FileLock(path).acquire(timeout=0.02, poll_interval=0.005):
            return False
    except Timeout:
        return True
    except OSError:
        return False


def _lock_path(database: Path, run: str) -> Path:
    # A run's name need not be safe in a path.
    name = hashlib.sha256(f"{database.name}\0{run}".encode(errors="replace")).hexdigest()[:16]
    return database.with_name(f"{database.name}-locks") / name
