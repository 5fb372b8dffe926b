"""What a reply says that it cost."""

from collections.abc import Mapping
from math import ceil

from ohmyvet.messages.models import Price, ProviderKind
from ohmyvet.providers.lenient import dig, load
from ohmyvet.providers.prices import FREE, cache_write_surcharge, cost_microusd

# Beyond these a figure is a server's bug, and might not fit the ledger's integers.
_MOST_USD = 100_000
_MOST_TOKENS = 1_000_000_000


def billed_microusd(
    kind: ProviderKind, body: object, headers: Mapping[str, str], price: Price | None
) -> int | None:
    """The provider's own figure, else tokens times price, else None."""
    stated = _stated_microusd(dig(body, "usage"), headers)
    if stated is not None or price is None:
        return stated
    input_tokens, output_tokens = _tokens(kind, body)
    # Servers that do not count report zeros.
    if input_tokens is None or output_tokens is None or input_tokens + output_tokens == 0:
        return 0 if price == FREE else None
    return cost_microusd(price, input_tokens, output_tokens)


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


def _tokens(kind: ProviderKind, body: object) -> tuple[int | None, int | None]:
    if kind == "ollama":
        return _count(body, "prompt_eval_count", 0), _count(body, "eval_count", 0)
    usage = dig(body, "usage")
    if kind == "anthropic":
        fresh = _count(usage, "input_tokens")
        written = _count(usage, "cache_creation_input_tokens") or 0
        read = _count(usage, "cache_read_input_tokens") or 0
        return None if fresh is None else fresh + written + read, _count(usage, "output_tokens")
    prompt, completion = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    if prompt is None:
        return None, None
    # Gemini counts thinking in the total alone.
    if (total := _count(usage, "total_tokens")) is not None and total >= prompt:
        completion = max(completion or 0, total - prompt)
    written = _count(dig(usage, "prompt_tokens_details"), "cache_write_tokens") or 0
    return prompt + cache_write_surcharge(written), completion


def _count(usage: object, name: str, absent: int | None = None) -> int | None:
    count = dig(usage, name)
    if count is None:
        return absent
    if isinstance(count, bool) or not isinstance(count, int | float):
        return None
    return ceil(count) if 0 <= count <= _MOST_TOKENS else None
