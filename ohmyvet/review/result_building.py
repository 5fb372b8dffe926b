"""Builds a review's public result from what was submitted and what the panel said."""

from collections.abc import Sequence

from ohmyvet.gate.funnel import discarded_truth, funnel
from ohmyvet.messages.documents import Citation, notes_on_unread
from ohmyvet.messages.reviews import Move, ReviewFile, Submission
from ohmyvet.messages.verdicts import Attack, Finding, Item, SeatReport, Verdict
from ohmyvet.review.diffs import place_in
from ohmyvet.review.history.hearings import Hearing, Lapse
from ohmyvet.review.history.rounds import HistoryRound
from ohmyvet.review.judging.judge import Thread
from ohmyvet.review.judging.rulings import Difference
from ohmyvet.review.results import (
    AttackReport,
    CheckReport,
    CriticReport,
    DiscardReport,
    DrawReport,
    EarlierRuling,
    FindingReport,
    FunnelReport,
    ItemReport,
    LapsedReport,
    MoveReport,
    NearMissReport,
    ReviewResult,
    RoundReport,
)
from ohmyvet.runs.results import CitationReport

DIFFERENCES: dict[Difference, str] = {
    "file": "That ruling was on another file.",
    "sentence": "The sentence has changed since that ruling.",
    "passage": "That ruling was on a separate objection.",
    "weight": "That ruling was on an objection that did not block.",
    "evidence": "This attack cites evidence that the ruled one lacked.",
}


def unheard_result(asked: Submission, verdict: Verdict, reason: str) -> ReviewResult:
    """All that is known before any critic answers."""
    checks = (
        CheckReport(
            name=check.name,
            passed=check.passed,
            findings=tuple(_finding(finding, asked.documents) for finding in check.findings),
        )
        for check in asked.checks
    )
    return ReviewResult(
        verdict=verdict,
        reason=reason,
        threshold=asked.gate.threshold,
        strict=asked.gate.strict,
        veto=asked.gate.veto,
        mode=asked.mode,
        documents=tuple(file.given for file in asked.documents),
        facts=tuple(file.given for file in asked.facts),
        history=asked.history,
        checks=tuple(checks),
        unread=tuple(line for it in (*asked.documents, *asked.facts) for line in _unread(it)),
    )


def heard_result(hearing: Hearing, rounds: Sequence[HistoryRound]) -> ReviewResult:
    draw, decision = hearing.draw, hearing.decision
    items = {thread.item.id: item_report(thread, hearing) for thread in hearing.threads}
    discards = (discard for seat in draw.seats for discard in seat.discards)
    return unheard_result(draw.submission, decision.verdict, decision.reason).model_copy(
        update={
            "median": decision.median,
            "round": hearing.round,
            "run": draw.run,
            "critics": tuple(map(_critic, draw.seats)),
            "funnel": FunnelReport.model_validate(funnel(draw.seats, decision)),
            "blockers": tuple(items[item.id] for item in decision.blockers),
            "agreed": tuple(items[item.id] for item in decision.agreed),
            "notes": tuple(items[item.id] for item in decision.notes),
            "surfaced": tuple(items[it.item.id] for it in hearing.threads if it.surfaced),
            "awaiting": hearing.judgement.awaiting,
            "discarded": tuple(map(DiscardReport.model_validate, discards)),
            "discarded_truth": discarded_truth(draw.seats, draw.submission.gate.veto),
            "near_misses": tuple(_near_miss(items[item.id]) for item in decision.near_misses),
            "lapsed": tuple(_lapsed(*it, draw.submission) for it in hearing.lapsed),
            "rounds": tuple(map(round_report, rounds)),
        }
    )


def item_report(thread: Thread, hearing: Hearing) -> ItemReport:
    item, asked = thread.item, hearing.draw.submission
    cited, files = item.lead.citation, asked.documents if item.lead.in_subject else asked.facts
    place = _cited(cited, files)
    last_file, last_line = _place(cited, cited.last_line, files)
    return ItemReport(
        **dict(place),
        id=item.id,
        last_line=max(last_line, place.line) if last_file == place.file else place.line,
        kind=item.lead.kind,
        mechanism=item.lead.mechanism,
        critics=tuple(item.seats),
        weight=thread.weight,
        ruling=thread.ruling,
        attacks=tuple(_attack(attack, hearing) for attack in item.attacks),
        debate=tuple(map(MoveReport.model_validate, thread.moves)),
        standing_since=thread.standing_since,
        earlier_rulings=tuple(_earlier_ruling(*it) for it in thread.earlier_rulings),
    )


def round_report(held: HistoryRound) -> RoundReport:
    ids = {fate: tuple(item.id for item in items) for fate, items in held.changes._asdict().items()}
    draws = tuple(map(_draw, held.hearings))
    return RoundReport(**dict(_draw(held.current)), round=held.number, draws=draws, **ids)


def _unread(file: ReviewFile) -> tuple[str, ...]:
    return notes_on_unread(file.given, file.unread_pages, file.unread)


def _draw(hearing: Hearing) -> DrawReport:
    scores = hearing.scores
    return DrawReport(
        run=hearing.draw.run,
        sample=hearing.draw.sample,
        verdict=hearing.decision.verdict,
        median=hearing.decision.median,
        scores=tuple(scores),
        spread=round(max(scores) - min(scores), 6) if scores else None,
    )


def _critic(seat: SeatReport) -> CriticReport:
    return CriticReport(
        seat=seat.seat,
        name=seat.name,
        state="failed" if seat.failure else "ok",
        score=seat.score,
        attacks=len(seat.attacks),
        discarded=len(seat.discards),
        failure=seat.failure,
        remark=seat.remark,
    )


def _attack(attack: Attack, hearing: Hearing) -> AttackReport:
    return AttackReport(
        seat=attack.seat,
        critic=hearing.critic(attack),
        kind=attack.kind,
        severity=attack.severity,
        quote=attack.citation.quote,
        mechanism=attack.mechanism,
        source=_cited(attack.source, hearing.draw.submission.facts) if attack.source else None,
        invented_source=attack.invented_source,
        misquote=attack.misquote,
        from_round=attack.origin.round if attack.origin else None,
    )


def _near_miss(item: ItemReport) -> NearMissReport:
    lead = item.attacks[0]
    shared = item.model_dump(include=set(NearMissReport.model_fields))
    return NearMissReport.model_validate(
        shared
        | {"quote": lead.misquote, "passage": item.quote, "seat": lead.seat, "critic": lead.critic}
    )


def _lapsed(item: Item, cause: Lapse, asked: Submission) -> LapsedReport:
    assert item.lead.origin
    place = _cited(item.lead.citation, asked.documents)
    return LapsedReport(**dict(place), id=item.id, round=item.lead.origin.round, cause=cause)


def _earlier_ruling(move: Move, difference: Difference) -> EarlierRuling:
    return EarlierRuling(
        round=move.round,
        quote=move.quote,
        ruling="failed",
        text=move.text,
        difference=DIFFERENCES[difference],
    )


def _cited(citation: Citation, files: Sequence[ReviewFile]) -> CitationReport:
    file, line = _place(citation, citation.line, files)
    return CitationReport.model_validate(citation.model_copy(update={"file": file, "line": line}))


def _place(citation: Citation, line: int, files: Sequence[ReviewFile]) -> tuple[str, int]:
    return place_in(next(it for it in files if it.name == citation.file), line)


def _finding(finding: Finding, files: Sequence[ReviewFile]) -> FindingReport:
    if finding.citation:
        cited = _cited(finding.citation, files)
        return FindingReport(file=cited.file, line=cited.line, message=finding.message)
    named = (file for file in files if file.name == finding.file)
    return FindingReport(file=next(named, files[0]).given, line=1, message=finding.message)
