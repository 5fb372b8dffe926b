"""One pass over a report, which finds its rows whatever their layout."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from ohmyvet.labs.analytes import analytes, identify
from ohmyvet.labs.context import EARLIER_VISIT, heads_earlier
from ohmyvet.labs.exports import read_observation, read_wide
from ohmyvet.labs.passages import Passage, as_columns, passages
from ohmyvet.labs.rows import Row
from ohmyvet.labs.sentences import read_text
from ohmyvet.labs.specimens import specimen_named
from ohmyvet.labs.tables import Header, read_cells, read_header, split_cells
from ohmyvet.labs.vocabulary import SENTENCE_WORDS, plain_words

_MACHINE_TEXT = ("{", "[{", "<", "MSH|", "PID|", "PV1|", "ORC|", "OBR|", "NTE|")
_MAX_HEADING_WORDS = 8
_MAX_QUOTED_ROW_CHARS = 200


def read_rows(lines: Sequence[str]) -> list[Row]:
    rows: list[tuple[Row, bool]] = []
    specimen, earlier = None, False
    for item in _scan(lines):
        if isinstance(item, str):
            if len(item.split(maxsplit=_MAX_HEADING_WORDS)) <= _MAX_HEADING_WORDS:
                specimen = specimen_named(item) or specimen
                earlier = earlier if (heads := heads_earlier(item)) is None else heads
            continue
        if specimen == "urine" and _only_in_blood(item):
            specimen = None
        row = replace(item, specimen=item.specimen or specimen)
        if row.specimen == "urine" or not _is_description(row):
            rows.append((row, earlier))
    # "Previous results" may only head a column, so it counts once there are current ones too.
    has_current = not all(earlier for _, earlier in rows)
    return [
        replace(row, doubt=row.doubt or EARLIER_VISIT) if earlier and has_current else row
        for row, earlier in rows
    ]


def _is_description(row: Row) -> bool:
    """Outside a urinalysis, a colour is the coat's. A bare LIP grades the sample's lipemia."""
    if row.name.upper() in ("HEM", "LIP", "ICT"):
        return not (row.unit or row.ranges) and (not row.value or len(row.value.text) <= 2)
    everyday = row.name.lower() in ("color", "colour", "appearance", "blood", "culture")
    return everyday and not row.ranges and not (row.value and "+" in row.value.text)


def _only_in_blood(row: Row) -> bool:
    """Urine has no such analyte, or no lower limit for it."""
    key = identify(row.name, urine=True)
    if key in ("urine_glucose", "urine_protein"):
        return any(re.match(r"[1-9][\d.,]* ?[-–]", each.text) for each in row.ranges)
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
            yield from heading.headings[:1] if heading else rows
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
            rows = [_unwrapped(lines, rows[0], spare_above=spare == first - 1)]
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
    if printed.lstrip().startswith(_MACHINE_TEXT):
        return []
    text = "\n".join(lines[at] for at in passage.lines) if passage.stacked else as_columns(printed)
    found = read_text(text, columns, among_results=among_results)
    one_row = len({each.start for each in found}) == 1 and len(printed) <= _MAX_QUOTED_ROW_CHARS
    # A sentence around a result may tell of signs, so it stays out of the quote.
    rest = f"{text[: found[0].start]} {text[found[-1].end :]}" if one_row else ""
    if (one_row and not SENTENCE_WORDS.intersection(plain_words(rest))) or text != printed:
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


def _unwrapped(lines: Sequence[str], row: Row, *, spare_above: bool) -> Row:
    """The row with the rest of its name, where that is alone on the line above or below."""
    above = lines[row.line - 2] if spare_above else ""
    below = lines[row.last_line] if row.last_line < len(lines) else ""
    for part, name, line, last_line in (
        (above, f"{above.strip()} {row.name}", row.line - 1, row.last_line),
        (below, f"{row.name} {below.strip()}", row.line, row.last_line + 1),
    ):
        if _is_name_part(part) and identify(name) not in (None, identify(row.name)):
            quote = "\n".join(lines[line - 1 : last_line]).strip()
            return replace(row, name=name, line=line, last_line=last_line, quote=quote)
    return row


def _is_name_part(line: str) -> bool:
    if not 0 < len(line.split(maxsplit=3)) <= 3 or len(line) > _MAX_QUOTED_ROW_CHARS:
        return False
    return not (identify(line) or specimen_named(line) or read_text(line, among_results=True))
