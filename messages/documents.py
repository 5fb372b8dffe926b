"""A file as numbered lines, and a place in one."""

from collections.abc import Sequence

from ohmyvet.messages.base import Message

_PAGES_NAMED = 20


class Section(Message):
    """Where a page, slide or sheet begins."""

    first_line: int
    page: int | None = None
    sheet: str | None = None


class Doubt(Message):
    """Characters that text recognition was not sure of: `lines[line - 1][start:end]`."""

    line: int
    start: int
    end: int


class Document(Message):
    """The text of one file. Lines end at a line feed and nowhere else, and count from 1."""

    name: str
    text: str
    sections: tuple[Section, ...] = ()
    unread_pages: tuple[int, ...] = ()
    """Pages or slides with pictures, which nobody reads."""
    unread: tuple[str, ...] = ()
    """One sentence for each other part that was not read, or was left out as hidden."""
    recognised_lines: tuple[int, ...] = ()
    """The lines that text recognition read from a scan or photo, any of which may be misread."""
    doubts: tuple[Doubt, ...] = ()
    """The words in those lines that it read with low confidence."""
    code_lines: tuple[int, ...] = ()
    """The lines that a formatted file sets as code. Only a page that shows it heeds them."""

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def unread_notes(self) -> tuple[str, ...]:
        """One sentence for each part that went unread, with the file's name."""
        return notes_on_unread(self.name, self.unread_pages, self.unread)

    def section_at(self, line: int) -> Section:
        begun = (section for section in reversed(self.sections) if section.first_line <= line)
        return next(begun, None) or Section(first_line=1)


def notes_on_unread(name: str, pages: Sequence[int], parts: Sequence[str]) -> tuple[str, ...]:
    """Return a file's sentence about its unread pages, and then those about its other parts."""
    notes = list(parts)
    if pages:
        named, more = ", ".join(map(str, pages[:_PAGES_NAMED])), len(pages) - _PAGES_NAMED
        rest = f" and {more} more" if more > 0 else ""
        notes.insert(0, f"pictures go unread on page{'s' * (len(pages) > 1)} {named}{rest}.")
    return tuple(f"{name}: {note}" for note in notes)


class Citation(Message):
    """A passage that code found: `quote` is the document's own `text[start:end]`."""

    file: str
    line: int
    last_line: int
    start: int
    end: int
    quote: str
    page: int | None = None
    sheet: str | None = None
