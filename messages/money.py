"""What the budget actor is told, for the books of a command. Amounts are millionths of a dollar."""

from decimal import ROUND_FLOOR, Decimal
from typing import NamedTuple

from ohmyvet.messages.calls import CallKey
from ohmyvet.messages.models import Answered, Errored
from ohmyvet.messages.plans import Role
from ohmyvet.messages.runs import SeatState

MICROUSD = 1_000_000


def to_microusd(usd: float) -> int:
    """Rounds down, so that a limit is never more than was typed."""
    return int((Decimal(str(usd)) * MICROUSD).to_integral_value(ROUND_FLOOR))


def to_usd(microusd: int) -> float:
    return microusd / MICROUSD


def dollars(microusd: int) -> str:
    """Whole cents as cents; otherwise enough places that a small cost does not read as none."""
    places = 2 if microusd % 10_000 == 0 or microusd >= 10 * MICROUSD else 4
    return f"${to_usd(microusd):,.{6 if 0 < microusd < 100 else places}f}"


def cents_above(microusd: int) -> str:
    """An amount to type after a flag, rounded up."""
    return f"{-(-microusd // 10_000) / 100:.2f}"


class Quote(NamedTuple):
    """The most that an attempt can cost under its own output cap, and under the lowest allowed."""

    full_microusd: int
    least_microusd: int


class Terms(NamedTuple):
    """What a command's books begin with."""

    command: int
    scope: str
    ceiling_microusd: int | None
    overbillings: tuple[tuple[str, int, int], ...] = ()
    """The agent, the worst case and the bill, wherever the run has been billed more."""


class Open(NamedTuple):
    """Open a case's account. A lower `position` is served first."""

    command: int
    case: str
    position: int
    worst_microusd: int
    billed_microusd: int
    """What the run's earlier commands paid, or may have paid, for this case."""


class Expect(NamedTuple):
    """Begin a step of a case. Each `paying` seat reserves as often as it must, then leaves."""

    command: int
    case: str
    role: Role
    round: int
    paying: int
    panel: tuple[SeatState, ...]


class Leave(NamedTuple):
    """Say that the seat of this call needs no more money."""

    command: int
    key: CallKey
    state: SeatState


class Reuse(NamedTuple):
    """Count a reply that another run bought against a case's ceiling."""

    command: int
    case: str
    cost_microusd: int


class Reserve(NamedTuple):
    """Make room for an attempt under its case's ceiling."""

    command: int
    key: CallKey
    agent: str
    quote: Quote


class Reserved(NamedTuple):
    quoted_microusd: int
    """How much of the quote there is room for."""


class Hold(NamedTuple):
    """Set an attempt's worst case aside from the budget, on disk."""

    command: int
    key: CallKey
    agent: str
    quote: Quote


class Held(NamedTuple):
    attempt: int
    quoted_microusd: int
    """How much of the quote is covered."""


class Settle(NamedTuple):
    """Book an attempt, and store its reply in the same transaction."""

    command: int
    attempt: int
    outcome: Answered | Errored
    started_at: float
    seconds: float
    lost: bool
    """Whether a lowered cap cut the reply off, so that it is paid for and not kept."""


class Close(NamedTuple):
    """Close a case's account."""

    command: int
    case: str
    finished: bool


class Warn(NamedTuple):
    """Tell the user something, once a topic."""

    command: int
    topic: str
    text: str


class Report(NamedTuple):
    """Ask for the live figures. The last report closes the books."""

    command: int
    is_last: bool = False
