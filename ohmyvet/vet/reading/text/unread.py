"""Numbers near a known test's name from which no result was read."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ohmyvet.vet.knowledge.analytes import identify
from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.knowledge.wording import NAME, TERM, phrases_in
from ohmyvet.vet.knowledge.words import read_words
from ohmyvet.vet.reading.grammar.rows import Found
from ohmyvet.vet.reading.grammar.tokens import Token, tokenize
from ohmyvet.vet.reading.grammar.vocabulary import NOT_ANALYTE

_TOKENS_AFTER_NAME = 8
_TOKENS_BEFORE_NAME = 2
_FIGURES = ("number", "bound", "range", "titre")
_OTHER_MEASURE = lazy_pattern(
    r" ?(?:[mµu]?c?g/kg|ml|kg|lbs?|mg(?! ?[/%])|[cm]m\b|°|[CF]\b|bpm|/ ?min|/\d|units?\b|I?U\b(?!/)"
    r"|tablets?|y\b|yo\b|% dehyd)",
    re.IGNORECASE,
)


def unread_spans(text: str, found: Sequence[Found]) -> Iterator[tuple[int, int]]:
    """Yield each stretch from a name to the numbers near it that no row has taken."""
    tokens = tokenize(text)
    taken = {
        at for each in found if each.row.value or each.row.ranges for at in _covered(tokens, each)
    }
    numeric = (at for at, it in enumerate(tokens) if it.kind in _FIGURES or it.text[0].isdigit())
    loose = [at for at in numeric if at not in taken and _is_figure(text, tokens, at)]
    names = _names(text, tokens) if loose else {}
    spans: dict[int, tuple[int, int]] = {}
    for at in loose:
        if (name := _nearest(tokens, at, names, taken)) is not None:
            start, end = spans.get(names[name], (names[name], tokens[name].end))
            unit = [tokens[at], *(it for it in tokens[at + 1 : at + 2] if it.kind == "unit")]
            spans[names[name]] = (min(start, tokens[at].start), max(end, unit[-1].end))
    yield from sorted(spans.values())


def _covered(tokens: Sequence[Token], each: Found) -> range:
    first, after = (
        bisect_left(tokens, at, key=lambda it: it.start) for at in (each.start, each.end)
    )
    return range(first, after)


def _is_figure(text: str, tokens: Sequence[Token], at: int) -> bool:
    """Whether a token could be a result, as a dose, a weight or a list's numbering could not."""
    token = tokens[at]
    if token.kind == "word":
        # A garbled value, such as `3l2`, or one with an unfamiliar unit joined to it.
        return bool(re.match(r"\d+[.,]\d|\d\w*\d\d|\d\d\w*\d", token.text)) and not (
            _OTHER_MEASURE.match(token.text.lstrip("0123456789.,"))
            or " " in token.text
            or "-" in token.text
        )
    if (
        token.kind not in _FIGURES
        or not re.search(r"\d", token.text)
        or _OTHER_MEASURE.match(text, token.end)
    ):
        return False
    if at == 0:
        return text[token.end : token.end + 1] not in (".", ")")
    label = tokens[at - 1].text
    return not (NOT_ANALYTE.fullmatch(label) or label in ("T", "P", "R"))


def _names(text: str, tokens: Sequence[Token]) -> dict[int, int]:
    """Map the last token of each known name to where the name starts."""
    words = read_words(text)
    names = {
        bisect_left(tokens, words[match.after - 1].end, key=lambda it: it.end): words[
            match.first
        ].start
        for match in phrases_in(text, words)
        if match.meaning.symbol in (NAME, TERM)
    }
    # A row may begin with a name that would mean something else in a sentence.
    if len(tokens[0].text) > 1 and identify(tokens[0].text):
        names.setdefault(0, tokens[0].start)
    return {at: start for at, start in names.items() if at < len(tokens)}


def _nearest(
    tokens: Sequence[Token], at: int, names: dict[int, int], taken: set[int]
) -> int | None:
    """Return the name that a number may belong to, in its own sentence."""
    for step, reach in ((-1, _TOKENS_AFTER_NAME), (1, _TOKENS_BEFORE_NAME)):
        near = at + step
        while 0 <= near < len(tokens) and reach and tokens[near].kind != "stop":
            if near in names:
                return near
            reach -= near not in taken and tokens[near].kind == "word"
            near += step
            if abs(near - at) > 4 * _TOKENS_AFTER_NAME:
                break
    return None
