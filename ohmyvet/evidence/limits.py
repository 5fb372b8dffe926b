"""How much of a file is read, and the refusal that every reader raises."""

from collections.abc import Iterable

MAX_FILE_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 60_000_000
MAX_CHARACTERS = 2_000_000
MAX_PAGES = 300
MAX_CELLS = 2_000_000

SPLIT_IT = "Split it, or keep only the part that matters."


class UnreadableError(Exception):
    """The cause and the next step. `reading` adds the file's name."""


def check_characters(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise UnreadableError(
            f"its text is over the limit of {MAX_CHARACTERS:,} characters. {SPLIT_IT}"
        )


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise UnreadableError(f"it has {count:,} pages, over the limit of {MAX_PAGES}. {SPLIT_IT}")


def within_limit(lines: Iterable[str]) -> list[str]:
    """Stops at the limit, since a small file can repeat one long string without end."""
    kept: list[str] = []
    count = 0
    for line in lines:
        count += len(line) + 1
        check_characters(count)
        kept.append(line)
    return kept
