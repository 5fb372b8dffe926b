"""`builtin:record`: the record against itself."""

from ohmyvet.labs.record import Record
from ohmyvet.messages.answers import Critique, Objection


def check_record(record: Record) -> Critique:
    return Critique(
        objections=tuple(
            Objection(quote=row.quote, mechanism=f"Flagged {row.flag}, but it is {row.status}.")
            for row in record.results
            if row.flag in ("low", "high") and row.status not in (row.flag, "unknown")
        )
    )
