"""How a value that is printed with no range is judged: by the user's range, or by a typical one."""

from collections.abc import Sequence

from ohmyvet.vet.knowledge.magnitudes import impossibility
from ohmyvet.vet.reading.lab_result import LabResult, ReferenceRange
from ohmyvet.vet.reading.own_ranges import limits_in, ranges_for
from ohmyvet.vet.reading.signalment import Signalment
from ohmyvet.vet.reading.status import NO_RANGE, judge_number
from ohmyvet.vet.reading.typical import far_outside


def judge_unranged(
    result: LabResult, patient: Signalment, ranges: Sequence[ReferenceRange]
) -> LabResult:
    """Return the result with the best status that can be had for it."""
    if not isinstance(result.value, float) or result.range_text:
        return result
    if result.doubt not in (None, NO_RANGE.doubt):
        return result
    if ranges and (own := ranges_for(result, patient.species or patient.other_species, ranges)):
        return _by_own_range(result, result.value, own)
    if result.doubt is None or patient.other_species:
        return result
    if standing := far_outside(result, patient.species, patient.age_years):
        update = {"status": standing.side, "low": standing.low, "high": standing.high}
        return result.model_copy(update={**update, "basis": "typical", "doubt": None})
    return result


def _by_own_range(result: LabResult, value: float, own: Sequence[ReferenceRange]) -> LabResult:
    limits = limits_in(result.unit, own)
    unit = result.unit or own[0].unit
    if limits is None or (not result.comparator and impossibility(result.analyte, value, unit)):
        units = " or ".join(each.unit or "no unit" for each in own)
        doubt = f"your range is in {units}, and this value may not be"
        return result.model_copy(update={"doubt": result.doubt and doubt})
    judged = judge_number(value, result.comparator, limits)
    update: dict[str, object] = {"low": limits.low, "high": limits.high}
    if result.basis == "word":
        # The printed word stands. A range that agrees with it still shows how far out it is.
        return result.model_copy(update=update) if judged.status == result.status else result
    basis = None if judged.doubt else "yours"
    update |= {"status": judged.status, "doubt": judged.doubt, "basis": basis}
    return result.model_copy(update=update)
