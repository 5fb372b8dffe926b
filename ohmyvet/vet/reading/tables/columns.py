"""The headings of a table: what each column holds, and which columns make one result."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from ohmyvet.vet.knowledge.analytes import identify
from ohmyvet.vet.knowledge.words import plain_words
from ohmyvet.vet.reading.grammar.dates import CURRENT, EARLIER, VISIT, column_visit
from ohmyvet.vet.reading.grammar.tokens import VALUE_KINDS, tokenize
from ohmyvet.vet.reading.grammar.vocabulary import SENTENCE_WORDS

MAX_LINE_CHARS = 5000

# The first role with a word in a heading is that column's.
ROLES = {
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
_HEADER_WORDS = frozenset[str]().union(
    *(ROLES[role] for role in ("value", "range", "unit", "low", "analyte", "test"))
)
_VALUES = ("value", "earlier", "dated")
_DATE_COLUMN = re.compile(
    r"(?!.*(?:birth|dob|print|report))(?:.*\b(?:date|collected|fecha|datum)\b.*|day|visit|data)",
)
_PATIENT_COLUMN = re.compile(
    r"(?:patient|pet|animal|paciente|dog|cat|case)(?: s)?(?: (?:name|id|no|nr|number))?"
)
_HUMP = re.compile("(?<=[a-z]{2})(?=[A-Z])")
_CELL = re.compile(r"\S+(?: \S+)*")
_WORD = rf"(?i){VISIT.pattern}|\S+"


class Series(NamedTuple):
    """The columns of one result in a row that holds several, such as one for each visit."""

    columns: tuple[int, ...]
    when: str


@dataclass(frozen=True)
class Header:
    delimiter: str | None
    """None where the columns are only lined up with spaces."""
    headings: tuple[str, ...]
    roles: tuple[str, ...]
    starts: tuple[int, ...] = ()
    """Where each heading begins in its line, for columns that are lined up."""

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        roles = ("earlier" if role == "dated" else role for role in self.roles)
        return tuple(role for role in roles if role in (*_VALUES, "range", "low", "high"))

    @cached_property
    def series(self) -> list[Series]:
        """Split the columns by visit or by unit. A role with a column for each is dealt out."""
        values = self._places(*_VALUES)
        visits = [self._visit(at) for at in values]
        if self.roles.count("value") > 1 and len(self._places("range")) != len(values):
            return [Series(tuple(range(len(self.roles))), "")]
        series = []
        for index, (value, when) in enumerate(zip(values, visits, strict=True)):
            columns = [value]
            for role in set(self.roles).difference(_VALUES):
                places = self._places(role)
                if len(places) == len(values):
                    columns.append(places[index])
                elif role != "flag" or self.roles[value] == "value":
                    columns += places
            series.append(Series(tuple(sorted(columns)), when))
        return series

    @property
    def needs_aligning(self) -> bool:
        """Whether a spaced row can be read only by finding the heading over each of its cells."""
        return "dated" in self.roles or (len(self.series) > 1 and "earlier" not in self.roles)

    def _places(self, *roles: str) -> list[int]:
        return [at for at, role in enumerate(self.roles) if role in roles]

    def _visit(self, at: int) -> str:
        if self.roles[at] != "value":
            return column_visit(self.headings[at]) or EARLIER
        return CURRENT if "dated" in self.roles and self.roles.count("value") == 1 else ""


def split_cells(line: str, delimiter: str) -> list[str]:
    line = line[:MAX_LINE_CHARS].replace("\r", " ").replace("\n", " ")
    if delimiter == "|":
        cells = line.strip().removeprefix("|").removesuffix("|").split("|")
        return [re.sub(r"^(\*\*|__|`)(.*[^*])\1$", r"\2", cell.strip()) for cell in cells]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def aligned_cells(header: Header, line: str) -> list[str]:
    """Return a spaced row's cell under each heading, or nothing if they cannot be told."""
    pieces = list(_CELL.finditer(line[:MAX_LINE_CHARS].expandtabs()))
    if len(pieces) == len(header.roles):
        return [piece[0] for piece in pieces]
    numeric = [at for at, role in enumerate(header.roles) if role in (*_VALUES, "range")]
    figures = [it for it in tokenize(line) if it.kind in VALUE_KINDS or it.kind == "range"]
    cells = [""] * len(header.roles)
    if len(figures) == len(numeric) and header.roles[0] == "subject":
        cuts = [*(figure.start for figure in figures), len(line)]
        cells[0] = line[: cuts[0]].strip()
        for at, start, end in zip(numeric, cuts, cuts[1:], strict=False):
            cells[at] = line[start:end].strip()
        return cells
    spans = [(at, at + len(it)) for at, it in zip(header.starts, header.headings, strict=True)]
    for piece in pieces:
        over = [at for at, (a, b) in enumerate(spans) if piece.start() < b and a < piece.end()]
        over = [0] if piece is pieces[0] and over in ([], [0]) else over
        if len(over) != 1 or cells[over[0]]:
            return []
        cells[over[0]] = piece[0]
    return cells


def read_header(line: str) -> Header | None:
    """Read the line as the headings of a table of results, if that is what it is."""
    if len(line) > MAX_LINE_CHARS or not _may_be_header(line):
        return None
    for delimiter in "\t|;,":
        if delimiter in line and (roles := _roles(cells := split_cells(line, delimiter))):
            return Header(delimiter, tuple(cells), roles)
    in_columns = "  " in line.strip()
    pieces = list(re.finditer(_CELL if in_columns else _WORD, line))
    if not in_columns and any(it[0].lower() in SENTENCE_WORDS or identify(it[0]) for it in pieces):
        return None
    headings = [(piece[0], piece.start()) for piece in pieces]
    if role_of(headings[0][0]) in ("dated", "range", "unit") and in_columns:
        headings.insert(0, ("", 0))
    # "Reference Range" is one heading.
    headings = [
        heading
        for heading, before in zip(headings, [("", 0), *headings], strict=False)
        if not role_of(heading[0]) == role_of(before[0]) == "range"
    ]
    names, starts = zip(*headings, strict=True)
    roles = _roles(names, spaced=True)
    return Header(None, names, roles, starts) if roles else None


@lru_cache(maxsize=1024)
def role_of(heading: str) -> str:
    words = _heading_words(heading)
    if words == {"h", "l"} or words == {"high", "low"}:
        return "flag"
    if len(words) > 6:
        return "unknown"
    role = next((role for role, marks in ROLES.items() if words & marks), "unknown")
    if role in ("unknown", "value") and column_visit(heading) and "current" not in words:
        return "dated"
    return "other" if role == "name" and len(words) > 1 else role


def label_role(heading: str) -> str | None:
    """Return `date` or `patient` for a column that says whose a row is, or from when."""
    words = " ".join(plain_words(_HUMP.sub(" ", heading)))
    if _DATE_COLUMN.fullmatch(words):
        return "date"
    return "patient" if _PATIENT_COLUMN.fullmatch(words) else None


def split_unit(heading: str) -> tuple[str, str | None]:
    """Split `Glucose (mg/dL)` into a name and a unit."""
    last = tokenize(heading)[-1:]
    if not last or last[0].kind != "unit":
        return heading, None
    name = heading[: last[0].start].strip(" ([,")
    return heading if last[0].text == "%" or not name else name, last[0].text


def _may_be_header(line: str) -> bool:
    words = _heading_words(line)
    return not words.isdisjoint(_HEADER_WORDS) or (
        (line.count("-") + line.count("/") > 3 or "day" in words) and len(VISIT.findall(line)) > 1
    )


def _heading_words(text: str) -> set[str]:
    """Return its words. `RefLow` is two words."""
    return set(plain_words(_HUMP.sub(" ", text)))


def _roles(cells: Sequence[str], *, spaced: bool = False) -> tuple[str, ...] | None:
    roles = [role_of(cell) for cell in cells]
    if any(re.match(r"[<>]? ?\d", it) and not _heads_values(it) for it in cells):
        return None
    naming = next((role for role in _NAMING if role in roles), None)
    serial = roles.count("dated") > 1 and all(len(cell.split()) <= 4 for cell in cells)
    measured = serial or "unit" in roles or "range" in roles or {"low", "high"} <= set(roles)
    if not measured and (naming in (None, "name") or ("value" not in roles and spaced)):
        return None
    if naming is None and (roles[0] not in ("unknown", "panel") or identify(cells[0])):
        return None
    subjects = [at for at, role in enumerate(roles) if role == naming] or [0]
    for at in subjects if len(subjects) == roles.count("value") else subjects[:1]:
        roles[at] = "subject"
    if "range" in roles:
        # Beside a range, Min and Max are the analyser's limits, and LOW and HIGH head a chart.
        roles = ["other" if role in ("low", "high") else role for role in roles]
    terse = all(len(cell.split()) <= 3 and not cell.endswith(".") for cell in cells)
    if not {"value", "dated"} & set(roles) and measured and terse:
        # The results may be headed by their unit, or by the patient's name.
        roles = [
            "value"
            if role == "unknown" and (_heads_values(it) or (it and naming and not spaced))
            else role
            for role, it in zip(roles, cells, strict=True)
        ]
    if not {"value", "dated"} & set(roles):
        return None
    return tuple(
        (label_role(cell) or role) if role in ("unknown", "other") else role
        for role, cell in zip(roles, cells, strict=True)
    )


def _heads_values(heading: str) -> bool:
    """Whether a heading is a visit's or nothing but a unit, as those over values may be."""
    return role_of(heading) == "dated" or [it.kind for it in tokenize(heading)] == ["unit"]
