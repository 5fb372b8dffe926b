"""How actors talk: each reads a bounded stream, and each request carries one for its reply."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any, Generic, Self, TypeVar

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream

M = TypeVar("M")
R = TypeVar("R")

Address = MemoryObjectSendStream
Inbox = MemoryObjectReceiveStream

CAPACITY = 1024


class Request(Generic[M, R]):
    """A message of type `M` that gets one reply of type `R`. Each kind of request is a subclass."""

    _reply_to: Address[R]

    def __init__(self, message: M) -> None:
        self.message = message

    async def ask(self, address: Address[Self]) -> R:
        """Send this request, and wait for its reply."""
        self._reply_to, replies = anyio.create_memory_object_stream(1)
        with self._reply_to, replies:
            await tell(address, self)
            return await replies.receive()

    def answer(self, reply: R) -> None:
        """Send the reply without waiting. It is dropped if the asker has left."""
        try:  # noqa: SIM105 - `suppress` is slower, and every call passes here several times
            self._reply_to.send_nowait(reply)
        except anyio.ClosedResourceError:
            pass


async def tell(address: Address[M], message: M) -> None:
    """Send a message. This yields only to a full inbox, so nothing can overtake the message."""
    try:
        address.send_nowait(message)
    except (anyio.WouldBlock, anyio.BrokenResourceError, anyio.ClosedResourceError):
        # When work is abandoned, a receiver may end before its sender hears of it. `send` then
        # raises the cancellation. At any other time it raises the same error again.
        await address.send(message)


async def ask_each(requests: Sequence[tuple[Address[Any], Request[M, R]]]) -> list[R]:
    """Send all the requests at once. Return their replies in order, however they arrive."""
    with ExitStack() as streams:
        inboxes: list[Inbox[R]] = []
        for address, request in requests:
            request._reply_to, replies = anyio.create_memory_object_stream(1)
            streams.enter_context(request._reply_to)
            inboxes.append(streams.enter_context(replies))
            await tell(address, request)
        return [await replies.receive() for replies in inboxes]


async def ask_fresh(requests: Sequence[tuple[Address[Any], Request[M, R]]]) -> list[R]:
    """Ask actors that were each spawned for one request, and then close their addresses."""
    try:
        return await ask_each(requests)
    finally:
        for address, _ in requests:
            address.close()


async def serve(inbox: Inbox[Request[M, R]], handle: Callable[[M], Awaitable[R]]) -> None:
    """Answer each request in a task of its own, so that a slow one never holds up the inbox."""

    async def answer(request: Request[M, R]) -> None:
        request.answer(await handle(request.message))

    with inbox:
        async with anyio.create_task_group() as group:
            async for first in inbox:
                for request in drain(first, inbox):
                    group.start_soon(answer, request)


def drain(first: M, inbox: Inbox[M]) -> list[M]:
    """Return the message in hand, with all that are waiting behind it.

    Each `receive` takes a turn of the event loop. An actor that took one message a turn would
    spread the calls out, so that few of them shared a commit.
    """
    messages = [first]
    with suppress(anyio.WouldBlock, anyio.EndOfStream):
        while True:
            messages.append(inbox.receive_nowait())
    return messages
