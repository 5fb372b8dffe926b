"""The budget's arithmetic: which cases start, and which attempts get a hold. No input or output."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import ceil
from typing import Generic, NamedTuple, TypeVar

from ohmyvet.actors.budget.ceiling import Asker, Ceiling, Need
from ohmyvet.actors.halt import OUT_OF_BUDGET
from ohmyvet.messages.calls import Stop
from ohmyvet.messages.money import (
    Close,
    Expect,
    Hold,
    Leave,
    Open,
    Quote,
    Reserve,
    Reserved,
    Reuse,
    Terms,
    dollars,
)
from ohmyvet.messages.runs import Line, Rate, Run

Holder = TypeVar("Holder")

_OVERBILLING_MARGIN = Fraction(5, 4)
_SHARE_THAT_MAY_GO_UNSPENT = 0.1


@dataclass(slots=True)
class Funds:
    """A budget, which several commands may draw on at once."""

    budget_microusd: int
    used_microusd: int = 0
    """Spent or unconfirmed."""
    held_microusd: int = 0

    @property
    def left_microusd(self) -> int:
        return max(0, self.budget_microusd - self.used_microusd)


class Grant(NamedTuple):
    hold: Hold
    microusd: int
    quoted_microusd: int
    """The worst case that this covers. It is less for an agent that has billed above its own."""


class Markups:
    """How much more than its worst case is held for an agent that has billed above it."""

    def __init__(self, overbillings: Iterable[tuple[str, int, int]]) -> None:
        self._factors: dict[str, Fraction] = {}
        for overbilling in overbillings:
            self.learn(*overbilling)

    def learn(self, agent: str, quoted_microusd: int, billed_microusd: int) -> None:
        factor = Fraction(billed_microusd, max(quoted_microusd, 1)) * _OVERBILLING_MARGIN
        self._factors[agent] = max(factor, self._factors.get(agent, factor))

    def to_hold(self, agent: str, quoted_microusd: int) -> int:
        factor = self._factors.get(agent)
        return quoted_microusd if factor is None else ceil(max(quoted_microusd, 1) * factor)

    def covered(self, agent: str, held_microusd: int) -> int:
        """Return the largest quote for which `held_microusd` is enough."""
        return int(held_microusd // self._factors.get(agent, 1))

    def rates(self, run: Run) -> tuple[Rate, ...]:
        """The run's rates at what is now held, or a halt would advise a budget too small to use."""
        agents = {(role, seat): agent.name for role, seat, agent in run.plan.seats}
        rates = []
        for rate in run.rates:
            if factor := self._factors.get(agents[rate.role, rate.seat]):
                lines = {"worst": rate.worst, "least": rate.least or rate.worst}
                raised = {
                    name: Line(base=max(it.base, 1.0) * factor, per_byte=it.per_byte * factor)
                    for name, it in lines.items()
                }
                rate = rate.model_copy(update={**raised, "markup": float(factor)})
            rates.append(rate)
        return tuple(rates)


@dataclass(slots=True)
class _Account(Generic[Asker]):
    position: int
    worst_microusd: int
    ceiling: Ceiling[Asker]
    asked: bool = False
    admitted: bool = False
    refusal: Stop | None = None
    spent_microusd: int = 0


class Ledger(Generic[Asker, Holder]):
    """One command's accounts. Its answers come out of `reservations` and `grants`, now or later."""

    def __init__(self, funds: Funds, terms: Terms) -> None:
        self.ceiling_microusd = terms.ceiling_microusd
        self.spent_microusd = self.held_microusd = self.unconfirmed_microusd = 0
        self._funds = funds
        self._accounts: dict[str, _Account[Asker]] = {}
        self._touched: dict[str, _Account[Asker]] = {}
        self._candidates: list[tuple[int, str]] = []
        self._holds: list[tuple[int, int, Hold, Holder]] = []
        self._arrivals = count()
        self._markups = Markups(terms.overbillings)
        self._ran_short = False
        self._running = self._running_worst = self._running_spent = 0
        self._finished_worst = self._finished_spent = 0

    @property
    def budget_microusd(self) -> int:
        """The budget, less what other commands have used of it."""
        others = self._funds.used_microusd - self.spent_microusd - self.unconfirmed_microusd
        return max(0, self._funds.budget_microusd - others)

    def used_microusd(self, case: str) -> int:
        """Return how much of its ceiling a case has used."""
        return self._accounts[case].ceiling.used_microusd

    def open(self, message: Open) -> None:
        self._accounts[message.case] = _Account(
            message.position,
            message.worst_microusd,
            Ceiling(self.ceiling_microusd, message.billed_microusd),
        )
        heapq.heappush(self._candidates, (message.position, message.case))

    def expect(self, message: Expect) -> None:
        self._accounts[message.case].ceiling.busy_seats += message.paying

    def leave(self, message: Leave) -> None:
        # It comes by way of the paid step, so the case may have closed meanwhile.
        if message.key.case in self._accounts:
            self._touch(message.key.case).ceiling.busy_seats -= 1

    def reuse(self, message: Reuse) -> None:
        self._accounts[message.case].ceiling.used_microusd += message.cost_microusd

    def reserve(self, message: Reserve, asker: Asker) -> None:
        account = self._touch(message.key.case)
        account.ceiling.add(Need(message, asker))
        account.asked = True

    def hold(self, message: Hold, holder: Holder) -> None:
        position = self._accounts[message.key.case].position
        heapq.heappush(self._holds, (position, next(self._arrivals), message, holder))

    def settle(self, grant: Grant, cost_microusd: int | None) -> None:
        """Book an attempt. An unknown cost stays on the books at the amount held."""
        used = self._release(grant.microusd, cost_microusd)
        if cost_microusd is not None and cost_microusd > grant.quoted_microusd:
            self._markups.learn(grant.hold.agent, grant.quoted_microusd, cost_microusd)
        account = self._accounts[grant.hold.key.case]
        account.ceiling.used_microusd += used
        account.spent_microusd += used
        self._running_spent += used

    def close(self, message: Close) -> None:
        account = self._accounts.pop(message.case)
        if not account.admitted:
            return
        self._running -= 1
        self._running_worst -= account.worst_microusd
        self._running_spent -= account.spent_microusd
        if message.finished:
            self._finished_worst += account.worst_microusd
            self._finished_spent += account.ceiling.used_microusd

    def abandon_holds(self) -> None:
        """Book the holds as unconfirmed: nobody awaits them, and they may have been billed."""
        self._release(self.held_microusd, None)

    def grants(self, stop: Stop | None) -> Iterator[tuple[Holder, Grant | Stop]]:
        """Answer the holds that can be answered now. With a `stop`, each is refused."""
        funds = self._funds
        while self._holds:
            _, _, hold, holder = self._holds[0]
            full, least = self._to_hold(hold)
            wanted = min(full, funds.left_microusd)
            could_fit = stop is None and least <= wanted
            # Calls in flight will give most of their holds back, which makes for a larger cap.
            if could_fit and wanted and wanted > funds.left_microusd - funds.held_microusd:
                return
            heapq.heappop(self._holds)
            if could_fit:
                self.held_microusd += wanted
                funds.held_microusd += wanted
                covered = self._markups.covered(hold.agent, wanted)
                yield holder, Grant(hold, wanted, min(covered, hold.quote.full_microusd))
            else:
                self._ran_short |= self._accounts[hold.key.case].spent_microusd > 0
                yield holder, stop or OUT_OF_BUDGET

    def reservations(self, stop: Stop | None) -> Iterator[tuple[Asker, Reserved | Stop]]:
        """Answer the requests for room under a ceiling that can be answered now."""
        self._admit(stop)
        while self._touched:
            _, account = self._touched.popitem()
            if account.admitted:
                for (message, asker), room in account.ceiling.decide(self._to_hold):
                    yield asker, self._reserved(message, room)
            elif account.refusal:
                for need in account.ceiling.take_all():
                    yield need.asker, account.refusal

    def _to_hold(self, message: Reserve | Hold) -> Quote:
        return Quote(*(self._markups.to_hold(message.agent, it) for it in message.quote))

    def _reserved(self, message: Reserve, room_microusd: int | None) -> Reserved | Stop:
        if room_microusd is None:
            limit = dollars(self.ceiling_microusd or 0)
            return Stop(
                reason="ceiling", message=f"Its next step could pass the ceiling of {limit}."
            )
        covered = self._markups.covered(message.agent, room_microusd)
        return Reserved(quoted_microusd=min(covered, message.quote.full_microusd))

    def _release(self, held_microusd: int, cost_microusd: int | None) -> int:
        """Turn a hold into spending, and return what it has used."""
        if cost_microusd is None:
            self.unconfirmed_microusd += held_microusd
        else:
            self.spent_microusd += cost_microusd
        used = held_microusd if cost_microusd is None else cost_microusd
        self.held_microusd -= held_microusd
        self._funds.held_microusd -= held_microusd
        self._funds.used_microusd += used
        return used

    def _admit(self, stop: Stop | None) -> None:
        """Start what is likely to finish, so that a halted run's money is in whole cases."""
        funds = self._funds
        while self._candidates:
            case = self._candidates[0][1]
            if (account := self._accounts.get(case)) is None:
                heapq.heappop(self._candidates)
                continue
            # It is going through its stored replies, and must not lose its turn for that.
            if not (account.asked or stop):
                return
            covered = self._likely_covers(account)
            if not (covered or stop) and self._running:
                return
            heapq.heappop(self._candidates)
            self._touch(case)
            nearly_spent = funds.left_microusd <= _SHARE_THAT_MAY_GO_UNSPENT * funds.budget_microusd
            if stop or (self._ran_short and nearly_spent and not covered):
                account.refusal = stop or OUT_OF_BUDGET
            else:
                account.admitted = True
                self._running += 1
                self._running_worst += account.worst_microusd

    def _likely_covers(self, account: _Account[Asker]) -> bool:
        if not (worst := account.worst_microusd):
            return True
        # The cheapest cases finish first, so one imagined case at its worst tempers the share.
        share = (self._finished_spent + worst) / (self._finished_worst + worst)
        owed = max(0, share * self._running_worst - self._running_spent)
        return owed + share * worst <= self._funds.left_microusd

    def _touch(self, case: str) -> _Account[Asker]:
        account = self._touched[case] = self._accounts[case]
        return account
