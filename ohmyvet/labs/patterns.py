"""`builtin:patterns`: a writer and reviser that needs no language model."""

from collections.abc import Iterable, Sequence

from ohmyvet.evidence.listing import one_line
from ohmyvet.evidence.quotes import points_somewhere
from ohmyvet.labs.analytes import analytes
from ohmyvet.labs.chart import Chart
from ohmyvet.labs.conditions import sign_reports
from ohmyvet.labs.faults import diagnosis_fault, misstatements
from ohmyvet.labs.findings import Finding
from ohmyvet.labs.names import canonical
from ohmyvet.labs.ranges_check import unaccounted
from ohmyvet.labs.ranking import Evidence, Fit, fits, shortlist
from ohmyvet.labs.record import Record
from ohmyvet.labs.support_check import split_sentences
from ohmyvet.messages.answers import MAX_DIAGNOSES, Draft, Objection, Proposal

MAX_UNEXPLAINED = 30
MAX_HISTORY_QUOTES = 3

_NO_RESULTS = "No laboratory results could be read from this record, so there is nothing to rank."
_NO_RANGES = "No result could be held to a reference range, so there is nothing to rank."
_NORMAL = "No abnormal pattern: every result that could be judged is within its range."
_SLIGHT = "No abnormal pattern that the table of conditions knows."
_NO_FIT = "No condition in the table fits these results."
_AGAINST = " Against it: "
_UNEXPLAINED = "Unexplained: "


def write(record: Record) -> Draft:
    chart = Chart(record)
    proposals = [_proposal(chart, fit) for fit in shortlist(fits(chart), MAX_DIAGNOSES)]
    return _finished(chart, proposals, "")


def revise(record: Record, draft: Draft, objections: Sequence[Objection]) -> Draft:
    """Drop what is contradicted, add what explains a missed result, and name what is left."""
    chart = Chart(record)
    ranked = fits(chart)
    own = {canonical(fit.condition.name): fit for fit in ranked}
    quoted = (one_line(each.quote) for each in objections if each.kind == "truth")
    # Where code can see the false sentence itself, it spares the rest of the passage.
    untrue = [quote for quote in quoted if not any(misstatements(chart, quote))]
    mended = (
        _mended(chart, proposal, rank, untrue, own.get(canonical(proposal.diagnosis)))
        for rank, proposal in enumerate(draft.differential, 1)
    )
    proposals = [proposal for proposal in mended if proposal]
    proposals = proposals or [_proposal(chart, fit) for fit in shortlist(ranked, MAX_DIAGNOSES)]
    raised = {finding for each in objections for finding in chart.rows_in(each.quote)}
    for fit in ranked:
        missed = unaccounted(chart, Draft(differential=tuple(proposals)))
        if any(each in fit.findings for each in missed if each.marked or each in raised):
            proposals = _with(proposals, _proposal(chart, fit))
    remark = draft.remark.partition(_UNEXPLAINED)[0] if draft.differential else ""
    return _finished(chart, proposals, _true_part(chart, remark, untrue))


def _mended(
    chart: Chart, proposal: Proposal, rank: int, untrue: Sequence[str], fit: Fit | None
) -> Proposal | None:
    """The table's own entry stands in for a faulty one that it agrees with."""
    diagnosis = one_line(proposal.diagnosis)
    titles = (diagnosis, f"{rank}. {diagnosis}")
    reason = _true_part(chart, proposal.reason, untrue)
    if not diagnosis_fault(chart, proposal) and not any(q.lstrip("# ") in titles for q in untrue):
        if reason == one_line(proposal.reason):
            return proposal
        shortened = proposal.model_copy(update={"reason": reason})
        if reason and not diagnosis_fault(chart, shortened):
            return shortened
    return _proposal(chart, fit) if fit else None


def _true_part(chart: Chart, text: str, untrue: Sequence[str]) -> str:
    return " ".join(
        sentence
        for sentence in split_sentences(one_line(text))
        if not any(misstatements(chart, sentence))
        and not any(quote and (quote in sentence or sentence in quote) for quote in untrue)
    )


def _with(proposals: Sequence[Proposal], addition: Proposal) -> list[Proposal]:
    """A diagnosis that is listed already gains the quotes; a full list gains nothing."""
    merged = list(proposals)
    for index, proposal in enumerate(proposals):
        if canonical(proposal.diagnosis) == canonical(addition.diagnosis):
            quotes = tuple(dict.fromkeys((*proposal.quotes, *addition.quotes)))
            merged[index] = proposal.model_copy(update={"quotes": quotes})
            return merged
    return [*merged, addition] if len(merged) < MAX_DIAGNOSES else merged


def _proposal(chart: Chart, fit: Fit) -> Proposal:
    reason = f"Fits {_listed(fit.findings)}."
    if fit.signs:
        reason += f" From the history: {_listed(fit.signs)}."
    if fit.against:
        reason += f"{_AGAINST}{_listed(fit.against)}."
    phrases = dict.fromkeys(chart.signs[sign] for sign in fit.signs)
    history = [phrase for phrase in phrases if " " in phrase and points_somewhere(phrase)]
    rows = dict.fromkeys(finding.result.quote for finding in fit.findings)
    quotes = (*rows, *history[:MAX_HISTORY_QUOTES])
    return Proposal(diagnosis=fit.condition.name, reason=reason, quotes=quotes)


def _listed(evidence: Iterable[Evidence]) -> str:
    *others, last = dict.fromkeys(
        sign_reports().get(each, each) if isinstance(each, str) else _described(each)
        for each in evidence
    )
    return f"{', '.join(others)} and {last}" if others else last


def _described(finding: Finding) -> str:
    analyte = analytes()[finding.analyte]
    first, space, rest = analyte.name.partition(" ")
    is_plain_word = first[1:].isalpha() and first[1:].islower() and analyte.group != "serology"
    name = (first.lower() if is_plain_word else first) + space + rest
    if isinstance(finding.result.value, str):
        return f"{name} ({finding.result.value})"
    return f"{'markedly ' if finding.marked else ''}{finding.direction} {name}"


def _finished(chart: Chart, proposals: Sequence[Proposal], remark: str) -> Draft:
    # A result that only speaks against a diagnosis is still unexplained.
    cases_for = tuple(
        each.model_copy(update={"reason": each.reason.partition(_AGAINST)[0]}) for each in proposals
    )
    left = unaccounted(chart, Draft(differential=cases_for, remark=remark))
    sentences = [remark if proposals else _why_empty(chart, left)]
    if left:
        named = [f"{each.reading} ({each.result.status})" for each in left[:MAX_UNEXPLAINED]]
        more = [f"and {len(left) - len(named)} more"] if len(left) > len(named) else []
        sentences.append(f"{_UNEXPLAINED}{'; '.join([*named, *more])}.")
    return Draft(differential=tuple(proposals), remark=" ".join(filter(None, sentences)))


def _why_empty(chart: Chart, left: Sequence[Finding]) -> str:
    unjudged = sum(finding.direction is None for finding in chart.findings)
    if unjudged == len(chart.findings) and not left:
        return _NO_RANGES if unjudged else _NO_RESULTS
    verdict = _NO_FIT if any(each.marked for each in left) else _SLIGHT if left else _NORMAL
    caveat = f" {unjudged} of {len(chart.findings)} results could not be judged."
    return verdict + (caveat if unjudged else "")
