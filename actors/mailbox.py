"""How actors are addressed: a bounded stream each, and room for a reply in every request."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream

M = TypeVar("M")
R = TypeVar("R")

Address = MemoryObjectSendStream
Inbox = MemoryObjectReceiveStream

CAPACITY = 1024


class Envelope(Generic[M, R]):
    """A request, with room for its one reply."""

    __slots__ = ("message", "reply")

    def __init__(self, message: M) -> None:
        self.message = message
        self.reply: asyncio.Future[R] = asyncio.Future()

    def answer(self, reply: R) -> None:
        """Never waits. The asker may have left."""
        if not self.reply.cancelled():
            self.reply.set_result(reply)


Actor = Callable[[Inbox[Envelope[M, R]]], Coroutine[Any, Any, None]]


async def tell(address: Address[M], message: M) -> None:
    """Yields only to a full inbox, so that nothing can come between a step and its message."""
    try:
        address.send_nowait(message)
    except anyio.WouldBlock:
        await address.send(message)


async def ask(address: Address[Envelope[M, R]], message: M) -> R:
    envelope: Envelope[M, R] = Envelope(message)
    await tell(address, envelope)
    return await envelope.reply


async def ask_fresh(actors: Sequence[Actor[M, R]], message: M) -> list[R]:
    """Spawn each actor for this one message. Replies come in the actors' order, not by arrival."""
    envelopes: list[Envelope[M, R]] = [Envelope(message) for _ in actors]
    if len(actors) == 1:
        await _serve_once(actors[0], envelopes[0])
    else:
        async with anyio.create_task_group() as group:
            for actor, envelope in zip(actors, envelopes, strict=True):
                group.start_soon(_serve_once, actor, envelope)
    return [envelope.reply.result() for envelope in envelopes]


async def _serve_once(actor: Actor[M, R], envelope: Envelope[M, R]) -> None:
    address: Address[Envelope[M, R]]
    address, inbox = anyio.create_memory_object_stream(1)
    with address:
        address.send_nowait(envelope)
    with inbox:
        await actor(inbox)


def drain(first: M, inbox: Inbox[M]) -> list[M]:
    """The message in hand, with all that are waiting behind it."""
    messages = [first]
    with suppress(anyio.WouldBlock, anyio.EndOfStream):
        while True:
            messages.append(inbox.receive_nowait())
    return messages
