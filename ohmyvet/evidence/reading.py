"""Files to numbered lines."""

from pathlib import Path

from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.documents import Document


def read_document(path: Path, name: str) -> Document:
    return Document(name=name, text=read_text(path, name))


def read_text(path: Path, name: str) -> str:
    from charset_normalizer import from_bytes

    try:
        match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    except OSError as error:
        message = f"Cannot read {name}: {error.strerror}. Check the path."
        raise OhMyVetError("unreadable", message) from error
    if match is None:
        raise OhMyVetError("unreadable", f"Cannot read {name}: it is not text. Save it as UTF-8.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def is_plain(name: str) -> bool:
    return Path(name).suffix.lower() not in {".pdf", ".docx", ".pptx", ".xlsx", ".xls", ".ods"}
