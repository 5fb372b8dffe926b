"""What the budget actor is told. Amounts are millionths of a dollar."""

from decimal import ROUND_FLOOR, Decimal

from ohmyvet.messages.base import Message
from ohmyvet.messages.calls import CallKey
from ohmyvet.messages.models import Answered, Errored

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


class Open(Message):
    """Open a case's account. A lower `position` is served first."""

    case: str
    position: int
    worst_microusd: int


class Reuse(Message):
    """Count a call that needs no new money against its case's ceiling."""

    case: str
    cost_microusd: int
    party: int


class Reserve(Message):
    """Make room under a case's ceiling. The `party` calls of one step pass together or not."""

    case: str
    agent: str
    quoted_microusd: int
    party: int
    lost_microusd: int = 0
    """What earlier commands lost on this call."""


class Reserved(Message):
    microusd: int


class Hold(Message):
    """Set an attempt's worst case aside from the budget, on disk."""

    key: CallKey
    agent: str
    quoted_microusd: int
    reserved_microusd: int


class Held(Message):
    attempt: int


class Settle(Message):
    """Book an attempt, and store its reply in the same transaction."""

    attempt: int
    outcome: Answered | Errored
    started_at: float
    seconds: float


class Settled(Message):
    pass


class Close(Message):
    case: str
    finished: bool
