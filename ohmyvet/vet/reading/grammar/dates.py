"""How a record says when a sample was taken: a date, a day of the illness, or "previously"."""

import re
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.reading.grammar.tokens import DATE
from ohmyvet.vet.reading.grammar.vocabulary import COUNTS, MONTHS, any_of

CURRENT = "current"
EARLIER = "earlier"
RECENT_DAYS = 60
"""How long ago "previously" is taken to be. A much older panel is history, even if it is alone."""

_MONTH = rf"(?:{any_of({*MONTHS, *(month[:3] for month in MONTHS), 'sept'})})\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
CALENDAR = (
    rf"(?<![\d.])(?:{DATE}|\d\d\.\d\d\.\d\d)(?![.]?\d)|\b{_DAY}[ -]{_MONTH},?[ -](?:\d{{4}}|\d\d)\b"
    rf"|\b{_MONTH} {_DAY},? \d{{4}}\b|\b{_MONTH} (?:19|20)\d\d\b"
)
_COUNT = rf"\d{{1,3}}|{any_of(COUNTS)}|an?|several|few"
_DAYS_IN = {"h": 1 / 24, "d": 1, "w": 7, "m": 30, "y": 365}
_SPAN = rf"(?:{_COUNT})[ -]?(?:h(?:ou)?r|day|week|month|year)s?"
_SAMPLES = r"(?:lab\w* )?(?:results?|labs|blood ?work|panel|values?|visit|check\w*|exam\w*|tests?)"
# Stages whose order is known, though not the days between them.
_STAGES = {"start": 0, "discharge": 10_000, "recheck": 20_000}
_KINDS = {
    "calendar": CALENDAR,
    "ago": rf"\b(?:{_SPAN}|(?:week|month|year)s) (?:ago|earlier|previously|before|prior)\b"
    r"|\b(?:last|previous) (?:week|month|year)\b|\byesterday\b",
    "long_ago": rf"\b(?:in|last) {any_of(MONTHS)}(?: \d{{4}})?\b(?! \d)"
    r"|\bin (?:19|20)\d\d\b(?![-/.]\d)",
    "past": rf"\b(?:previously(?! (?:healthy|well))|historically|formerly|in the past"
    rf"|(?:last|previous|prior|earlier|historical) {_SAMPLES})\b",
    "course": rf"\b(?:day|week|month) ?-?(?:\d{{1,3}}|{any_of(COUNTS)})\b(?![.,]\d|/)"
    rf"|\b{_SPAN} (?:later|after (?:admission|presentation|discharge))\b"
    r"|\b(?:next|following) (?:day|morning)\b",
    "start": r"\b(?:(?:on|at|upon) (?:initial )?(?:presentation|admission)|initially)\b",
    "discharge": r"\b(?:on|at|by) discharge\b",
    "recheck": r"\b(?:on|at) (?:the |a )?(?:re-?check|follow[ -]up)\b",
    "now": rf"\b(?:today|now|currently|(?:current|latest) {_SAMPLES})\b",
}
# A heading may be terser than a sentence.
_HEADINGS = {
    "past": rf"previous|prior|last|prev\.?|{EARLIER}|anterior|vorwert",
    "course": r"d ?\d{1,3}|\d{1,3} ?(?:d|days?|weeks?|wks?|months?)|(?:12|[2-9]\d) ?h(?:ours|rs?)?"
    rf"|visit \d\d?|after {_SPAN}",
    "calendar": rf"{_DAY}[ -]{_MONTH}|{_MONTH} {_DAY}",
    "start": r"presentation|admission|initial|first visit",
    "discharge": "discharge",
    "recheck": r"re-?check|follow[ -]?up",
    "now": rf"{CURRENT}|latest",
}
# The opening check spares the middle of each word from being tried against every kind.
VISIT = lazy_pattern(
    r"\b(?=\w)(?:" + "|".join(f"(?P<{kind}>{it})" for kind, it in _KINDS.items()) + ")",
    re.IGNORECASE,
)
_HEADING = lazy_pattern(
    r"\W{0,5}(?:" + "|".join(f"(?P<{kind}>{it})" for kind, it in _HEADINGS.items())
    + rf")(?: {_SAMPLES})?\W{{0,5}}",
    re.IGNORECASE,
)  # fmt: skip


class Moment(NamedTuple):
    """Moments can be put in order only on the same scale."""

    scale: Literal["calendar", "course", "now"]
    day: float
    """A date's ordinal, or the days since the patient was first seen."""
    measured: bool = True
    """False where `day` gives only an order."""


def column_visit(heading: str) -> str:
    """Return the words with which a heading names a visit, if it does."""
    if found := _HEADING.fullmatch(heading):
        return found[str(found.lastgroup)]
    visits = list(VISIT.finditer(heading))
    dated = (visit[0] for visit in visits if visit.lastgroup == "calendar")
    return next(dated, visits[0][0] if visits else "")


@lru_cache(maxsize=1024)
def moment(when: str, *, day_first: bool) -> Moment | None:
    """Place a visit in time. Return None for a date that does not exist when read this way."""
    found = VISIT.match(when) or _HEADING.fullmatch(when)
    match found.lastgroup if found else "start":
        case "calendar":
            day = calendar_date(when, day_first=day_first)
            return Moment("calendar", day.toordinal()) if day else None
        case "ago":
            return Moment("course", -_days(when))
        case "course":
            return Moment("course", _days(when))
        case "past":
            return Moment("course", -RECENT_DAYS)
        case "long_ago":
            return Moment("course", -_DAYS_IN["y"])
        case "now":
            return Moment("now", 0)
        case stage:
            return Moment("course", _STAGES[str(stage)], measured=stage == "start")


def calendar_date(when: str, *, day_first: bool) -> date | None:
    """Read a date. `day_first` picks one of two readings of `01/02/2031`, or of `3 Dec`."""
    figures = [int(figure) for figure in re.findall(r"\d+", when)]
    named = [at for at, month in enumerate(MONTHS, 1) if month[:3] in when.lower()]
    if named and len(figures) == 1 and figures[0] <= 31:
        # With no year, December may come before January or after it, so both are tried.
        day, month, year = figures[0], named[0], 2004 - (not day_first and named[0] > 6)
    elif named and figures:
        day, month, year = figures[0] if len(figures) > 1 else 1, named[0], figures[-1]
    elif len(figures) < 3:
        return None
    elif figures[0] > 31:
        year, month, day = figures[:3]
    elif day_first or "." in when:
        day, month, year = figures[:3]
    else:
        month, day, year = figures[:3]
    try:
        return date(year if year > 99 else 2000 + year, month, day)
    except (ValueError, OverflowError):
        return None


def _days(when: str) -> float:
    count = re.search(rf"\d+|\b{any_of(COUNTS)}\b", when.lower())
    number = 1 if count is None else int(count[0]) if count[0].isdigit() else COUNTS.index(count[0])
    unit = re.search(r"(?<![a-z])(?:h|d(?!is)|w|mon|yea)", when.lower())
    return number * _DAYS_IN[unit[0][0] if unit else "d"]
