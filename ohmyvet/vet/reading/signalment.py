"""The patient's species, sex and age, as a case's documents agree on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from ohmyvet.messages.documents import Document
from ohmyvet.vet.knowledge.terms import Species
from ohmyvet.vet.reading.patient import Sex, Statement, other_species, passing_species, statements
from ohmyvet.vet.reading.structured import read_export

_Fact = TypeVar("_Fact")


@dataclass(frozen=True)
class Signalment:
    """Each fact is read on first use. A result that is printed with one range needs none."""

    documents: tuple[Document, ...]

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(each for text in self._texts for each in statements(text))

    @cached_property
    def species(self) -> Species | None:
        if self.other_species:
            return None
        if any(each.species for each in self.statements):
            return _agreed(each.species for each in self.statements)
        return passing_species("\n".join(self._texts))

    @cached_property
    def other_species(self) -> str | None:
        """Such as "horse", where the patient is neither a dog nor a cat."""
        return other_species("\n".join(self._texts), self.statements)

    @cached_property
    def sex(self) -> Sex | None:
        return _agreed(each.sex for each in self.statements)

    @cached_property
    def neutered(self) -> bool | None:
        return _agreed(each.neutered for each in self.statements)

    @cached_property
    def age_years(self) -> float | None:
        return next((it.age_years for it in self.statements if it.age_years is not None), None)

    @property
    def _texts(self) -> list[str]:
        return [_patient_text(document) for document in self.documents]


def _patient_text(document: Document) -> str:
    export = read_export(document.text)
    return f"{export.signalment}\n{export.prose}" if export else document.text


def _agreed(facts: Iterable[_Fact | None]) -> _Fact | None:
    distinct = {fact for fact in facts if fact is not None}
    return distinct.pop() if len(distinct) == 1 else None
