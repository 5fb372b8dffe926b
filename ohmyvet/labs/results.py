"""The results in a laboratory report, each judged against its printed range."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ohmyvet.labs.analytes import CELL_COUNTS, identify
from ohmyvet.labs.layouts import read_rows
from ohmyvet.labs.magnitudes import impossibility, size_doubt
from ohmyvet.labs.numerals import decimal_mark, numerals, row_mark
from ohmyvet.labs.patient import species_named, statements
from ohmyvet.labs.rows import Row
from ohmyvet.labs.specimens import analyte_of
from ohmyvet.labs.status import (
    NO_RANGE,
    Judgement,
    Limits,
    judge_band,
    judge_number,
    judge_word,
    magnitude,
    read_limits,
    unknown,
)
from ohmyvet.labs.tokens import split_comparator
from ohmyvet.labs.units import standard_unit
from ohmyvet.labs.vocabulary import FLAGS
from ohmyvet.messages.documents import Document
from ohmyvet.messages.labs import Comparator, LabResult, Species

LOST_MARKS = "the report's values seem to have lost their decimal marks"

_IMPOSSIBLE_VALUES_THAT_SHOW_LOST_MARKS = 3
# The percentages that a differential's range reaches, and a count in thousands does not.
_SHARE_LIMITS = {"neutrophils": 40, "lymphocytes": 20}


def read_results(document: Document, species: Species | None = None) -> list[LabResult]:
    """`species` chooses among ranges printed for several; by default the document's own does."""
    rows = read_rows(document.lines)
    if species is None and any(interval.label for row in rows for interval in row.ranges):
        stated = {each.species for each in statements(document.text)} - {None}
        species = stated.pop() if len(stated) == 1 else None
    mark = decimal_mark(numeral for row in rows for numeral in _numerals(row))
    results = [_result(_with_one_range(row, species), mark, document.name) for row in rows]
    return _doubting_lost_marks(rows, results)


def _numerals(row: Row) -> list[str]:
    value = row.value.text if row.value and row.value.kind in ("number", "bound") else ""
    return numerals([value, *(interval.text for interval in row.ranges)])


def _with_one_range(row: Row, species: Species | None) -> Row:
    ranges = dict.fromkeys(row.ranges)
    fitting = [each for each in ranges if not species or _species_of(each.label) in (None, species)]
    if len(fitting) == 1 or not ranges:
        return replace(row, ranges=tuple(fitting))
    if fitting:
        doubt = "several ranges are printed, and nothing says which is this patient's"
    else:
        doubt = f"no range is printed for a {species}"
    return replace(row, ranges=(), doubt=row.doubt or doubt)


def _species_of(label: str) -> Species | None:
    return species_named(re.sub("(?i)(?<=[gto])s$", "", label))


def _result(row: Row, report_mark: str | None, file: str) -> LabResult:
    named = identify(row.name)
    unit = standard_unit(row.unit, counted=named in CELL_COUNTS) if row.unit else None
    if unit is None and ("%" in row.name or any("%" in each.text for each in row.ranges)):
        unit = "%"
    mark = row_mark(_numerals(row), report_mark, named, unit)
    limits = read_limits(row.ranges[0].text, mark) if row.ranges else Limits()
    comparator, value = _value(row, mark)
    if named == "urine_specific_gravity":
        value, limits = _as_gravity(value, limits)
    analyte = _analyte(row, unit, limits or Limits())
    flag = FLAGS.get((row.flag or "").lower())
    judged = _judge(row, analyte, value, comparator, unit, limits)
    if judged == NO_RANGE and flag:
        judged = Judgement(flag)
    if flag == "abnormal" and report_mark == "," and "(A)" in row.quote and judged.status != "low":
        flag = "high"  # Portuguese: alto.
    numeric = value is not None and not row.doubt and row.value and row.value.kind != "titre"
    return LabResult(
        name=row.name,
        analyte=analyte,
        value=value if numeric else _printed(row),
        comparator=comparator if numeric else None,
        unit=unit or None,
        low=limits.low if limits else None,
        high=limits.high if limits else None,
        range_text=row.ranges[0].text if row.ranges else None,
        flag=flag,
        status=judged.status,
        doubt=judged.doubt,
        file=file,
        line=row.line,
        last_line=row.last_line,
        quote=row.quote,
    )


def _printed(row: Row) -> str | None:
    return row.value.text if row.value and row.value.kind != "missing" else None


def _value(row: Row, mark: str | None) -> tuple[Comparator | None, float | None]:
    if row.value is None or row.value.kind not in ("number", "bound", "titre"):
        return None, None
    comparator, rest = split_comparator(row.value.text)
    return comparator, magnitude(rest, mark)


def _as_gravity(value: float | None, limits: Limits | None) -> tuple[float | None, Limits | None]:
    """Some laboratories print a specific gravity of 1.025 as 1025."""

    def scaled(number: float | None) -> float | None:
        return number / 1000 if number is not None and 1000 <= number < 1200 else number

    return scaled(value), limits and replace(
        limits, low=scaled(limits.low), high=scaled(limits.high)
    )


def _analyte(row: Row, unit: str | None, limits: Limits) -> str | None:
    kind = row.value.kind if row.value else None
    worded = kind == "grade" and not re.search("(?i)^wnl|normal", _printed(row) or "")
    graded = worded or kind == "range" or limits.grade is not None
    key = analyte_of(row.name, row.specimen, unit, limits.low, limits.high, graded=graded)
    if unit is None and key in _SHARE_LIMITS and _SHARE_LIMITS[key] <= (limits.high or 0) <= 100:
        return f"{key}_percent"
    return key


def _judge(
    row: Row,
    analyte: str | None,
    value: float | None,
    comparator: str | None,
    unit: str | None,
    limits: Limits | None,
) -> Judgement:
    if row.value is None:
        return unknown("no result is printed")
    kind, text = row.value.kind, row.value.text
    if kind == "missing":
        return unknown(f"no result is printed, only '{text}'")
    if row.doubt:
        return unknown(row.doubt)
    if kind in ("number", "bound", "titre") and value is None:
        return unknown(f"it is unclear which mark in '{text}' is the decimal mark")
    if limits is None:
        return unknown(f"the range '{row.ranges[0].text}' cannot be read")
    if value is None:
        return _judge_text(row.name, kind, text, limits)
    judged = judge_number(value, comparator, limits)
    if judged.status == "normal" or comparator or kind == "titre":
        return judged
    doubt = size_doubt(analyte, value, unit, limits.high)
    return unknown(doubt) if doubt else judged


def _judge_text(name: str, kind: str, text: str, limits: Limits) -> Judgement:
    if kind == "flag":
        return Judgement(FLAGS[text.lower()]) if text.lower() in FLAGS else NO_RANGE
    if kind == "range":
        return judge_band(text, limits)
    if re.search(r"(?i)\bDEA\b|blood (?:type|group)", name):
        return unknown("a blood type is neither normal nor abnormal")
    if kind == "word":
        return unknown(f"'{text}' is neither a number nor a grade")
    return judge_word(text, limits)


def _doubting_lost_marks(rows: Sequence[Row], results: list[LabResult]) -> list[LabResult]:
    """Once `28,2` has become `282` in several rows, a plausible `17` may have been `1,7`."""
    impossible = sum(
        impossibility(result.analyte, result.value, result.unit) is not None
        for result in results
        if isinstance(result.value, float) and result.status == "unknown"
    )
    marked = any(re.search(r"[.,]\d", _printed(row) or "") for row in rows)
    if marked or impossible < _IMPOSSIBLE_VALUES_THAT_SHOW_LOST_MARKS:
        return results
    return [
        result.model_copy(
            update={
                "value": _printed(row),
                "comparator": None,
                "status": "unknown",
                "doubt": LOST_MARKS,
            }
        )
        if isinstance(result.value, float) and re.search("[.,]", result.range_text or ".")
        else result
        for row, result in zip(rows, results, strict=True)
    ]
