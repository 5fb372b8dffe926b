"""A case's documents as one record: the patient and every result."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ohmyvet.labs.results import read_results
from ohmyvet.messages.documents import Document
from ohmyvet.messages.labs import LabResult, Species


@dataclass(frozen=True)
class Record:
    documents: tuple[Document, ...]
    results: tuple[LabResult, ...]
    species: Species | None = None
    sex: Literal["male", "female"] | None = None
    neutered: bool | None = None
    age_years: float | None = None


def read_record(documents: Sequence[Document]) -> Record:
    text = "\n".join(document.text for document in documents).lower()
    named = re.search(r"\b(?:(canine|dog)|feline|cat)\b", text)
    species: Species | None = ("dog" if named[1] else "cat") if named else None
    results = tuple(result for document in documents for result in read_results(document))
    return Record(tuple(documents), results, species)
