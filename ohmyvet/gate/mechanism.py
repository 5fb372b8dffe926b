"""Whether an objection says how its passage goes wrong."""

import re

from ohmyvet.evidence.quotes.tokens import fold, tokens

# Words that point at a passage, hedge or disapprove, and explain nothing.
_EMPTY_WORDS = frozenset(
    re.findall(
        r"\w+",
        """
        a an the this that these those which it its i we me s t
        is are was be been being has have do does
        of to in on at for as and or but so here there some something somehow very quite really just
        may might could can would will should maybe perhaps possibly probably potentially likely
        possible potential seem seems look looks appear appears think believe sure
        text document author line sentence passage quote statement claim part section
        say says said state states stated claims see above
        fail fails failed failing failure break breaks go goes cause causes lead
        wrong bad poor weak incorrect false flawed questionable problematic risky risk risks
        problem problems issue issues concern concerns error mistake good right correct true ok
        improve improved improvement better need needs practice
        n none null na tbd todo mechanism
        """,
    )
)
_NEGATIONS = frozenset(("no", "not", "isn", "doesn", "don", "won", "wouldn", "cannot"))
_VAGUE_ALONE = _NEGATIONS | {"work", "works"}
_VAGUE_OR_EMPTY = _VAGUE_ALONE | _EMPTY_WORDS
_PLAIN_WORD = re.compile("[a-z]+")
_WORDLIKE = re.compile(r"[^\W_]|^[<>]")


def gives_mechanism(mechanism: str, quote: str) -> bool:
    """False for nothing, a bare "this might fail", or a run of the quote's own words."""
    # Most explanations soon use a word that the quote lacks, and need no more reading.
    quoted = fold(quote)
    plain_words = filter(_PLAIN_WORD.fullmatch, mechanism.split(" "))
    if any(word not in _VAGUE_OR_EMPTY and word not in quoted for word in plain_words):
        return True
    said = _telling_words(mechanism)
    if _VAGUE_ALONE.issuperset(said):
        return False
    return f" {' '.join(said)} " not in f" {' '.join(_telling_words(quote))} "


def _telling_words(text: str) -> list[str]:
    return [
        token for token in tokens(text) if token not in _EMPTY_WORDS and _WORDLIKE.search(token)
    ]
