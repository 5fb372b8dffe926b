"""One case's ceiling: which of its calls have room, and when the case is capped."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from ohmyvet.messages.money import Quote, Reserve

Asker = TypeVar("Asker")


class Need(NamedTuple, Generic[Asker]):
    message: Reserve
    asker: Asker


class Ceiling(Generic[Asker]):
    """Decides only when every seat of a step is waiting or has left, so timing chooses nothing."""

    def __init__(self, limit_microusd: int | None, used_microusd: int) -> None:
        self._limit_microusd = limit_microusd
        self.used_microusd = used_microusd
        self.busy_seats = 0
        self._needs: list[Need[Asker]] = []

    def add(self, need: Need[Asker]) -> None:
        self.busy_seats -= 1
        self._needs.append(need)

    def decide(self, to_hold: Callable[[Reserve], Quote]) -> list[tuple[Need[Asker], int | None]]:
        """Return the needs that can be answered now, each with its room, or None if it has none.

        Needs that fit together go together. Otherwise the first goes alone, with all the room
        that is left, and if that is too little for it, the case is capped. The amounts are asked
        for only now, because they rise if an agent overbills while its need waits.
        """
        limit = self._limit_microusd
        if not self._needs or (limit is not None and self.busy_seats):
            return []
        amounts = [to_hold(need.message).full_microusd for need in self._needs]
        room = sum(amounts) if limit is None else max(0, limit - self.used_microusd)
        if sum(amounts) <= room:
            return list(zip(self.take_all(), amounts, strict=True))
        first = min(self._needs, key=lambda need: (need.message.key.repair, need.message.key.seat))
        full, least = to_hold(first.message)
        if least > room:
            return [(need, None) for need in self.take_all()]
        self._needs.remove(first)
        self.busy_seats += 1
        return [(first, min(full, room))]

    def take_all(self) -> list[Need[Asker]]:
        """Remove every waiting need, to be answered."""
        needs, self._needs = self._needs, []
        self.busy_seats += len(needs)
        return needs
