"""The one paid step: look up the key, hold the worst case, send, commit reply and cost together."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, cast

from ohmyvet.actors.brake import Brake
from ohmyvet.actors.budget import Mail
from ohmyvet.actors.mailbox import Address, Envelope, ask, tell
from ohmyvet.actors.patience import Patience
from ohmyvet.actors.slots import Slots
from ohmyvet.actors.tab import Tab
from ohmyvet.actors.vendor import Call, Vendor
from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.calls import CallKey, Failure, Outcome, Recalled, Reply, Stop
from ohmyvet.messages.models import Answered, Errored
from ohmyvet.messages.money import Held, Hold, Reserve, Reserved, Reuse, Settle, Settled, dollars

_NOT_SENT = Errored(fault="rejected", message="not sent")


@dataclass(slots=True)
class _Purchase:
    """One call, over all of its attempts."""

    tab: Tab
    call: Call
    vendor: Vendor
    quoted_microusd: int
    party: int
    lost_microusd: int
    wasted_microusd: int = 0


@dataclass(frozen=True)
class Cashier:
    recall: Callable[[CallKey], Recalled]
    vendors: Mapping[str, Vendor]
    budget: Address[Mail]
    slots: Slots
    brake: Brake
    retry_failed: bool = False

    async def obtain(self, tab: Tab, call: Call, unless: Failure | None = None) -> Outcome:
        """The call's stored outcome or else a new one. With `unless`, that stands for buying."""
        known = self._recall(call.key)
        tab.unconfirmed_microusd += known.unconfirmed_microusd
        wasted = known.wasted_microusd
        lost = wasted + known.unconfirmed_microusd
        party = tab.party if call.key.repair == 0 else 1
        offer = known.outcome or unless or self._quote(call)
        outcome: Outcome
        if isinstance(offer, int):
            purchase = _Purchase(tab, call, self.vendors[call.agent], offer, party, lost)
            outcome = await self._buy(purchase)
            wasted += purchase.wasted_microusd
        else:
            outcome = offer
            cost = lost + (offer.cost_microusd if isinstance(offer, Reply) else 0)
            await tell(self.budget, Reuse(case=tab.case, cost_microusd=cost, party=party))
        if isinstance(outcome, Stop) and outcome.reason not in ("ceiling", "budget"):
            self.brake.pull(outcome)
        tab.enter(call.key, call.agent, outcome, wasted)
        return outcome

    def has(self, key: CallKey) -> bool:
        return self._recall(key).outcome is not None

    def _recall(self, key: CallKey) -> Recalled:
        try:
            return self.recall(key)
        except OhMyVetError as error:
            # Raising would abandon calls in flight that are already paid for.
            return Recalled(outcome=Stop(reason="database", message=error.message))

    def _quote(self, call: Call) -> int | Failure | Stop:
        vendor = self.vendors[call.agent]
        return self._broken(call, vendor.broken) if vendor.broken else vendor.quote(call)

    async def _buy(self, purchase: _Purchase) -> Outcome:
        outcome = await self._attempt(purchase)
        if isinstance(outcome, Errored):
            outcome = await self._persist(purchase, outcome)
        if isinstance(outcome, Errored):
            return self._give_up(purchase, outcome)
        if isinstance(outcome, Answered):
            # Read back, since another process may have committed its reply to this call first.
            stored = self._recall(purchase.call.key).outcome
            assert stored is not None
            return stored
        if outcome.reason == "ceiling" and (doubt := purchase.tab.unconfirmed_microusd):
            note = f" {dollars(doubt)} of its ceiling went to attempts that may have been billed."
            return Stop(reason="ceiling", message=outcome.message + note)
        return outcome

    async def _persist(self, purchase: _Purchase, first: Errored) -> Answered | Errored | Stop:
        from tenacity import AsyncRetrying, retry_if_result

        patience = Patience(purchase.vendor.retries, purchase.call.key.role)
        in_hand = [first]

        async def attempt() -> Answered | Errored | Stop:
            return in_hand.pop() if in_hand else await self._attempt(purchase)

        retrying = AsyncRetrying(
            retry=retry_if_result(lambda it: isinstance(it, Errored) and patience.allows(it)),
            wait=lambda state: (
                patience.wait_seconds(state.outcome.result()) if state.outcome else 0
            ),
            sleep=self.brake.sleep,
        )
        return await retrying(attempt)

    async def _attempt(self, purchase: _Purchase) -> Answered | Errored | Stop:
        tab, call, quoted = purchase.tab, purchase.call, purchase.quoted_microusd
        reserve = Reserve(
            case=tab.case,
            agent=call.agent,
            quoted_microusd=quoted,
            party=purchase.party,
            lost_microusd=purchase.lost_microusd,
        )
        purchase.party, purchase.lost_microusd = 1, 0
        room: Reserved | Stop = await self._ask(reserve)
        if isinstance(room, Stop):
            return room
        hold = Hold(
            key=call.key, agent=call.agent, quoted_microusd=quoted, reserved_microusd=room.microusd
        )
        async with purchase.vendor.slots, self.slots:
            held: Held | Stop = await self._ask(hold)
            if isinstance(held, Stop):
                return held
            started_at, clock = time.time(), time.monotonic()
            stop = self.brake.stop
            outcome = _NOT_SENT if stop else await self._send(purchase)
        # Nothing yields between freeing the slot and this, so the next call's hold cannot reach
        # the disk before this reply does.
        seconds = round(time.monotonic() - clock, 4)
        settled: Settled | Stop = await self._ask(
            Settle(attempt=held.attempt, outcome=outcome, started_at=started_at, seconds=seconds)
        )
        if outcome.cost_microusd is None:
            tab.unconfirmed_microusd += room.microusd
        elif isinstance(outcome, Errored):
            purchase.wasted_microusd += outcome.cost_microusd
        return settled if isinstance(settled, Stop) else stop or outcome

    async def _send(self, purchase: _Purchase) -> Answered | Errored:
        call, vendor = purchase.call, purchase.vendor
        if vendor.broken:
            return Errored(fault="setup", message=vendor.broken)
        purchase.tab.mark(call.key.seat, "working")
        purchase.tab.in_flight += 1
        outcome = await vendor.send(call)
        purchase.tab.in_flight -= 1
        if isinstance(outcome, Errored) and outcome.fault in ("credit", "setup"):
            # Acted on at once, before the next call in line takes this slot.
            self._give_up(purchase, outcome)
        return outcome

    def _give_up(self, purchase: _Purchase, error: Errored) -> Failure | Stop:
        if error.fault == "credit" or error.short_of_credit:
            self.brake.pull(stop := Stop(reason="credit", message=error.message))
            return stop
        if error.fault == "setup" or error.unreachable:
            purchase.vendor.broken = purchase.vendor.broken or error.message
            return self._broken(purchase.call, purchase.vendor.broken)
        return Failure(message=error.message)

    def _broken(self, call: Call, why: str) -> Failure | Stop:
        if call.key.role == "critic":
            self.brake.warn(f"broken {call.agent}", f"Critic {call.agent} loses its seat: {why}")
            return Failure(message=why)
        stop = Stop(reason="setup", message=f"The {call.key.role}, {call.agent}, failed: {why}")
        self.brake.pull(stop)
        return stop

    async def _ask(self, request: Reserve | Hold | Settle) -> Any:
        return await ask(
            cast("Address[Envelope[Reserve | Hold | Settle, Any]]", self.budget), request
        )
