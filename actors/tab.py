"""One execution of one case: the calls that it has used, and where it has got to."""

from dataclasses import dataclass, field
from functools import partial

from ohmyvet.messages.calls import CallKey, CallUse, Failure, Outcome, Reply, Stop
from ohmyvet.messages.plans import Role
from ohmyvet.messages.runs import Progress, SeatState

_ROLE_ORDER: tuple[Role, ...] = ("writer", "critic", "reviser")


@dataclass(slots=True)
class Tab:
    case: str
    sample: int
    role: Role = "writer"
    round: int = 0
    party: int = 1
    """How many seats of this step may have to pay."""
    seats: list[SeatState] = field(default_factory=list)
    in_flight: int = 0
    unconfirmed_microusd: int = 0
    _calls: list[CallUse] = field(default_factory=list)

    def begin(self, role: Role, number: int, party: int) -> None:
        self.role, self.round, self.party = role, number, party

    def key(self, seat: int, repair: int, digest: str) -> CallKey:
        return CallKey(
            sample=self.sample,
            case=self.case,
            role=self.role,
            seat=seat,
            round=self.round,
            repair=repair,
            digest=digest,
        )

    def mark(self, seat: int, state: SeatState) -> None:
        if self.role == "critic":
            self.seats[seat] = state

    def enter(self, key: CallKey, agent: str, outcome: Outcome, wasted_microusd: int) -> None:
        use = partial(CallUse, key=key, agent=agent, wasted_microusd=wasted_microusd)
        match outcome:
            case Reply(cost_microusd=cost, started_at=started_at, seconds=seconds):
                self._calls.append(use(cost_microusd=cost, started_at=started_at, seconds=seconds))
            case Failure():
                self._calls.append(use(failure=outcome.message))
            case Stop(reason="ceiling"):
                self._calls.append(use(capped=outcome.message))
            case Stop() if wasted_microusd:
                self._calls.append(use())

    @property
    def calls(self) -> tuple[CallUse, ...]:
        """By seat, never by arrival."""
        return tuple(sorted(self._calls, key=_place))

    @property
    def progress(self) -> Progress:
        return Progress(
            case=self.case,
            role=self.role,
            round=self.round,
            in_flight=self.in_flight,
            seats=tuple(self.seats),
            cost_microusd=sum(call.cost_microusd + call.wasted_microusd for call in self._calls),
        )


def _place(call: CallUse) -> tuple[int, ...]:
    key = call.key
    return key.round, _ROLE_ORDER.index(key.role), key.seat, key.repair
