"""One pass over a report, which finds its rows whatever their layout."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from ohmyvet.vet.knowledge.analytes import identify
from ohmyvet.vet.knowledge.words import plain_words
from ohmyvet.vet.reading.grammar.rows import Found, Row
from ohmyvet.vet.reading.grammar.vocabulary import SENTENCE_WORDS
from ohmyvet.vet.reading.specimens import specimen_named
from ohmyvet.vet.reading.tables.cells import read_cells
from ohmyvet.vet.reading.tables.columns import Header, aligned_cells, read_header, split_cells
from ohmyvet.vet.reading.tables.wide import read_wide
from ohmyvet.vet.reading.text.headings import Section
from ohmyvet.vet.reading.text.passages import Passage, as_columns, passages
from ohmyvet.vet.reading.text.plain_rows import COLUMNS, plain_row
from ohmyvet.vet.reading.text.sentences import read_text
from ohmyvet.vet.reading.text.unread import unread_spans
from ohmyvet.vet.reading.text.worded import with_words

_MAX_QUOTED_ROW_CHARS = 200


@dataclass
class Report:
    rows: list[Row] = field(default_factory=list)
    unread: list[tuple[int, str]] = field(default_factory=list)
    """The line and text of each number near a test's name that gave no row."""
    section: Section = field(default_factory=Section)

    def add(self, rows: Sequence[Row]) -> None:
        self.rows += [row for row in map(self.section.place, rows) if not _is_description(row)]


def read_report(lines: Sequence[str]) -> Report:
    """Read every row. Tables claim their lines first, and the rest are read as text."""
    report = Report()
    header: Header | None = None
    unclaimed = index = 0
    while index < len(lines):
        if header is None and plain_row(lines[index]):
            index += 1
            continue
        heading = read_header(lines[index])
        rows, taken = ([], 1) if heading else _tabled(lines, index, header)
        if heading or rows:
            _read_untabled(report, lines, range(unclaimed, index), header)
            if heading:
                report.section.read(heading.headings[0])
            elif header and "dated" in header.roles and identify(rows[0].name):
                report.unread += [
                    (index + 1, it) for it in _unplaced(header, lines[index], rows[0])
                ]
            report.add(rows)
            header = heading or header
            unclaimed = index + taken
        index += taken
    _read_untabled(report, lines, range(unclaimed, len(lines)), header)
    return report


def _is_description(row: Row) -> bool:
    """Whether a row only shares a test's name, as a coat's colour or a refill time does."""
    name, value = row.name.lower(), row.value.text if row.value else ""
    if name in ("hem", "lip", "ict"):
        return not (row.unit or row.ranges) and len(value) <= 2
    if name == "insulin" and value[:1].isdigit():
        return not (row.unit or row.ranges or row.flag)
    if name == "crt":
        return (
            "/" not in row.unit
            if row.unit
            else row.name == "CRT" or not re.fullmatch(r"\d\d+|\d+[.,]\d+", value)
        )
    if name not in ("color", "colour", "appearance", "blood", "culture"):
        return False
    expected = any(each.text.lower() != "normal" for each in row.ranges)
    return row.specimen != "urine" and not expected and "+" not in value


def _tabled(lines: Sequence[str], index: int, header: Header | None) -> tuple[list[Row], int]:
    line = lines[index]
    rows = []
    if header:
        rows = read_cells(header, _cells(header, line))
    if rows:
        place = index + 1
        return [row._replace(line=place, last_line=place, quote=line.strip()) for row in rows], 1
    rows, taken = read_wide(lines, index)
    return rows, max(taken, 1)


def _cells(header: Header, line: str) -> list[str]:
    if header.delimiter:
        return split_cells(line, header.delimiter) if header.delimiter in line else []
    return aligned_cells(header, line) if header.needs_aligning else []


def _unplaced(header: Header, line: str, row: Row) -> list[str]:
    """List the numbers of a table of visits that lie under a heading which names no known visit."""
    columns = zip(header.roles, header.headings, _cells(header, line), strict=False)
    return [
        f"{row.name} {cell} ({heading})"
        for role, heading, cell in columns
        if role == "unknown" and re.match(r"[<>]? ?\d", cell)
    ]


def _read_untabled(
    report: Report, lines: Sequence[str], indexes: range, header: Header | None
) -> None:
    columns = header.numeric_columns if header else ()
    last_result = indexes.start - 1 if header else -9
    spare = None
    for passage in passages(lines, indexes):
        first, last = min(passage.lines), max(passage.lines)
        if passage.row and columns in COLUMNS and spare != first - 1:
            report.add([passage.row._replace(line=first + 1, last_line=first + 1)])
            last_result = last
            continue
        printed = "\n".join(lines[first : last + 1])
        text = (
            "\n".join(lines[at] for at in passage.lines) if passage.stacked else as_columns(printed)
        )
        found = read_text(text, columns, among_results=first - last_result <= 2)
        is_row = _is_one_row(text, found)
        # A row that is only a name and a reading has no words left to read, unless it has a term.
        if not is_row or not (found[0].row.ranges or identify(found[0].row.name)):
            found = with_words(text, found)
        rows = _located(lines, passage, text, found)
        if not is_row:
            report.unread += [
                (first + 1 + text.count("\n", 0, start), " ".join(text[start:end].split()))
                for start, end in unread_spans(text, found)
            ]
            report.section.read(as_columns(lines[first]), holds_rows=bool(rows))
        if len(rows) == 1 and rows[0].line == first + 1 and rows[0].value:
            rows = [_unwrapped(lines, rows[0], spare_above=spare == first - 1)]
        _add_by_sentence(report, text, found, rows)
        if any(row.value or row.ranges for row in rows):
            last_result = last
        else:
            spare = last


def _add_by_sentence(report: Report, text: str, found: Sequence[Found], rows: list[Row]) -> None:
    """Add a passage's rows, following it from visit to visit: "On day 3 she worsened. ..."."""
    starts = [each.start for each in found]
    added = 0
    for stop in re.finditer(r"\.\s+(?=[A-Z\d])", text):
        before = bisect_left(starts, stop.end())
        report.add(rows[added:before])
        report.section.read_sentence(text[stop.end() : stop.end() + _MAX_QUOTED_ROW_CHARS])
        added = before
    report.add(rows[added:])


def _is_one_row(text: str, found: Sequence[Found]) -> bool:
    """Whether the text holds one result and nothing else."""
    if not found or found[0].start != found[-1].start:
        return False
    return not re.search(r"[^\W_]", text[: found[0].start] + text[found[0].end :])


def _located(
    lines: Sequence[str], passage: Passage, text: str, found: Sequence[Found]
) -> list[Row]:
    """Give each row its lines and its quote."""
    first, last = min(passage.lines), max(passage.lines)
    printed = "\n".join(lines[first : last + 1])
    one_row = len({each.start for each in found}) == 1 and len(printed) <= _MAX_QUOTED_ROW_CHARS
    one_row = one_row and bool(found[0].row.value or found[0].row.ranges)
    # A sentence around a result may tell of signs, so it stays out of the quote.
    rest = f"{text[: found[0].start]} {text[found[-1].end :]}" if one_row else ""
    if (one_row and not _tells(rest)) or text != printed:
        return [
            each.row._replace(
                doubt=each.row.doubt or passage.doubt,
                line=first + 1,
                last_line=last + 1,
                quote=printed.strip(),
            )
            for each in found
        ]
    starts = list(accumulate((len(line) + 1 for line in lines[first:last]), initial=0))
    return [
        each.row._replace(
            line=first + bisect_right(starts, each.start),
            last_line=first + bisect_right(starts, each.end - 1),
            quote=text[each.start : each.end],
        )
        for each in found
    ]


def _tells(rest: str) -> bool:
    words = plain_words(rest)
    return len(words) > 3 or bool(SENTENCE_WORDS.intersection(words))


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
            return row._replace(name=name, line=line, last_line=last_line, quote=quote)
    return row


def _is_name_part(line: str) -> bool:
    if not 0 < len(line.split(maxsplit=3)) <= 3 or len(line) > _MAX_QUOTED_ROW_CHARS:
        return False
    return not (identify(line) or specimen_named(line) or read_text(line, among_results=True))
