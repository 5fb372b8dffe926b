"""The table of words with which a record states findings, as a lexicon of symbols."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ohmyvet.evidence.negation import NEGATIONS
from ohmyvet.vet.knowledge.loading import read_table
from ohmyvet.vet.knowledge.terms import Term, terms
from ohmyvet.vet.knowledge.words import Lexicon, Match, Word, read_words, spell

# The grammar in worded.py is written over these symbols.
NAME, TERM, DIRECTION, DEGREE, NUMBER, OTHER, PADDING = "n", "t", "d", "g", "v", "w", ""
_CUES = {
    "presence": "p",
    "denial": "x",
    "suspicion": "s",
    "supposition": "h",
    "generality": "k",
    "turn": "b",
    "and": "&",
    "or": "|",
    "urine": "u",
    "other_sense": "e",
    "unrelated": OTHER,
    "padding": PADDING,
}


class Meaning(NamedTuple):
    symbol: str
    word: str = ""
    """The direction or the degree, for a phrase that gives one."""
    analytes: tuple[str, ...] = ()
    """Every analyte that a name or a term may speak of."""

    @property
    def stands_for(self) -> tuple[str, ...]:
        """The analytes that it is taken to speak of when no value says which is meant."""
        listed = _table()["stands_for"].get(" ".join(self.analytes))
        return tuple(listed.split()) if listed else self.analytes[:1]


@cache
def wording() -> Lexicon[Meaning]:
    return Lexicon(_entries(_table()))


def phrases_in(text: str, words: list[Word]) -> Iterator[Match[Meaning]]:
    """Find the known phrases. A name of one or two letters counts only in its own case."""
    for match in wording().scan(words):
        printed = text[words[match.first].start : words[match.after - 1].end]
        if match.meaning.symbol != NAME or len(printed) > 2 or printed in _spellings():
            yield match


def may_speak_of_a_test(text: str) -> bool:
    """Whether the text may hold a name or a term. If not, `phrases_in` finds neither."""
    return not _key_words().isdisjoint(spell(text))


def terms_in(text: str) -> list[Meaning]:
    found = wording().scan(read_words(text))
    return [match.meaning for match in found if match.meaning.symbol == TERM]


@lru_cache(maxsize=1024)
def term_named(name: str) -> Meaning | None:
    """Return the term, such as "hypokalemia", that the whole of a name is."""
    meaning = wording().get(name) if len(name) > 5 else None
    return meaning if meaning and meaning.symbol == TERM else None


@lru_cache(maxsize=1024)
def only_qualifies(text: str) -> bool:
    """Whether words such as "a markedly raised" leave the name after them as it is."""
    words = read_words(text)
    qualifying = (PADDING, DEGREE, DIRECTION, TERM, _CUES["and"])
    known = (match for match in wording().scan(words) if match.meaning.symbol in qualifying)
    return sum(match.after - match.first for match in known) == len(words)


@cache
def _table() -> Mapping[str, Any]:
    return read_table("wording.toml")


@cache
def _key_words() -> frozenset[str]:
    """One word of each name and term: the longest, which other prose is least likely to hold."""
    return frozenset(max(words, key=len) for words, it in wording().items() if it.analytes)


@cache
def _spellings() -> frozenset[str]:
    return frozenset(("pH", *(phrase for phrase, _ in terms().phrases)))


def _entries(table: Mapping[str, Any]) -> Iterator[tuple[str, Meaning]]:
    """List each phrase with its meaning. Of two entries for one phrase, the later stands."""
    yield from ((phrase, _meaning(term)) for phrase, term in terms().phrases if not term.loose)
    lists = [
        (",".join(NEGATIONS), Meaning(_CUES["denial"])),
        *((text, Meaning(_CUES[cue])) for cue, text in table["cues"].items()),
        *((text, Meaning(DEGREE, word)) for word, text in table["degrees"].items()),
        *((text, Meaning(DIRECTION, word)) for word, text in table["directions"].items()),
        *((text, Meaning(NAME, "", (*keys.split(),))) for keys, text in table["names"].items()),
        *(
            (text, Meaning(TERM, word, (*keys.split(),)))
            for word in ("high", "low", "normal")
            for keys, text in table[word].items()
        ),
    ]
    yield from ((phrase, meaning) for text, meaning in lists for phrase in text.split(","))
    yield ",", Meaning(",")


def _meaning(term: Term) -> Meaning:
    return Meaning(TERM if term.direction else NAME, term.direction or "", term.order)
