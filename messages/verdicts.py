"""What stands once code has checked the answers and counted the votes."""

from typing import Literal

from pydantic import Field

from ohmyvet.messages.answers import Critique, Edit, Kind, Severity
from ohmyvet.messages.base import Message
from ohmyvet.messages.documents import Citation

SkipReason = Literal["quote", "overlap", "unchanged", "markup"]
Verdict = Literal["pass", "block", "inconclusive"]
Policy = Literal["gate", "pooled"]
Veto = Literal["any", "high", "none"]
"""Which truth objection blocks alone: any, one of high severity, or none."""
Standing = Literal["vote", "proof", "note", "warning"]
"""What a seat's objections count for: one vote; a blocker each; a note; a warning to the user."""


class Claim(Message):
    """One entry of an answer, with the quotes that were found for it."""

    text: str = Field(alias="diagnosis")
    reason: str
    citations: tuple[Citation, ...]
    unresolved: tuple[str, ...] = ()
    """Quotes that are not in the sources."""

    @property
    def quotes(self) -> tuple[str, ...]:
        """The passages that were found, as the sources have them."""
        return tuple(citation.quote for citation in self.citations)


class Answer(Message):
    """A ranked list of claims, best first, whose quotes code has looked for."""

    claims: tuple[Claim, ...] = Field((), alias="diagnoses")
    remark: str = ""

    @property
    def cited(self) -> int:
        return sum(1 for claim in self.claims if claim.citations)


class Heard(Message):
    """What came back from one seat: a critique, or why there is none."""

    seat: int
    name: str
    standing: Standing
    critique: Critique | None = None
    failure: str | None = None


class Origin(Message):
    """Where a standing blocker was raised."""

    round: int
    run: str = ""
    """Empty for an earlier round of the same `--revise`."""
    critic: str


class Attack(Message):
    """An objection whose quote was found and that gives a mechanism."""

    seat: int
    kind: Kind
    severity: Severity
    mechanism: str
    citation: Citation
    in_subject: bool
    """Whether it quotes the reviewed text, rather than a source."""
    source: Citation | None = None
    invented_source: str | None = None
    """A source quote that is not in the facts. Such an attack does not block alone."""
    misquote: str | None = None
    """In a near miss, the critic's words. `citation` is the passage that they nearly match."""
    origin: Origin | None = None
    """Set where the attack stands from an earlier round or draw, whose `seat` it keeps."""


class Discard(Message):
    seat: int
    quote: str
    mechanism: str
    reason: Literal["quote", "mechanism"]
    kind: Kind | None = None
    """None in what release 0.1.0 stored."""
    near_miss: Attack | None = None
    """The attack that it would have been, had it quoted exactly."""


class SeatReport(Message):
    """One seat's verified part in a round."""

    seat: int
    name: str
    standing: Standing
    score: float | None = None
    failure: str | None = None
    attacks: tuple[Attack, ...] = ()
    discards: tuple[Discard, ...] = ()
    remark: str = ""


class Item(Message):
    """Attacks on one passage. The first attack speaks for the item."""

    id: str
    attacks: tuple[Attack, ...]
    cleared: bool = False
    """Ruled failed: it stays on record as a note, and no reviser is sent it."""

    @property
    def lead(self) -> Attack:
        return self.attacks[0]

    @property
    def seats(self) -> list[int]:
        return sorted({attack.seat for attack in self.attacks})


class Gate(Message):
    """The settings that turn a round's attacks into a verdict."""

    policy: Policy = "gate"
    threshold: float = 5
    strict: bool = False
    veto: Veto = "any"
    accept_unread: bool = False
    """Whether a document may pass though a whole page of it is a picture."""


class Decision(Message):
    """Each list is ranked, weightiest first."""

    verdict: Verdict
    reason: str
    median: float | None = None
    blockers: tuple[Item, ...] = ()
    agreed: tuple[Item, ...] = ()
    notes: tuple[Item, ...] = ()
    warnings: tuple[Attack, ...] = ()
    near_misses: tuple[Item, ...] = ()
    """Those that await a ruling. Once ruled on, one is a blocker or a cleared note."""


class Funnel(Message):
    """What became of a round's objections: raised = discarded + filtered + merged + survivors."""

    raised: int
    discarded: int
    """The quote was not found."""
    filtered: int
    """No mechanism was given."""
    merged: int
    survivors: int


class Finding(Message):
    message: str
    citation: Citation | None = None
    file: str | None = None
    """The document that it is about, where that is a whole one."""


class Check(Message):
    """One structural check, over all the documents."""

    name: str
    passed: bool
    findings: tuple[Finding, ...] = ()


class Skipped(Message):
    edit: Edit
    reason: SkipReason
