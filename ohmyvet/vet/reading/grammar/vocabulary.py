"""The words that laboratories print in place of numbers, and those that mark what is no result."""

import re
from collections.abc import Iterable
from typing import Literal

from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern


def _each(phrases: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in phrases.split(","))


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for any one of the phrases, the longest first."""
    by_initial: dict[str, list[str]] = {}
    for phrase in sorted(phrases, key=len, reverse=True):
        by_initial.setdefault(phrase[0], []).append(re.escape(phrase[1:]))
    # With one branch for each initial, most text is turned away after a few comparisons.
    branches = (f"{re.escape(first)}(?:{'|'.join(rests)})" for first, rests in by_initial.items())
    return f"(?:{'|'.join(branches)})"


NEGATIVE = _each(
    """negative, neg, negativo, negativa, negativ, negatif, négatif, not detected, undetected,
    none detected, no antigen detected, no antibody detected, no antibodies detected,
    non-reactive, nonreactive, non reactive, no growth, none seen, not seen, none observed,
    no ova or parasites seen, no parasites seen"""
)
POSITIVE = _each(
    """positive, pos, positivo, positiva, positiv, positif, detected, reactive, weak positive,
    weakly positive, strong positive, strongly positive, low positive, high positive"""
)
UNREMARKABLE = _each(
    """normal, adequate, wnl, within normal limits, none, nil, absent, ausente, ausentes, clear,
    yellow, pale yellow, light yellow, straw, low normal, low-normal, high normal, high-normal,
    low end of normal, high end of normal, low side of normal, high side of normal"""
)
REMARKABLE = _each("present, abnormal, presente, presentes")
AMOUNTS = {
    **dict.fromkeys(_each("trace, rare, occasional, occ, trazas, traços"), 0.5),
    **dict.fromkeys(_each("few, slight, mild, small"), 1.0),
    "moderate": 2.0,
    **dict.fromkeys(_each("many, marked, large, numerous, heavy, tntc"), 3.0),
}
NO_RESULT = _each(
    """pending, cnc, failed iqc, failed, qns, tnp, n/a, not done, not performed, not run,
    not reported, not measured, to follow, cancelled, canceled, error, invalid, see comment,
    see comments, see note, see below, insufficient sample, clotted, equivocal, inconclusive,
    could not be measured, unavailable, not available"""
)
FLAGS: dict[str, Literal["low", "high", "abnormal"]] = {
    **dict.fromkeys(
        _each("h, hh, hi, high, elevated, increased, raised, alto, alta, hoch, erhöht, ↑, ▲, ⬆"),
        "high",
    ),
    **dict.fromkeys(
        _each("l, ll, lo, low, decreased, reduced, bajo, baja, baixo, b, niedrig, ↓, ▼, ⬇"), "low"
    ),
    **dict.fromkeys(_each("a, aa, abn, abnormal, p, *"), "abnormal"),
}

# Between a name and its value in a sentence.
LINKS = frozenset(
    _each(
        """was, were, is, are, of, at, to, measured, measuring, came, back, now, today, still,
        remained, remains, rose, fell, dropped, mildly, markedly, moderately, severely, slightly,
        very, only, also, tested, about, approximately, around, just, found, being, read,
        performed, inappropriately, abnormally, extremely, profoundly, significantly, too,
        de, era, foi, war"""
    )
)
# No analyte's name holds one of these, so a name begins after the last of them.
SENTENCE_WORDS = frozenset(
    _each(
        """showing, demonstrated, indicated, identified, confirmed, noted, as,
        the, an, and, but, with, was, were, is, are, has, had, have, his, her, its, their, she,
        he, we, it, this, that, which, showed, shows, revealed, reveals, included, including,
        found, while, whereas, for, on, from, than, if, when, every, give, given, gave,
        started, received, call, please, recheck, until"""
    )
)
MONTHS = _each(
    """january, february, march, april, may, june, july, august, september, october, november,
    december"""
)
COUNTS = _each(
    """zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen,
    fourteen, fifteen, sixteen, seventeen, eighteen, nineteen, twenty"""
)
ADVICE = lazy_pattern(
    r"\b(?:if|should|may|might|can|could|suggests?|suggestive|indicates?|indicative|supports?"
    r"|consistent|considered|recommend\w*|target|aim|goal|until|usually|typically|rules?|dogs|cats"
    r"|patients|values of|stage|added|supplement\w*|infus\w+|give|dose)\b",
    re.IGNORECASE,
)
# Labels of the patient, the visit, the examination and the sample, often followed by numbers.
NOT_ANALYTE = lazy_pattern(
    r"\b(?:phone|tel|telephone|telefon[eo]?|fax|mobile|call|page|date|dob|born|age|aged|edad|idade"
    r"|weight|wt|peso|gewicht|id|accession|account|invoice|order|requisition|microchip|chip|zip"
    r"|suite|street|road|avenue|ave|box|owner|client|patient|doctor|dr|clinic|hospital|species"
    r"|breed|sex|collected|received|reported|printed|temp|temperature|pulse|hr|rr|crt|bcs|score"
    r"|(?:heart|respiratory|resp) rate|blood pressure|bp|dehydrat\w+|murmur|reflex|response|pain"
    r"|no|nr|number|stage|dose|dosage|hours|open|comments?|notes?|interpretation|history|diet"
    r"|dextrose|saline|quality|smear|film|lipa?emi[ac]|ha?emolysis|icterus)"
    r"\b(?! ?post)",
    re.IGNORECASE,
)


def grade_of(word: str) -> float | None:
    """A graded result as a number that can be ranked: negative is 0, trace 0.5, `2+` is 2."""
    word = word.lower()
    if word in NEGATIVE or word in UNREMARKABLE:
        return 0
    if pluses := re.fullmatch(r"([1-4])\+|\+([1-4])|\+{1,4}", word):
        return int(pluses[1] or pluses[2] or len(word))
    return AMOUNTS.get(word)
