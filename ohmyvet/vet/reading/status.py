"""Where a value stands against its printed range."""

from functools import lru_cache
from typing import NamedTuple

from ohmyvet.vet.reading.grammar.numerals import to_number
from ohmyvet.vet.reading.grammar.tokens import range_ends, split_comparator
from ohmyvet.vet.reading.grammar.vocabulary import POSITIVE, REMARKABLE, grade_of
from ohmyvet.vet.reading.lab_result import LabResult, Status


class Limits(NamedTuple):
    low: float | None = None
    high: float | None = None
    strict: bool = False
    """Whether the limit itself is outside, as 15 is outside `<15`."""
    grade: float | None = None
    """The highest normal grade, where the range is in words."""


class Judgement(NamedTuple):
    status: Status
    doubt: str | None = None


NO_RANGE = Judgement("unknown", "no reference range is printed")


def unknown(doubt: str) -> Judgement:
    return Judgement("unknown", doubt)


def contradicts_flag(result: LabResult) -> bool:
    """Whether a value and its printed range say something other than the printed flag."""
    # A value printed at its limit may have been flagged before it was rounded.
    if not result.flag or not result.range_text or result.value in (result.low, result.high):
        return False
    if result.status in (result.flag, "unknown", "abnormal"):
        return False
    return result.flag != "abnormal" or result.status == "normal"


def magnitude(text: str, mark: str | None) -> float | None:
    """A number, or the dilution of a titre such as `1:160`."""
    return to_number(text[2:], ".") if text[:2] in ("1:", "1/") else to_number(text, mark)


@lru_cache(maxsize=1024)
def read_limits(text: str, mark: str | None) -> Limits | None:
    """None if the range cannot be read, or runs backwards."""
    ends = range_ends(text)
    top = ends[1] if ends else text
    if to_number(top, mark) is None and (grade := grade_of(top)) is not None:
        return Limits(grade=grade)
    if ends:
        low, high = (to_number(end, mark) for end in ends)
        return None if low is None or high is None or low > high else Limits(low, high)
    comparator, rest = split_comparator(text)
    limit = magnitude(rest, mark)
    if comparator is None or limit is None:
        return None
    strict = "=" not in comparator
    return Limits(high=limit, strict=strict) if "<" in comparator else Limits(limit, strict=strict)


def judge_number(value: float, comparator: str | None, limits: Limits) -> Judgement:
    if limits.grade is not None:
        if limits.grade > 0 or (comparator or "").startswith("<"):
            return unknown("a number cannot be held against a range in words")
        return Judgement("high" if value > 0 else "normal")
    if limits.low is None and limits.high is None:
        return NO_RANGE
    if comparator:
        return _judge_censored(value, comparator, limits)
    if limits.low is not None and (value < limits.low or (limits.strict and value == limits.low)):
        return Judgement("low")
    if limits.high is not None and (
        value > limits.high or (limits.strict and value == limits.high)
    ):
        return Judgement("high")
    return Judgement("normal")


def _judge_censored(value: float, comparator: str, limits: Limits) -> Judgement:
    """A value beyond the measuring limit has a status only if all that it allows have the same."""
    low, high, open_ended = limits.low, limits.high, "=" not in comparator
    if "<" in comparator:
        if low is not None and (value < low or (open_ended and value == low)):
            return Judgement("low")
        if not low and high is not None and value <= high:
            return Judgement("normal")
    else:
        if high is not None and (value > high or (open_ended and value == high)):
            return Judgement("high")
        if high is None and low is not None and value >= low:
            return Judgement("normal")
    return unknown(f"{comparator}{value:g} may be inside or outside the range")


def judge_band(text: str, limits: Limits) -> Judgement:
    """A sediment count such as `11-20`."""
    band = read_limits(text, ".")
    if band is None or band.low is None or band.high is None:
        return unknown(f"'{text}' cannot be read as a count")
    least, most = (judge_number(end, None, limits) for end in (band.low, band.high))
    if least != most:
        return unknown(f"{text} is partly inside the range")
    return least


def judge_word(word: str, limits: Limits) -> Judgement:
    grade = grade_of(word)
    if word.lower() in (*POSITIVE, *REMARKABLE):
        return Judgement("abnormal")
    if grade is None:
        return unknown(f"'{word}' is neither a number nor a grade")
    if limits.grade is not None:
        return Judgement("high" if grade > limits.grade else "normal")
    if grade == 0:
        return Judgement("normal")
    if limits != Limits():
        return unknown("a grade cannot be held against a range in numbers")
    return Judgement("abnormal") if "+" in word or grade > 1 else NO_RANGE
