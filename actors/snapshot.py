"""Read-only copies of a text under review and its sources, for critics to be pointed at."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count
from pathlib import Path

from ohmyvet.evidence.reading import is_plain
from ohmyvet.messages.documents import Document
from ohmyvet.messages.requests import Review
from ohmyvet.store.temporary import no_room

_LONGEST_NAME_BYTES = 200


class Scratch:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._numbers = count()
        # Emptied folders are used again: making and removing them waits on the disk's journal, and
        # adds about a tenth to a call's CPU.
        self._emptied: list[Path] = []

    @contextmanager
    def snapshot(
        self, subject: Sequence[Document], sources: Sequence[Document]
    ) -> Iterator[Review]:
        root = self.folder / str(next(self._numbers))
        try:
            self._provide(root)
            paths = Review(
                review=_write(root / "review", subject), sources=_write(root / "sources", sources)
            )
        except OSError as error:
            raise no_room(error) from error
        try:
            yield paths
        finally:
            if _empty(root, paths):
                self._emptied.append(root)
            else:
                shutil.rmtree(root, ignore_errors=True)

    def _provide(self, root: Path) -> None:
        """Under a new name, so that no two snapshots ever share a path."""
        if self._emptied:
            self._emptied.pop().rename(root)
        else:
            for folder in (root, root / "review", root / "sources"):
                folder.mkdir()


@lru_cache(maxsize=16)
def read_snapshot(paths: Review) -> tuple[tuple[Document, ...], tuple[Document, ...]]:
    """The subject and the sources. A snapshot never changes, so a panel reads it once."""

    def read(files: Sequence[Path]) -> tuple[Document, ...]:
        return tuple(Document(name=file.name, text=file.read_bytes().decode()) for file in files)

    return read(paths.review), read(paths.sources)


def _write(folder: Path, documents: Sequence[Document]) -> tuple[Path, ...]:
    written: dict[str, Path] = {}
    for document in documents:
        name = _file_name(document.name)
        while name.casefold() in written:
            name = f"_{name}"
        path = written[name.casefold()] = folder / name
        with open(path, "wb", opener=_read_only) as file:
            file.write(document.text.encode())
    return tuple(written.values())


def _empty(root: Path, paths: Review) -> bool:
    """Remove the snapshot's files. False if a critic has left or changed anything there."""
    with suppress(OSError):
        for file in paths.review + paths.sources:
            file.unlink()
        folders = list(os.scandir(root))
        return sorted(folder.name for folder in folders) == ["review", "sources"] and not any(
            folder.is_symlink() or list(os.scandir(folder)) for folder in folders
        )
    return False


def _file_name(name: str) -> str:
    """One level deep, and named as text where it is the text taken from another format."""
    flat = name.replace("/", "_") + ("" if is_plain(name) else ".txt")
    return flat.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore")


def _read_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o444)
