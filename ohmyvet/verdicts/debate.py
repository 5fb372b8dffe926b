"""What has been said about each attack, and the verdict once rulings are taken into account."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ohmyvet.evidence.quotes import Finder, essence
from ohmyvet.messages.documents import Citation
from ohmyvet.messages.reviews import Move, MoveKind, Ruling
from ohmyvet.messages.verdicts import Decision, Gate, Item, SeatReport
from ohmyvet.verdicts.funnel import surfaced
from ohmyvet.verdicts.gate import decide
from ohmyvet.verdicts.items import ids_within

Weight = Literal["blocker", "agreed", "note"]

_SENTENCE_END = re.compile(r"[.!?][\"'’”)\]*_]*+(?=\s|$)|[。！？\n]")


@dataclass(frozen=True)
class Thread:
    """One item, and the moves that bear on it, oldest first."""

    item: Item
    weight: Weight
    """What the item was before any ruling."""
    surfaced: bool
    moves: tuple[Move, ...]

    @property
    def ruling(self) -> Ruling | None:
        """The latest. None awaits one."""
        return _latest_ruling(self.moves)

    @property
    def may_fail(self) -> bool:
        """An attack is not dismissed unheard."""
        return bool(self.said("defense") or self.said("elaboration"))

    def said(self, kind: MoveKind) -> list[Move]:
        return [move for move in self.moves if move.kind == kind]


@dataclass(frozen=True)
class Judgement:
    decision: Decision
    threads: tuple[Thread, ...]
    """One for each item, weightiest first."""

    @property
    def awaiting(self) -> int:
        """Surfaced attacks with no ruling."""
        return sum(thread.surfaced and thread.ruling is None for thread in self.threads)


def judge(
    reports: Sequence[SeatReport],
    gate: Gate,
    moves: Sequence[Move],
    subject: Finder,
    *,
    has_sources: bool,
) -> Judgement:
    """Decide a review. An item whose latest ruling is `failed` is cleared."""
    deciding = partial(decide, reports, gate, has_sources=has_sources, is_review=True)
    unruled = deciding()
    groups: dict[Weight, tuple[Item, ...]] = {
        "blocker": unruled.blockers,
        "agreed": unruled.agreed,
        "note": unruled.notes,
    }
    weights = {item.id: weight for weight, items in groups.items() for item in items}
    bearing: dict[str, list[Move]] = {item_id: [] for item_id in weights}
    for move in moves:
        for item_id in _reached_by(move, unruled, subject):
            # Dismissing a complaint about a sentence's quality says nothing of its truth.
            if move.blocker or weights[item_id] != "blocker":
                bearing[item_id].append(move)
    cleared = {item_id for item_id, said in bearing.items() if _latest_ruling(said) == "failed"}
    decision = deciding(cleared=cleared) if cleared else unruled
    shown = {item.id for item in surfaced(decision)}
    threads = (
        Thread(item, weights[item.id], item.id in shown, tuple(bearing[item.id]))
        for item in decision.blockers + decision.agreed + decision.notes
    )
    return Judgement(decision, tuple(threads))


def sentence_around(cited: Citation, subject: Finder) -> str:
    """The quote with the rest of its sentence, as far as that is on the quote's own lines."""
    text = next(it.text for it in subject.documents if it.name == cited.file)
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    start = max((end for end in ends if end <= cited.start), default=0)
    sentence = text[start : min((end for end in ends if end >= cited.end), default=len(text))]
    return sentence.strip() if subject.find(sentence) else ""


def _reached_by(move: Move, decision: Decision, subject: Finder) -> set[str]:
    """Items that quote the move's passage, a part of it, or more of the same sentence."""
    if move.context and not subject.find(move.context):
        return set()
    in_sentence, passage = ids_within(decision, [move.context], subject), essence(move.quote)
    return ids_within(decision, [move.quote], subject) | {
        item.id
        for item in decision.blockers + decision.agreed + decision.notes
        if item.id == move.item
        or (item.id in in_sentence and f" {passage} " in f" {essence(item.lead.citation.quote)} ")
    }


def _latest_ruling(moves: Sequence[Move]) -> Ruling | None:
    return next((move.ruling for move in reversed(moves) if move.ruling), None)
