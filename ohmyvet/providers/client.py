"""One attempt at one model call. Retries, slots and holds belong to the caller."""

from typing import TYPE_CHECKING, Self

import anyio

from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.models import Answered, Errored, Model, Price, Prompt
from ohmyvet.providers.bodies import request_body
from ohmyvet.providers.faults import OUT_OF_FILES, is_out_of_files
from ohmyvet.providers.hosts import Host, endpoint_of
from ohmyvet.providers.lenient import dump
from ohmyvet.providers.outcomes import Received, outcome_of

if TYPE_CHECKING:
    from ohmyvet.providers.network import Pool


class Client:
    """Keeps connections open, as many as are asked of it. It costs nothing until it is used."""

    def __init__(self) -> None:
        self._pools: dict[Host, Pool] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with anyio.CancelScope(shield=True):
            while self._pools:
                await self._pools.popitem()[1].aclose()

    async def send(
        self, host: Host, model: Model, prompt: Prompt, price: Price | None
    ) -> Answered | Errored:
        """Whatever the server or the network does comes back as a value."""
        try:
            endpoint = endpoint_of(host)
        except OhMyVetError as error:
            return Errored(fault="setup", message=error.message)
        body = dump(request_body(endpoint, model, prompt, price))
        received = await self.exchange(host, endpoint.chat_url, body)
        if isinstance(received, Errored):
            return received
        return outcome_of(endpoint, model, price, received)

    async def exchange(self, host: Host, url: str, body: bytes | None = None) -> Received | Errored:
        """POST the body to one of the host's URLs, or GET if there is none."""
        try:
            pool = self._pools.get(host) or self._open(host)
            return await pool.exchange(url, body, host.timeout_seconds)
        except OhMyVetError as error:
            return Errored(fault="setup", message=error.message)
        except OSError as error:
            if is_out_of_files(error):
                return OUT_OF_FILES
            raise

    def _open(self, host: Host) -> "Pool":
        from ohmyvet.providers.network import Pool

        pool = self._pools[host] = Pool(endpoint_of(host))
        return pool
