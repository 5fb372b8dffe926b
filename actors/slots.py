"""Limits on calls in flight."""

import anyio

_ANSWERS_A_SLOT_TO_WIDEN = 8


class Slots:
    """First come, first served. It narrows when a provider pushes back, and widens slowly."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._limiter = anyio.CapacityLimiter(width)
        self._answers = 0

    async def __aenter__(self) -> None:
        try:
            self._limiter.acquire_nowait()
        except anyio.WouldBlock:
            await self._limiter.acquire()

    async def __aexit__(self, *_: object) -> None:
        self._limiter.release()

    def narrow(self, least: int) -> None:
        halved = max(least, self._limiter.borrowed_tokens // 2)
        self._limiter.total_tokens = min(self._limiter.total_tokens, halved)
        self._answers = 0

    def widen(self) -> None:
        now = self._limiter.total_tokens
        self._answers += 1
        if now < self.width and self._answers >= now * _ANSWERS_A_SLOT_TO_WIDEN:
            self._limiter.total_tokens = now + 1
            self._answers = 0
