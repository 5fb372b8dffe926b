"""Results in running text: a row of a printed report, a typed list, or a sentence."""

import re
from collections.abc import Sequence

from ohmyvet.vet.knowledge.analytes import CELL_COUNTS, identify, is_tested_by_presence
from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.knowledge.units import standard_unit
from ohmyvet.vet.knowledge.wording import term_named
from ohmyvet.vet.reading.grammar import vocabulary as words
from ohmyvet.vet.reading.grammar.rows import (
    SEVERAL_VALUES,
    Found,
    Interval,
    Row,
    assemble,
    is_complete,
)
from ohmyvet.vet.reading.grammar.tokens import GAP, VALUE_KINDS, Token, tokenize
from ohmyvet.vet.reading.specimens import by_term
from ohmyvet.vet.reading.text.context import CONTEXT_CHARS, around, placed
from ohmyvet.vet.reading.text.idioms import read_idioms
from ohmyvet.vet.reading.text.names import (
    DECORATION,
    closes_bracket,
    is_name,
    name_at,
    name_start,
    split_at_name,
)
from ohmyvet.vet.reading.text.phrases import FIGURES, Phrase, phrases

_PHONE = lazy_pattern(r"\d{3}\)? \d{3}-\d{4}|\d \d{4,5}-\d{4}")
_NEXT_VALUE = lazy_pattern(r"[)\]]?(?:,|,? and) (?:[<>]?\d|positive|negative)")
_CONDITION = lazy_pattern(r"\b(?:when|once|keep|maintain)(?: \w+){1,2} ?$", re.IGNORECASE)
_POSTCODE = lazy_pattern(r"CA \d{5}")
_AFTER_A_VALUE = (
    "and", "with", "but", "on", "at", "in", "today", "now", "yesterday", "last", "which", "after",
)  # fmt: skip


def read_text(text: str, columns: Sequence[str] = (), *, among_results: bool) -> list[Found]:
    """`among_results` says that a result came just before, which vouches for a sparse row."""
    found, rest = ([], text) if _is_plain_row(text) else read_idioms(text)
    for phrase in phrases(rest):
        found += _read_phrase(phrase, columns, among_results)
    found.sort(key=lambda each: each.start)
    if len(found) == 1 and _is_bare(found[0].row) and len(found[0].row.name) <= 2:
        # "P 120" among vital signs and "CA 90210" in an address are not results.
        alone = not any(token.kind == "word" for token in tokenize(text)[1:])
        return found if alone or re.search(r"\d[.,]\d", text[found[0].start : found[0].end]) else []
    return found or _described(text, among_results)


def _is_plain_row(text: str) -> bool:
    """Whether no word follows a figure, so that the text can hold no idiom."""
    tokens = tokenize(text)
    first = next((at for at, token in enumerate(tokens) if token.kind in FIGURES), len(tokens))
    paired = any("/" in token.text for token in tokens[:first])
    return not paired and not any(token.kind == "word" for token in tokens[first:])


def _read_phrase(phrase: Phrase, columns: Sequence[str], among_results: bool) -> list[Found]:
    text = phrase.text
    lead, between = split_at_name(text, phrase.lead)
    if any(token.kind == "stop" and not GAP.match(text, token.end) for token in between):
        return []
    if not lead:
        return []
    linked = any(token.kind == "word" for token in between)
    listed = not phrase.first and not GAP.search(text, max(0, lead[0].start - 3), lead[-1].end)
    start = name_start(text, lead, in_sentence=linked or listed)
    opening = text[max(0, start - CONTEXT_CHARS) : start]
    begins_cell = GAP.search(opening[-3:]) or (phrase.first and opening.rstrip("* ").endswith(":"))
    begins_row = begins_cell or (phrase.first and start == lead[0].start)
    prose = linked or phrase.runs_on or not begins_row
    tokens = [token for token in between if token.kind in ("unit", "earlier")] + _reading(phrase)
    rows = assemble(name_at(text, start, lead[-1].end), tokens, () if prose else columns)
    if not prose:
        rows[0] = _with_worded_value(rows[0], text[start : lead[-1].end], phrase)
    if not (_is_stated(rows, phrase, linked) if prose else _is_row(rows[0], phrase, among_results)):
        return []
    end = phrase.reading[-1].end + closes_bracket(text, phrase.reading[-1])
    before, after = around(text, start, end)
    # In "urea and creatinine were 14 and 120", the first value is not the nearest name's.
    shared = opening.endswith(" and ") and linked and _NEXT_VALUE.match(after)
    rows = [row._replace(doubt=SEVERAL_VALUES) if shared else row for row in rows]
    kept = filter(None, (placed(row, before, after) for row in rows))
    return [Found(row, start, end, phrase.reading[0].start) for row in kept]


def _with_worded_value(row: Row, printed_name: str, phrase: Phrase) -> Row:
    """In `Clarity Cloudy Clear` and `ALP 31Z HIGH`, the name has swallowed the result.

    Otherwise a flag with no value, as in `Platelets Decreased`, is the result.
    """
    head = phrase.reading[0]
    garbled = re.search(r"\s(?=\S{0,9}\d)\S+$", printed_name) and not identify(row.name)
    if row.value is None and head.kind == "flag" and not garbled:
        return row._replace(value=head)
    expected = row.value if row.value and words.grade_of(row.value.text) == 0 else None
    if identify(row.name) or (row.ranges if expected else row.value):
        return row
    if expected and GAP.match(phrase.text, phrase.lead[-1].end) and not GAP.search(printed_name):
        return row  # "RBC Morphology   Normal" has one cell before its result.
    for space in re.finditer(r"\s+", printed_name):
        name, value = name_at(printed_name, 0, space.start()), printed_name[space.end() :]
        if identify(name) or GAP.match(space[0]):
            ranges = (Interval(expected.text),) if expected else row.ranges
            return row._replace(name=name, value=Token("word", value, 0, 0), ranges=ranges)
    return row


def _reading(phrase: Phrase) -> list[Token]:
    """The reading's tokens, with the value first where a bracketed range comes before it."""
    reading = [
        token._replace(kind="unit") if token.kind == "word" else token for token in phrase.reading
    ]
    opener = phrase.lead[-1] if phrase.lead[-1].kind == "label" else reading[0]
    values = [token for token in reading[1:] if token.kind in VALUE_KINDS]
    bracketed = phrase.text[opener.start - 1 : opener.start] in ("(", "[")
    if bracketed and reading[0].kind in ("range", "bound") and len(values) == 1:
        return values + [token for token in reading if token not in values]
    return reading


def _is_bare(row: Row) -> bool:
    return not (row.unit or row.ranges or row.flag) and bool(
        row.value and row.value.kind == "number"
    )


def _is_stated(rows: Sequence[Row], phrase: Phrase, linked: bool) -> bool:
    """Whether a sentence reports this patient's result, not a threshold, a dose or an address."""
    row, known = rows[0], identify(rows[0].name) is not None
    if row.value is None:
        return False
    if not known and term_named(row.name):
        return _follows_term(row, phrase)
    if any(each.ranges for each in rows) and row.value.kind != "missing":
        return known or (is_name(row.name) and bool(row.unit))
    before, after = phrase.context
    # "ALT was 390 U/L, consistent with hepatitis" is a result; "ALT over 390 suggests" is not.
    general = (
        before
        if linked and row.value.kind == "number"
        else f"{before} {re.split('[,)]', after)[0]}"
    )
    if not known or words.ADVICE.search(general):
        return False
    if row.value.text.lower() in ("present", "detected"):
        # "A low albumin was present" is not a positive test.
        return is_tested_by_presence(str(identify(row.name, urine=True)))
    if row.value.text.lower() in ("large", "small") and linked:
        return identify(row.name) not in CELL_COUNTS  # "The platelets were large" tells their size.
    next_name = phrase.following and identify(phrase.following.text)
    if row.value.kind == "bound":
        is_threshold = row.value.text[0].isalpha() or _CONDITION.search(before)
        return not is_threshold and bool(linked or next_name or not phrase.runs_on)
    if _is_bare(row):
        ends = phrase.following and phrase.following.text.lower() in _AFTER_A_VALUE
        return bool(not phrase.runs_on or ends or next_name) and not _POSTCODE.match(
            f"{row.name} {row.value.text}"
        )
    # "Insulin failed to help" reports no test.
    return row.value.kind != "missing" or linked or not phrase.runs_on or " " in row.value.text


def _follows_term(row: Row, phrase: Phrase) -> bool:
    """Whether a term has its value after it: "hypokalemia (2.9)", but not "anemia 3 of 5"."""
    if row.value is None or row.value.kind not in ("number", "bound"):
        return bool(row.value and "+" in row.value.text)
    if not by_term(row.name, row.unit and standard_unit(row.unit)):
        return bool(row.ranges)
    return bool(row.unit or row.ranges) or not phrase.runs_on


def _is_row(row: Row, phrase: Phrase, among_results: bool) -> bool:
    """The less a name is known, the more of a result's parts must follow it."""
    if row.value is None and not row.ranges:
        return False
    if not identify(row.name) and term_named(row.name):
        return _follows_term(row, phrase)
    if identify(row.name) or is_complete(row):
        return True
    if not is_name(row.name):
        return False
    text, head = phrase.text, phrase.reading[0]
    aligned = GAP.search(text, phrase.lead[-1].end, head.start) is not None
    if row.value is None:
        return bool(row.unit) and (aligned or among_results) and head.kind == "range"
    if row.value.kind in ("number", "bound"):
        if row.unit:
            return bool(row.ranges) or aligned or among_results or row.unit != "%"
        if _PHONE.search(text, head.start, phrase.reading[-1].end):
            return False
        ratio = re.search("ratio|index", row.name, re.IGNORECASE)
        return bool(ratio or row.flag or (aligned and among_results)) or (
            bool(row.ranges)
            and (aligned or among_results or not row.value.text.isdigit() or "(" in text)
        )
    tested = row.value.text.lower() in (*words.NEGATIVE, *words.POSITIVE) or "+" in row.value.text
    return tested or bool(row.ranges or row.unit) or (aligned and among_results)


def _described(text: str, among_results: bool) -> list[Found]:
    """A known name with something unreadable beside it, which is listed and not judged."""
    parts = re.split(r"[:\t|]|  ", text.strip(DECORATION)[:200], maxsplit=1)
    name, value = parts[0].strip(DECORATION), parts[-1].strip(DECORATION)
    if len(parts) < 2 or not 0 < len(value.split()) <= 6 or identify(value):
        return []
    if not identify(name) or (len(name) <= 2 and not among_results):
        return []
    return [Found(Row(name, Token("word", " ".join(value.split()), 0, 0)), 0, len(text))]
