"""A case's documents as one record: the patient and every result."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from ohmyvet.messages.documents import Document
from ohmyvet.vet.knowledge.terms import Species
from ohmyvet.vet.knowledge.words import plain_words
from ohmyvet.vet.reading.lab_result import LabResult, ReferenceRange, Unread
from ohmyvet.vet.reading.patient import Sex, Statement
from ohmyvet.vet.reading.results import read_results
from ohmyvet.vet.reading.signalment import Signalment
from ohmyvet.vet.reading.unranged import judge_unranged
from ohmyvet.vet.reading.visits import split_visits


@dataclass(frozen=True)
class Record:
    """A fact about the patient is None where the documents do not state it, or disagree."""

    documents: tuple[Document, ...]
    signalment: Signalment
    results: tuple[LabResult, ...] = ()
    """The current results. There are none where the documents hold several patients."""
    earlier: tuple[LabResult, ...] = ()
    """The results of earlier visits, oldest first."""
    unread: tuple[Unread, ...] = ()
    patients: tuple[tuple[str, tuple[LabResult, ...]], ...] = ()
    """Each patient's name and results, only where the documents hold more than one."""
    cautions: tuple[str, ...] = ()
    """One sentence for each doubt about the whole reading, such as the order of its dates."""

    @property
    def species(self) -> Species | None:
        return self.signalment.species

    @property
    def other_species(self) -> str | None:
        return self.signalment.other_species

    @property
    def sex(self) -> Sex | None:
        return self.signalment.sex

    @property
    def neutered(self) -> bool | None:
        return self.signalment.neutered

    @property
    def age_years(self) -> float | None:
        return self.signalment.age_years

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.signalment.statements

    @property
    def unrecognised(self) -> tuple[str, ...]:
        """The names of current results that match no known test."""
        return tuple(dict.fromkeys(each.name for each in self.results if each.analyte is None))


def read_record(documents: Sequence[Document], ranges: Sequence[ReferenceRange] = ()) -> Record:
    """Read the patient and the results. `ranges` judge the values that are printed with none."""
    documents = tuple(documents)
    signalment = Signalment(documents)
    readings = [read_results(document, signalment) for document in documents]
    patients = _by_patient(
        [[judge_unranged(it, signalment, ranges) for it in each.results] for each in readings]
    )
    unread = tuple(it for each in readings for it in each.unread)
    if len(patients) > 1:
        caution = (
            f"These documents hold {len(patients)} patients ({', '.join(list(patients)[:5])}), "
            "whose results are not merged. Give each patient a file of its own."
        )
        told_apart = tuple((name, tuple(results)) for name, results in patients.items())
        return Record(
            documents, signalment, unread=unread, patients=told_apart, cautions=(caution,)
        )
    visits = split_visits(next(iter(patients.values()), []))
    return Record(
        documents,
        signalment,
        unread=unread,
        results=tuple(visits.current),
        earlier=tuple(visits.earlier),
        cautions=tuple(visits.cautions),
    )


def _by_patient(files: Sequence[Sequence[LabResult]]) -> dict[str, list[LabResult]]:
    """Group results by patient. Those that name none are the only patient's, if there is one."""
    names: dict[frozenset[str], str] = {}
    owners: dict[tuple[str, str | None], str] = {}
    for results in files:
        labels = dict.fromkeys(it.patient for it in results if it.patient and not it.in_words)
        for label in labels:
            # Each laboratory numbers a patient in its own way, so only a name holds across files.
            words = frozenset(it for it in plain_words(label) if it.isalpha() or len(labels) > 1)
            known = (name for other, name in names.items() if words <= other or other <= words)
            owners[results[0].file, label] = next(known, None) or names.setdefault(words, label)
    patients: dict[str, list[LabResult]] = {}
    for result in chain.from_iterable(files):
        owner = owners.get((result.file, result.patient), "unnamed") if len(names) > 1 else ""
        patients.setdefault(owner, []).append(result)
    return patients
