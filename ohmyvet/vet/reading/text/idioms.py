"""Results whose value does not simply follow their name.

`PCV/TS 48/8.2`, "urea and creatinine were 14 and 120", "3+ protein", "positive for FeLV".
"""

import re
from collections.abc import Callable

from ohmyvet.vet.knowledge.analytes import identify
from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.knowledge.units import UNIT
from ohmyvet.vet.knowledge.wording import term_named
from ohmyvet.vet.reading.grammar.rows import Found, in_order
from ohmyvet.vet.reading.grammar.tokens import GAP, tokenize
from ohmyvet.vet.reading.grammar.vocabulary import ADVICE
from ohmyvet.vet.reading.specimens import specimen_before
from ohmyvet.vet.reading.text.context import around, placed

_Readings = list[tuple[str, str]]

_JOIN = r"(?:,? and |,? or |, | ?/ ?)"
_NUMBER = r"[<>]?\d{1,6}(?:[.,]\d{1,3})?"
_VALUE = rf"(?:{_NUMBER}(?: ?(?:{UNIT}))?(?: \([^()]{{1,50}}\))?|(?:neg|pos)(?:[ai]tive)?)"
_NAME = r"(?!positive|negative)\w{1,20}+(?: (?:canis|antigen|antibod\w{1,3}))?+"
_SLASHED = (
    rf"\b(\w{{1,12}}(?:/\w{{1,12}}){{1,3}})(?:[:=* (]{{1,4}}| (?:was|were|of) )"
    rf"({_VALUE}(?: ?/ ?{_VALUE}){{1,3}})(?![\w/]|\.\d)"
)
_CAME_BACK = "came back a[st]|measured"
_RESPECTIVE = (
    rf"(?<= )(?:were|of|{_CAME_BACK}) ({_VALUE}(?:, {_VALUE}){{0,4}},? and {_VALUE})"
    r"(?=[,.;)]?(?: |$))(?! [a-z]+s\b)"
)
# A later name with a result of its own, as in "and FIV was negative", is not in the list.
_TESTED_FOR = rf"\b(positive|negative) for ({_NAME}(?:{_JOIN}{_NAME}(?={_JOIN}|[.;)]|$)){{0,6}})"
_AMOUNT = "small|moderate|large|marked|heavy|few|many|numerous"
_VALUE_FIRST = (
    rf"(?<![\w.,/-])([1-4]\+|\+{{2,4}}|trace|{_AMOUNT}"
    rf"|{_NUMBER}(?:[-–]\d{{1,3}})?(?: ?(?:{UNIT}))?) "
    rf"((?:[a-z]{{2,20}} ){{0,2}}?[a-z]{{3,20}})( ?(?=/|per )(?:{UNIT}))?"
    r"( [(\[][^()\[\]]{0,25}\d%? ?[-–] ?\d[^()\[\]]{0,15}[)\]])?"
    r"(?=[,;.)](?!\d)|$| (?:and|with|in|on)\b)"
)
_INTRODUCED = lazy_pattern(
    r"(?:^|[,;(] ?|\b(?:with|and|had|showed|revealed|was|were|urine:|ua:|urinalysis:|dipstick:"
    r"|sediment:|smear:|differential:) )$",
    re.IGNORECASE,
)
_PAIRED_TEST = (
    r"(?:pre\W{1,2}and post\S{0,12} (?:\w{1,10} )?|(?:baseline|basal|resting|fasting) )?"
    r"\b(?:ACTH[ -]stim\w*|cortisol|(bile acids?))(?:[^.\n]|\.\d){0,160}"
)
_BEFORE_THEN_AFTER = lazy_pattern(
    r"\b(?:pre|baseline|basal|resting|fast(?:ing|ed)|before).*\b(?:post|after|stimulated)",
    re.IGNORECASE,
)
_BOTH = lazy_pattern(r"\b(?:pre\W{1,2}and post|before and after)", re.IGNORECASE)
_REACH = 120


def read_idioms(text: str) -> tuple[list[Found], str]:
    """Return the results, and the text with them blanked."""
    found: list[Found] = []
    lower = text.lower()
    for sign, pattern, read in _IDIOMS:
        for idiom in re.finditer(pattern, text, re.IGNORECASE) if re.search(sign, lower) else ():
            start, readings = read(idiom)
            if not readings:
                continue
            context = around(text, start, idiom.end())
            if not ADVICE.search(context[0]):
                rows = (placed(in_order(name, tokenize(it)), *context) for name, it in readings)
                found += [Found(row, start, idiom.end()) for row in rows if row]
            text = text[:start] + ";".ljust(idiom.end() - start) + text[idiom.end() :]
    return found, text


def _slashed(idiom: re.Match[str]) -> tuple[int, _Readings]:
    names, values = idiom[1].split("/"), re.findall(_VALUE, idiom[2], re.IGNORECASE)
    # All must be known: the P of "T/P 101/120" is a pulse.
    fits = len(names) == len(values) and all(map(identify, names))
    return idiom.start(), list(zip(names, values, strict=True)) if fits else []


def _respective(idiom: re.Match[str]) -> tuple[int, _Readings]:
    values = re.findall(_VALUE, idiom[1], re.IGNORECASE)
    before = idiom.string[max(0, idiom.start() - _REACH) : idiom.start() - 1]
    opening = re.split(",? and |, ", before)[-len(values) :]
    words = opening[0].split(" ")
    endings = (" ".join(words[at:]) for at in range(max(0, len(words) - 4), len(words)))
    names = [next(filter(identify, endings), ""), *opening[1:]]
    if len(names) != len(values) or not all(map(identify, names)):
        return 0, []
    start = idiom.start() - 1 - len(before) + before.rindex(opening[0]) + len(opening[0])
    return start - len(names[0]), list(zip(names, values, strict=True))


def _before_and_after(idiom: re.Match[str]) -> tuple[int, _Readings]:
    """Read a challenge test that is named once: "ACTH stimulation: pre 1.1, post 1.4 µg/dL"."""
    test, clause = "bile acids" if idiom[1] else "cortisol", idiom[0]
    if clause.lower().count(test[:8]) > 1 or "dex" in clause.lower() or GAP.search(clause):
        return 0, []
    tokens = tokenize(clause)
    values = [it.start for it in tokens if it.kind in ("number", "bound")]
    values = [
        at for at in values if not re.search(r"\([^()]*(?:ref|RI|normal)[^()]*$", clause[:at])
    ]
    named = (it.text for it in tokens if it.kind == "word" and values and it.start > values[0])
    others = [name for name in named if identify(name) not in (None, "acth", "cortisol")]
    if len(values) == 1 and not others and _BOTH.search(clause):
        return idiom.start(), [(f"{test} {it}", clause[values[0] :]) for it in ("pre", "post")]
    if len(values) != 2 or others or not _BEFORE_THEN_AFTER.search(clause):
        return 0, []
    first, second = clause[values[0] : values[1]], clause[values[1] :]
    unit = next((it.text for it in tokens if it.kind == "unit"), "")
    return idiom.start(), [(f"{test} pre", f"{first} {unit}"), (f"{test} post", f"{second} {unit}")]


def _tested_for(idiom: re.Match[str]) -> tuple[int, _Readings]:
    return idiom.start(), [(name, idiom[1]) for name in re.split(_JOIN, idiom[2]) if identify(name)]


def _value_first(idiom: re.Match[str]) -> tuple[int, _Readings]:
    value, name = idiom[1] + (idiom[3] or ""), idiom[2]
    before = idiom.string[max(0, idiom.start() - _REACH) : idiom.start()]
    measured = re.search(r"[^\d.,<>–-]", value)
    if re.fullmatch(_AMOUNT, value, re.IGNORECASE):
        # Only in urine is an amount a result: "large platelets" tells their size.
        in_urine = specimen_before(around(before, len(before), 0)[0]) == "urine"
        key = identify(name, urine=True) or ""
        if not (key == "urine_ketones" or (in_urine and key.startswith("urine_"))):
            return 0, []
    fits = (
        measured
        and (identify(name) or ("+" in value and term_named(name)))
        and _INTRODUCED.search(before)
    )
    return idiom.start(), [(name, value + (idiom[4] or ""))] if fits else []


# The patterns are slow to compile, so each is tried only on a text that shows its first sign.
_IDIOMS: tuple[tuple[str, str, Callable[[re.Match[str]], tuple[int, _Readings]]], ...] = (
    ("acth|cortisol|bile acid", _PAIRED_TEST, _before_and_after),
    (r"\w/\w", _SLASHED, _slashed),
    (rf" (?:were|of|{_CAME_BACK}) (?:[<>]?\d|neg|pos)", _RESPECTIVE, _respective),
    ("tive for ", _TESTED_FOR, _tested_for),
    (rf"[\d+]|trace|{_AMOUNT}", _VALUE_FIRST, _value_first),
)
