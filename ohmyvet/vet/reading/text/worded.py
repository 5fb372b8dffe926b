"""Findings that prose states in words: "marked hypokalaemia", "ALT and AST were raised".

A sentence becomes a string with one symbol for each phrase (see wording.py), and the grammar is
a few regular expressions over those symbols:

    n name    t term    d direction    p "positive"    v number
    w any other word    , & | joins    x denial    s suspicion    h supposition
    k generality    b turn    u "in the urine"
    e a word that gives the name before it another sense
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ohmyvet.vet.knowledge.analytes import analytes, identify
from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.knowledge.wording import (
    DEGREE,
    NAME,
    NUMBER,
    OTHER,
    TERM,
    Meaning,
    may_speak_of_a_test,
    phrases_in,
    term_named,
)
from ohmyvet.vet.knowledge.words import Word, sentences
from ohmyvet.vet.reading.grammar.rows import Found, Row, Verdict
from ohmyvet.vet.reading.grammar.tokens import GAP
from ohmyvet.vet.reading.lab_result import Degree, Status
from ohmyvet.vet.reading.text.context import around, placed

SUSPECTED = "the record only suspects it"

_STATEMENT = lazy_pattern(
    r"[dp]nv?(?:(?:,?[&|])?n(?![ve])|,n(?![vew])){0,20}+(?!x?[de])u?"  # high ALT and AST
    r"|dn(?!e)"  # the first half of "high ALT, albumin low"
    r"|nvx?d(?!v)"  # ALT 390 (mildly raised)
    r"|n(?:[,&|]{0,2}n){0,20}+(?:x?[dp]u?|u)(?!e)"  # ALT and AST were not raised
    r"|(?<=x)n(?:[,&|]{1,2}n){0,20}+(?![ved])"  # no glucose or ketones
    r"|t(?!e)"  # hypokalaemia
)
_LIST_TO_OR = r"(?:[ntwde]{1,4}v?,){0,8}[ntwde]{1,4}v?,?\|"
# A cue governs the next item, and every item of a list that ends in "or".
_GOVERNING = lazy_pattern(rf"[xs](?:(?:{_LIST_TO_OR})+w?)?t*[ntdp]?")
# "No real anaemia" denies it, but "no change in her anaemia" does not.
_UNCLEAR = lazy_pattern(r"[xs]w{1,2}t*$")
_DENIED_AFTER = lazy_pattern(r"(?:&t)*t*(?:xp?|d)(?![ntwv])")
_SUPPOSED = lazy_pattern(r"[hk][^b]*$")
_GENERAL = lazy_pattern(r"[^b,]{0,4}k")
_POPULATION = lazy_pattern(r"\b(?:dogs|cats|patients|animals|breeds)\b", re.IGNORECASE)
_STATUSES = {"present": "high", "absent": "normal"}
_REACH = 40
_MAX_WORDS = 250


class _Item(NamedTuple):
    meaning: Meaning
    start: int
    end: int
    degree: Degree | None = None
    lead: int = 0
    """Where it begins, with its degree."""


def with_words(text: str, found: Sequence[Found]) -> list[Found]:
    """Add the findings in words. Where a value is given too, the words become its verdict."""
    masked = _without_readings(text, found)
    if not may_speak_of_a_test(masked):
        return list(found)
    starts = [each.start for each in found]
    joined: list[Found] = []
    taken = 0
    for words in _stretches(masked):
        start, end = words[0].start, words[-1].end
        after = bisect_left(starts, end)
        within, taken = list(found[taken:after]), after
        if not _POPULATION.search(text, start, end):
            for meaning, stated in _statements(text, _items(masked, words)):
                within = _joined(within, meaning, stated)
        joined += within
    return sorted([*joined, *found[taken:]], key=lambda each: each.start)


def _stretches(text: str) -> Iterator[list[Word]]:
    """Yield the sentences, cutting up any that is too long to be one."""
    for words in sentences(text):
        yield from (words[at : at + _MAX_WORDS] for at in range(0, len(words), _MAX_WORDS))


def _without_readings(text: str, found: Sequence[Found]) -> str:
    """Leave one digit of each reading, and nothing of one in brackets, which only illustrates."""
    if not found:
        return text
    letters = list(text)
    for each in found:
        if each.reading is None:
            letters[each.start : each.end] = "0".ljust(each.end - each.start)
        elif each.row.ranges or (each.row.value and re.search(r"[\d+]", each.row.value.text)):
            left = "" if text[each.reading - 1] in "([" else "0"
            letters[each.reading : each.end] = left.ljust(each.end - each.reading)
    return "".join(letters)


def _items(text: str, words: list[Word]) -> list[_Item]:
    """List a sentence's phrases without padding, each with the degree that qualifies it."""
    matches = {match.first: match for match in phrases_in(text, words)}
    if not any(match.meaning.analytes for match in matches.values()):
        return []
    items: list[_Item] = []
    degree: _Item | None = None
    at = 0
    while at < len(words):
        match = matches.get(at)
        after = match.after if match else at + 1
        unknown = Meaning(NUMBER if words[at].text[0].isdigit() else OTHER)
        item = _Item(match.meaning if match else unknown, words[at].start, words[after - 1].end)
        at = after
        if item.meaning.symbol == DEGREE:
            degree = item
        elif item.meaning.symbol:
            items.append(_qualified(item, degree))
            # In "severe regenerative anaemia", it is the anaemia that is severe.
            if item.meaning.analytes == ("reticulocytes",) and item.meaning.symbol == TERM:
                following = matches.get(at)
                if following and following.meaning.symbol in (TERM, ""):
                    items[-1] = _qualified(item, None)
                    continue
            degree = None
    if degree and items and items[-1].meaning.symbol == TERM:
        items[-1] = items[-1]._replace(degree=cast("Degree", degree.meaning.word))
    return items


def _qualified(item: _Item, degree: _Item | None) -> _Item:
    if degree is None:
        return item._replace(lead=item.start)
    return item._replace(degree=cast("Degree", degree.meaning.word), lead=degree.start)


def _statements(text: str, items: Sequence[_Item]) -> Iterator[tuple[Meaning, Found]]:
    symbols = "".join(item.meaning.symbol for item in items)
    governors = {
        at: cue.start() for cue in _GOVERNING.finditer(symbols) for at in range(*cue.span())
    }
    for match in _STATEMENT.finditer(symbols):
        first, after = match.span()
        before = symbols[max(0, first - _REACH) : first]
        if _SUPPOSED.search(before) or _GENERAL.match(symbols, after):
            continue
        parts = list(items[first:after])
        cue = items[governors[first]] if first in governors else None
        denied = "x" in match[0] or (cue is not None and cue.meaning.symbol == "x")
        if match[0] == TERM and (denial := _DENIED_AFTER.match(symbols, after)):
            last = items[denial.end() - 1]
            if "x" in denial[0] or last.meaning.word in ("absent", "normal"):
                denied, parts = True, [*parts, last]
        start, end = (cue or parts[0]).lead, parts[-1].end
        suspected = (
            (cue is not None and cue.meaning.symbol == "s")
            or (cue is None and _UNCLEAR.search(before) is not None)
            or "?" in text[max(0, start - 1) : start] + text[end : end + 1]
        )
        for item in parts:
            row = _row(text, item, parts, denied=denied) if item.meaning.analytes else None
            if row and (row := placed(row, *around(text, item.start, end))):
                row = row._replace(doubt=row.doubt or (SUSPECTED if suspected else None))
                yield item.meaning, Found(row, start, end)


def _row(text: str, item: _Item, parts: Sequence[_Item], *, denied: bool) -> Row | None:
    """Return what a statement says of one of its names, or of its term."""
    name = " ".join(text[item.start : item.end].split())
    if item.meaning.symbol == TERM:
        # A form lists "Spherocytes" in a cell of its own, whether or not any were seen.
        if item.lead == item.start and not denied and _is_cell(text, item):
            return None
        said = text[item.lead : item.end] if item.end - item.lead < _REACH else name
        status = "normal" if denied else item.meaning.word
        verdict = Verdict(cast("Status", status), None if denied else item.degree)
        return Row(f"no {name}" if denied else " ".join(said.split()), verdict=verdict)
    direction = next((part for part in parts if part.meaning.symbol in "dp"), None)
    word = (direction and direction.meaning.word) or "present"
    in_urine = parts[-1].meaning.symbol == "u"
    if denied and word in ("normal", "absent"):
        return None
    # "No FeLV test" is not a negative one.
    if direction is None and analytes()[item.meaning.analytes[0]].group == "serology":
        return None
    verdict = Verdict(
        cast("Status", "normal" if denied else _STATUSES.get(word, word)),
        None if denied else (direction and direction.degree) or item.degree,
        of_presence=word in _STATUSES,
    )
    return Row(name, verdict=verdict, specimen="urine" if in_urine else None)


def _is_cell(text: str, item: _Item) -> bool:
    apart = GAP.search(text[max(0, item.start - 2) : item.start].replace("\n", "")) or GAP.match(
        text[item.end : item.end + 2].replace("\n", "")
    )
    return bool(apart and identify(text[item.start : item.end]) and GAP.search(text.strip()))


def _joined(found: list[Found], meaning: Meaning, stated: Found) -> list[Found]:
    """Give the verdict to the values that it speaks of, or else make it a row of its own."""
    row = stated.row
    assert row.verdict is not None
    near = [
        at
        for at, each in enumerate(found)
        if each.row.value and each.row.when == row.when and _speaks_of(meaning, row, each.row)
    ]
    touching = [at for at in near if found[at].start < stated.end and stated.start < found[at].end]
    spoken_of = touching if touching and len(meaning.analytes) == 1 else near
    certain = len(spoken_of) == 1 and (touching or len(found) == 1)
    if not row.doubt:
        for at in spoken_of:
            verdict = found[at].row.verdict or row.verdict._replace(certain=bool(certain))
            found[at] = found[at]._replace(row=found[at].row._replace(verdict=verdict))
    if touching or (near and all(found[at].row.ranges for at in near)):
        return found
    # "One liver value mildly increased" has been misread as a row with an unknown name.
    found = [each for each in found if not _is_misread(each, stated)]
    if meaning.symbol == NAME and len(meaning.stands_for) == 1 and identify(row.name):
        return [*found, stated]
    keys = meaning.stands_for
    if near and len(keys) <= 2:
        keys = tuple(filter(None, (_key(found[at].row) for at in near)))[:1]
    return [*found, *(stated._replace(row=row._replace(analyte=key)) for key in keys)]


def _key(row: Row) -> str | None:
    term = term_named(row.name)
    return identify(row.name, urine=row.specimen == "urine") or (term and term.analytes[0])


def _speaks_of(meaning: Meaning, stated: Row, row: Row) -> bool:
    if meaning.symbol == NAME and row.name.lower().endswith(stated.name.lower()):
        return True
    graded = row.value is not None and row.value.kind == "grade"
    key = identify(row.name, urine=True) if graded else _key(row)
    return key in meaning.analytes


def _is_misread(each: Found, stated: Found) -> bool:
    worded = each.row.value and each.row.value.kind in ("flag", "grade", "word")
    overlaps = each.start < stated.end and stated.start < each.end
    return bool(worded and overlaps and not each.row.ranges and not identify(each.row.name))
