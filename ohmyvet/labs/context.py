"""Whether the words around a legible result say that it is not this patient's, or not today's."""

import re

from ohmyvet.labs.tokens import DATE
from ohmyvet.labs.vocabulary import MONTHS, any_of

CONTEXT_CHARS = 160

EARLIER_VISIT = "it seems to be from an earlier visit"
ANOTHER_ANIMAL = "it may be another animal's"
DENIED = "the words before it deny it"
NOT_CURRENT = (EARLIER_VISIT, ANOTHER_ANIMAL, DENIED)

_EARLIER = re.compile(
    r"\b(?:(?:week|month|year)s? (?:ago|earlier)|previously|historically|formerly"
    r"|(?:last|previous|prior|earlier) (?:week|month|year|visit|check\w*|exam\w*|blood ?work|labs)"
    rf"|(?:in|last) (?:{any_of(MONTHS)}))\b(?! (?:healthy|well))",
    re.IGNORECASE,
)
_PRESENT = re.compile(
    r"\b(?:now|today|current\w*|present(?:s|ed|ation)|admi(?:tted|ssion)|is|are|shows|reveals)\b",
    re.IGNORECASE,
)
_OTHER_ANIMAL = re.compile(
    r"\b(?:(?:house|litter)mates?|siblings?|mother|sire|donor|(?:an)?other (?:dog|cat)s?)\b",
    re.IGNORECASE,
)
_NEGATED = re.compile(r"\b(?:not|never|false)(?: been| tested| test){0,2} $", re.IGNORECASE)
_EARLIER_HEADING = re.compile(
    r"\W{0,5}(?:previous|prior|earlier|historical) (?:lab\w* )?(?:results?|labs|blood ?work)\b",
    re.IGNORECASE,
)
_VISIT_HEADING = re.compile(rf"{DATE}|\b(?:results|current|today|latest)\b", re.IGNORECASE)
_NEAR_CHARS = 24


def around(text: str, start: int, end: int) -> tuple[str, str]:
    """The sentence before `text[start:end]`, and after it."""
    return (
        re.split(r"[.;] ", text[max(0, start - CONTEXT_CHARS) : start])[-1],
        re.split(r"[.;] ", text[end : end + CONTEXT_CHARS])[0],
    )


def context_doubt(before: str, after: str) -> str | None:
    """`before` and `after` are the rest of the reading's sentence."""
    if _OTHER_ANIMAL.search(before):
        return ANOTHER_ANIMAL
    if _NEGATED.search(before):
        return DENIED
    aside = re.split("[,;(]| and | but ", after)[0][:_NEAR_CHARS]
    # In "300 U/L previously 80" and "(last month 80)", the past has a number of its own.
    if _EARLIER.search(aside) and not re.search(r"\d", _EARLIER.split(aside)[-1]):
        return EARLIER_VISIT
    *past, since = _EARLIER.split(re.sub(r"\([^()]*\d\)", "", before))
    return EARLIER_VISIT if past and not _PRESENT.search(f"{since} {aside}") else None


def heads_earlier(heading: str) -> bool | None:
    """Whether the rows under a heading are an earlier visit's; None if it names no visit."""
    if _EARLIER_HEADING.match(heading):
        return True
    return False if _VISIT_HEADING.search(heading) else None
