"""Cuts a text into phrases: the words of a name, and the figures that follow them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ohmyvet.vet.knowledge.analytes import identify
from ohmyvet.vet.knowledge.wording import term_named
from ohmyvet.vet.reading.grammar import vocabulary as words
from ohmyvet.vet.reading.grammar.tokens import GAP, VALUE_KINDS, Token, tokenize
from ohmyvet.vet.reading.text.context import around

_MAX_NAME_TOKENS = 12
_MAX_READING_TOKENS = 40
FIGURES = VALUE_KINDS | {"range"}


class Phrase(NamedTuple):
    """The words before a reading, and the reading."""

    text: str
    lead: Sequence[Token]
    reading: Sequence[Token]
    following: Token | None
    first: bool

    @property
    def context(self) -> tuple[str, str]:
        return around(self.text, self.reading[0].start, self.reading[-1].end)

    @property
    def runs_on(self) -> bool:
        """Whether the sentence goes on straight after the reading."""
        after = self.following
        return bool(
            after and after.kind == "word" and self.text[self.reading[-1].end : after.start] == " "
        )


def phrases(text: str) -> Iterator[Phrase]:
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
            yield Phrase(text, lead, tokens[at:end], after, whole)
            begin, at, first, named = end, end, False, False
            continue
        at += 1
        if token.kind == "word":
            named = True
        elif not named and token.kind not in ("grade", "flag", "unit"):
            begin = at


def _starts_reading(text: str, tokens: Sequence[Token], at: int, begin: int) -> bool:
    token = tokens[at]
    if token.kind not in FIGURES and token.kind not in ("flag", "comparator"):
        return False
    after = tokens[at + 1] if at + 1 < len(tokens) else None
    if token.kind == "flag" and len(token.text) <= 2 and token.text.isalpha():
        return token.text != "A" and after is not None and after.kind in FIGURES
    if after is None or after.kind != "word" or text[token.end : after.start] not in (" ", "-"):
        return True
    if token.kind == "grade" and tokens[at - 1].kind == "pause":
        return False  # The "normal" of "low albumin, normal globulins" is the next name's.
    if (token.kind == "number" and len(token.text) == 1) or token.text.lower() in words.AMOUNTS:
        # "Alpha 1 globulin" is all name, but "Bacteria many rods" is a name and a result.
        return identify(text[tokens[max(begin, at - 3)].start : token.start]) is not None
    return token.kind != "flag"


def _reading_end(text: str, tokens: Sequence[Token], start: int) -> int:
    limit = min(len(tokens), start + _MAX_READING_TOKENS)
    return next((at for at in range(start + 1, limit) if not _goes_on(text, tokens, at)), limit)


def _goes_on(text: str, tokens: Sequence[Token], at: int) -> bool:
    """Whether the token still belongs to the reading before it."""
    token, before = tokens[at], tokens[at - 1]
    following, beyond, *_ = [*(after.kind for after in tokens[at + 1 : at + 3]), "", ""]
    if token.kind == "pause":
        closing = following in ("flag", "grade", "bound") and beyond != "word"
        return closing or following in ("label", "earlier", "range", "species", "unit")
    if token.kind in ("flag", "grade") and following == "word" and len(token.text) > 2:
        # The "mild" of "3.6 mEq/L (mild hypokalemia)" belongs to the term.
        return not term_named(tokens[at + 1].text)
    if token.kind == "word":
        return _is_odd_unit(text, before, token, following)
    if token.kind == "stop":
        return before.kind == "unit" and following in ("flag", "label") and beyond != "word"
    # The % of "%Monocytes" begins the next name.
    return token.kind not in ("date", "address") and not (
        token.text == "%" and text[token.end : token.end + 1].isalpha()
    )


def _is_odd_unit(text: str, before: Token, word: Token, following: str) -> bool:
    """An unfamiliar word where a unit belongs."""
    if before.kind not in (*FIGURES, "flag") or identify(word.text):
        return False
    if "/" in word.text:
        return not word.text.lower().endswith(("/kg", "/day", "/min", "/h", "/hr", "/lb"))
    apart = GAP.search(text, word.end, word.end + 3) or word.text.lower() in ("ratio", "index")
    return bool(apart) and following == "range" and before.kind != "range"
