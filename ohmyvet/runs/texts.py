"""Text that a program gives in place of a file."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from ohmyvet.errors import OhMyVetError
from ohmyvet.evidence.limits import MAX_FILE_BYTES, UnreadableError
from ohmyvet.evidence.readers.decoding import decode
from ohmyvet.evidence.readers.formats import checked_format
from ohmyvet.evidence.reading import is_plain, read_document
from ohmyvet.messages.documents import Document
from ohmyvet.paths import expanded
from ohmyvet.store.temporary import temporary_folder

_LONGEST_NAME_BYTES = 200


@dataclass(frozen=True)
class Text:
    """Text that is read as a file of that name would be. Citations call it `name`."""

    name: str
    text: str = field(repr=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and isinstance(self.text, str)):
            raise OhMyVetError("usage", 'A Text takes two strings: Text("plan.md", text).')
        if not (
            self.name.isprintable()
            and Path(self.name).name.strip(". ")
            and len(self.name.encode()) <= _LONGEST_NAME_BYTES
        ):
            raise OhMyVetError(
                "usage", 'A Text takes a short file name, then the text: Text("plan.md", text).'
            )


def text_from(stream: BinaryIO, name: str) -> Text:
    """Return the text that a stream holds, such as standard input."""
    data = stream.read(MAX_FILE_BYTES + 1)
    try:
        if len(data) > MAX_FILE_BYTES:
            raise UnreadableError(f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
        if not data.strip():
            raise UnreadableError("it is empty. Check the command that feeds it.")
        if not (is_plain(name) and _is_text(data)):
            raise UnreadableError("only plain text can be piped in. Give the file's path.")
        text = decode(data)
    except UnreadableError as error:
        raise OhMyVetError("unreadable", f"Standard input cannot be read: {error}") from None
    try:
        return Text(name, text)
    except OhMyVetError:
        raise OhMyVetError("usage", "--stdin-name takes a file name, such as plan.md.") from None


def read_as_file(text: Text) -> Document:
    """Return the document that a file with this name and content would give."""
    with temporary_folder() as folder:
        return read_document(_write(text, folder), text.name)


def folder_for(texts: Sequence[Text], database: Path, run: str | None) -> Path:
    """Return where a run reads its texts. A run is known by its paths, so this never varies."""
    known_by = run or sorted((text.name, text.text) for text in texts)
    digest = hashlib.sha256(ascii(known_by).encode()).hexdigest()[:16]
    return _copies(database) / digest / "texts"


@contextmanager
def as_files(texts: Sequence[Text], folder: Path) -> Iterator[list[Path]]:
    """Write the texts to `folder`, yield their paths, and then remove them."""
    require_distinct([_file_name(text) for text in texts])
    try:
        yield [_write(text, folder) for text in texts]
    finally:
        shutil.rmtree(folder.parent, ignore_errors=True)


def remove_copies(paths: Sequence[Path], database: Path) -> None:
    """Remove what a crash has left of the texts among a run's paths."""
    for path in paths:
        if path.parent.parent.parent == _copies(database):
            shutil.rmtree(path.parent.parent, ignore_errors=True)


def require_distinct(names: Sequence[str]) -> None:
    """Raise if a name is given twice, because a citation could then mean either."""
    seen = set()
    for name in names:
        if name in seen:
            raise OhMyVetError("usage", f"{name} is given twice. Give each Text its own name.")
        seen.add(name)


def _is_text(data: bytes) -> bool:
    try:
        return checked_format(data, "text") == "text"
    except UnreadableError:
        return False


def _copies(database: Path) -> Path:
    return Path(f"{expanded(database).resolve()}-texts")


def _file_name(text: Text) -> str:
    # The text of a PDF is no PDF, so it must not be named as one.
    return Path(text.name).name + ("" if is_plain(text.name) else ".txt")


def _write(text: Text, folder: Path) -> Path:
    path = folder / _file_name(text)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(text.text.encode(errors="replace"))
    except OSError as error:
        raise OhMyVetError(
            "scratch",
            f"A copy of {text.name} cannot be written to {folder} ({error.strerror}). Check that"
            " the folder is writable, and that its disk has space.",
        ) from error
    return path
