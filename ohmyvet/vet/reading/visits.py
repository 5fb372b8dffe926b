"""Which results are current, and which belong to earlier visits."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from ohmyvet.vet.reading.grammar.dates import CURRENT, RECENT_DAYS, Moment, moment
from ohmyvet.vet.reading.lab_result import LabResult
from ohmyvet.vet.reading.text.worded import SUSPECTED

SAME_ILLNESS_DAYS = 14
"""A result that was not repeated stays current for this long before the latest visit."""

_STEADY = 0.05
# These stay so near one figure that a change of a twentieth is a large one.
_STEADY_BY_ANALYTE = {"urine_specific_gravity": 0.003, "ph": 0.005, "sodium": 0.015}
UNORDERED = "the record has another value for it, and it is unclear which is the later"


class Visits(NamedTuple):
    current: list[LabResult]
    earlier: list[LabResult]
    """Oldest first."""
    cautions: list[str]


class Trend(NamedTuple):
    """One test's results, oldest first, and which way the last step went."""

    results: list[LabResult]
    way: str


def split_visits(results: Sequence[LabResult]) -> Visits:
    """Split results by time. Dates such as `01/02/2031` are read both ways, and never guessed."""
    visits = _by_date(results) if any(it.date for it in results) else Visits([*results], [], [])
    if not any(map(_is_word, visits.current)):
        return visits
    # A value says more than a word. A word that it contradicts tells of another time.
    valued = {
        same_test(it): it.status
        for it in visits.current
        if it.value is not None and it.basis in ("printed", "word", "yours")
    }
    strongest = {
        (same_test(it), it.status): it
        for it in sorted(visits.current, key=lambda it: it.degree != "marked")[::-1]
        if _is_word(it)
    }
    current = []
    for result in visits.current:
        status = valued.get(same_test(result))
        if not _is_word(result):
            current.append(result)
        elif status == "normal" and result.status in ("low", "high"):
            visits.earlier.append(result)
        elif status is None and strongest[same_test(result), result.status] is result:
            current.append(result)
    return visits._replace(current=current)


def _is_word(result: LabResult) -> bool:
    return result.in_words or (result.value is None and result.doubt == SUSPECTED)


def _by_date(results: Sequence[LabResult]) -> Visits:
    readings = [_moments(results, day_first=day_first) for day_first in (True, False)]
    by_day, by_month = (_current(results, moments) for moments in readings)
    dated = [
        result.model_copy(update={"date": _shown(result.date, one, other)})
        for result, one, other in zip(results, *readings, strict=True)
    ]
    kept = sorted(by_day | by_month)
    gone = sorted(set(range(len(results))).difference(kept), key=lambda at: readings[0][at][:2])
    current = _doubting_rivals([dated[at] for at in kept])
    cautions = []
    if by_day != by_month:
        dates = " and ".join(dict.fromkeys(str(dated[at].date) for at in sorted(by_day ^ by_month)))
        cautions.append(
            f"The dates {dates} can be read in more than one order, so it is unclear which "
            "results are current. Write dates as 2031-04-23."
        )
    elif any(result.doubt == UNORDERED for result in current):
        cautions.append("Some results differ, and their visits cannot be put in order. Date each.")
    if old := [dated[at].date for at in kept if readings[0][at].day < -SAME_ILLNESS_DAYS]:
        cautions.append(f'The latest results are not from this visit: the record says "{old[0]}".')
    return Visits(current, [dated[at] for at in gone], cautions)


def same_test(result: LabResult) -> str:
    """Return a key that is equal for results of one test."""
    return result.analyte or result.name.casefold()


def trends(earlier: Sequence[LabResult], current: Sequence[LabResult]) -> list[Trend]:
    """Follow each test that has earlier results up to its current one."""
    series: dict[str, list[LabResult]] = {same_test(result): [] for result in earlier}
    for result in (*earlier, *current):
        series.get(same_test(result), []).append(result)
    repeated = set(map(same_test, current))
    return [
        Trend(results, _way(*results[-2:]) if key in repeated else "not repeated since")
        for key, results in series.items()
    ]


def _way(before: LabResult, now: LabResult) -> str:
    if not (isinstance(before.value, float) and isinstance(now.value, float)):
        return ""
    if before.unit != now.unit or before.comparator or now.comparator:
        return ""
    tolerance = _STEADY_BY_ANALYTE.get(now.analyte or "", _STEADY)
    if math.isclose(before.value, now.value, rel_tol=tolerance):
        return "steady"
    return "rising" if now.value > before.value else "falling"


def _moments(results: Sequence[LabResult], *, day_first: bool) -> list[Moment]:
    """Place each result. One date such as `23/04/2031` settles the order for its whole file."""
    settled = {
        each.file: not day_first
        for each in results
        if not moment(each.date or "", day_first=day_first)
        and moment(each.date or "", day_first=not day_first)
    }
    return [
        moment(each.date or "", day_first=settled.get(each.file, day_first))
        or moment(each.date or "", day_first=day_first)
        or Moment("course", 0)
        for each in results
    ]


def _current(results: Sequence[LabResult], moments: Sequence[Moment]) -> set[int]:
    last: defaultdict[tuple[str, str], float] = defaultdict(lambda: -math.inf)
    latest: defaultdict[str, float] = defaultdict(lambda: -RECENT_DAYS)
    # A sign in the history ("haematuria") is no visit, and must not make the only panel an old one.
    has_values = any(_is_given(result) and not result.in_words for result in results)
    for result, (scale, day, measured) in zip(results, moments, strict=True):
        if not _is_given(result) or (result.in_words and has_values):
            continue
        last[scale, same_test(result)] = max(day, last[scale, same_test(result)])
        latest[scale] = max(latest[scale], day if measured else 0)
        if scale != "course":
            latest["course"] = max(latest["course"], 0)
    return {
        at
        for at, (result, (scale, day, _)) in enumerate(zip(results, moments, strict=True))
        if day >= last[scale, same_test(result)]
        and day >= latest[scale] - SAME_ILLNESS_DAYS
        and (scale == "now" or last["now", same_test(result)] < 0)
    }


def _is_given(result: LabResult) -> bool:
    return result.status != "unknown" or isinstance(result.value, float)


def _shown(when: str | None, one: Moment, other: Moment) -> str | None:
    """Write a date as ISO does, if it is whole and certain."""
    if not when or when.lower() == CURRENT:
        return None
    if one != other or one.scale != "calendar" or len(re.findall(r"\d+", when)) < 2:
        return when
    return date.fromordinal(int(one.day)).isoformat()


def _doubting_rivals(current: Sequence[LabResult]) -> list[LabResult]:
    """Make unknown the values of one test that differ in status and are not in any order."""
    rivals = defaultdict(list)
    for result in current:
        if result.status != "unknown" and not result.in_words:
            rivals[same_test(result)].append(result)
    doubted = {
        result
        for each in rivals.values()
        if len({it.date for it in each}) > 1 and len({it.status for it in each}) > 1
        for result in each
    }
    return [each.doubted(UNORDERED) if each in doubted else each for each in current]
