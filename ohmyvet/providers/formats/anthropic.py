"""Anthropic's Messages API."""

from urllib.parse import quote

from ohmyvet.messages.models import Model, Prompt
from ohmyvet.providers.answers.schemas import strict_schema
from ohmyvet.providers.formats.base import (
    Format,
    Listed,
    Said,
    Site,
    Target,
    Tokens,
    count_at,
    ending_of,
    given,
    text_of,
    thinking_of,
)
from ohmyvet.providers.lenient import Object, dig, text_at


class Anthropic(Format):
    usual_url = "https://api.anthropic.com"
    key_variable = "ANTHROPIC_API_KEY"
    chat_path = "/v1/messages"
    not_part_of_root = ("/messages", "/v1")

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}

    def request(self, target: Target, model: Model, prompt: Prompt) -> Object:
        schema = strict_schema(prompt.answer)
        body: Object = {
            "model": model.id,
            "system": prompt.system,
            "messages": [{"role": "user", "content": prompt.user}],
            "stream": False,
            "max_tokens": model.max_tokens,
            "output_config": {"format": {"type": "json_schema", "schema": schema}},
            **given(temperature=model.temperature),
        }
        if model.effort == "none":
            body["thinking"] = {"type": "disabled"}
        elif model.effort:
            body["output_config"]["effort"] = "low" if model.effort == "minimal" else model.effort
        return body

    def said(self, body: object) -> Said | None:
        content, reason = dig(body, "content"), text_at(body, "stop_reason")
        if not (isinstance(content, list) or reason):
            return None
        text, ending = text_of(content), ending_of(reason)
        if ending == "refused":
            grounds = (text_at(body, "stop_details", name) for name in ("category", "explanation"))
            text = ": ".join(filter(None, grounds)) or text
        return Said(text, ending, thinking_of(content))

    def tokens(self, body: object) -> Tokens | None:
        usage = dig(body, "usage")
        fresh, output = count_at(usage, "input_tokens"), count_at(usage, "output_tokens")
        if fresh is None or output is None:
            return None
        read = count_at(usage, "cache_read_input_tokens") or 0
        written = count_at(usage, "cache_creation_input_tokens") or 0
        return Tokens(
            input=fresh + read + written,
            output=output,
            thinking=count_at(usage, "output_tokens_details", "thinking_tokens") or 0,
            cache_read=read,
            cache_write=written,
            cache_write_1h=count_at(usage, "cache_creation", "ephemeral_1h_input_tokens") or 0,
        )

    async def look_up(self, site: Site, model: Model) -> Listed:
        if model.id not in await site.listing("/v1/models", "data", "id"):
            # The list comes in pages and leaves out aliases.
            await site.get(f"/v1/models/{quote(model.id, safe='')}")
        return Listed()
