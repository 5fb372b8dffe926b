"""Which lines belong together: a result's cells one to a line, or a wrapped sentence."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from ohmyvet.vet.knowledge.analytes import identify
from ohmyvet.vet.knowledge.words import plain_words
from ohmyvet.vet.reading.grammar.rows import Row
from ohmyvet.vet.reading.grammar.tokens import GAP, VALUE_KINDS, tokenize
from ohmyvet.vet.reading.grammar.vocabulary import SENTENCE_WORDS
from ohmyvet.vet.reading.tables.columns import split_cells
from ohmyvet.vet.reading.text.names import MAX_NAME_WORDS
from ohmyvet.vet.reading.text.plain_rows import plain_row

_MAX_LINES = 30
_MAX_ROW_CHARS = 300


class Passage(NamedTuple):
    """Lines to read as one. They are indexes, the name's line first."""

    lines: tuple[int, ...]
    stacked: bool = False
    doubt: str | None = None
    row: Row | None = None
    """Its one row, where it is a plain one that needs no further reading."""


def passages(lines: Sequence[str], indexes: range) -> Iterator[Passage]:
    """The passages among lines that no table has claimed."""
    filled = [index for index in indexes if lines[index].strip()]
    for stacked, group in groupby(_gathered(lines, filled), key=lambda passage: passage.stacked):
        run = list(group)
        yield from _realigned(lines, run) if stacked else run


def as_columns(line: str) -> str:
    """A line of a table without headings, with tabs in place of its commas or semicolons."""
    for delimiter in ";,":
        if delimiter not in line or "\n" in line or len(line) > _MAX_ROW_CHARS:
            continue
        cells = [cell for cell in split_cells(line, delimiter) if cell]
        if len(cells) == 1 and line.rstrip().endswith(delimiter * 2):
            return cells[0]
        if len(cells) < 2 or len(cells[0].split()) > MAX_NAME_WORDS:
            continue
        at = next((at for at, cell in enumerate(cells) if _kinds(cell) & {"value", "range"}), 0)
        if at and "word" not in _kinds(cells[at]) and not re.search(r"\s\d+$", cells[at - 1]):
            return "\t".join(cells)
    return line


@lru_cache(maxsize=256)
def _kinds(line: str) -> frozenset[str]:
    kinds = {"value" if token.kind in VALUE_KINDS else token.kind for token in tokenize(line)}
    return frozenset(kinds - {"pause", "stop"})


def _gathered(lines: Sequence[str], filled: Sequence[int]) -> Iterator[Passage]:
    at = 0
    while at < len(filled):
        row = plain_row(lines[filled[at]])
        if row and all(plain_row(lines[index]) for index in filled[at + 1 : at + 2]):
            yield Passage((filled[at],), row=row)
            at += 1
            continue
        members = [filled[at]]
        held = _kinds(lines[filled[at]])
        stacked = "word" not in held or not held & {"value", "range"}
        for index in filled[at + 1 : at + _MAX_LINES]:
            last = members[-1]
            if index == last + 1 and _wraps(lines[last], lines[index]):
                stacked = False
            elif index > last + 2 or not _completes(held, lines[index], stacked=stacked):
                break
            members.append(index)
            held |= _kinds(lines[index])
        at += len(members)
        yield Passage(tuple(members), stacked and (len(members) > 1 or "word" not in held))


def _wraps(line: str, following: str) -> bool:
    """Whether a sentence runs on from one line to the next."""
    line, following = line.strip(), following.strip()
    if line.rfind("(") > line.rfind(")") and re.match(r"[^(]{0,30}\)", following):
        return True
    if len(line) < 40 or GAP.search(line) or GAP.search(following) or line[-1] in ".:!?":
        return False
    if not SENTENCE_WORDS.intersection(plain_words(line)) or re.match(
        r"[-*•#]|\d+[.)] ", following
    ):
        return False
    return not following[0].isupper() or line[-1] in ",;" or line.split()[-1] in SENTENCE_WORDS


def _completes(held: frozenset[str], line: str, *, stacked: bool) -> bool:
    """Whether a line holds nothing but further cells of the result before it."""
    if len(line) > _MAX_ROW_CHARS or plain_row(line):
        return False
    kinds = _kinds(line)
    if not kinds or kinds & {"word", "date", "address"}:
        return False
    if stacked or kinds & {"species", "comparator"} or "comparator" in held:
        return True
    if "value" in kinds:
        return "range" not in held and tokenize(line)[0].kind in ("label", "bound")
    return not kinds & held - {"label"}


def _realigned(lines: Sequence[str], run: list[Passage]) -> list[Passage]:
    """Some extractions put each range and unit before its name, where the name before takes it."""
    opening, closing = (_kinds("\n".join(lines[at] for at in run[end].lines)) for end in (0, -1))
    if len(run) < 2 or "value" in opening or identify(lines[run[0].lines[0]]):
        return run
    early = opening & {"range", "unit"}
    if not early:
        return run
    if "range" in early & closing:
        doubt = "it is unclear whether the range above the name or the one below is its own"
        return [passage._replace(doubt=doubt) for passage in run]

    def leads(index: int) -> bool:
        tokens = tokenize(lines[index])
        kinds = _kinds(lines[index])
        return kinds <= early or ("range" in early and tokens[0].kind == "bound")

    def parted(passage: Passage) -> tuple[tuple[int, ...], tuple[int, ...]]:
        own = 2 if "value" in _kinds("\n".join(lines[at] for at in passage.lines[:2])) else 0
        moved = tuple(filter(leads, passage.lines[own:]))
        return tuple(at for at in passage.lines if at not in moved), moved

    parts = [parted(passage) for passage in run]
    heading = [Passage(parts[0][0])] if parts[0][0] else []
    return heading + [Passage(own + moved, True) for (_, moved), (own, _) in pairwise(parts)]
