"""The record's prose: what stands around the results, and the signs that it affirms."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from ohmyvet.labs.conditions import sign_phrases
from ohmyvet.labs.record import Record
from ohmyvet.labs.words import Lexicon, Match, Word, clauses, cues, has, vocabulary
from ohmyvet.messages.documents import Document
from ohmyvet.messages.labs import LabResult

YOUNG_YEARS = 2
OLD_YEARS = 8

_REACH = 12
_LONGEST_QUOTE = 35
_QUOTE_REACH = 5
# A line break ends a sentence, unless the next line goes on in lower case.
_LINE_END = re.compile(r"\n(?![ \t]*[a-z])")
_DENIAL = cues("no, not, without, never, denies, denied, nor, neither, negative for, free of")
_SUPPOSITION = cues(
    "if, may be seen, can be seen, may cause, can cause, such as, monitor for, watch for, risk of,"
    "consider, recommend, recommended, prevention, preventive, preventative"
)
_DENIED_AFTER = vocabulary("none not absent denied resolved negative normal never")
_ALSO_NAMES = vocabulary("lily lake pond bacon sock")
_PLANT = cues("Easter, bouquet, pollen, petal, leaf, leaves, plant")
_LINKS = vocabulary(": - – is was are were has have")
_ALTERNATIVES = vocabulary("or nor")


def prose(record: Record) -> list[str]:
    """Each document's text with its results blanked, at unchanged offsets."""
    results: defaultdict[str, list[LabResult]] = defaultdict(list)
    for result in record.results:
        results[result.file].append(result)
    return [_without_results(document, results[document.name]) for document in record.documents]


def read_signs(record: Record) -> dict[str, str]:
    """Each sign that the record affirms, with a phrase to cite it by (none for the signalment)."""
    signs = dict.fromkeys(_signalment(record), "")
    for text in prose(record):
        for clause in clauses(_LINE_END.sub("¶", text)):
            matches = list(_lexicon().scan(clause))
            # The "not" of "not eating" denies nothing after it.
            masked = list(clause)
            for match in matches:
                masked[match.first] = masked[match.first]._replace(text="sign")
            for match in matches:
                if match.meaning in signs or _is_name(text, clause, match):
                    continue
                if _affirmed(masked, match):
                    signs[match.meaning] = _phrase(text, clause, match)
    return signs


def _without_results(document: Document, results: Sequence[LabResult]) -> str:
    lines = document.lines
    for result in results:
        span = slice(result.line - 1, result.last_line)
        rows = "\n".join(lines[span]).replace(result.quote, re.sub(".", "¶", result.quote), 1)
        lines[span] = rows.split("\n")
    return "\n".join(lines)


def _signalment(record: Record) -> Iterator[str]:
    if record.age_years is not None and record.age_years < YOUNG_YEARS:
        yield "young age"
    if record.age_years is not None and record.age_years >= OLD_YEARS:
        yield "old age"
    if record.sex:
        yield record.sex
    if record.neutered:
        yield "neutered"
    if record.sex == "female" and record.neutered is False:
        yield "intact female"


def _is_name(text: str, clause: Sequence[Word], match: Match[str]) -> bool:
    """A cat called Lily has eaten none."""
    word = clause[match.first]
    return word.text in _ALSO_NAMES and text[word.start].isupper() and not has(_PLANT, clause)


def _affirmed(clause: Sequence[Word], match: Match[str]) -> bool:
    before = clause[max(0, match.first - _REACH) : match.first]
    after = clause[match.after : match.after + _REACH]
    if has(_SUPPOSITION, before):
        return False
    # A denial crosses a comma only in a list: "no vomiting, diarrhea or cough".
    commas = [index for index, word in enumerate(before) if word.text == ","]
    item = before[commas[-1] + 1 :] if commas else before
    in_list = any(word.text in _ALTERNATIVES for word in (*item, *after))
    if has(_DENIAL, before if in_list else item):
        return False
    rest = [word.text for word in after[:3] if word.text not in _LINKS]
    if rest[:1] == ["no"]:
        return rest[1:] not in ([], [","])
    return not _DENIED_AFTER.intersection(rest[:1])


def _phrase(text: str, clause: Sequence[Word], match: Match[str]) -> str:
    """The whole clause unless it is very long, so that signs told together share one quote."""
    if len(clause) > _LONGEST_QUOTE:
        clause = clause[max(0, match.first - _QUOTE_REACH) : match.after + _QUOTE_REACH]
    return text[clause[0].start : clause[-1].end].strip(" ,:(-–—")


@cache
def _lexicon() -> Lexicon[str]:
    return Lexicon(
        (phrase, sign) for sign, phrases in sign_phrases().items() for phrase in (sign, *phrases)
    )
