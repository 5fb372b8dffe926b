"""The results in a laboratory report, each judged against its printed range."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, cast

from ohmyvet.messages.documents import Document
from ohmyvet.vet.knowledge.analytes import CELL_COUNTS, identify, is_tested_by_presence
from ohmyvet.vet.knowledge.magnitudes import impossibility, size_doubt
from ohmyvet.vet.knowledge.terms import Species
from ohmyvet.vet.knowledge.units import standard_unit
from ohmyvet.vet.knowledge.wording import term_named
from ohmyvet.vet.reading.grammar.dates import EARLIER
from ohmyvet.vet.reading.grammar.numerals import decimal_mark, numerals, row_mark
from ohmyvet.vet.reading.grammar.rows import Row, Verdict
from ohmyvet.vet.reading.grammar.tokens import split_comparator
from ohmyvet.vet.reading.grammar.vocabulary import FLAGS, grade_of
from ohmyvet.vet.reading.lab_result import Basis, Comparator, LabResult, Status, Unread
from ohmyvet.vet.reading.patient import species_named
from ohmyvet.vet.reading.recognised import doubting_recognition
from ohmyvet.vet.reading.signalment import Signalment
from ohmyvet.vet.reading.specimens import analyte_of
from ohmyvet.vet.reading.status import (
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
from ohmyvet.vet.reading.structured import read_export
from ohmyvet.vet.reading.text.headings import file_date
from ohmyvet.vet.reading.text.report import read_report
from ohmyvet.vet.reading.typical import could_be

LOST_MARKS = "the report's values seem to have lost their decimal marks"

_IMPOSSIBLE_VALUES_THAT_SHOW_LOST_MARKS = 3
_NEVER_IN_HEALTH = ("urine_glucose", "urine_ketones", "spherocytes", "agglutination")
_NEVER_ABSENT = ("platelets", "platelet_estimate", "neutrophils")
# The percentages that a differential's range reaches, and a count in thousands does not.
_SHARE_LIMITS = {"neutrophils": 40, "lymphocytes": 20}


class Reading(NamedTuple):
    results: list[LabResult]
    """Those of every visit and patient."""
    unread: list[Unread]


def read_results(document: Document, patient: Signalment) -> Reading:
    """Read one document. Of ranges that are printed for several species, take the patient's."""
    export = read_export(document.text)
    report = read_report(export.prose.split("\n") if export else document.lines)
    rows = [*export.rows, *report.rows] if export else report.rows
    undated = rows and all(row.when in ("", EARLIER) for row in rows)
    if undated and (when := file_date(document.name, () if export else document.lines)):
        rows = [row._replace(when=row.when or when) for row in rows]
    mark = decimal_mark(numerals(chain.from_iterable(map(_figures, rows))))
    judged = [_result(_with_one_range(row, patient), mark, document.name) for row in rows]
    judged = doubting_recognition(document, rows, _doubting_lost_marks(rows, judged))
    worded = map(_with_verdict, rows, judged)
    unread = sorted({*report.unread, *(export.unread if export else ())})
    return Reading(
        [result for result in worded if result],
        [Unread(file=document.name, line=line, text=text) for line, text in unread],
    )


def _with_verdict(row: Row, result: LabResult) -> LabResult | None:
    """Apply what the words say, where no range or flag has. A finding of no test is dropped."""
    term = term_named(row.name) if isinstance(result.value, float) else None
    verdict = row.verdict or (term and Verdict(cast("Status", term.word)))
    if verdict is None:
        return result
    fits = result.analyte and (not verdict.of_presence or is_tested_by_presence(result.analyte))
    if row.value is None and not row.ranges:
        if not fits:
            return None
        if row.doubt:
            return result.doubted(row.doubt)
    elif result.doubt != NO_RANGE.doubt:
        agrees = result.status == verdict.status and verdict.certain
        return result.model_copy(update={"degree": verdict.degree}) if agrees else result
    elif not fits or not (verdict.certain or could_be(result, verdict.status)):
        return result
    update = {"status": verdict.status, "degree": verdict.degree, "basis": "word", "doubt": None}
    return result.model_copy(update=update)


def _figures(row: Row) -> list[str]:
    value = row.value.text if row.value and row.value.kind in ("number", "bound") else ""
    return [value, *[interval.text for interval in row.ranges]]


def _with_one_range(row: Row, patient: Signalment) -> Row:
    if not row.ranges or (len(row.ranges) == 1 and not row.ranges[0].label):
        return row
    ranges, species = dict.fromkeys(row.ranges), patient.species
    fitting = [each for each in ranges if not species or _species_of(each.label) in (None, species)]
    if len(fitting) == 1:
        return row._replace(ranges=tuple(fitting))
    if fitting:
        doubt = "several ranges are printed, and nothing says which is this patient's"
    else:
        doubt = f"no range is printed for a {species}"
    return row._replace(ranges=(), doubt=row.doubt or doubt)


def _species_of(label: str) -> Species | None:
    return species_named(re.sub("(?i)(?<=[gto])s$", "", label))


def _result(row: Row, report_mark: str | None, file: str) -> LabResult:
    named = identify(row.name)
    unit = standard_unit(row.unit, counted=named in CELL_COUNTS) if row.unit else None
    if unit is None and ("%" in row.name or any("%" in each.text for each in row.ranges)):
        unit = "%"
    mark = row_mark(numerals(_figures(row)), report_mark, named, unit)
    limits = read_limits(row.ranges[0].text, mark) if row.ranges else Limits()
    comparator, value = _value(row, mark)
    if named == "urine_specific_gravity":
        value, limits = _as_gravity(value, limits)
    analyte = _analyte(row, unit, limits or Limits())
    flag = FLAGS.get((row.flag or "").lower())
    judged = _judge(row, analyte, value, comparator, unit, limits)
    if judged == NO_RANGE and flag:
        judged = Judgement(flag)
    basis: Basis = "printed" if row.ranges else "word"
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
        basis=None if judged.doubt else basis,
        date=row.when or None,
        patient=row.patient or None,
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
    text = row.value.text
    comparator, rest = (None, text) if text[:1].isdigit() else split_comparator(text)
    return comparator, magnitude(rest, mark)


def _as_gravity(value: float | None, limits: Limits | None) -> tuple[float | None, Limits | None]:
    """Some laboratories print a specific gravity of 1.025 as 1025."""

    def scaled(number: float | None) -> float | None:
        return number / 1000 if number is not None and 1000 <= number < 1200 else number

    return scaled(value), limits and limits._replace(
        low=scaled(limits.low), high=scaled(limits.high)
    )


def _analyte(row: Row, unit: str | None, limits: Limits) -> str | None:
    if row.analyte:
        return row.analyte
    kind = row.value.kind if row.value else None
    worded = kind == "grade" and not re.search("(?i)^wnl|normal", _printed(row) or "")
    graded = worded or kind == "range" or limits.grade is not None
    # Only in urine is glucose or protein said to be absent.
    graded |= kind is None and row.verdict == Verdict("normal", of_presence=True)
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
        judged = _judge_text(row.name, kind, text, limits)
        if analyte in _NEVER_ABSENT and text.lower() in ("absent", "none", "nil", "none seen"):
            return Judgement("low")
        unexpected = analyte in _NEVER_IN_HEALTH and (grade_of(text) or 0) >= 1
        return Judgement("abnormal") if unexpected and judged == NO_RANGE else judged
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
        if isinstance(result.value, float) and result.status == "unknown" and result.date != EARLIER
    )
    if impossible < _IMPOSSIBLE_VALUES_THAT_SHOW_LOST_MARKS:
        return results
    if any(re.search(r"[.,]\d", _printed(row) or "") for row in rows if row.when != EARLIER):
        return results
    return [
        result.doubted(LOST_MARKS, _printed(row))
        if isinstance(result.value, float) and re.search("[.,]", result.range_text or ".")
        else result
        for row, result in zip(rows, results, strict=True)
    ]
