"""Results in running text: a row of a printed report, a typed list, or a sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ohmyvet.labs import vocabulary as words
from ohmyvet.labs.analytes import FLUID_WORDS, URINE_WORDS, identify
from ohmyvet.labs.rows import Row, assemble
from ohmyvet.labs.specimens import specimen_named
from ohmyvet.labs.tokens import VALUE_KINDS, Token, tokenize

GAP = re.compile(r"\t| {2}|\||\.{3}|\n")

_MAX_NAME_TOKENS = 12
_MAX_READING_TOKENS = 40
_CONTEXT_CHARS = 160
_FIGURES = VALUE_KINDS | {"range"}
_PHONE = re.compile(r"\d{3}\)? \d{3}-\d{4}|\d \d{4,5}-\d{4}")
_DECORATION = ' \t\n.:=|*_"-–—•·…([,'
# Outside a urinalysis, these are the patient's colour and appearance.
_EVERYDAY = frozenset({"color", "colour", "appearance", "blood", "culture", "clarity"})
_NOT_BLOOD = FLUID_WORDS | {"vitamin", "excretion", "fecal", "faecal", "dietary", "oral", "free"}


@dataclass(frozen=True)
class Found:
    """A row, and where it is in the text."""

    row: Row
    start: int
    end: int


@dataclass(frozen=True)
class _Phrase:
    """The words before a reading, and the reading."""

    text: str
    lead: Sequence[Token]
    reading: Sequence[Token]
    following: Token | None
    first: bool

    @property
    def runs_on(self) -> bool:
        """Whether the sentence goes on straight after the reading."""
        after = self.following
        return bool(
            after and after.kind == "word" and self.text[self.reading[-1].end : after.start] == " "
        )


def read_text(text: str, columns: Sequence[str] = (), *, among_results: bool) -> list[Found]:
    """`among_results` says that a result came just before, which vouches for a sparse row."""
    found = [
        each for phrase in _phrases(text) for each in _read_phrase(phrase, columns, among_results)
    ]
    if len(found) == 1 and _is_bare(found[0].row) and len(found[0].row.name) <= 2:
        # "P 120" among vital signs and "CA 90210" in an address are not results.
        alone = not any(token.kind == "word" for token in tokenize(text)[1:])
        return found if alone else []
    return found or _described(text, among_results)


def is_name(name: str) -> bool:
    """Whether an unknown name could be an analyte's."""
    plain = words.plain_words(name)
    return (
        0 < len(plain) <= 8
        and any(letter.isalpha() for letter in name)
        and not words.NOT_ANALYTE.search(name)
        and not words.SENTENCE_WORDS.intersection(plain)
    )


def _phrases(text: str) -> Iterator[_Phrase]:
    tokens = tokenize(text)
    begin = at = 0
    first, named = True, False
    while at < len(tokens):
        token = tokens[at]
        if named and _starts_reading(text, tokens, at, begin):
            end = _reading_end(text, tokens, at)
            after = tokens[end] if end < len(tokens) else None
            lead = tokens[max(begin, at - _MAX_NAME_TOKENS) : at]
            whole = first and at - begin <= _MAX_NAME_TOKENS
            yield _Phrase(text, lead, tokens[at:end], after, whole)
            begin, at, first, named = end, end, False, False
            continue
        at += 1
        if token.kind == "word":
            named = True
        elif not named and token.kind not in ("grade", "flag", "unit"):
            begin = at
    return


def _starts_reading(text: str, tokens: Sequence[Token], at: int, begin: int) -> bool:
    token = tokens[at]
    if token.kind not in _FIGURES and token.kind not in ("flag", "comparator"):
        return False
    after = tokens[at + 1] if at + 1 < len(tokens) else None
    if token.kind == "flag" and len(token.text) <= 2 and token.text.isalpha():
        return token.text != "A" and after is not None and after.kind in _FIGURES
    if after is None or after.kind != "word" or text[token.end : after.start] not in (" ", "-"):
        return True
    if token.kind == "number" and len(token.text) == 1:
        # The digit of "Alpha 1 globulin" is part of a name; that of "Casts 0 WBC 2" is not.
        return identify(text[tokens[max(begin, at - 3)].start : token.start]) is not None
    return token.kind != "flag" and token.text.lower() not in words.AMOUNTS


def _reading_end(text: str, tokens: Sequence[Token], start: int) -> int:
    end = start + 1
    while end < min(len(tokens), start + _MAX_READING_TOKENS):
        token, ahead = tokens[end], [after.kind for after in tokens[end + 1 : end + 3]]
        if token.kind == "pause":
            goes_on = ahead[:1] in (["label"], ["range"], ["species"], ["unit"]) or (
                ahead[:1] in (["flag"], ["grade"], ["bound"]) and ahead[1:] != ["word"]
            )
        elif token.kind == "word":
            goes_on = _is_odd_unit(text, tokens[end - 1], token, ahead)
        else:
            goes_on = token.kind != "date" and (
                token.kind != "stop"
                or tokens[end - 1].kind == "unit"
                and ahead[:1] == ["flag"]
                and ahead[1:] != ["word"]
            )
        # The % of "% Monocytes" begins the next name.
        if not goes_on or (token.text == "%" and text[token.end : token.end + 1].isalpha()):
            break
        end += 1
    return end


def _is_odd_unit(text: str, before: Token, word: Token, ahead: Sequence[str]) -> bool:
    """An unfamiliar word where a unit belongs."""
    if before.kind not in (*_FIGURES, "flag") or identify(word.text):
        return False
    if "/" in word.text:
        return not word.text.lower().endswith(("/kg", "/day", "/min", "/h", "/hr", "/lb"))
    apart = GAP.search(text, word.end, word.end + 3) or word.text.lower() in ("ratio", "index")
    return bool(apart) and ahead[:1] == ["range"] and before.kind != "range"


def _read_phrase(phrase: _Phrase, columns: Sequence[str], among_results: bool) -> list[Found]:
    text, lead = phrase.text, list(phrase.lead)
    units: list[Token] = []
    linked = False
    while lead and (lead[-1].kind != "word" or lead[-1].text.lower() in words.LINKS):
        last = lead[-1]
        if last.text == "%" or (last.kind in ("flag", "grade") and _closes(text, last)):
            break
        if last.kind == "stop" and not GAP.match(text, last.end):
            return []
        if last.text == "A":
            break
        units += [last] if lead.pop().kind == "unit" else []
        linked = linked or last.kind == "word"
    if not lead:
        return []
    start = _name_start(text, lead)
    name = _name(text, start, lead[-1].end)
    opening = text[max(0, start - _CONTEXT_CHARS) : start]
    prose = (
        linked
        or phrase.runs_on
        or not (phrase.first or GAP.search(opening[-3:]))
        or (start > lead[0].start and not re.search(r"[:\t|] *$|  $", opening))
    )
    rows = assemble(name, [*units, *_reading(phrase)], () if prose else columns)
    if rows[0].value is None and not rows[0].ranges and rows[0].flag and not prose:
        rows = [replace(rows[0], value=phrase.reading[0])]
    end = phrase.reading[-1].end
    end += _closes(text, phrase.reading[-1])
    if not (_is_stated(rows, phrase, linked) if prose else _is_row(rows[0], phrase, among_results)):
        return []
    specimen = specimen_named(re.split(r"\. ", opening)[-1])
    return [Found(replace(row, specimen=specimen), start, end) for row in rows]


def _reading(phrase: _Phrase) -> list[Token]:
    """The reading's tokens, with the value first where a bracketed range comes before it."""
    reading = [
        token._replace(kind="unit") if token.kind == "word" else token for token in phrase.reading
    ]
    head = reading[0]
    before = phrase.text[
        phrase.lead[-1].start - 1
        if phrase.lead[-1].kind == "label"
        else head.start - 1 : head.start
    ]
    if head.kind in ("range", "bound") and before.startswith(("(", "[")):
        values = [token for token in reading[1:] if token.kind in VALUE_KINDS]
        if len(values) == 1:
            reading.remove(values[0])
            reading.insert(0, values[0])
    return reading


def _closes(text: str, token: Token) -> bool:
    return text[token.end : token.end + 1] in (")", "]")


def _name(text: str, start: int, end: int) -> str:
    name = text[start:end]
    if name.count("(") > name.count(")") and text[end : end + 1] == ")":
        name += ")"
    return " ".join(name.strip(_DECORATION).replace("**", "").split())


def _name_start(text: str, lead: Sequence[Token]) -> int:
    """Where the name begins: it is the longest known ending, else the last clause or cell."""
    end = lead[-1].end + 1
    breaks = [0] + [
        at
        for at in range(1, len(lead))
        if lead[at - 1].kind in ("stop", "pause", "date")
        or lead[at - 1].text.lower() in words.SENTENCE_WORDS
        or re.search(r":|\t|\||  ", text[lead[at - 1].end : lead[at].start])
    ]
    sentence = [at for at in breaks[1:] if lead[at - 1].text.lower() in words.SENTENCE_WORDS]
    for at in breaks:
        if at >= max(sentence, default=0) and identify(text[lead[at].start : end]):
            return lead[at].start
    if sentence or lead[0].text in ("A", "a") or lead[0].kind == "flag":
        for at in range(max(sentence, default=0) + 1, len(lead)):
            dropped = {token.text.lower() for token in lead[:at]}
            if not dropped & (_NOT_BLOOD | URINE_WORDS) and identify(text[lead[at].start : end]):
                return lead[at].start
    clauses = [at for at in breaks[1:] if lead[at - 1].kind in ("stop", "date")]
    return lead[max(sentence + clauses, default=0)].start


def _is_bare(row: Row) -> bool:
    return not (row.unit or row.ranges or row.flag) and bool(
        row.value and row.value.kind == "number"
    )


def _is_stated(rows: Sequence[Row], phrase: _Phrase, linked: bool) -> bool:
    """Whether a sentence reports this patient's result, not a threshold, a dose or an address."""
    row, known = rows[0], _is_known(rows[0].name)
    if row.value is None:
        return False
    if any(each.ranges for each in rows) and row.value.kind != "missing":
        return known or (is_name(row.name) and bool(row.unit))
    start, end = phrase.reading[0].start, phrase.reading[-1].end
    before = re.split(r"[.;] ", phrase.text[max(0, start - _CONTEXT_CHARS) : start])[-1]
    after = re.split(r"[.;] ", phrase.text[end : end + _CONTEXT_CHARS])[0]
    if not known or words.ADVICE.search(f"{before} {after}"):
        return False
    if row.value.kind == "bound":
        return not row.value.text[0].isalpha() and (linked or not phrase.runs_on)
    if _is_bare(row):
        ends = phrase.following and phrase.following.text.lower() in ("and", "with", "but", "on")
        next_name = phrase.following and identify(phrase.following.text)
        return bool(not phrase.runs_on or ends or next_name) and not row.value.text[4:].isdigit()
    return row.value.kind != "missing"


def _is_row(row: Row, phrase: _Phrase, among_results: bool) -> bool:
    """The less a name is known, the more of a result's parts must follow it."""
    if row.value is None and not row.ranges:
        return False
    if _is_known(row.name) or (among_results and identify(row.name)):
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


def _is_known(name: str) -> bool:
    return identify(name) is not None and name.lower() not in _EVERYDAY


def _described(text: str, among_results: bool) -> list[Found]:
    """A known name with something unreadable beside it, which is listed and not judged."""
    parts = re.split(r"[:\t|]|  ", text.strip(_DECORATION)[:200], maxsplit=1)
    name, value = parts[0].strip(_DECORATION), parts[-1].strip(_DECORATION)
    if len(parts) < 2 or not 0 < len(value.split()) <= 6 or identify(value):
        return []
    if not (identify(name) if among_results else _is_known(name) and len(name) > 2):
        return []
    return [Found(Row(name, Token("word", " ".join(value.split()), 0, 0)), 0, len(text))]
