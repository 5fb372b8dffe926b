"""What a case asks of its writers, critics, reviser and verifier, and they of the paid step."""

from pathlib import Path
from typing import NamedTuple

from ohmyvet.messages.answers import Parsed
from ohmyvet.messages.base import Message
from ohmyvet.messages.calls import CallKey, CallUse, Outcome
from ohmyvet.messages.cases import Case, Work
from ohmyvet.messages.documents import Document
from ohmyvet.messages.models import Model, Prompt
from ohmyvet.messages.plans import Agent, Role
from ohmyvet.messages.reviews import Challenge, ReviewedText
from ohmyvet.messages.runs import SeatState
from ohmyvet.messages.verdicts import Heard, Item


class Seat(NamedTuple):
    """One agent's part in one step of a case. It holds no text of the case."""

    case: str
    sample: int
    role: Role
    round: int
    number: int
    agent: Agent
    earlier_models: tuple[Model, ...]
    repair_prompt: str
    retry_failed: bool
    used: tuple[CallUse, ...]
    """The keys and costs of the case's calls so far."""
    twins: tuple[int, ...] = ()
    """The seats of its panel that ask the very same question, its own among them."""
    stored: frozenset[tuple[int, str]] = frozenset()
    """The seat and the request's hash of each first try that any panel has stored for this step."""

    def key(self, repair: int, digest: str, stored_seat: int) -> CallKey:
        return CallKey(
            sample=self.sample,
            case=self.case,
            role=self.role,
            seat=self.number,
            round=self.round,
            repair=repair,
            digest=digest,
            stored_seat=None if stored_seat == self.number else stored_seat,
        )


class Write(NamedTuple):
    seat: Seat
    sources: tuple[Document, ...]


class Review(Message):
    """Paths to a read-only snapshot: all that a critic is told of a case."""

    review: tuple[Path, ...]
    sources: tuple[Path, ...]


class Revise(NamedTuple):
    seat: Seat
    subject: tuple[Document, ...]
    sources: tuple[Document, ...]
    items: tuple[Item, ...]


class Elaborate(NamedTuple):
    subject: tuple[Document, ...]
    sources: tuple[Document, ...]
    challenge: Challenge


class VerifyDrafts(NamedTuple):
    case: Case
    drafts: tuple[Parsed, ...]


class VerifyPanel(NamedTuple):
    case: Case
    subject: tuple[Document, ...]
    heard: tuple[Heard, ...]
    earlier: tuple[ReviewedText, ...]
    """The case's rounds so far."""


class VerifyRevision(NamedTuple):
    case: Case
    work: Work
    revision: Parsed


class Call(NamedTuple):
    key: CallKey
    agent: str
    request: Prompt | Review
    """A model is sent a prompt; a program, paths."""
    model: Model | None = None
    """The settings to send it with."""
    instructions: str = ""
    """What a program finds in the file that `OHMYVET_RUBRIC` names."""


class Obtain(NamedTuple):
    """Ask the paid step for a call's outcome, stored or else new."""

    call: Call
    may_buy: bool
    used: tuple[CallUse, ...]


class Obtained(NamedTuple):
    key: CallKey
    """The key that it is stored under, which may be an earlier release's."""
    outcome: Outcome | None
    """None if nothing is stored, and nothing was to be bought."""
    wasted_microusd: int = 0
    is_new: bool = False


class Finish(NamedTuple):
    """Tell the paid step that a seat has made its last call."""

    call: Call
    state: SeatState
    out_of_tokens: bool
    """Whether it paid for replies that all ran into their cap."""
