"""What a reader is shown of a round: the few weightiest items, and where the others went."""

from collections.abc import Sequence

from ohmyvet.messages.verdicts import Decision, Funnel, Item, SeatReport

SURFACED = 3


def all_items(decision: Decision) -> tuple[Item, ...]:
    """Weightiest first."""
    return decision.blockers + decision.agreed + decision.notes


def surfaced(decision: Decision) -> tuple[Item, ...]:
    """Every blocker and agreed item, then notes up to three in all."""
    fix_list = decision.blockers + decision.agreed
    return fix_list + decision.notes[: max(SURFACED - len(fix_list), 0)]


def funnel(reports: Sequence[SeatReport], decision: Decision) -> Funnel:
    """Warnings about the record attack nothing, so they are not counted."""
    attacking = [report for report in reports if report.standing != "warning"]
    reasons = [discard.reason for report in attacking for discard in report.discards]
    items = all_items(decision)
    return Funnel(
        raised=len(reasons) + sum(len(report.attacks) for report in attacking),
        discarded=reasons.count("quote"),
        filtered=reasons.count("mechanism"),
        merged=sum(len(item.attacks) - 1 for item in items),
        survivors=len(items),
    )
