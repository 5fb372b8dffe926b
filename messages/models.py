"""A request to a model, and what one attempt at it came to."""

from typing import Any, Literal, NamedTuple

from ohmyvet.messages.answers import Shape
from ohmyvet.messages.base import Message

ProviderKind = str
"""The name of a wire format in `providers.formats.FORMATS`."""


class Model(Message):
    """All that shapes a request to one model. Nothing here belongs to a machine or a price."""

    name: str
    provider: str
    kind: ProviderKind
    id: str
    max_tokens: int
    effort: str | None = None
    """How hard the model is asked to think. None leaves it to the provider."""
    temperature: float | None = None
    context: int | None = None
    """Ollama's window, in tokens."""
    extra: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies defaults
    """Merged into the request body, for reasoning controls and the like. Null removes a field."""


class Prompt(NamedTuple):
    system: str
    user: str
    answer: Shape[Any]
    seed: int


class Price(Message):
    """Millionths of a dollar for a million tokens."""

    input_microusd: int
    output_microusd: int
    cache_read_microusd: int | None = None
    """None stands for the input rate."""
    cache_write_microusd: int | None = None
    """None stands for a quarter more than the input rate."""
    listed_as: tuple[str, str] | None = None
    """The seller and the model in the price list. The rates above are then its highest."""


class Sent(NamedTuple):
    """A request's body, in two parts that other requests may share."""

    frame: bytes
    """The body, with a zero byte in place of the prompt. JSON has no other."""
    prompt: bytes

    @property
    def text(self) -> str:
        return self.frame.replace(b"\0", self.prompt).decode(errors="replace")


class Answered(NamedTuple):
    """A reply to keep, readable or not: it was paid for."""

    raw: str
    cost_microusd: int | None
    """None where the reply gives neither a usable cost nor token counts."""
    cut_off: bool = False
    """Whether it ran into the output cap."""
    sent: Sent | None = None


Fault = Literal["transient", "crowded", "timeout", "rejected", "credit", "setup"]
"""What an error means.

transient: send it again. crowded: send it again, with fewer in flight. timeout: the deadline
passed. rejected: this request will never work, though others may. credit: halt the run.
setup: no request to this model can work (a wrong key, an unknown model, a dead host).
"""


class RateLimit(NamedTuple):
    """What a refusal shows of a rate limit. Whatever it does not say is None."""

    requests: int | None = None
    resets_in_seconds: float | None = None


class Errored(NamedTuple):
    fault: Fault
    message: str
    cost_microusd: int | None = 0
    """None where the attempt may have been billed and nobody says."""
    retry_after_seconds: float | None = None
    rate_limit: RateLimit | None = None
    """Set where a rate limit refused the request."""
    unreachable: bool = False
    """No connection was made, so another host may do better."""
    short_of_credit: bool = False
    """It is the balance that is crowded: if this never clears, credit has run out."""
    sent: Sent | None = None
    raw: str | None = None
    """The start of the response's body, if one came."""
