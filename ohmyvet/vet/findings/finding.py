"""What each result says: its direction, and how far out of range it is."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from ohmyvet.vet.knowledge.analytes import CELL_COUNTS, analytes, identify
from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.knowledge.terms import Direction, terms
from ohmyvet.vet.knowledge.wording import term_named
from ohmyvet.vet.reading.lab_result import LabResult
from ohmyvet.vet.reading.record import Record
from ohmyvet.vet.reading.text.context import NOT_THE_PATIENTS
from ohmyvet.vet.reading.typical import far_outside

if TYPE_CHECKING:
    from ohmyvet.vet.knowledge.conditions import Expected

CONCENTRATED_URINE = 1.030

_POSITIVE = lazy_pattern(r"pos|detected|present|moderate|many|marked|large|[2-4] ?\+|\+\+", re.I)
_NEGATIVE = lazy_pattern(r"neg|no\b|not\b|none|absent|undetected|adequate", re.I)
_DECREASED = lazy_pattern(r"decreased|reduced|low", re.I)
_ABNORMAL = ("low", "high", "abnormal")
_TESTED_BY_PRESENCE = ("urine", "serology", "hematology", "smear")
_ONLY_EVER_HIGH = ("pt", "aptt", "alt", "ast", "alp", "ggt", "pancreatic_lipase", "bile_acids")
_EXTENTS = {"mild": 0.2, None: 0.5, "moderate": 0.5, "marked": 1}


class Finding(NamedTuple):
    result: LabResult
    analyte: str
    """The table's key, shared by a count and its percentage; else the printed name."""
    direction: Direction | None
    """None where the result could not be judged."""
    extent: float = 0
    """0 at the printed limit, 1 where the result becomes marked."""
    outranked: bool = False
    """A percentage whose absolute count is in the record too."""
    provable: bool = True
    """False where a typical range says that it is abnormal, or marked. It then blocks nothing."""

    @property
    def abnormal(self) -> bool:
        """On any basis, a typical range included."""
        return self.result.status in _ABNORMAL and not self.outranked

    @property
    def marked(self) -> bool:
        return self.abnormal and self.extent >= 1

    def shows(self, expected: "Expected") -> bool:
        return (
            self.analyte in expected.analytes
            and self.direction == expected.direction
            and not self.outranked
            and (self.marked or not expected.marked)
        )

    def without_typical_range(self) -> "Finding":
        """Return the finding as the record alone gives it."""
        if self.provable:
            return self
        if self.result.basis != "typical":
            return self._replace(extent=_EXTENTS[None])
        update = {"status": "unknown", "low": None, "high": None}
        return self._replace(result=self.result.model_copy(update=update), direction=None, extent=0)

    @property
    def family(self) -> str:
        return terms().family(self.analyte)

    @property
    def reading(self) -> str:
        """Such as "Potassium 7.1 mEq/L". A urine row's own name leans on its heading."""
        result = self.result
        value = f"{result.value:.10g}" if isinstance(result.value, float) else result.value
        if result.in_words:
            is_term = term_named(result.name) or not identify(result.name)
            return result.name if is_term else f"{result.name} ({result.status})"
        is_urine = self.analyte.startswith("urine_")
        name = analytes()[self.analyte].name if is_urine else result.name
        parts = (name, f"{result.comparator or ''}{value or ''}", result.unit)
        return " ".join(part for part in parts if part)

    def stated(self, degree: str = "") -> str:
        """Say what the record says, as in "Potassium 7.1 mEq/L is high (reference 3.7-5.5)"."""
        result = self.result
        if result.in_words:
            return f'the record says "{" ".join(result.quote.split())}"'
        is_graded = isinstance(result.value, str) and self.direction != "normal"
        state = "abnormal" if is_graded else f"{degree} {self.direction}".lstrip()
        reference = f" (reference {self.limits})" if self.limits else ""
        return f"{self.reading} is {state}{reference}"

    @property
    def limits(self) -> str:
        """Such as "3.7-5.5", or nothing."""
        low, high = self.result.low, self.result.high
        if low is None:
            return "" if high is None else f"up to {high:.10g}"
        return f"from {low:.10g}" if high is None else f"{low:.10g}-{high:.10g}"


def read_findings(record: Record) -> list[Finding]:
    return _findings(record, record.results)


def looked_for(record: Record) -> list[Finding]:
    """List the results that any list must deal with, or `builtin:ranges` objects."""
    outside = (each for each in record.results if each.status in _ABNORMAL)
    return worst_of_each(
        each for each in _findings(record, outside) if each.marked and each.provable
    )


def worst_of_each(findings: Iterable[Finding]) -> list[Finding]:
    """Keep the worst result of each family in each direction, worst first."""
    worst: dict[object, Finding] = {}
    for finding in worst_first(findings):
        worst.setdefault((finding.family, finding.direction), finding)
    return list(worst.values())


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.extent)


def _findings(record: Record, results: Iterable[LabResult]) -> list[Finding]:
    counted = {each.analyte for each in record.results if each.status != "unknown" and each.value}
    return [_finding(record, result, counted) for result in results]


def _finding(record: Record, result: LabResult, counted: set[str | None]) -> Finding:
    key = result.analyte or f"printed as {result.name}"
    count = key.removesuffix("_percent")
    is_percentage = key != count
    # A cell's share moves with its count, but a protein's share says little of its concentration.
    analyte = count if count in CELL_COUNTS else key
    direction = _direction(result)
    extent = _extent(result, "default" if is_percentage else analyte)
    if direction == "high" and analyte in terms().marked_if_positive:
        extent = max(extent, float(bool(_POSITIVE.match(str(result.value)))))
    provable = result.basis != "typical"
    if (
        result.basis == "word"
        and isinstance(result.value, float)
        and extent < 1
        and not (result.low or result.high or record.other_species)
    ):
        typical = far_outside(result, record.species, record.age_years)
        if typical and typical.side == result.status and typical.extent > extent:
            extent, provable = typical.extent, typical.extent < 1
    return Finding(result, analyte, direction, extent, is_percentage and count in counted, provable)


def _direction(result: LabResult) -> Direction | None:
    if result.doubt in NOT_THE_PATIENTS:
        return None
    # Printed ranges for gravity span most of what is possible, so they say little.
    if result.analyte == "urine_specific_gravity" and isinstance(result.value, float):
        if 1 <= result.value < CONCENTRATED_URINE:
            return "low"
        if CONCENTRATED_URINE <= result.value < 1.1:
            return "high" if result.status == "high" else "normal"
    if result.status in ("low", "normal", "high"):
        return result.status
    if result.status == "abnormal" and result.analyte in _ONLY_EVER_HIGH:
        return "high"
    return _worded_direction(result, result.value) if isinstance(result.value, str) else None


def _worded_direction(result: LabResult, value: str) -> Direction | None:
    if _DECREASED.match(value):
        return "low"
    if result.status == "abnormal":
        return "high"
    if result.analyte and analytes()[result.analyte].group in _TESTED_BY_PRESENCE:
        return "normal" if _NEGATIVE.match(value) else "high" if _POSITIVE.match(value) else None
    return None


def _extent(result: LabResult, analyte: str) -> float:
    """Measure how far out a result is. Without a value and a limit above zero, words decide."""
    if result.status in ("normal", "unknown"):
        return 0
    limit = result.low if result.status == "low" else result.high
    if not isinstance(result.value, float) or result.status == "abnormal" or not limit or limit < 0:
        return _EXTENTS[result.degree]
    return terms().extent(analyte, result.value, limit)
