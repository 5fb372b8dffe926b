"""The built-in writer and critics. Their tables load only when a plan names one."""

from collections.abc import Sequence

from ohmyvet.evidence.listing import read_listing
from ohmyvet.messages.answers import Critique, Draft, Objection
from ohmyvet.messages.documents import Document
from ohmyvet.messages.requests import Revise


def write(sources: Sequence[Document]) -> Draft:
    from ohmyvet.labs import patterns, record

    return patterns.write(record.read_record(sources))


def revise(request: Revise) -> Draft:
    from ohmyvet.labs import patterns, record

    objections = [
        Objection(quote=attack.citation.quote, kind=attack.kind, mechanism=attack.mechanism)
        for item in request.items
        for attack in item.attacks
    ]
    draft = read_listing(request.subject[0])
    return patterns.revise(record.read_record(request.sources), draft, objections)


def criticise(name: str, subject: Sequence[Document], sources: Sequence[Document]) -> Critique:
    if name == "builtin:figures":
        from ohmyvet.verdicts.figures import check_figures

        return check_figures(subject, sources)

    from ohmyvet.labs import ranges_check, record, record_check, support_check

    read = record.read_record(sources)
    if name == "builtin:record":
        return record_check.check_record(read)
    check = ranges_check.check_ranges if name == "builtin:ranges" else support_check.check_support
    return check(read, subject[0])
