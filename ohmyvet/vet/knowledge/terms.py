"""What clinicians call results, which results go together, and what counts as marked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple

from ohmyvet.vet.knowledge.analytes import analytes
from ohmyvet.vet.knowledge.loading import read_table
from ohmyvet.vet.knowledge.words import Lexicon

Species = Literal["dog", "cat"]
Direction = Literal["low", "normal", "high"]
"""A positive test, or anything present that should be absent, is high."""


@dataclass(frozen=True)
class Term:
    """What a phrase speaks of: "ALT" names an analyte, and "azotemia" gives a direction too."""

    analytes: frozenset[str]
    direction: Direction | None = None
    loose: bool = False
    group: bool = False
    order: tuple[str, ...] = field(default=(), compare=False)
    """The analytes as the table lists them, the main one first."""


class Terms(NamedTuple):
    phrases: tuple[tuple[str, Term], ...]
    relative: frozenset[str]
    marked_if_positive: frozenset[str]
    families: Mapping[str, str]
    systems: Mapping[str, str]
    marked: Mapping[str, tuple[float, float]]

    def family(self, analyte: str) -> str:
        return self.families.get(analyte, analyte)

    def system(self, analyte: str) -> str | None:
        return self.systems.get(analyte)

    def extent(self, analyte: str, value: float, limit: float) -> float:
        """How far a value is beyond a positive limit: 0 at the limit, 1 where it becomes marked."""
        multiple = self.marked.get(analyte, self.marked["default"])[value > limit]
        extent = max(0, round((value / limit - 1) / (multiple - 1), 6))
        return extent if multiple else min(extent, 0.1)


@cache
def terms() -> Terms:
    table = read_table("terms.toml")
    return Terms(
        phrases=(*_printed_names(frozenset(table["not_in_prose"])), *_prose(table)),
        relative=frozenset(table["relative"]),
        marked_if_positive=frozenset(table["marked_if_positive"]),
        families={key: family for family in table["families"] for key in family.split()},
        systems={key: name for name, keys in table["systems"].items() for key in keys.split()},
        marked={
            key: (low, high)
            for keys, (low, high) in table["marked"].items()
            for key in keys.split()
        },
    )


@cache
def term_lexicon() -> Lexicon[Term]:
    return Lexicon(terms().phrases)


def term_ending(name: str) -> Term | None:
    """The term that a name such as "severe hypokalemia" ends in."""
    last = name.rpartition(" ")[2]
    return term_lexicon().get(last) if last.lower().endswith(("ia", "osis")) else None


def _printed_names(not_in_prose: frozenset[str]) -> Iterator[tuple[str, Term]]:
    for key, analyte in analytes().items():
        if key.endswith("_percent"):
            continue
        # A urine row leans on its heading for its meaning, and a sentence has none.
        spellings = analyte.spellings[:1] if analyte.group == "urine" else analyte.spellings
        yield from (
            (name, Term(frozenset([key]), order=(key,)))
            for name in spellings
            if name not in not_in_prose
        )


def _prose(table: Mapping[str, Any]) -> Iterator[tuple[str, Term]]:
    directions: dict[str, Direction] = {"high": "high", "low": "low"}
    for section in ("loose", "names", "groups", "high", "low"):
        for keys, phrases in table[section].items():
            term = Term(
                frozenset(keys.split()),
                directions.get(section),
                loose=section == "loose",
                group=section == "groups",
                order=tuple(keys.split()),
            )
            yield from ((phrase, term) for phrase in phrases)
