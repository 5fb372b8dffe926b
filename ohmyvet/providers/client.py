"""One attempt at one model call. Retries, slots and holds belong to the caller."""

from typing import TYPE_CHECKING, Self

import anyio

from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.models import Answered, Errored, Model, Price, Prompt, Sent
from ohmyvet.providers.faults import OUT_OF_FILES, is_out_of_files
from ohmyvet.providers.formats.base import Target
from ohmyvet.providers.hosts import Endpoint, Host, endpoint_of
from ohmyvet.providers.lenient import Object, dig, dump
from ohmyvet.providers.outcomes import Received, outcome_of

if TYPE_CHECKING:
    from ohmyvet.providers.network import Pool

_CAP_NAMES = ("max_tokens", "max_completion_tokens", "max_output_tokens", "n_predict")
_MULTIPLIERS = ("n", "best_of", "n_cmpl")
_THINKING_BUDGETS = (("thinking", "budget_tokens"), ("reasoning", "max_tokens"))
_SMALLEST_THINKING_BUDGET = 1024
_ERROR_CHARACTERS_KEPT = 10_000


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
        sent = as_sent(endpoint, body, prompt)
        if isinstance(received, Errored):
            return received._replace(sent=sent)
        outcome = outcome_of(endpoint, model, price, received)
        if isinstance(outcome, Errored):
            raw = endpoint.hide_in_error(received.text)[:_ERROR_CHARACTERS_KEPT]
            return outcome._replace(sent=sent, raw=raw)
        return outcome._replace(sent=sent)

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


def request_body(endpoint: Endpoint, model: Model, prompt: Prompt, price: Price | None) -> Object:
    """Return the format's own fields, with the user's `extra` merged in."""
    target = Target(endpoint.hostname, endpoint.cap_field, price)
    body = endpoint.format.request(target, model, prompt)
    return _with_extra(body, model) if model.extra else body


def as_sent(endpoint: Endpoint, body: bytes, prompt: Prompt) -> Sent:
    """Return a body as it is kept, with no secret in it."""
    before, user, after = endpoint.hide_in_request(body).partition(dump(prompt.user))
    return Sent(b"%b\0%b" % (before, after), user)


def _with_extra(body: Object, model: Model) -> Object:
    """Let the user's fields win, except where more could be billed than was held."""
    cap = model.max_tokens
    merged = {**_merge(body, model.extra), "stream": False}
    for name in _MULTIPLIERS:
        merged.pop(name, None)
    for name in _CAP_NAMES:
        if name in merged or name in body:
            merged[name] = _at_most(merged.get(name), cap)
    if "options" in body:
        options = merged["options"] if isinstance(merged.get("options"), dict) else body["options"]
        merged["options"] = {**options, "num_predict": _at_most(options.get("num_predict"), cap)}
    # A cap that was lowered to fit the money may be under the budget, which providers refuse.
    for table, name in _THINKING_BUDGETS:
        if isinstance(budget := dig(merged, table, name), int) and budget >= cap:
            fitting = min(max(cap // 2, _SMALLEST_THINKING_BUDGET), cap - 1)
            merged = _merge(merged, {table: {name: fitting}})
    return merged


def _merge(base: Object, extra: Object) -> Object:
    merged = dict(base)
    for name, value in extra.items():
        if value is None:
            merged.pop(name, None)
        elif isinstance(value, dict) and isinstance(base.get(name), dict):
            merged[name] = _merge(base[name], value)
        elif name == "plugins" and isinstance(value, list):
            merged[name] = [*base.get(name, ()), *value]
        else:
            merged[name] = value
    return merged


def _at_most(asked: object, cap: int) -> int:
    return asked if type(asked) is int and 0 < asked < cap else cap
