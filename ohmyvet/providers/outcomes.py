"""Whether a complete HTTP response is a model's answer or an error, and what it cost."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil

from ohmyvet.messages.models import Answered, Errored, Model, Price
from ohmyvet.providers.faults import classify
from ohmyvet.providers.formats.base import Format
from ohmyvet.providers.hosts import Endpoint
from ohmyvet.providers.lenient import dig, load, load_body, text_at, without_keep_alive
from ohmyvet.providers.prices import cost_microusd, service_in

_FAILED_FINISHES = ("error", "insufficient_system_resource", "aborted")
# Beyond this a figure is a server's bug, and might not fit the ledger's integers.
_MOST_USD = 100_000


@dataclass(frozen=True)
class Received:
    status: int
    headers: Mapping[str, str]
    """By lower-case name."""
    text: str
    proxy: str | None = None
    """The proxy that may have written this response itself."""


def outcome_of(
    endpoint: Endpoint, model: Model, price: Price | None, received: Received
) -> Answered | Errored:
    body = load_body(received.text)
    said = endpoint.format.said_in_error(body)
    if said is None and not 200 <= received.status < 300:
        return status_error(endpoint, model, received)
    cost = _billed_microusd(endpoint.format, body, received.headers, price)
    error = _error_in(body) if body is not None else _error_ending_stream(received.text)
    if error and said is None:
        errored = classify(endpoint, model, received.status, received.headers, error)
        # An upstream that accepted the prompt and then failed may still charge for reading it.
        unknown = None if errored.fault == "transient" else 0
        return errored._replace(cost_microusd=unknown if cost is None else cost)
    if (said := endpoint.format.said(body)) is None:
        return _no_reply(endpoint, without_keep_alive(received.text), cost)
    raw = endpoint.hide_in_reply(received.text)
    return Answered(raw=raw, cost_microusd=cost, cut_off=said.ending == "cap")


def status_error(endpoint: Endpoint, model: Model, received: Received) -> Errored:
    body = load_body(received.text)
    # A gateway's error page says no more than its status does.
    plain = "" if received.text.lstrip().startswith("<") else received.text
    error = _error_in(body) or (body if isinstance(body, dict) else plain)
    if received.proxy:
        endpoint = replace(endpoint, name=f"{endpoint.name} (or the proxy {received.proxy})")
    return classify(endpoint, model, received.status, received.headers, error)


def _error_in(body: object) -> object:
    # Gemini wraps its error in an array.
    error = dig(body, "error") or dig(body, 0, "error") or dig(body, "choices", 0, "error")
    if not error and (finish := text_at(body, "choices", 0, "finish_reason")) in _FAILED_FINISHES:
        return f"the reply ended with {finish}"
    return error


def _error_ending_stream(text: str) -> object:
    """No stream is asked for, but a gateway may still report a failure as the end of one."""
    last_lines = text.rstrip().rsplit("\n", 3)[-3:]
    errors = (_error_in(load(line.removeprefix("data:"))) for line in last_lines)
    return next(filter(None, errors), None)


def _no_reply(endpoint: Endpoint, text: str, cost: int | None) -> Errored:
    if text.startswith(("data:", "event:")):
        message = f"{endpoint.name} streams replies when asked not to. Turn that off at the server."
        return Errored(fault="setup", message=message, cost_microusd=cost)
    what = "a body that is cut short or is no model's reply" if text else "an empty body"
    message = f"{endpoint.name} sent {what}. If this keeps happening, check `base_url` and `kind`."
    return Errored(fault="transient", message=message, cost_microusd=cost)


def _billed_microusd(
    wire: Format, body: object, headers: Mapping[str, str], price: Price | None
) -> int | None:
    """The provider's own figure, else tokens times price, else None."""
    stated = _stated_microusd(dig(body, "usage"), headers)
    if stated is not None or price is None:
        return stated
    tokens = wire.tokens(body)
    # Servers that do not count report zeros.
    if tokens is None or tokens.input + tokens.output == 0:
        return None if price.input_microusd or price.output_microusd else 0
    return cost_microusd(price, tokens, service_in(body, dig(body, "usage")))


def microusd(usd: object) -> int | None:
    """Dollars from JSON, rounded up. None for anything that is not a sane amount."""
    if isinstance(usd, bool) or not isinstance(usd, int | float) or not 0 <= usd <= _MOST_USD:
        return None
    return ceil(round(usd * 1_000_000, 4))


def _stated_microusd(usage: object, headers: Mapping[str, str]) -> int | None:
    cost = microusd(dig(usage, "cost"))
    if dig(usage, "is_byok") is True:
        # With the user's own upstream key, `cost` is only OpenRouter's fee.
        upstream = microusd(dig(usage, "cost_details", "upstream_inference_cost"))
        return None if upstream is None else upstream + (cost or 0)
    if cost is None and (header := headers.get("x-litellm-response-cost")):
        # LiteLLM says zero for a model whose price it does not know.
        return microusd(load(header)) or None
    return cost
