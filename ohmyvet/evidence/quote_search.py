"""One text, indexed by token, and the rules for where a quote may begin and end in it."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate, islice

from ohmyvet.evidence.quote_tokens import LETTER, MARKS, fold, fold_character, gaps_and_tokens

Span = tuple[int, int]

# Keeps a search linear in a text that repeats one near miss without end.
_MAX_NEAR_MISSES = 200
_BLOCK_CHARACTERS = 4096

_INSIDE_NUMBER = r"""
    (?<=\d[/:^'_])\d | (?<=\d)[/:^'_]\d | (?<=\d)\^-            # 1/2, 10:30, 10^3, 1'200
  | (?<=\d[e^][-+])\d | (?<=\d)e[-+]?\d                         # 1e-5
  | (?<=\d)(?:[km]|bn?)(?![\w/]) | (?<=\d)\+(?!\d)              # 5k, 3+
  | (?<=\d)-?[⁰¹²³⁴-⁹₀-₉¼-¾⅐-⅞]                                 # 10³, 1½
  | (?<=(?<!\w)[-+])[$€£¥]\d                                    # -$5
  | (?<=[〇一二三四五六七八九十百千万亿\d])[〇一二三四五六七八九十百千万亿]
"""
_INSIDE_WORD = r"(?<=[a-z])(?:\d|'t\b)|(?<=[a-z]')[a-z]"
_INSIDE = re.compile(f"{_INSIDE_NUMBER}|{_INSIDE_WORD}", re.VERBOSE)

# These are told in the text as written, since folding loses the kind of dash or space.
_WORD_END = f"(?:{LETTER}|[{MARKS}])"
_JOINED = (
    rf"(?<={_WORD_END}[-‐‑_]){LETTER}|(?<={_WORD_END}[-‐‑]\n){LETTER}"
    rf"|(?<={_WORD_END})[-‐‑_]\n?{LETTER}"
    r"|(?<=\d[\u00a0\u2009\u202f])\d{3}(?!\d)|(?<=\d)[\u00a0\u2009\u202f]\d{3}(?!\d)"
)
_JOINERS = frozenset("-‐‑_\n\u00a0\u2009\u202f")

_COMPARATORS = frozenset(("<", ">", "<=", ">=", "!=", "±"))
_ARROW_OR_TAG = re.compile(r"(?:[-=]|</?[a-z][^<>]*)>\Z")
_NUMBER_START = re.compile(r"[-+$€£¥]?\.?\d")


class Reading:
    """Tokens are joined by single spaces, so a plain search finds whole tokens only."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._folded = fold(text)
        pieces = gaps_and_tokens(self._folded)
        self._joined = f" {' '.join(pieces[1::2])} "
        blocks = range(0, len(self._joined), _BLOCK_CHARACTERS)
        counts = (self._joined.count(" ", at, at + _BLOCK_CHARACTERS) for at in blocks)
        self._tokens_before = list(accumulate(counts, initial=0))
        # Token n is `_folded[_edges[2 * n] : _edges[2 * n + 1]]`.
        self._edges = array("L", accumulate(map(len, pieces)))

    def find(self, phrase: Sequence[str]) -> Span | None:
        """Where these tokens first stand whole, as offsets in the text."""
        for first, start, end in islice(self._matches(phrase), _MAX_NEAR_MISSES):
            span = self._unfolded(start, end)
            if not (
                self._cuts(start, span[0]) or self._cuts(end, span[1]) or self._is_compared(first)
            ):
                return span
        return None

    def occurrences(self, phrase: Sequence[str]) -> Iterator[Span]:
        """Every place that has these tokens, also as part of a compound."""
        return (self._unfolded(start, end) for _, start, end in self._matches(phrase))

    def _matches(self, phrase: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """The number of each match's first token, and its offsets in the folded text."""
        needle = f" {' '.join(phrase)} "
        found = self._joined.find(needle)
        while found >= 0:
            block, rest = divmod(found, _BLOCK_CHARACTERS)
            first = self._tokens_before[block] + self._joined.count(" ", found - rest, found)
            yield first, self._edges[2 * first], self._edges[2 * (first + len(phrase)) - 1]
            found = self._joined.find(needle, found + 1)

    def _cuts(self, folded_offset: int, offset: int) -> bool:
        """Whether this edge of a token is within a word or number, such as T4, can't or 1/2."""
        if _INSIDE.match(self._folded, folded_offset):
            return True
        if _JOINERS.isdisjoint(self._text[max(offset - 1, 0) : offset + 1]):
            return False
        return _joined_pattern().match(self._text, offset) is not None

    def _is_compared(self, token: int) -> bool:
        """Whether this token is a number that would lose its comparator."""
        if token == 0:
            return False
        before, after, start = self._edges[2 * token - 2 : 2 * token + 1]
        return (
            self._folded[before:after] in _COMPARATORS
            and _NUMBER_START.match(self._folded, start) is not None
            and not _ARROW_OR_TAG.search(self._folded, max(after - 100, 0), after)
        )

    def _unfolded(self, start: int, end: int) -> Span:
        if self._folded_ends is None:
            return start, end
        return bisect_right(self._folded_ends, start), bisect_left(self._folded_ends, end) + 1

    @cached_property
    def _folded_ends(self) -> Sequence[int] | None:
        """Where each character ends once folded; None where folding moves nothing."""
        if self._text.isascii():
            return None
        widths = {character: len(fold_character(character)) for character in set(self._text)}
        if set(widths.values()) == {1}:
            return None
        return array("L", accumulate(map(widths.__getitem__, self._text)))


@cache
def _joined_pattern() -> re.Pattern[str]:
    """Compiled on first use: its large classes would slow every start."""
    return re.compile(_JOINED)
