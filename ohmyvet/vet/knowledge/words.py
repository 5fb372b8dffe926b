"""Clinical prose as comparable words, and the known phrases among them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

# A prefix that changes the meaning stays with its word, however it is attached.
_WORD = re.compile(
    r"\d+(?:[.,]\d+)*"
    r"|(?:(?:non|pre|post|hyper|hypo|pseudo)[-‐‑– ])?[^\W\d_][^\W_]*(?:['’]s\b|n?['’]t\b)?"
    r"|[.;!?¶,:()\[\]%<>≤≥↑↓/~×+]|(?<=\s)[-–—](?=\s)|—",
    re.IGNORECASE,
)
_SPELLINGS = tuple(
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"^\w+n['’]t$", "not"),
        (r"['’]s$|(?<=\w)[-‐‑– ]", ""),
        (r"[ao]e(?=\w\w|a)", "e"),
        (r"^leuc", "leuk"),
        (r"(?<=\w{3})our(?=s?$)", "or"),
        (r"(?<=\w{3})is(?=ed$|ation$)", "iz"),
        (r"(?<=\w\w[^siu])s$", ""),
        (r"(?<=\w\w)(em|pen|ur)ic$", r"\1ia"),
    )
)
_ANY_SPELLING = re.compile("|".join(pattern.pattern for pattern, _ in _SPELLINGS))
_PLAIN_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_STOPS = frozenset(".;!?¶")
_TURNS = frozenset(("but", "however", "although", "though", "whereas", "yet", "while"))


class Word(NamedTuple):
    text: str
    start: int
    end: int


class Match(NamedTuple, Generic[T]):
    """A known phrase, at `words[first:after]`."""

    first: int
    after: int
    meaning: T


@lru_cache(maxsize=8192)
def fold(word: str) -> str:
    """One spelling for case, accents, possessives, plurals, -emic and British forms."""
    folded = word.casefold()
    if not folded.isascii():
        letters = unicodedata.normalize("NFKD", folded)
        folded = "".join(letter for letter in letters if not unicodedata.combining(letter))
    for pattern, plain in _SPELLINGS if _ANY_SPELLING.search(folded) else ():
        folded = pattern.sub(plain, folded)
    return folded


def read_words(text: str) -> list[Word]:
    """Words, numbers and the punctuation that bears on their sense."""
    return [Word(fold(found[0]), *found.span()) for found in _WORD.finditer(text)]


def spell(text: str) -> tuple[str, ...]:
    return tuple(map(fold, _WORD.findall(text)))


def spell_row(text: str) -> tuple[str, ...]:
    """With every comma a break, since `2.3,4.0,1.3` may be three cells."""
    return spell(text.replace(",", " "))


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(spell(text))


def sentences(text: str) -> Iterator[list[Word]]:
    return _split(read_words(text), _STOPS)


def clauses(text: str) -> Iterator[list[Word]]:
    """The stretches that a negation or a hedge can reach across."""
    return _split(read_words(text), _STOPS | _TURNS)


def _split(words: Sequence[Word], breaks: frozenset[str]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        if word.text not in breaks:
            run.append(word)
        elif run:
            yield run
            run = []
    if run:
        yield run


class Lexicon(Generic[T]):
    """Phrases and their meanings. Of two entries for one phrase, the later stands."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._meanings = {words: meaning for text, meaning in entries if (words := spell(text))}
        self._longest: dict[str, int] = {}
        for words in self._meanings:
            self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def get(self, phrase: str) -> T | None:
        return self._meanings.get(spell(phrase))

    def items(self) -> Iterable[tuple[tuple[str, ...], T]]:
        """Each phrase's folded words, with its meaning."""
        return self._meanings.items()

    def at(self, words: Sequence[Word], first: int) -> Match[T] | None:
        """The longest phrase that begins at `words[first]`."""
        longest = self._longest.get(words[first].text, 0)
        ahead = tuple(word.text for word in words[first : first + longest])
        for length in range(len(ahead), 0, -1):
            if ahead[:length] in self._meanings:
                return Match(first, first + length, self._meanings[ahead[:length]])
        return None

    def scan(self, words: Sequence[Word]) -> Iterator[Match[T]]:
        """Phrases from left to right, without overlap."""
        free = 0
        for position, word in enumerate(words):
            if (
                word.text in self._longest
                and position >= free
                and (match := self.at(words, position))
            ):
                yield match
                free = match.after


def cues(phrases: str) -> Lexicon[bool]:
    """A lexicon of comma-separated phrases whose presence is all that matters."""
    return Lexicon((phrase, True) for phrase in phrases.split(","))


def has(lexicon: Lexicon[T], words: Sequence[Word]) -> bool:
    return next(lexicon.scan(words), None) is not None


def plain_words(text: str) -> list[str]:
    """List the words of a text, without case, accents or punctuation."""
    letters = text.casefold()
    if not letters.isascii():
        letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", letters))
    return _PLAIN_WORD.findall(letters)


def split_sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)
