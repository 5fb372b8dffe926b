"""What a quote or a passage says, apart from the way in which it was copied."""

import re

from ohmyvet.evidence.quotes import layout
from ohmyvet.evidence.quotes.tokens import LETTER, MARKS, UNSPACED, fold, tokens

MIN_QUOTE_CHARACTERS = 8

_WRAPPING = " \t\r\n\"'`‘’“”„«»‹›「」『』…"
_LONG_ENOUGH = re.compile(rf"(?:[^a-zA-Z0-9]*+.){{{MIN_QUOTE_CHARACTERS}}}")
_ASCII_TERM = re.compile(r"[a-z0-9]+(?:(?<=\d)[.,]\d+)*")
_TERM = rf"[{UNSPACED}]|(?:{LETTER}|[\d{MARKS}])+(?:(?<=\d)[.,]\d+)*"
_HYPHEN_IN_WORD = r"[-‐‑\u00ad](?<=[^\W\d_].)(?:[ \t]*\n\s*)?(?=[^\W\d_])"
_PUNCTUATION = frozenset(".,;:!'、")


def points_somewhere(quote: str) -> bool:
    """A name with a number does ("K 7.1"); a short word or a bare number does not."""
    if _LONG_ENOUGH.match(quote):
        return True
    folded = fold(quote)
    terms = _ASCII_TERM.findall(folded) if folded.isascii() else re.findall(_TERM, folded)
    wording = " ".join(terms)
    if len(wording) >= MIN_QUOTE_CHARACTERS:
        return True
    if len(terms) > 1 and any(map(str.isdigit, wording)) and any(map(str.isalpha, wording)):
        return True
    return not wording.isascii() and len(re.findall(f"[{UNSPACED}]", wording)) >= 3


def essence(passage: str) -> str:
    """Return what is the same in every copy of a passage of source text.

    Stored item ids are hashes of this, so it must never change.
    """
    return " ".join(tokens(layout.without_markup(unwrapped(passage))))


def wording_of(visible: str) -> str:
    """Return a rendered passage's words, figures and signs, without its pauses and wrapping."""
    joined = re.sub(_HYPHEN_IN_WORD, "", layout.without_markup(visible))
    return " ".join(token for token in tokens(joined) if token not in _PUNCTUATION)


def unwrapped(quote: str) -> str:
    """Without quotation marks, ellipses or closing punctuation. A leading point may be 0.5's."""
    inner = quote.lstrip(_WRAPPING).removeprefix("[...]").removeprefix("[…]").removeprefix("...")
    inner = inner.rstrip(_WRAPPING).removesuffix("[...]").removesuffix("[…]")
    return inner.lstrip(_WRAPPING).rstrip(_WRAPPING + ".,;。")
