"""How actors are addressed: a bounded stream each, and a reply address on every request."""

from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream

M = TypeVar("M")
R = TypeVar("R")

Address = MemoryObjectSendStream
Inbox = MemoryObjectReceiveStream

CAPACITY = 1024


@dataclass(frozen=True, slots=True)
class Envelope(Generic[M, R]):
    message: M
    reply_to: Address[R]

    def answer(self, reply: R) -> None:
        """Never waits, as a reply stream has room for its one reply. The asker may have left."""
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            self.reply_to.send_nowait(reply)


Actor = Callable[[Inbox[Envelope[M, R]]], Coroutine[Any, Any, None]]


async def tell(address: Address[M], message: M) -> None:
    """Yields only to a full inbox, so that nothing can come between a step and its message."""
    try:
        address.send_nowait(message)
    except anyio.WouldBlock:
        await address.send(message)


async def ask(address: Address[Envelope[M, R]], message: M) -> R:
    reply_to: Address[R]
    reply_to, replies = anyio.create_memory_object_stream(1)
    with reply_to, replies:
        await tell(address, Envelope(message, reply_to))
        return await replies.receive()


async def ask_fresh(actors: Sequence[Actor[M, R]], message: M) -> list[R]:
    """Spawn each actor for this one message. Replies come in the actors' order, not by arrival."""
    mailboxes: list[tuple[Address[R], Inbox[R]]] = [
        anyio.create_memory_object_stream(1) for _ in actors
    ]
    try:
        async with anyio.create_task_group() as group:
            for actor, (reply_to, _) in zip(actors, mailboxes, strict=True):
                group.start_soon(_serve_once, actor, Envelope(message, reply_to))
        return [replies.receive_nowait() for _, replies in mailboxes]
    finally:
        for reply_to, replies in mailboxes:
            reply_to.close()
            replies.close()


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
