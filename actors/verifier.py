"""The verifier: code, not a model, finds every quote and counts the votes."""

from typing import Any

from ohmyvet.actors.mailbox import Envelope, Inbox
from ohmyvet.evidence.quotes import Finder
from ohmyvet.messages.requests import VerifyDraft, VerifyPanel
from ohmyvet.messages.verdicts import Decision, SeatReport
from ohmyvet.verdicts.debate import judge
from ohmyvet.verdicts.gate import decide
from ohmyvet.verdicts.verify import verify_draft, verify_seat

Verification = Envelope[VerifyDraft | VerifyPanel, Any]


async def verifier(inbox: Inbox[Verification]) -> None:
    """Answers a draft with a `Differential`, and a panel with its reports and their decision."""
    with inbox:
        async for request in inbox:
            match request.message:
                case VerifyDraft(draft=draft, sources=sources):
                    request.answer(verify_draft(draft, Finder(sources)))
                case VerifyPanel() as panel:
                    request.answer(_verify_panel(panel))


def _verify_panel(panel: VerifyPanel) -> tuple[tuple[SeatReport, ...], Decision]:
    subject, sources = Finder(panel.subject), Finder(panel.sources)
    reports = tuple(
        verify_seat(heard, subject, sources, may_quote_sources=not panel.is_review)
        for heard in panel.heard
    )
    has_sources = bool(panel.sources)
    if not panel.is_review:
        return reports, decide(reports, panel.gate, has_sources=has_sources, is_review=False)
    judged = judge(reports, panel.gate, panel.rulings, subject, has_sources=has_sources)
    return reports, judged.decision
