"""Hold what models answered to the documents: every quote is found, or kept as not found."""

from collections.abc import Iterable, Sequence

from ohmyvet.evidence.quotes import Finder
from ohmyvet.messages.answers import MAX_DIAGNOSES, Draft, Objection, Proposal
from ohmyvet.messages.documents import Citation
from ohmyvet.messages.verdicts import Attack, Diagnosis, Differential, Discard, Heard, SeatReport
from ohmyvet.verdicts.mechanism import gives_mechanism
from ohmyvet.verdicts.merging import joined, plain_name


def verify_draft(draft: Draft, record: Finder) -> Differential:
    """The first five diagnoses, with their quotes resolved. An uncited one is kept."""
    by_name: dict[str, list[Proposal]] = {}
    for proposal in draft.differential:
        if name := plain_name(proposal.diagnosis):
            by_name.setdefault(name, []).append(proposal)
    diagnoses = tuple(
        joined([_resolved(proposal, record) for proposal in proposals])
        for proposals in list(by_name.values())[:MAX_DIAGNOSES]
    )
    return Differential(diagnoses=diagnoses, remark=draft.remark.strip())


def verify_seat(
    heard: Heard, subject: Finder, sources: Finder, *, may_quote_sources: bool
) -> SeatReport:
    """Sort one seat's objections into attacks and discards."""
    if heard.critique is None:
        failure = heard.failure or "It gave no answer."
        return SeatReport(
            seat=heard.seat, name=heard.name, standing=heard.standing, failure=failure
        )
    finders: Sequence[Finder]
    if heard.standing == "warning":
        # A warning is about the record, even where the list repeats the row.
        finders = (sources, subject)
    elif may_quote_sources or heard.standing == "proof":
        finders = (subject, sources)
    else:
        finders = (subject,)
    outcomes = [
        _verified(objection, heard.seat, finders, subject, sources)
        for objection in heard.critique.objections
    ]
    return SeatReport(
        seat=heard.seat,
        name=heard.name,
        standing=heard.standing,
        score=heard.critique.score,
        attacks=tuple(outcome for outcome in outcomes if isinstance(outcome, Attack)),
        discards=tuple(outcome for outcome in outcomes if isinstance(outcome, Discard)),
    )


def _resolved(proposal: Proposal, record: Finder) -> Diagnosis:
    found = {quote: record.find(quote) for quote in proposal.quotes if quote.strip()}
    return Diagnosis(
        diagnosis=" ".join(proposal.diagnosis.split()),
        reason=proposal.reason.strip(),
        citations=tuple(filter(None, found.values())),
        unresolved=tuple(quote for quote, citation in found.items() if citation is None),
    )


def _verified(
    objection: Objection, seat: int, finders: Iterable[Finder], subject: Finder, sources: Finder
) -> Attack | Discard:
    quote, mechanism = objection.quote, objection.mechanism.strip()
    finder, citation = _located(quote, finders)
    if citation is None:
        return Discard(seat=seat, quote=quote, mechanism=mechanism, reason="quote")
    if not gives_mechanism(mechanism, quote):
        return Discard(seat=seat, quote=quote, mechanism=mechanism, reason="mechanism")
    return Attack(
        seat=seat,
        kind=objection.kind,
        severity=objection.severity,
        mechanism=mechanism,
        citation=citation,
        in_subject=finder is subject,
        source=sources.find(objection.source_quote),
    )


def _located(quote: str, finders: Iterable[Finder]) -> tuple[Finder | None, Citation | None]:
    for finder in finders:
        if citation := finder.find(quote):
            return finder, citation
    return None, None
