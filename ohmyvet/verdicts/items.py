"""Turn a panel's attacks into ranked items with ids that last."""

from collections.abc import Collection, Sequence
from hashlib import sha256
from itertools import count

from ohmyvet.evidence.quotes import essence
from ohmyvet.messages.verdicts import Attack, Item, SeatReport
from ohmyvet.verdicts.overlap import Place, group_attacks

ID_LENGTH = 7
_SEVERITY_RANK = {"high": 0, "medium": 1, "low": 2}


class Panel:
    """A round's seats, and what each one's word counts for."""

    def __init__(self, reports: Sequence[SeatReport], *, has_sources: bool) -> None:
        voting = [report for report in reports if report.standing == "vote"]
        self.voters = {report.seat for report in voting}
        self.majority = len(voting) // 2 + 1
        self.scores = [report.score for report in voting if report.score is not None]
        self.attacks = [
            attack for each in reports if each.standing != "warning" for attack in each.attacks
        ]
        warnings = [
            attack for each in reports if each.standing == "warning" for attack in each.attacks
        ]
        self.warnings = tuple(sorted(warnings, key=lambda each: (Place.of(each), each.mechanism)))
        self._provers = {report.seat for report in reports if report.standing == "proof"}
        self._has_sources = has_sources

    def vetoes(self, attack: Attack) -> bool:
        """Whether this attack blocks alone."""
        if attack.seat in self.voters:
            return attack.kind == "truth" and attack.in_subject and self._has_sources
        return attack.seat in self._provers

    def votes(self, item: Item) -> int:
        return len(self.voters.intersection(item.seats))

    def precedence(self, attack: Attack) -> int:
        """Vetoes speak for an item first, then voters, then built-in notes."""
        return 0 if self.vetoes(attack) else 1 if attack.seat in self.voters else 2


def ranked_items(panel: Panel, cleared: Collection[str]) -> list[Item]:
    """By veto, agreement, severity and place. Cleared items come last."""

    def speaking_order(attack: Attack) -> tuple[int, int, Place, int, str, int]:
        place, severity = Place.of(attack), _SEVERITY_RANK[attack.severity]
        return (
            panel.precedence(attack),
            place.length,
            place,
            severity,
            attack.mechanism,
            attack.seat,
        )

    def weight(item: Item) -> tuple[bool, bool, int, int]:
        severity = min(_SEVERITY_RANK[attack.severity] for attack in item.attacks)
        return item.cleared, not panel.vetoes(item.lead), -panel.votes(item), severity

    groups = [
        sorted(group, key=speaking_order) for group in group_attacks(panel.attacks, panel.voters)
    ]
    items: dict[str, Item] = {}
    for attacks in sorted(groups, key=lambda group: Place.of(group[0])):
        # A ruling holds while any attack that could speak for the item repeats the ruled quote.
        leading = panel.precedence(attacks[0])
        speakers = [each for each in attacks if cleared and panel.precedence(each) == leading]
        ids = (_free_id(attack, items) for attack in speakers)
        item_id = next((each for each in ids if each in cleared), _free_id(attacks[0], items))
        items[item_id] = Item(id=item_id, attacks=tuple(attacks), cleared=item_id in cleared)
    return sorted(items.values(), key=weight)


def _free_id(attack: Attack, taken: Collection[str]) -> str:
    """From the passage's words alone, so that it outlives moved lines and a renamed file."""
    passage = essence(attack.citation.quote).encode(errors="replace")
    ids = (sha256(b"%d %b" % (clash, passage)).hexdigest()[:ID_LENGTH] for clash in count())
    return next(each for each in ids if each not in taken)
