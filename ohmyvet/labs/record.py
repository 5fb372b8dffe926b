"""A case's documents as one record: the patient and every result."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from ohmyvet.labs.patient import Sex, Statement, passing_species, statements
from ohmyvet.labs.results import read_results
from ohmyvet.messages.documents import Document
from ohmyvet.messages.labs import LabResult, Species

_Fact = TypeVar("_Fact")


@dataclass(frozen=True)
class Record:
    """A fact about the patient is None where the documents do not state it, or disagree."""

    documents: tuple[Document, ...]
    results: tuple[LabResult, ...]
    species: Species | None = None
    sex: Sex | None = None
    neutered: bool | None = None
    age_years: float | None = None
    statements: tuple[Statement, ...] = ()


def read_record(documents: Sequence[Document]) -> Record:
    return _read(tuple(documents))


# The writer and each built-in critic read the same case in turn.
@lru_cache(maxsize=32)
def _read(documents: tuple[Document, ...]) -> Record:
    stated = tuple(each for document in documents for each in statements(document.text))
    species = _agreed(each.species for each in stated)
    if not any(each.species for each in stated):
        species = passing_species("\n".join(document.text for document in documents))
    return Record(
        documents=documents,
        results=tuple(each for document in documents for each in read_results(document, species)),
        species=species,
        sex=_agreed(each.sex for each in stated),
        neutered=_agreed(each.neutered for each in stated),
        age_years=next((each.age_years for each in stated if each.age_years is not None), None),
        statements=stated,
    )


def _agreed(facts: Iterable[_Fact | None]) -> _Fact | None:
    distinct = {fact for fact in facts if fact is not None}
    return distinct.pop() if len(distinct) == 1 else None
