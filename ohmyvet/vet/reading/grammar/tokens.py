"""A line of a report as typed pieces: words, values, ranges, units and flags."""

import re
from functools import lru_cache
from typing import NamedTuple

from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.knowledge.units import UNIT
from ohmyvet.vet.reading.grammar import vocabulary as words
from ohmyvet.vet.reading.grammar.vocabulary import any_of
from ohmyvet.vet.reading.lab_result import Comparator


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


GAP = re.compile(r"\t| {2}|\||\.{3}|\n")
VALUE_KINDS = frozenset({"number", "bound", "titre", "grade", "missing"})

COMPARATORS: dict[str, Comparator] = {
    **dict.fromkeys(("<", "＜", "less than", "below", "under", "inferior a", "inf. a"), "<"),
    **dict.fromkeys(("<=", "=<", "≤", "< or =", "up to", "até", "hasta", "bis"), "<="),
    **dict.fromkeys(
        (">", "＞", "greater than", "more than", "above", "over", "superior a", "sup. a"), ">"
    ),
    **dict.fromkeys((">=", "=>", "≥", "> or =", "at least"), ">="),
}

# Every repeat in these patterns is bounded or possessive, which keeps the scan linear.
_END = r"(?![^\W_])"
_NUMBER = (
    r"(?:[-−+]?(?:\d{1,12}+(?:[.,]\d{1,20}+|['’\u00a0\u202f\u2009]\d{3}(?!\d)){0,4}+"
    r"|(?:\.|(?<![^\W\d]),)\d{1,20}+)"
    r"(?:e[-+]\d{1,2})?+(?![.,]?\d))"
)
_DASH = r"(?:\s{0,4}(?:--(?= )|[-‐‑–—−~]|\.{2,3}|…)\s{0,4}|\s{1,2}(?:to|a|à|bis)\s{1,2})"
_COMPARATOR = any_of(COMPARATORS)
_TITRE = r"1[:/]\d{1,6}(?:,\d{3})?(?![\d/:])"
_WORD_RESULTS = (
    *words.NEGATIVE, *words.POSITIVE, *words.UNREMARKABLE, *words.REMARKABLE, *words.AMOUNTS,
)  # fmt: skip
# One plus between two names joins them: "CBC + T4 + UA".
_PLUSES = rf"(?!(?<=\w )\+ (?!{any_of(_WORD_RESULTS)}{_END}|[HA]\b|high|abn)\w)\+{{1,4}}(?![\d+])"
_GRADE = rf"(?:{any_of(_WORD_RESULTS)}{_END}|[1-4]\+|\+[1-4](?![\w.,])|{_PLUSES})"
_SPELLED_FLAGS = any_of(flag for flag in words.FLAGS if len(flag) > 2)
_JOINED = rf"(?:{UNIT}|(?-i:[HL]|HH|LL)|s|k)"
_NUMBER_END = rf"(?=[x×] ?10|{_JOINED}{_END}|(?![^\W_]|-[^\W\d]|[/:^]\d))"
_PERIOD = (
    r"(?:hours?|hrs?|min(?:ute)?s?|days?|weeks?|wks?|months?|years?|yrs?|times|fold"
    r"|(?-i:[ap]m|[AP]M))"
)
_PHONE = r"(?:1-)?\d{3}-\d{3}-\d{4}"
_MOVED = (
    r"(?:ha[sd] )?(?:(?:gone|went|c[ao]me) (?:up|down)|rose|risen|climbed|jumped|fell|fallen"
    r"|dropped|(?:in|de)creased|improved|went|gone|up|down)"
)
_STEP = r"\d{1,9}+(?:[.,]\d{1,6}+){0,2}+(?: ?(?:%|k\b|[^\W\d]{1,5}/(?!kg|hr?\b)[^\W\d]{1,3}+))?+"
_AFTER_A_STEP = r"(?:x ?10|h|l|high|low|after|now|today|on|at|over|since|and)(?![^\W\d])"
# An arrow may lead to a treatment instead of the next value: "glucose 400 -> 2 units".
_ARROW = (
    r" {0,2}(?:[-–—]{1,2}>|=> |[→⟶➔➜]) {0,2}"
    rf"(?=[<>]?{_STEP}(?! ?(?!{_AFTER_A_STEP})[^\W\d]))"
)
# Beside a result, but not the result: the way that it moved, a temperature, a panic limit.
_ASIDE = (
    r"(?:(?:in|de)creased|reduced|down) to(?= [<>]?\d)|@ ?37 ?°?c\b|(?<=\d:)1(?![\d:]|\.\d)"
    rf"|(?<=[(\[])critical:? ?[<>≤≥] ?{_NUMBER}"
)
DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?/\d\d?/\d{2,4}|\d\d?[-.]\d\d?[-.](?:19|20)\d\d"

_PATTERNS = {
    "address": r"(?:https?://|www\.)\S++",
    "date": rf"(?:{DATE}|{_PHONE}|(?:0\d|[12]\d|[2-9]):[0-5]\d(?::\d\d)?)(?!\d)",
    # Numbers that belong to a name or a sentence: "1 hr post", "Sample 2", "every 6-8 hours".
    "numbered": r"\d{1,3}(?:[.,]\d)?(?: and \d{1,3}(?:[.,]\d)?(?=[ -]?(?:times|fold)))?"
    rf"(?:{_DASH}\d{{1,3}})?[ -]?"
    rf"(?:{_PERIOD}|(?-i:h)(?=\)| {{1,40}}(?:post|after|[<>]? ?{_NUMBER}(?!{_DASH})))){_END}"
    r"|(?:table|figure|fig\.?) \d\d?[a-f]?\b(?![.,]\d)"
    r"|dea \d(?:\.\d)?|(?:sample|tube|factor|type|day|igf) #?\d(?![\d.,])(?! ?[^\W\d]{1,5}/)",
    "unit": rf"{UNIT}(?:(?<=%)|{_END})|(?<=[\d ])(?-i:s)(?![\w/.])|(?<=\d)k\b",
    "range": rf"{_NUMBER}(?: ?%)?{_DASH}{_NUMBER}{_NUMBER_END}(?!\+| ?[-–] ?\d)"
    rf"|(?:{_GRADE}|0)(?: ?[-–] ?| to ){_GRADE}",
    "titre": rf"(?:{_COMPARATOR} ?)?{_TITRE}",
    "bound": rf"(?!(?<=[-–—])>){_COMPARATOR}\s{{0,3}}{_NUMBER}{_NUMBER_END}",
    "earlier": rf"(?:{_MOVED} from|previously|prev\.?):? {_NUMBER}(?: ?{UNIT})?"
    r"(?= to [<>]?\d|[;,)]|$|\.(?!\d))"
    rf"|{_STEP}{_ARROW}",
    "label": rf"{_ASIDE}|"
    r"(?:(?:(?:which|that) is )?(?:above|below|within|against|with|vs\.?) (?:the |a )?)?"
    r"(?:(?:reference|ref\.?|normal)[ -](?:ranges?|intervals?|values?)|reference|ref\.?|range"
    r"|(?:valor(?:es)? de )?refer[eê]ncia|referenz(?:bereich)?"
    r"|(?-i:RI|RR|VR|RV|NR|N)|r\.?[ri]\.?(?=[:,]? ?[<>]?\d)|results?|resultado"
    rf"|normal(?= is\b)|value|units?|flag|critical(?:ly)?){_END}(?: (?:of|is)\b)?",
    "grade": _GRADE,
    "number": rf"{_NUMBER}(?:{_NUMBER_END}|(?=:1(?![\d:]|\.\d)))",
    "missing": rf"{any_of(words.NO_RESULT)}{_END}|(?<!\S)(?:\*{{3,12}}|-{{2,5}}(?:\.-+)?)(?!\S)",
    "flag": rf"(?:{_SPELLED_FLAGS}|(?-i:HH?|LL?|H[Ii]|L[Oo]|A(?! [^\W\d]))|(?<=\()[bhl](?=\)))"
    r"(?![\w/-])|[↑↓▲▼⬆⬇]",
    "species": r"(?:canin[eoa]|dogs?|c[aã]es|perros?|hund|felin[eoa]|cats?|gatos?|katze|adult[os]*"
    r"|pupp(?:y|ies)|kittens?|filhotes?|juvenile)(?=:?\s{0,3}[<>(]?\d)",
    "comparator": r"[<>≤≥]",
    "word": r"[^\W_](?:[^\W_]|[+#]|[-/'’^](?=[^\W\d_])|(?<=[^\W\d])-(?=\d\b)|\.(?=[^\W_]))*+",
    "pause": r"[,;]",
    "stop": r"(?<![. ])(?<!spp)(?<!\bsp)[.!?](?=\s[^\d\s(]|\s?$)",
}
# The look-ahead spares white space and rules from being tried against every pattern.
_TOKEN = lazy_pattern(
    r"(?=[^\s_=|:\"#])(?:"
    + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items())
    + ")",
    re.IGNORECASE,
)
_PLAIN_ENDS = re.compile(r"(\d{1,12}(?:\.\d{1,9})?) ?- ?(\d{1,12}(?:\.\d{1,9})?)")
_ENDS = lazy_pattern(rf"(?i)({_NUMBER}(?!\+)|{_GRADE})(?: ?%)?{_DASH}({_NUMBER}|{_GRADE})")


@lru_cache(maxsize=1024)
def tokenize(text: str) -> tuple[Token, ...]:
    """Brackets, colons, leaders and other decoration fall between the tokens."""
    return tuple(
        Token(
            "word" if found.lastgroup == "numbered" else str(found.lastgroup),
            found[0],
            *found.span(),
        )
        for found in _TOKEN.finditer(text)
    )


def range_ends(text: str) -> tuple[str, str] | None:
    """The two ends of a two-sided range."""
    ends = _PLAIN_ENDS.fullmatch(text) or _ENDS.fullmatch(text)
    return (ends[1], ends[2]) if ends else None


def split_comparator(text: str) -> tuple[Comparator | None, str]:
    """`< 0.1` as `<` and `0.1`."""
    found = re.match(_COMPARATOR, text.lower())
    return (COMPARATORS[found[0]], text[found.end() :].strip()) if found else (None, text)
