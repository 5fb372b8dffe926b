"""What a wire format must provide, and the pieces that several formats share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import date
from math import ceil
from typing import Literal, NamedTuple, Protocol

from ohmyvet.messages.models import Model, Price, Prompt
from ohmyvet.providers.answers.schemas import strict_schema
from ohmyvet.providers.lenient import Object, dig, dump, list_at, one_line, text_at

Ending = Literal["finished", "cap", "window", "refused", "abandoned"]

# Beyond this a figure is a server's bug, and might not fit the ledger's integers.
_MOST_TOKENS = 1_000_000_000
_ENDINGS: dict[str, Ending] = {
    "length": "cap",
    "max_tokens": "cap",
    "model_length": "cap",
    "model_context_window_exceeded": "window",
    "refusal": "refused",
    "content_filter": "refused",
    "schema_enforcement_failed": "abandoned",
}


@dataclass(frozen=True)
class Said:
    """What a model said, and how it ended. The text of a refusal gives its grounds."""

    text: str
    ending: Ending
    reasoning: str = ""
    thinking_tokens: int = 0


class Tokens(NamedTuple):
    """The usage that a reply reports. Each count after the first two is a part of one of them."""

    input: int
    output: int
    thinking: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour."""


class Target(NamedTuple):
    """What shapes a request beside the model and the prompt."""

    hostname: str
    cap_field: str | None
    price: Price | None


class Listed(NamedTuple):
    """What a provider's listing says of a model. Whatever it does not say is left empty."""

    last_day: date | None = None
    thinks_unasked: bool | None = None


class Site(Protocol):
    """A host's free listings. Each method raises OhMyVetError with what to mend."""

    name: str

    async def get(self, path: str) -> object: ...

    async def listing(self, path: str, field: str, name_field: str) -> dict[str, object]: ...

    def entry(self, listed: dict[str, object], *spellings: str) -> object: ...


class Format(ABC):
    """One provider's way of taking a request and giving a reply."""

    usual_url: str
    key_variable: str | None = None
    chat_path: str
    not_part_of_root: tuple[str, ...]
    """Endings that users paste after the API's root, in the order in which they are removed."""
    cap_fields: tuple[str, ...] = ()
    """The values that `cap_field` may take."""
    if_unreachable = "Check `base_url`, the network, and that the server is running."
    if_window_is_short = "shorten the input, raise the server's context, or choose a larger model"
    if_model_is_missing = "Check the model's `id` ({id}) and `base_url` (most end in /v1)."

    def headers(self, key: str) -> dict[str, str]:
        """Return this format's headers, by lower-case name."""
        return {"authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def request(self, target: Target, model: Model, prompt: Prompt) -> Object:
        """Return the request's body, before the model's `extra` is merged in."""

    @abstractmethod
    def said(self, body: object) -> Said | None:
        """Return what the model said, or None where the body is not a model's reply."""

    def said_in_error(self, body: object) -> Said | None:
        """Return the model's reply, where the provider reports one as an error."""
        return None

    @abstractmethod
    def tokens(self, body: object) -> Tokens | None:
        """Return the usage that the reply reports, if it is complete and sane."""

    @abstractmethod
    async def look_up(self, site: Site, model: Model) -> Listed:
        """Find the model in the host's listings, or raise OhMyVetError with what to mend."""

    def how_to_find(self, model: Model) -> str:
        """Return the next step when a host does not know the model."""
        return self.if_model_is_missing.format(id=one_line(model.id))


def is_within(hostname: str, *domains: str) -> bool:
    return any(f".{hostname}".endswith(f".{domain}") for domain in domains)


def chat(model: Model, prompt: Prompt) -> Object:
    return {
        "model": model.id,
        "messages": [
            {"role": "system", "content": prompt.system},
            {"role": "user", "content": prompt.user},
        ],
        "stream": False,
    }


def given(**fields: object) -> Object:
    """Return the fields that have a value."""
    return {name: value for name, value in fields.items() if value is not None}


def with_schema_spelled_out(prompt: Prompt) -> Prompt:
    schema = dump(strict_schema(prompt.answer)).decode()
    system = f"{prompt.system}\n\nAnswer with one json object that fits this schema: {schema}"
    return prompt._replace(system=system)


def ending_of(reason: str) -> Ending:
    # Gemini adds the filter's name after a colon.
    return _ENDINGS.get(reason.partition(":")[0].lower(), "finished")


def text_of(content: object) -> str:
    if isinstance(content, str):
        return content
    blocks = (block for block in list_at(content) if dig(block, "type") == "text")
    return "".join(text_at(block, "text") for block in blocks)


def thinking_of(content: object) -> str:
    return "".join(text_of(dig(block, "thinking")) for block in list_at(content))


def count_at(usage: object, *path: str) -> int | None:
    """Return the count of tokens at the path, or None if it is absent or senseless."""
    count = dig(usage, *path)
    if isinstance(count, bool) or not isinstance(count, int | float):
        return None
    return ceil(count) if 0 <= count <= _MOST_TOKENS else None


def date_at(entry: object, name: str) -> date | None:
    try:
        return date.fromisoformat(text_at(entry, name)[:10])
    except ValueError:
        return None
