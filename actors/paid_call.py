"""The one paid step: look up the key, hold the worst case, send, commit reply and cost together."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import anyio
from anyio.abc import TaskGroup

from ohmyvet.actors.backends.base import Backend
from ohmyvet.actors.backends.retry import Retries
from ohmyvet.actors.backends.slots import Slots
from ohmyvet.actors.budget.actor import Holding, Mail, Reserving, Settling
from ohmyvet.actors.budget.caps import LEAST_CAP_TOKENS, CapWatch, capped_at, largest_fitting
from ohmyvet.actors.halt import OUT_OF_BUDGET, HaltSignal
from ohmyvet.actors.mailbox import Address, Inbox, Request, drain, tell
from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.calls import (
    CallKey,
    CallUse,
    Failure,
    Outcome,
    PanelStep,
    Recalled,
    Reply,
    Stop,
)
from ohmyvet.messages.models import Answered, Errored, Model
from ohmyvet.messages.money import Hold, Leave, Quote, Reserve, Reuse, Settle, Warn
from ohmyvet.messages.requests import Call, Finish, Obtain, Obtained

_NOT_SENT = Errored(fault="rejected", message="not sent")


class Waits(NamedTuple):
    """In words, as `Live` has them."""

    waiting: tuple[str, ...]
    working: tuple[str, ...]


class Obtaining(Request[Obtain, Obtained]):
    pass


class ListingWaits(Request[None, Waits]):
    """Asks what calls are waiting for."""


class ListingStored(Request[PanelStep, frozenset[tuple[int, str]]]):
    """Asks once for a whole panel, so that its seats agree on who uses which stored reply."""


PaidMail = Obtaining | Finish | ListingWaits | ListingStored

Witness = Callable[[Call, bool], None]
"""Is shown each call of a dry run, and told whether it would have to be bought."""


class Archive(Protocol):
    """Where a run looks for what it need not buy: the database's journal, or cassettes."""

    def recall(self, key: CallKey) -> Recalled: ...

    def keys_at(self, key: CallKey, used: Sequence[CallUse]) -> list[CallKey]:
        """Return the keys of the calls in this key's place that may have followed `used`."""
        ...

    def critic_keys(self, step: PanelStep) -> Iterable[str]:
        """Return keys that have an outcome, among them all of this step's."""
        ...


@dataclass(slots=True)
class _Purchase:
    """One call, over all of its attempts."""

    call: Call
    backend: Backend
    quote: Quote
    wasted_microusd: int
    """Billed for attempts that left no reply, in this command or an earlier one."""
    reserved_microusd: int | None = None
    """Its room under the ceiling, which lasts until an attempt is billed."""


@dataclass(frozen=True)
class PaidStep:
    command: int
    archive: Archive
    recording: Archive | None
    """The cassettes that are being replayed or rehearsed."""
    is_inherited: bool
    """Whether an earlier release began the run, or recorded it under this very plan."""
    has_builtin_writer: bool
    backends: Mapping[str, Backend]
    budget: Address[Mail]
    slots: Slots
    halt: HaltSignal
    witness: Witness | None = None
    caps: CapWatch = field(default_factory=CapWatch)

    async def serve(self, inbox: Inbox[PaidMail]) -> None:
        """Answer from the archive at once, and start a task for each purchase."""
        with inbox:
            async with anyio.create_task_group() as purchases:
                async for first in inbox:
                    for mail in drain(first, inbox):
                        await self._take(mail, purchases)

    async def _take(self, mail: PaidMail, purchases: TaskGroup) -> None:
        match mail:
            case Obtaining():
                if purchase := await self._look_up(mail):
                    purchases.start_soon(self._buy, mail, purchase)
            case Finish():
                await self._finish(mail)
            case ListingStored():
                mail.answer(self._first_tries(mail.message))
            case ListingWaits():
                mail.answer(self._waits())

    def _waits(self) -> Waits:
        backends = self.backends.values()
        return Waits(
            waiting=tuple(filter(None, (it.waiting for it in backends))),
            working=tuple(filter(None, (it.working for it in backends))),
        )

    async def _look_up(self, request: Obtaining) -> _Purchase | None:
        """Answer the request, or return what has to be bought for it."""
        asked = request.message
        call = self._as_stored(asked)
        if call is None:
            stop = Stop(reason="unrecorded") if asked.may_buy else None
            request.answer(Obtained(key=asked.call.key, outcome=stop))
            return None
        known = self._recall(call.key, self.archive)
        offer: Outcome | Quote | None = known.outcome
        if self.witness:
            self.witness(asked.call, asked.may_buy and offer is None)
        if not (asked.may_buy or self._is_stored(call.key)):
            offer = None
        elif offer is None:
            offer = await self._quote(call)
        elif isinstance(offer, Reply) and not known.is_own:
            reuse = Reuse(
                command=self.command, case=call.key.case, cost_microusd=offer.cost_microusd
            )
            await tell(self.budget, reuse)
        if isinstance(offer, Quote):
            return _Purchase(call, self.backends[call.agent], offer, known.wasted_microusd)
        self._answer(request, call, offer, known.wasted_microusd, is_new=False)
        return None

    def _answer(
        self, request: Obtaining, call: Call, outcome: Outcome | None, wasted: int, *, is_new: bool
    ) -> None:
        if isinstance(outcome, Stop) and outcome.reason not in ("ceiling", "budget"):
            self.halt.set(outcome)
        request.answer(
            Obtained(key=call.key, outcome=outcome, wasted_microusd=wasted, is_new=is_new)
        )

    def _as_stored(self, asked: Obtain) -> Call | None:
        """Return the call, under the key of an earlier release's wording if only that is stored.

        A case whose first call is stored is unchanged, so a later call is known by its place.
        Return None if such a release's recording has no one call in that place.
        """
        call, key = asked.call, asked.call.key
        if not self.is_inherited:
            return call
        earlier = [it for it in asked.used if it.answered and it.key.step != key.step]
        if self._is_stored(key):
            return call
        found = (self.recording or self.archive).keys_at(key, earlier)
        if not earlier:
            # A built-in writer's list has changed, and replies to the old one are of no use.
            is_outdated = key.repair or (found and self.has_builtin_writer)
            return None if self.recording and is_outdated else call
        match [it for it in found if all(it != use.key for use in asked.used)]:
            case [only]:
                return call._replace(key=only)
            case _:
                return None if self.recording else call

    def _is_stored(self, key: CallKey) -> bool:
        outcome = self._recall(key, self.recording or self.archive).outcome
        return outcome is not None and not (isinstance(outcome, Stop) and outcome.reason == "miss")

    def _recall(self, key: CallKey, archive: Archive) -> Recalled:
        try:
            return archive.recall(key)
        except OhMyVetError as error:
            # Raising would abandon calls in flight that are already paid for.
            return Recalled(outcome=Stop(reason="database", message=error.message))

    def _first_tries(self, step: PanelStep) -> frozenset[tuple[int, str]]:
        try:
            return step.first_tries((self.recording or self.archive).critic_keys(step))
        except OhMyVetError as error:
            self.halt.set(Stop(reason="database", message=error.message))
            return frozenset()

    async def _finish(self, seat: Finish) -> None:
        """Free the seat's place under its ceiling, and stop asking a model that never answers."""
        call = seat.call
        if call.model and not self.recording and (seat.state == "ok" or seat.out_of_tokens):
            advice = self.caps.hear(call.model, out_of_tokens=seat.out_of_tokens)
            if advice:
                self.backends[call.agent].broken = advice
                await self._broken(call, advice)
        leave = Leave(command=self.command, key=call.key, state=seat.state)
        await tell(self.budget, leave)

    async def _quote(self, call: Call) -> Quote | Failure | Stop:
        backend = self.backends[call.agent]
        full = await self._broken(call, backend.broken) if backend.broken else backend.quote(call)
        if not isinstance(full, int):
            return full
        if call.model is None or call.model.max_tokens <= LEAST_CAP_TOKENS:
            return Quote(full, full)
        return Quote(full, self._worst(call, capped_at(call.model, LEAST_CAP_TOKENS)))

    def _worst(self, call: Call, model: Model) -> int:
        worst = self.backends[call.agent].quote(call._replace(model=model))
        assert isinstance(worst, int)
        return worst

    async def _buy(self, request: Obtaining, purchase: _Purchase) -> None:
        outcome: Outcome | None
        result = await self._attempt(purchase)
        if isinstance(result, Errored):
            result = await self._persist(purchase, result)
        if isinstance(result, Errored):
            outcome = await self._give_up(purchase, result)
        elif isinstance(result, Answered):
            # Read back, since another process may have committed its reply to this call first.
            # There is none only if the commit failed, which has halted the run.
            outcome = self._recall(purchase.call.key, self.archive).outcome or self.halt.stop
        else:
            outcome = result
        self._answer(request, purchase.call, outcome, purchase.wasted_microusd, is_new=True)

    async def _persist(self, purchase: _Purchase, first: Errored) -> Answered | Errored | Stop:
        from tenacity import AsyncRetrying, retry_if_result

        retries = Retries(purchase.backend.retries, purchase.call.key.role)
        in_hand = [first]

        async def attempt() -> Answered | Errored | Stop:
            return in_hand.pop() if in_hand else await self._attempt(purchase)

        retrying = AsyncRetrying(
            retry=retry_if_result(lambda it: isinstance(it, Errored) and retries.allows(it)),
            wait=lambda state: retries.wait_seconds(state.outcome.result()) if state.outcome else 0,
            sleep=self.halt.sleep,
        )
        return await retrying(attempt)

    async def _attempt(self, purchase: _Purchase) -> Answered | Errored | Stop:
        call, reserved = purchase.call, await self._reserve(purchase)
        if isinstance(reserved, Stop):
            return reserved
        quote = Quote(reserved, purchase.quote.least_microusd)
        hold = Hold(command=self.command, key=call.key, agent=call.agent, quote=quote)
        async with purchase.backend.slots, self.slots:
            held = await Holding(hold).ask(self.budget)
            if isinstance(held, Stop):
                return held
            is_lowered = held.quoted_microusd < purchase.quote.full_microusd
            sent = self._within(call, held.quoted_microusd) if is_lowered else call
            started_at, clock = time.time(), time.monotonic()
            stop = self.halt.stop
            outcome = _NOT_SENT if stop else await self._send(purchase, sent)
        # Nothing yields between freeing the slot and settling, so the next call's hold cannot
        # reach the disk before this reply does.
        if lost := is_lowered and isinstance(outcome, Answered) and outcome.cut_off:
            stop = await self._cut_short(sent, by_budget=held.quoted_microusd < reserved)
        settle = Settle(
            command=self.command,
            attempt=held.attempt,
            outcome=outcome,
            started_at=started_at,
            seconds=round(time.monotonic() - clock, 4),
            lost=lost,
        )
        await Settling(settle).ask(self.budget)
        if outcome.cost_microusd != 0:
            purchase.reserved_microusd = None
        if lost or isinstance(outcome, Errored):
            purchase.wasted_microusd += outcome.cost_microusd or 0
        return stop or outcome

    async def _reserve(self, purchase: _Purchase) -> int | Stop:
        """Return how much of the quote the case's ceiling has room for."""
        if purchase.reserved_microusd is None:
            call, quote = purchase.call, purchase.quote
            reserve = Reserve(command=self.command, key=call.key, agent=call.agent, quote=quote)
            room = await Reserving(reserve).ask(self.budget)
            if isinstance(room, Stop):
                return room
            purchase.reserved_microusd = room.quoted_microusd
        return purchase.reserved_microusd

    def _within(self, call: Call, room_microusd: int) -> Call:
        assert call.model
        model = largest_fitting(call.model, room_microusd, lambda it: self._worst(call, it))
        return call._replace(model=model)

    async def _cut_short(self, sent: Call, *, by_budget: bool) -> Stop:
        """Halt the run or cap the case, whichever one's limit had a reply cut off."""
        assert sent.model
        cut = f"left room for {sent.model.max_tokens:,} tokens, and {sent.agent} needed more"
        if not by_budget:
            return Stop(reason="ceiling", message=f"Its ceiling {cut}.")
        self.halt.set(OUT_OF_BUDGET)
        await self._warn("cut short", f"The budget {cut}. That reply is paid for, and is lost.")
        return OUT_OF_BUDGET

    async def _send(self, purchase: _Purchase, call: Call) -> Answered | Errored:
        backend = purchase.backend
        if backend.broken:
            return Errored(fault="setup", message=backend.broken)
        outcome = await backend.send(call)
        if isinstance(outcome, Errored) and outcome.fault in ("credit", "setup"):
            # Acted on at once, before the next call in line takes this slot.
            await self._give_up(purchase, outcome)
        return outcome

    async def _give_up(self, purchase: _Purchase, error: Errored) -> Failure | Stop:
        if error.fault == "credit" or error.short_of_credit:
            self.halt.set(stop := Stop(reason="credit", message=error.message))
            return stop
        if error.fault == "setup" or error.unreachable:
            purchase.backend.broken = purchase.backend.broken or error.message
            return await self._broken(purchase.call, purchase.backend.broken)
        return Failure(message=error.message)

    async def _broken(self, call: Call, why: str) -> Failure | Stop:
        """Fail a critic's seat, or halt a run that cannot do without its writer or reviser."""
        if call.key.role == "critic":
            await self._warn(f"broken {call.agent}", f"Critic {call.agent} loses its seat: {why}")
            return Failure(message=why)
        stop = Stop(reason="setup", message=f"The {call.key.role}, {call.agent}, failed: {why}")
        self.halt.set(stop)
        return stop

    async def _warn(self, topic: str, text: str) -> None:
        await tell(self.budget, Warn(command=self.command, topic=topic, text=text))
