"""A differential as the text that critics review, and that text read back."""

from ohmyvet.messages.answers import Draft, Proposal
from ohmyvet.messages.documents import Document
from ohmyvet.messages.verdicts import Differential

LISTING_NAME = "differential.md"

_DIAGNOSIS = "## "
_REASON = "Reason: "
_EVIDENCE = "Evidence: "
_REMARK = "Remark: "
_UNCITED = "(No quote for this diagnosis was found in the record.)"


def listing(differential: Differential) -> Document:
    """Each field takes one labelled line, so nothing that a model wrote can pose as another."""
    lines = ["# Ranked differential"]
    for rank, entry in enumerate(differential.diagnoses, 1):
        lines += ["", f"{_DIAGNOSIS}{rank}. {one_line(entry.diagnosis)}"]
        lines.append(_REASON + one_line(entry.reason))
        lines += [_EVIDENCE + one_line(cited.quote) for cited in entry.citations] or [_UNCITED]
    if differential.remark:
        lines += ["", _REMARK + one_line(differential.remark)]
    return Document(name=LISTING_NAME, text="\n".join(lines))


def read_listing(document: Document) -> Draft:
    """Built-in critics get paths like any other, so they read the list from its text."""
    _, *entries = document.text.split("\n" + _DIAGNOSIS)
    proposals = tuple(
        Proposal(
            diagnosis=entry.partition("\n")[0].partition(". ")[2],
            reason="".join(_fields(entry, _REASON)),
            quotes=_fields(entry, _EVIDENCE),
        )
        for entry in entries
    )
    return Draft(differential=proposals, remark="".join(_fields(document.text, _REMARK)))


def one_line(text: str) -> str:
    return " ".join(text.split())


def _fields(text: str, label: str) -> tuple[str, ...]:
    return tuple(line.removeprefix(label) for line in text.split("\n") if line.startswith(label))
