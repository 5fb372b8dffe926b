"""The veterinary differential as a task. Its tables are loaded only when they are first needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Self
from weakref import WeakKeyDictionary

from pydantic import JsonValue

from ohmyvet.config.loading import shipped
from ohmyvet.config.prompting import fenced, shipped_prompts
from ohmyvet.evidence.listing import Layout, one_line, read_listing
from ohmyvet.messages.answers import Critique, Draft, Objection
from ohmyvet.messages.cases import Assessment
from ohmyvet.messages.documents import Document
from ohmyvet.messages.plans import Prompts
from ohmyvet.messages.requests import Revise
from ohmyvet.messages.verdicts import Answer
from ohmyvet.providers.answers.shapes import list_shape
from ohmyvet.task import BuiltinCheck, Documents, ListTask
from ohmyvet.vet.checks import STANDINGS
from ohmyvet.vet.reading.lab_result import ReferenceRange

if TYPE_CHECKING:
    from ohmyvet.vet.reading.record import Record

RESEARCH_ONLY = "Research software: not for the diagnosis or care of real patients."
LAYOUT = Layout(
    "differential.md",
    "Ranked differential",
    "(No quote for this diagnosis was found in the record.)",
)

_FINDINGS = Assessment(state="findings", reason="The list names the diagnoses to consider.")


@dataclass
class _CaseReading:
    """What code reads in one case's documents. Each part is worked out when it is first needed."""

    documents: tuple[Document, ...]
    ranges: tuple[ReferenceRange, ...]

    @cached_property
    def record(self) -> "Record":
        from ohmyvet.vet.reading.record import read_record

        return read_record(self.documents, self.ranges)

    @cached_property
    def marked_results(self) -> str:
        from ohmyvet.vet.findings.finding import looked_for

        quotes = (one_line(finding.result.quote) for finding in looked_for(self.record))
        return "\n".join(dict.fromkeys(quotes))


class _Readings:
    """Keeps each case's reading while the case is in memory, however many are in flight."""

    def __init__(self, ranges: tuple[ReferenceRange, ...]) -> None:
        self._ranges = ranges
        self._by_first_document: WeakKeyDictionary[Document, _CaseReading] = WeakKeyDictionary()

    def of(self, sources: Documents) -> _CaseReading:
        kept = self._by_first_document.get(sources[0]) if sources else None
        if kept and kept.documents == tuple(sources):
            return kept
        # A reading that held the documents themselves would keep its own key alive.
        reading = _CaseReading(tuple(it.model_copy() for it in sources), self._ranges)
        if sources:
            self._by_first_document[sources[0]] = reading
        return reading


def _checks(readings: _Readings) -> dict[str, BuiltinCheck]:
    def run(name: str, subject: Documents, sources: Documents) -> Critique:
        check = getattr(import_module(f"ohmyvet.vet.checks.{name}"), f"check_{name}")
        critique: Critique = check(readings.of(sources).record, subject[0])
        return critique

    own = {
        f"builtin:{name}": BuiltinCheck(standing, partial(run, name))
        for name, standing in STANDINGS.items()
    }
    return {**own, **ListTask.checks}


@lru_cache(maxsize=1 << 14)
def _names_diagnosis(text: str, accepted: tuple[str, ...]) -> bool:
    from ohmyvet.vet.knowledge.diagnoses import names_diagnosis

    return names_diagnosis(text, accepted)


class DifferentialTask(ListTask):
    name = "differential"
    shape_of = staticmethod(
        partial(
            list_shape,
            "draft",
            field="differential",
            entry="diagnosis",
            longest_entry=60,
            has_remark=True,
        )
    )
    shape = shape_of()
    layout = LAYOUT
    notice = RESEARCH_ONLY
    builtin_writers = ("builtin:patterns",)
    checks = _checks(_Readings(()))
    default_cases = shipped("cases", "graded")
    label_metrics = MappingProxyType({"dx_top1_hit": 1, "dx_top5_hit": 5})
    labels_need_review = True
    is_assessed = True

    def __init__(self, ranges: Sequence[ReferenceRange] = ()) -> None:
        """Take the user's own ranges."""
        self.ranges = tuple(ranges)
        self._readings = _Readings(self.ranges)
        self.checks = _checks(self._readings)

    @classmethod
    def with_ranges(cls, path: Path | None) -> Self:
        """Return the task with the ranges in the user's file, if there is one."""
        if path is None:
            return cls()
        from ohmyvet.vet.reading.own_ranges import read_ranges

        return cls(read_ranges(path))

    @classmethod
    def from_options(cls, options: Mapping[str, JsonValue]) -> Self:
        """Return the task as a run began with it."""
        kept = options.get("ranges")
        return cls([ReferenceRange.model_validate(it) for it in kept] if type(kept) is list else ())

    def options(self) -> dict[str, JsonValue]:
        # A run's name depends on its options, so a run without ranges has none.
        return {"ranges": [it.model_dump() for it in self.ranges]} if self.ranges else {}

    def prompts(self) -> Prompts:
        return shipped_prompts(
            "vet", writer="writer", critic="critic", reviser="reviser", checked="checked"
        )

    def record(self, sources: Documents) -> "Record":
        """Read a case's documents, judging by the user's ranges what is printed with none."""
        return self._readings.of(sources).record

    def hint(self, prompts: Prompts, sources: Documents) -> str:
        """List the results that `builtin:ranges` will look for."""
        marked = self._readings.of(sources).marked_results if prompts.checked else ""
        return marked and f"\n\n{prompts.checked}\n\n{fenced('notes/markedly-abnormal', marked)}"

    def canonical(self, text: str) -> str:
        from ohmyvet.vet.knowledge.diagnoses import canonical

        return canonical(text)

    def matches(self, text: str, accepted: tuple[str, ...]) -> bool:
        return _names_diagnosis(text, accepted)

    def recognises(self, table: Document) -> bool:
        record = self.record([table])
        return bool(record.results or record.patients)

    def assess(self, sources: Documents, answer: Answer) -> Assessment:
        if answer.claims:
            return _FINDINGS
        from ohmyvet.vet.findings.assessment import assess_empty_list

        return assess_empty_list(self.record(sources))

    def unchecked(self, sources: Documents, answer: Answer) -> tuple[str, ...]:
        from ohmyvet.vet.findings.assessment import unchecked

        # The assessment of an empty list says all this.
        return unchecked(self.record(sources), answer.remark) if answer.claims else ()

    def write_by_code(self, sources: Documents) -> Draft:
        from ohmyvet.vet.writer.patterns import write

        return write(self.record(sources))

    def revise_by_code(self, asked: Revise) -> Draft:
        from ohmyvet.vet.writer.patterns import revise

        objections = [
            Objection(quote=attack.citation.quote, kind=attack.kind, mechanism=attack.mechanism)
            for item in asked.items
            for attack in item.attacks
        ]
        return revise(self.record(asked.sources), read_listing(asked.subject[0]), objections)
