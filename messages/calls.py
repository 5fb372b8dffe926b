"""One paid call: what names it, and what it comes to."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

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
    stored_seat: int | None = None
    """The seat that the reply was first bought for, if that was another one, in another panel."""

    @property
    def step(self) -> tuple[Role, int]:
        return self.role, self.round

    @property
    def place(self) -> str:
        """Where the call comes in its case: the whole key but for the request's hash."""
        seat = self.seat if self.stored_seat is None else self.stored_seat
        step = f"{self.role}/seat-{seat}/round-{self.round}/try-{self.repair}"
        return f"{self.case}/sample-{self.sample}/{step}/"

    def __str__(self) -> str:
        return self.place + self.digest

    def among(self, keys: Iterable[str]) -> list["CallKey"]:
        """Return those of `keys` that have this key's place."""
        digests = {key.removeprefix(self.place) for key in keys if key.startswith(self.place)}
        return [self.model_copy(update={"digest": digest}) for digest in sorted(digests)]


class PanelStep(NamedTuple):
    """One round of one case's critics."""

    sample: int
    case: str
    round: int

    @property
    def prefix(self) -> str:
        """How the keys of the case's critics begin."""
        return f"{self.case}/sample-{self.sample}/critic/seat-"

    def first_tries(self, keys: Iterable[str]) -> frozenset[tuple[int, str]]:
        """Return the seat and the request's hash of each first try at this step among `keys`."""
        prefix, middle = self.prefix, f"/round-{self.round}/try-0/"
        parts = (
            key.removeprefix(prefix).partition(middle) for key in keys if key.startswith(prefix)
        )
        return frozenset((int(seat), digest) for seat, _, digest in parts if seat.isdecimal())


class Reply(Message):
    """What was bought, as it came."""

    raw: str
    cost_microusd: int
    started_at: float
    seconds: float


class Failure(Message):
    """This seat has no answer. The run goes on."""

    message: str


StopReason = Literal[
    "ceiling", "unrecorded", "budget", "credit", "setup", "miss", "database", "interrupt"
]


class Stop(Message):
    """The case can go no further in this command.

    Only `ceiling` and `unrecorded` are about the case itself. The second means that an earlier
    release's recording has no one reply for a call that this release would make.
    """

    reason: StopReason
    message: str = ""


Outcome = Reply | Failure | Stop


class Recalled(NamedTuple):
    """What is already known of a call, with what this run lost on earlier attempts at it."""

    outcome: Outcome | None = None
    wasted_microusd: int = 0
    is_own: bool = False
    """Whether this run bought the reply, so that its case's account already counts it."""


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
    thinking_tokens: int = 0
    cut_off: bool = False
    """Whether the reply ran into the model's own output cap."""
    by_place: bool = False
    """Whether the reply answers an earlier release's wording of the request."""

    @property
    def answered(self) -> bool:
        return self.started_at is not None
