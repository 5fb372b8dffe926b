"""One case's ceiling: which of its calls have room, and when the case is capped."""

from collections import deque
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

from ohmyvet.messages.calls import Stop
from ohmyvet.messages.money import Reserved, cents_above, dollars

Asker = TypeVar("Asker")


class Claim(NamedTuple, Generic[Asker]):
    asker: Asker
    microusd: int


class Ceiling(Generic[Asker]):
    def __init__(self, limit_microusd: int | None) -> None:
        self._limit = limit_microusd
        self.used_microusd = 0
        self._reserved_microusd = 0
        self._arrived = 0
        self._party: list[Claim[Asker]] = []
        self._queue: deque[list[Claim[Asker]]] = deque()

    def arrive(self, party: int, claim: Claim[Asker] | None) -> None:
        """A step's calls are judged as one when the last arrives, so timing chooses nothing."""
        if party == 1:
            if claim:
                self._queue.append([claim])
            return
        self._arrived += 1
        if claim:
            self._party.append(claim)
        if self._arrived == party:
            if self._party:
                self._queue.appendleft(self._party)
            self._arrived, self._party = 0, []

    def release(self, reserved_microusd: int, used_microusd: int) -> None:
        self._reserved_microusd -= reserved_microusd
        self.used_microusd += used_microusd

    def rulings(self) -> Iterator[tuple[Asker, Reserved | Stop]]:
        """A claim that does not fit waits while other calls may yet give room back."""
        while self._queue and not self._arrived:
            wanted = sum(claim.microusd for claim in self._queue[0])
            needed = self.used_microusd + self._reserved_microusd + wanted
            if self._limit is None or not wanted or needed <= self._limit:
                self._reserved_microusd += wanted
                for claim in self._queue.popleft():
                    yield claim.asker, Reserved(microusd=claim.microusd)
            elif self._reserved_microusd:
                return
            else:
                message = (
                    f"Its next step could pass the ceiling of {dollars(self._limit)}."
                    f" It needs --case-ceiling {cents_above(needed)} or more."
                )
                for claim in self._queue.popleft():
                    yield claim.asker, Stop(reason="ceiling", message=message)

    def refusals(self, stop: Stop) -> Iterator[tuple[Asker, Stop]]:
        while self._queue:
            for claim in self._queue.popleft():
                yield claim.asker, stop
