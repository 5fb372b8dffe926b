"""Results in delimited tables, read by the headings of their columns."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ohmyvet.labs.analytes import identify
from ohmyvet.labs.rows import SEVERAL_VALUES, Interval, Row, assemble, in_order, is_complete
from ohmyvet.labs.sentences import is_name
from ohmyvet.labs.specimens import specimen_named
from ohmyvet.labs.tokens import DATE, VALUE_KINDS, Token, tokenize
from ohmyvet.labs.vocabulary import FLAGS, MONTHS, plain_words

MAX_LINE_CHARS = 5000

# The first role with a word in a heading is that column's.
_ROLES = {
    role: frozenset(words.split())
    for role, words in {
        "earlier": "previous prior last earlier prev anterior vorwert",
        "other": "date time code id comment comments note notes method owner type critical",
        "flag": "flag flags status abnormal interpretation indicator hl bewertung alerta",
        "unit": "unit units uom unidad unidades unidade einheit unite unites",
        "low": "low lower min minimum lo lln minimo from",
        "high": "high upper max maximum hi uln maximo to",
        "range": "range ranges interval intervals reference ref normal normals ri referencia rango"
        " intervalo referenz referenzbereich normbereich normalwert norm limits usuelles",
        "value": "result results value values current resultado resultados valor ergebnis wert"
        " messwert resultat valeur observed measured reading finding",
        "panel": "panel section category group profile specimen sample department",
        "analyte": "analyte analytes parameter parameters component analito parametro parametre",
        "test": "test tests assay exam exame examen prueba analysis analyse untersuchung item"
        " measurement determinacion marker investigation",
        "name": "name description nombre",
    }.items()
}
_NAMING = ("analyte", "test", "name")
_SPECIES = re.compile(r"canin\w|felin\w|\b(?:dog|cat)s?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    delimiter: str | None
    """None where the columns are only lined up with spaces."""
    headings: tuple[str, ...]
    roles: tuple[str, ...]

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        return tuple(r for r in self.roles if r in ("value", "earlier", "range", "low", "high"))


def split_cells(line: str, delimiter: str) -> list[str]:
    line = re.sub("[\r\n]", " ", line[:MAX_LINE_CHARS])
    if delimiter == "|":
        cells = line.strip().removeprefix("|").removesuffix("|").split("|")
        return [re.sub(r"^(\*\*|__|`)(.*[^*])\1$", r"\2", cell.strip()) for cell in cells]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def read_header(line: str) -> Header | None:
    """The line as the headings of a table of results, if that is what it is."""
    if len(line) > MAX_LINE_CHARS or not _may_be_header(line):
        return None
    for delimiter in ("\t", "|", ";", ",", None):
        if delimiter is None:
            cells = re.split(r" {2,}" if "  " in line.strip() else " ", line.strip())
        elif delimiter in line:
            cells = split_cells(line, delimiter)
        else:
            continue
        if roles := _roles(cells, spaced=delimiter is None):
            return Header(delimiter, tuple(cells), roles)
    return None


def _may_be_header(line: str) -> bool:
    words = _heading_words(line)
    return any(words & _ROLES[role] for role in ("value", "range", "unit", "low"))


def _heading_words(text: str) -> set[str]:
    """`RefLow` is two words."""
    return set(plain_words(re.sub("(?<=[a-z]{2})(?=[A-Z])", " ", text)))


def role_of(heading: str) -> str:
    words = _heading_words(heading)
    if words == {"h", "l"} or words == {"high", "low"}:
        return "flag"
    if len(words) > 6:
        return "unknown"
    role = next((role for role, marks in _ROLES.items() if words & marks), "unknown")
    if role in ("unknown", "value") and re.search(DATE, _in_figures(heading)):
        return "dated"
    return "other" if role == "name" and len(words) > 1 else role


def _roles(cells: Sequence[str], *, spaced: bool) -> tuple[str, ...] | None:
    roles = [role_of(cell) for cell in cells]
    if spaced:
        roles = [r for at, r in enumerate(roles) if r != "range" or roles[at - 1 : at] != [r]]
    if any(re.match(r"[<>]? ?\d", cell) and role_of(cell) != "dated" for cell in cells):
        return None
    naming = next((role for role in _NAMING if role in roles), None)
    measured = "unit" in roles or "range" in roles or {"low", "high"} <= set(roles)
    if not measured and naming in (None, "name"):
        return None
    if naming is None and (roles[0] not in ("unknown", "panel") or identify(cells[0])):
        return None
    roles[roles.index(naming) if naming else 0] = "subject"
    if "range" in roles:
        # Beside a range, Min and Max are the analyser's limits, and LOW and HIGH head a chart.
        roles = ["other" if role in ("low", "high") else role for role in roles]
    terse = all(len(cell.split()) <= 3 and not cell.endswith(".") for cell in cells)
    if not {"value", "dated"} & set(roles) and naming and measured and terse and not spaced:
        # The results may be headed by the patient's name, or by "Day 1" and "Day 3".
        roles = ["value" if r == "unknown" and c else r for r, c in zip(roles, cells, strict=True)]
    roles = _with_latest(roles, cells)
    return tuple(roles) if "value" in roles else None


def _with_latest(roles: Sequence[str], cells: Sequence[str]) -> list[str]:
    """Of columns headed by dates, the latest is the result, if no way of reading dates differs."""
    dates = {at: cells[at] for at, role in enumerate(roles) if role == "dated"}
    if "value" in roles or not dates:
        return ["earlier" if role == "dated" else role for role in roles]
    latest = set()
    for day_first in (True, False):
        days = {at: _day(heading, day_first=day_first) for at, heading in dates.items()}
        if all(month <= 12 for _, month, _ in days.values()):
            latest |= {at for at, day in days.items() if day == max(days.values())}
    current = latest if len(latest) == 1 else dates
    return [
        "value" if at in current else "earlier" if at in dates else r for at, r in enumerate(roles)
    ]


def _in_figures(heading: str) -> str:
    """`3 Apr 2031` or `April 3, 2031` as `2031-4-3`. Any other heading stays as it is."""
    words = plain_words(heading)
    figures = [word for word in words if word.isdigit()]
    months = [at for at, month in enumerate(MONTHS, 1) if {month, month[:3]} & set(words)]
    if len(months) != 1 or len(figures) != 2:
        return heading
    day, year = figures
    return f"20{year[-2:]}-{months[0]}-{day}" if len(day) <= 2 else f"{day}-{months[0]}-{year}"


def _day(heading: str, *, day_first: bool) -> tuple[int, int, int]:
    first, second, third = map(int, re.findall(r"\d+", re.findall(DATE, _in_figures(heading))[0]))
    if first > 31:
        return first, second, third
    return (third, second, first) if day_first else (third, first, second)


def read_cells(header: Header, cells: Sequence[str]) -> list[Row]:
    """The result on one line of a table; none, if the line is not one of its rows."""
    column: dict[str, list[tuple[str, str]]] = {role: [] for role in (*_ROLES, "subject")}
    for role, heading, cell in zip(header.roles, header.headings, cells, strict=False):
        if cell and role in column and (role == "value" or cell not in ("-", "–", "—")):
            column[role].append((heading, cell))
    if not column["subject"] or len(cells) < 2:
        return []
    name, name_unit = split_unit(column["subject"][0][1])
    rows = _rows(name, column, name_unit)
    if not _belongs(rows[0], full=len(cells) == len(header.roles)):
        return []
    doubt = None
    if any(cells[len(header.roles) :]) or re.fullmatch(r"[\d.,]+", rows[0].unit or ""):
        doubt = "the row's cells do not line up with the headings; a comma may need quotes"
    specimen = specimen_named(" ".join(cell for _, cell in column["panel"] + column["test"]))
    return [replace(row, doubt=doubt or row.doubt, specimen=specimen) for row in rows]


def split_unit(heading: str) -> tuple[str, str | None]:
    """`Glucose (mg/dL)` as a name and a unit."""
    last = tokenize(heading)[-1:]
    if not last or last[0].kind != "unit" or last[0].start == 0:
        return heading, None
    return heading if last[0].text == "%" else heading[: last[0].start].strip(" ([,"), last[0].text


def _value_tokens(cell: str) -> list[Token]:
    """A value cell's tokens. A cell that does not begin with a value is one piece of text."""
    tokens = list(tokenize(_ungrouped(cell)))
    head = next((token for token in tokens if token.kind != "flag"), None)
    if head is None:
        return tokens[:1] or [Token("missing", cell, 0, 0)]
    if head.kind in VALUE_KINDS or head.kind == "range":
        words = [at for at, token in enumerate(tokens) if token.kind == "word"]
        if not words or not any(token.kind == "number" for token in tokens[words[0] :]):
            return tokens
    return [Token("word", cell, 0, 0)]


def _ungrouped(cell: str) -> str:
    """Within one cell, `23 400` is one number."""
    return re.sub(r"(?<=\d) (?=\d{3}(?![\d.,]| ?[-–]\s?\d{1,3}\b(?! \d{3})))", "\u202f", cell)


def _rows(name: str, column: dict[str, list[tuple[str, str]]], name_unit: str | None) -> list[Row]:
    printed = [_value_tokens(cell) for _, cell in column["value"]] or [[]]
    head = printed[0][0] if len(printed[0]) == 1 else None
    if head and head.kind in ("word", "flag", "range"):
        rows = [Row(name, head)]
    else:
        rows = assemble(name, [token for tokens in printed for token in tokens])
    if len(rows) == 2:
        return [row if row.unit == "%" else _with_columns(row, column, None) for row in rows]
    row = replace(rows[0], doubt=SEVERAL_VALUES) if len(printed) > 1 else rows[0]
    heading_unit = split_unit(column["value"][0][0])[1] if column["value"] else None
    return [_with_columns(row, column, name_unit or heading_unit)]


def _with_columns(row: Row, column: dict[str, list[tuple[str, str]]], unit: str | None) -> Row:
    """The row with the unit, range and flag that have columns of their own."""
    units = [text for text in (row.unit, *(cell for _, cell in column["unit"]), unit) if text]
    tokens = [Token("unit", text, 0, 0) for text in units]
    ranges = list(row.ranges)
    for heading, cell in column["range"] or _limits(column):
        label = species[0] if (species := _SPECIES.search(heading)) else ""
        parts = tokenize(_ungrouped(cell))
        tokens += [token for token in parts if token.kind == "unit"]
        ranges += _intervals(cell, parts, label)
    measured = in_order(row.name, tokens)
    marks = (mark for _, cell in column["flag"] for mark in (*plain_words(cell), cell[0]))
    flag = row.flag or next((mark for mark in marks if mark in FLAGS), None)
    return replace(
        row, unit=measured.unit, ranges=tuple(ranges), flag=flag, doubt=row.doubt or measured.doubt
    )


def _limits(column: dict[str, list[tuple[str, str]]]) -> list[tuple[str, str]]:
    low, high = (column[role][0][1] if column[role] else "" for role in ("low", "high"))
    if low and high:
        return [("", f"{low} to {high}")]
    limit = low or high
    return [("", ("≥" if low else "≤") + limit if limit[0].isdigit() else limit)] if limit else []


def _intervals(cell: str, tokens: Sequence[Token], label: str) -> list[Interval]:
    if cell == "0":
        return [Interval("0-0", label)]
    # A spreadsheet turns 2-12 into a date. The whole cell is kept, to be reported as unreadable.
    if any(
        token.kind in ("number", "date", "word") and token.text[0].isdigit() for token in tokens
    ):
        return [Interval(cell, label)]
    intervals = []
    for token in tokens:
        if token.kind == "species":
            label = token.text
        elif token.kind in ("range", "bound", "titre", "grade"):
            intervals.append(Interval(token.text, label))
    return intervals


def _belongs(row: Row, *, full: bool) -> bool:
    """Whether this is a row of the table, not a note under it. `full` rows have every cell."""
    legible = row.value is not None and row.value.kind != "word"
    if identify(row.name):
        return full or legible or bool(row.ranges)
    if is_complete(row):
        return True
    if not is_name(row.name):
        return False
    if row.value is None:
        return bool(row.ranges)
    return legible or (full and len(row.value.text.split()) <= 4)
