"""What the words around a result say of it: whose it is, of which specimen, and of which visit."""

import re

from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.reading.grammar.dates import VISIT
from ohmyvet.vet.reading.grammar.rows import Row
from ohmyvet.vet.reading.specimens import specimen_before

CONTEXT_CHARS = 300

ANOTHER_ANIMAL = "it may be another animal's"
DENIED = "the words before it deny it"
NOT_THE_PATIENTS = (ANOTHER_ANIMAL, DENIED)

_PRESENT = lazy_pattern(r"\b(?:present(?:s|ed)|admitted|is|are|shows|reveals)\b", re.IGNORECASE)
_OTHER_ANIMAL = lazy_pattern(
    r"\b(?:(?:house|litter)mates?|siblings?|sister|brother|mother|father|sire|donor"
    r"|(?:an)?other (?:dog|cat)s?)\b",
    re.IGNORECASE,
)
_NEGATED = lazy_pattern(r"\b(?:not|never|false)(?: been| tested| test){0,2} $", re.IGNORECASE)
_ORDER = lazy_pattern(
    r"\W{0,5}(?:(?:tests?|labs?|panels?) )?(?:order(?:ed|s)?|request(?:ed|s)?|plan|to do)\s?:",
    re.IGNORECASE,
)
# A semicolon between brackets ends no sentence: "(1.1; RI 3-4)".
_SENTENCE_END = lazy_pattern(r"(?<!\b[Rr]ef)(?<!\brr)\.\s|;\s(?![^()]{0,80}\))")
_NEAR_CHARS = 30


def around(text: str, start: int, end: int) -> tuple[str, str]:
    """Return the sentence before `text[start:end]`, and the rest of it."""
    return (
        _SENTENCE_END.split(text[max(0, start - CONTEXT_CHARS) : start])[-1],
        _SENTENCE_END.split(text[end : end + CONTEXT_CHARS])[0],
    )


def placed(row: Row, before: str, after: str) -> Row | None:
    """Add what the rest of its sentence says of a row. A test that is only ordered is no row."""
    if _ORDER.match(before) and not row.ranges:
        return None
    lead = f"{before}{row.name} "
    doubt = ANOTHER_ANIMAL if _OTHER_ANIMAL.search(lead) else None
    if row.value and (_NEGATED.search(lead) or _NEGATED.search(before)):
        doubt = DENIED
    if not doubt and not re.search(r"\w", before + after):
        return row
    return row._replace(
        doubt=doubt or row.doubt,
        specimen=row.specimen or specimen_before(before),
        when=row.when or _visit(before, after),
    )


def _visit(before: str, after: str) -> str:
    aside = re.split("[,;]| and | but ", after)[0]
    following = VISIT.search(aside)
    # In "300 U/L previously 80" and "(last month 80)", the past has a number of its own.
    near = following and following.start() < _NEAR_CHARS
    if following and near and not re.search(r"\d", VISIT.sub("", aside)):
        return following[0]
    before = re.sub(r"\([^()]*\d\)", "", before)
    visits = list(VISIT.finditer(before))
    if not visits:
        return ""
    last = visits[-1]
    is_over = last.lastgroup in ("ago", "long_ago", "past", "calendar")
    return "" if is_over and _PRESENT.search(f"{before[last.end() :]} {aside}") else last[0]
