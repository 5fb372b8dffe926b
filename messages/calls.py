"""One paid call: what names it, and what it comes to."""

from typing import Literal

from ohmyvet.messages.base import Message
from ohmyvet.messages.plans import Role


class CallKey(Message):
    """Neither the arm nor the run is here, so that runs share what they have in common."""

    sample: int
    case: str
    role: Role
    seat: int
    round: int
    repair: int
    digest: str

    def __str__(self) -> str:
        place = f"{self.role}/seat-{self.seat}/round-{self.round}/try-{self.repair}"
        return f"{self.case}/sample-{self.sample}/{place}/{self.digest}"


class Reply(Message):
    """What was bought, as it came."""

    raw: str
    cost_microusd: int
    started_at: float
    seconds: float


class Failure(Message):
    """This seat has no answer. The run goes on."""

    message: str


StopReason = Literal["ceiling", "budget", "credit", "setup", "miss", "database", "interrupt"]


class Stop(Message):
    """The case can go no further in this command. Only `ceiling` is about the case itself."""

    reason: StopReason
    message: str = ""


Outcome = Reply | Failure | Stop


class Recalled(Message):
    """What is already known of a call, with what this run lost on earlier attempts at it."""

    outcome: Outcome | None = None
    wasted_microusd: int = 0
    unconfirmed_microusd: int = 0


class CallUse(Message):
    """A call in a case's result, whichever run bought it."""

    key: CallKey
    agent: str
    cost_microusd: int = 0
    wasted_microusd: int = 0
    """Billed for attempts that gave no reply."""
    started_at: float | None = None
    seconds: float = 0
    failure: str | None = None
    capped: str | None = None

    @property
    def answered(self) -> bool:
        return self.started_at is not None
