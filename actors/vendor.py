"""What the paid step buys from: a model, a program, or a recording of either."""

from abc import ABC, abstractmethod
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import NamedTuple

from ohmyvet.messages.calls import CallKey, Failure, Stop
from ohmyvet.messages.models import Answered, Errored, Prompt
from ohmyvet.messages.requests import Review


class Call(NamedTuple):
    key: CallKey
    agent: str
    request: Prompt | Review
    """A model is sent a prompt; a program, paths."""


class Vendor(ABC):
    retries = 0
    slots: AbstractAsyncContextManager[None] = nullcontext()
    broken: str | None = None
    """Why no call can work in this command, once that is known."""

    @abstractmethod
    def quote(self, call: Call) -> int | Failure | Stop:
        """The most that one attempt can cost, or why there is nothing to buy."""

    @abstractmethod
    async def send(self, call: Call) -> Answered | Errored:
        """One attempt."""
