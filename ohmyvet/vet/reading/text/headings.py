"""What a report's headings say of the rows under them: the specimen, the visit and the patient."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ohmyvet.vet.knowledge.analytes import analytes, identify
from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.reading.grammar.dates import CALENDAR, VISIT, column_visit
from ohmyvet.vet.reading.grammar.rows import Row
from ohmyvet.vet.reading.patient import describes_animal
from ohmyvet.vet.reading.specimens import specimen_named

_MAX_HEADING_WORDS = 8
_MAX_HEADING_CHARS = 300
_OTHER_DATE = r"birth|born|dob|print|due|next|last|previous|prior|vacc|expir|spay|neuter|adopt"
_SAMPLED = lazy_pattern(
    r"\b(?:collect\w*|sampled?|drawn|taken|run|visit|results?|labs|blood ?work|panel|exam\w*"
    r"|re-?check|service|date|fecha|data|datum)\b(?: (?:date|on|of|from|time)\b|/time){0,2}"
    rf"[\s:=,;|*(\"-]{{1,12}}+({CALENDAR})",
    re.IGNORECASE,
)
_VISIT_WORDS = (
    r"\W*(?:\w+ ){0,2}(?:visit|re-?check|follow|panel|profile|chem|cbc|ha?emat|blood|lab)"
)
# Every form of a calendar date has a year of at least two digits.
_TWO_DIGITS = lazy_pattern(r"\d\d")
_MAY_HOLD_A_DATE = lazy_pattern(r"20\d\d|\d([-/.])\w{1,3}\1\d")
_REPORTED = lazy_pattern(r"report|receiv|final|issued", re.IGNORECASE)
_OPENING = lazy_pattern(
    r"\W{0,6}+(?:(?:on|by|at)(?: the)? (?=\w*\W?\d|next|follow))?", re.IGNORECASE
)
_PATIENT_FIELD = r"\b(?:patient|pet|animal|paciente)(?:'s)?"
_NAME = lazy_pattern(
    rf"(?i:{_PATIENT_FIELD}(?: name)?)\**(?:[:=]|[,;\t|](?=[^,;\t|]+[,;\t|]*$))[ \t*\"]*+"
    r"((?:[A-ZÀ-Þ][\w'-]*+(?: (?![ ]))?(?![:\w]*:)){1,3})"
    r"|^\W{0,5}((?i:case|patient|dog|cat) #?(?:\d\d?|[A-Z]))(?:[:.] |\W*$)"
)
_NUMBER = lazy_pattern(
    rf"{_PATIENT_FIELD} ?(?:id|no|number|#)\.?[:= \t]{{1,20}}([\w-]*\d[\w-]*)", re.IGNORECASE
)


@dataclass
class Section:
    """The state of one pass down a report."""

    specimen: str | None = None
    when: str = ""
    name: str = ""
    number: str = ""
    awaits_rows: bool = False
    """A collection date has been given, and no row has followed it yet."""

    def read(self, line: str, *, holds_rows: bool = False) -> None:
        """Take in what a line says of the rows from there on."""
        line = line[:_MAX_HEADING_CHARS].strip()
        short = len(line.split()) <= _MAX_HEADING_WORDS
        if short and not holds_rows and not line.endswith("."):
            self.specimen = specimen_named(line) or self.specimen
        if (named := _NAME.search(line)) and not describes_animal(named[1] or ""):
            self._begin_patient("name", (named[1] or named[2]).strip())
        if numbered := _NUMBER.search(line):
            self._begin_patient("number", numbered[1])
        if not holds_rows and (sampled := sampling_dates(line)):
            self.when, self.awaits_rows = sampled[0], True
        else:
            self.read_sentence(line, terse=short and not holds_rows)

    def read_sentence(self, sentence: str, *, terse: bool = False) -> None:
        """Begin a visit, if the sentence opens with one."""
        if not self.awaits_rows:
            self.when = _opening_visit(sentence, terse=terse) or self.when

    def place(self, row: Row) -> Row:
        """Fill in what the row does not say for itself."""
        if self.specimen == "urine" and _only_in_blood(row):
            self.specimen = None
        self.awaits_rows &= row.value is None
        patient = f"{self.name} {self.number}".strip()
        if not (self.specimen or self.when or patient):
            return row
        return row._replace(
            specimen=row.specimen or self.specimen,
            when=row.when or self.when,
            patient=row.patient or patient,
        )

    def _begin_patient(self, field: str, label: str) -> None:
        if getattr(self, field) not in ("", label) and not self.awaits_rows:
            self.specimen, self.when = None, ""
        setattr(self, field, label)


def sampling_dates(line: str, *, reported: bool = False) -> list[str]:
    """List the dates that a line labels as the sample's. `reported` takes the report's too."""
    if not _TWO_DIGITS.search(line):
        return []
    labelled = [
        found[1]
        for found in _SAMPLED.finditer(line)
        if not re.search(_OTHER_DATE, label := _label(line, found), re.IGNORECASE)
        and (reported or not _REPORTED.search(label))
    ]
    if reported and _REPORTED.search(line):
        labelled += re.findall(rf"(?i)(?:reported|received|issued)\W{{1,4}}({CALENDAR})", line)
    return labelled


def file_date(name: str, lines: Sequence[str]) -> str:
    """Return the date of a file that has none above its rows: from its foot, or from its name."""
    dated = [line[:_MAX_HEADING_CHARS] for line in lines if _MAY_HOLD_A_DATE.search(line)]
    for reported in (False, True):
        if dates := [day for line in dated for day in sampling_dates(line, reported=reported)]:
            return dates[0] if reported or len(set(dates)) == 1 else ""
    found = re.search(r"(?<!\d)(20\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-3]\d)(?!\d)", name)
    return "-".join(found.groups()) if found else ""


def _label(line: str, found: re.Match[str]) -> str:
    """Return a date's label, with the word before it."""
    before = re.search(r"\w+ $", line[max(0, found.start() - 16) : found.start()])
    return (before[0] if before else "") + line[found.start() : found.start(1)]


def _opening_visit(line: str, *, terse: bool) -> str:
    opening = _OPENING.match(line)
    found = VISIT.match(line, opening.end() if opening else 0)
    if found and found.lastgroup in ("calendar", "course", "start", "discharge", "recheck"):
        return found[0]
    # "Six months ago she was well" speaks for its own sentence alone.
    if not terse or line.endswith("."):
        return ""
    if re.search(CALENDAR, line, re.IGNORECASE) and re.match(_VISIT_WORDS, line, re.IGNORECASE):
        return "" if re.search(_OTHER_DATE, line, re.IGNORECASE) else column_visit(line)
    if found and (line.endswith(":") or len(line[found.end() :].split()) <= 3):
        return column_visit(line)
    return "" if VISIT.search(line) else column_visit(line)


def _only_in_blood(row: Row) -> bool:
    """Urine has no such analyte, or no lower limit for it."""
    key = identify(row.name, urine=True)
    if key in ("urine_glucose", "urine_protein"):
        return any(re.match(r"[1-9][\d.,]* ?[-–]", each.text) for each in row.ranges)
    return key is not None and analytes()[key].group != "urine"
