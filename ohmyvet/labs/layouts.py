"""One pass over a report, which finds its rows whatever their layout."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from ohmyvet.labs.analytes import analytes, identify
from ohmyvet.labs.exports import read_observation, read_wide
from ohmyvet.labs.passages import Passage, as_columns, passages
from ohmyvet.labs.rows import Row
from ohmyvet.labs.sentences import read_text
from ohmyvet.labs.specimens import specimen_named
from ohmyvet.labs.tables import Header, read_cells, read_header, split_cells

_MAX_HEADING_WORDS = 8
_MAX_QUOTED_ROW_CHARS = 200


def read_rows(lines: Sequence[str]) -> list[Row]:
    rows = []
    specimen = None
    for item in _scan(lines):
        if isinstance(item, str):
            if len(item.split()) <= _MAX_HEADING_WORDS:
                specimen = specimen_named(item) or specimen
            continue
        if specimen == "urine" and _only_in_blood(item.name):
            specimen = None
        rows.append(replace(item, specimen=item.specimen or specimen))
    return rows


def _only_in_blood(name: str) -> bool:
    key = identify(name, urine=True)
    return key is not None and analytes()[key].group != "urine"


def _scan(lines: Sequence[str]) -> Iterator[Row | str]:
    """Rows, and the lines between them, which may be headings. Tables claim their lines first."""
    header: Header | None = None
    unclaimed = index = 0
    while index < len(lines):
        line = lines[index]
        heading = read_header(line)
        rows, taken = ([], 1) if heading else _tabled(lines, index, header)
        if heading or rows:
            yield from _untabled(lines, range(unclaimed, index), header)
            yield from rows or [line[: len(heading.headings[0]) + 2] if heading else ""]
            header = heading or header
            unclaimed = index + taken
        index += taken
    yield from _untabled(lines, range(unclaimed, len(lines)), header)


def _tabled(lines: Sequence[str], index: int, header: Header | None) -> tuple[list[Row], int]:
    line = lines[index]
    rows = []
    if line.startswith("OBX|"):
        rows = read_observation(line)
    elif header and header.delimiter and header.delimiter in line:
        rows = read_cells(header, split_cells(line, header.delimiter))
    if rows:
        place = index + 1
        return [replace(row, line=place, last_line=place, quote=line.strip()) for row in rows], 1
    rows, taken = read_wide(lines, index)
    return rows, max(taken, 1)


def _untabled(lines: Sequence[str], indexes: range, header: Header | None) -> Iterator[Row | str]:
    columns = header.numeric_columns if header else ()
    last_result = indexes.start - 1 if header else -9
    spare = None
    for passage in passages(lines, indexes):
        first, last = min(passage.lines), max(passage.lines)
        rows = _read_passage(lines, passage, columns, among_results=first - last_result <= 2)
        if len(rows) == 1 and rows[0].line == first + 1:
            rows = [_unwrapped(lines, rows[0], above=spare == first - 1)]
        if rows:
            last_result = last
            yield from rows
        else:
            spare = last
            yield as_columns(lines[first])


def _read_passage(
    lines: Sequence[str], passage: Passage, columns: Sequence[str], *, among_results: bool
) -> list[Row]:
    first, last = min(passage.lines), max(passage.lines)
    printed = "\n".join(lines[first : last + 1])
    if printed.lstrip().startswith(("{", "[{", "<")):
        return []
    text = "\n".join(lines[at] for at in passage.lines) if passage.stacked else as_columns(printed)
    found = read_text(text, columns, among_results=among_results)
    one_row = len({each.start for each in found}) == 1 and len(printed) <= _MAX_QUOTED_ROW_CHARS
    if one_row or text != printed:
        return [
            replace(
                each.row,
                doubt=each.row.doubt or passage.doubt,
                line=first + 1,
                last_line=last + 1,
                quote=printed.strip(),
            )
            for each in found
        ]
    starts = list(accumulate((len(line) + 1 for line in lines[first:last]), initial=0))
    return [
        replace(
            each.row,
            line=first + bisect_right(starts, each.start),
            last_line=first + bisect_right(starts, each.end - 1),
            quote=text[each.start : each.end],
        )
        for each in found
    ]


def _unwrapped(lines: Sequence[str], row: Row, *, above: bool) -> Row:
    """The row with the rest of its name, where that is alone on the line above or below."""
    known = identify(row.name)
    if above:
        name = f"{lines[row.line - 2].strip()[:80]} {row.name}"
        if (
            identify(name) not in (None, known)
            and not specimen_named(lines[row.line - 2][:80])
            and not identify(lines[row.line - 2][:80])
        ):
            quote = "\n".join(lines[row.line - 2 : row.last_line]).strip()
            return replace(row, name=name, line=row.line - 1, quote=quote)
    below = lines[row.last_line].strip()[:80] if row.last_line < len(lines) else ""
    if below and len(below.split()) <= 3 and not (identify(below) or specimen_named(below)):
        name = f"{row.name} {below}"
        if identify(name) not in (None, known) and not read_text(below, among_results=True):
            quote = "\n".join(lines[row.line - 1 : row.last_line + 1]).strip()
            return replace(row, name=name, last_line=row.last_line + 1, quote=quote)
    return row
