"""OpenAI's chat completions, which most other servers speak too."""

from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.models import Model, Prompt
from ohmyvet.providers.answers.schemas import strict_schema
from ohmyvet.providers.formats.base import (
    Format,
    Listed,
    Said,
    Site,
    Target,
    Tokens,
    chat,
    count_at,
    date_at,
    ending_of,
    given,
    is_within,
    text_of,
    thinking_of,
    with_schema_spelled_out,
)
from ohmyvet.providers.lenient import Object, dig, text_at

# Some compatible servers refuse a seed, and some ignore the cap's newer name.
_TAKE_A_SEED = ("api.openai.com", "openai.azure.com")
_TAKE_THE_NEWER_NAME = (*_TAKE_A_SEED, "cognitiveservices.azure.com", "services.ai.azure.com")
_DEEPSEEK_EFFORTS = {"minimal": "low", "medium": "high", "xhigh": "max"}


class OpenAI(Format):
    usual_url = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    chat_path = "/chat/completions"
    not_part_of_root = ("/chat/completions",)
    cap_fields = ("max_tokens", "max_completion_tokens")

    def request(self, target: Target, model: Model, prompt: Prompt) -> Object:
        if is_within(target.hostname, "deepseek.com"):
            body = self._completion(target, model, with_schema_spelled_out(prompt))
            return body | {"response_format": {"type": "json_object"}} | _deepseek_effort(model)
        seed = prompt.seed if is_within(target.hostname, *_TAKE_A_SEED) else None
        body = self._completion(target, model, prompt)
        return body | given(seed=seed, reasoning_effort=model.effort)

    def _completion(self, target: Target, model: Model, prompt: Prompt) -> Object:
        newer = is_within(target.hostname, *_TAKE_THE_NEWER_NAME)
        cap_field = target.cap_field or ("max_completion_tokens" if newer else "max_tokens")
        schema = {
            "name": prompt.answer.name,
            "strict": True,
            "schema": strict_schema(prompt.answer),
        }
        return {
            **chat(model, prompt),
            cap_field: model.max_tokens,
            "response_format": {"type": "json_schema", "json_schema": schema},
            **given(temperature=model.temperature),
        }

    def said(self, body: object) -> Said | None:
        choice = dig(body, "choices", 0)
        message, reason = dig(choice, "message"), text_at(choice, "finish_reason")
        if not (isinstance(message, dict) or reason):
            return self.said_in_error(body)
        content, ending = dig(message, "content"), ending_of(reason)
        if (refusal := text_at(message, "refusal")) or ending == "refused":
            grounds = (*filter_categories(choice), reason.partition(":")[2].strip(), refusal)
            return Said(": ".join(filter(None, grounds)) or text_of(content), "refused")
        reasoning = text_at(message, "reasoning_content") or text_at(message, "reasoning")
        return Said(text_of(content), ending, reasoning or thinking_of(content))

    def said_in_error(self, body: object) -> Said | None:
        """Read Groq's 400 for a reply that does not fit the schema."""
        if dig(body, "error", "code") != "json_validate_failed":
            return None
        text = text_at(body, "error", "failed_generation")
        # In place of the text there is a note, or nothing where thinking took the whole cap.
        if not text.strip() or text.lower().startswith("max completion tokens"):
            return Said("", "cap")
        return Said(text, "finished")

    def tokens(self, body: object) -> Tokens | None:
        usage = dig(body, "usage")
        read, written = count_at(usage, "prompt_tokens"), count_at(usage, "completion_tokens")
        thinking = count_at(usage, "completion_tokens_details", "reasoning_tokens")
        total = count_at(usage, "total_tokens")
        # Gemini counts thinking in the total alone.
        if read is not None and total is not None and total - read > (written or 0):
            thinking = thinking or total - read - (written or 0)
            written = total - read
        if read is None or written is None:
            return None
        details = dig(usage, "prompt_tokens_details")
        cached = count_at(details, "cached_tokens") or count_at(usage, "prompt_cache_hit_tokens")
        stored = count_at(details, "cache_write_tokens")
        stored = stored or count_at(usage, "cache_creation_input_tokens")
        return Tokens(read, written, thinking or 0, cached or 0, stored or 0)

    async def look_up(self, site: Site, model: Model) -> Listed:
        listed = await site.listing("/models", "data", "id")
        owners = {text_at(entry, "owned_by") for entry in listed.values()}
        if "library" in owners:
            raise OhMyVetError(
                "config",
                f"{site.name} is an Ollama, whose /v1 cuts long prompts without a word. "
                'Set `kind = "ollama"`.',
            )
        # llama-server answers to any name, and a LiteLLM wildcard to any with its prefix.
        prefixes = tuple(name[:-1] for name in listed if name.endswith("*"))
        if owners == {"llamacpp"} or model.id.startswith(prefixes):
            return Listed()
        return Listed(date_at(site.entry(listed, model.id, f"models/{model.id}"), "shutdown_date"))


def filter_categories(holder: object) -> list[str]:
    """Return the categories for which Azure's filter stopped a prompt or a reply."""
    results = dig(holder, "content_filter_results")
    results = results or dig(holder, "innererror", "content_filter_result")
    if not isinstance(results, dict):
        return []
    return [name for name, result in results.items() if dig(result, "filtered")]


def _deepseek_effort(model: Model) -> Object:
    if model.effort == "none":
        return {"thinking": {"type": "disabled"}}
    return given(reasoning_effort=_DEEPSEEK_EFFORTS.get(model.effort or "", model.effort))
