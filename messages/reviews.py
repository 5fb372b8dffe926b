"""A document's record: each draw of the panel, and what was said about its attacks."""

from pathlib import Path
from typing import Literal

from ohmyvet.messages.base import Message
from ohmyvet.messages.runs import Mode
from ohmyvet.messages.verdicts import Attack, Check, Gate, SeatReport

Ruling = Literal["landed", "partial", "failed", "unresolved"]
MoveKind = Literal["defense", "elaboration", "ruling", "override"]
Fate = Literal["keep", "drop"]


class Paper(Message):
    """A file in a review."""

    name: str
    """What prompts and citations call it. It names no place on a machine."""
    given: str
    """As the user typed it."""
    path: Path
    digest: str
    unread_pages: tuple[int, ...] = ()


class Submission(Message):
    """What a review was asked, kept so that whichever command finishes its run can report it."""

    history: str
    mode: Mode
    documents: tuple[Paper, ...]
    facts: tuple[Paper, ...]
    gate: Gate
    checks: tuple[Check, ...]
    draw: str = ""
    """The same for the same documents, facts, rubric, panel and sample."""

    @property
    def version(self) -> list[str]:
        """The same for the same texts, whatever their files are called."""
        return sorted(paper.digest for paper in self.documents)


class Draw(Message):
    """The panel, heard once on one version. It holds no verdict, as a ruling may change that."""

    submission: Submission
    run: str
    sample: int
    seats: tuple[SeatReport, ...]
    costs_microusd: tuple[int, ...]
    """By seat."""
    shown_at: float


class Move(Message):
    """One thing said about an attack. It follows the attacked passage into later rounds."""

    kind: MoveKind
    round: int
    item: str
    quote: str
    context: str = ""
    """The sentence round the quote. Once that is edited, the quote may say something else."""
    blocker: bool
    """Whether the attack blocked alone."""
    at: float
    text: str = ""
    ruling: Ruling | None = None
    counts: bool | None = None
    """An override: whether probation counts the attack."""
    critic: str | None = None
    run: str | None = None
    """The run that buys an elaboration."""
    cost_microusd: int = 0


class Challenge(Message):
    """An attack that its critic is asked to explain, with the author's answers so far."""

    attack: Attack
    defenses: tuple[str, ...]


class Sentence(Message):
    """The decision that ends a probation, with the figures that it was made on."""

    fate: Fate
    critic: str | None
    """None for the whole panel."""
    reason: str
    documents: int
    changes: int
    cost_microusd: int
    at: float
