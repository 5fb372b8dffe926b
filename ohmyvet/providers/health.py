"""Is the host up, the key good and the model there? Only listings are read, which are free."""

from dataclasses import replace
from difflib import get_close_matches
from urllib.parse import quote

from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.models import Errored, Model
from ohmyvet.providers.client import Client
from ohmyvet.providers.envelopes import load_body
from ohmyvet.providers.faults import find_model
from ohmyvet.providers.hosts import Host, endpoint_of
from ohmyvet.providers.lenient import dig, list_at, one_line, text_at
from ohmyvet.providers.outcomes import status_error

NO_LISTING = "the host is up, but lists no models, so only a run can try the key and the model"

_PATIENCE_SECONDS = 15.0


async def check_model(host: Host, model: Model) -> str | None:
    """The first problem found, with how to mend it, or `NO_LISTING`."""
    host = replace(host, timeout_seconds=min(host.timeout_seconds, _PATIENCE_SECONDS))
    try:
        async with Client() as client:
            checkup = _Checkup(client, host, model)
            match host.kind:
                case "openrouter":
                    return await checkup.openrouter()
                case "openai":
                    return await checkup.openai()
                case "anthropic":
                    return await checkup.anthropic()
                case "ollama":
                    return await checkup.ollama()
    except OhMyVetError as error:
        return error.message


class _Checkup:
    def __init__(self, client: Client, host: Host, model: Model) -> None:
        self._client = client
        self._host = host
        self._endpoint = endpoint_of(host)
        self._model = model

    async def openrouter(self) -> str | None:
        # The list of models is public, so it says nothing of the key.
        left = dig(await self._get("/key"), "data", "limit_remaining")
        if isinstance(left, int | float) and left <= 0:
            return f"The key has reached its spending limit at {self._endpoint.name}. Raise it."
        listed = await self._listing("/models", "data", "id")
        name = self._model.id
        for routing in (":nitro", ":floor", ":online", ":exacto"):
            name = name.removesuffix(routing)
        if name not in listed:
            return self._missing(listed)
        accepted = list_at(listed[name], "supported_parameters")
        if accepted and "structured_outputs" not in accepted:
            return f"No upstream of {name} takes a JSON schema. Choose another model."
        if accepted and self._model.temperature is not None and "temperature" not in accepted:
            return f"No upstream of {name} takes a temperature. Remove the model's `temperature`."
        return None

    async def openai(self) -> str | None:
        listed = await self._listing("/models", "data", "id")
        owners = {text_at(entry, "owned_by") for entry in listed.values()}
        if "library" in owners:
            return (
                f"{self._endpoint.name} is an Ollama, whose /v1 cuts long prompts without a word. "
                'Set `kind = "ollama"`.'
            )
        # llama-server answers to any name, and a LiteLLM wildcard to any with its prefix.
        prefixes = tuple(name[:-1] for name in listed if name.endswith("*"))
        if owners == {"llamacpp"} or self._model.id.startswith(prefixes):
            return None
        return self._missing(listed, f"models/{self._model.id}")

    async def anthropic(self) -> str | None:
        if self._model.id not in await self._listing("/v1/models", "data", "id"):
            # The list comes in pages and leaves out aliases.
            await self._get(f"/v1/models/{quote(self._model.id, safe='')}")
        return None

    async def ollama(self) -> str | None:
        listed = await self._listing("/api/tags", "models", "name")
        name = self._model.id.lower()
        return self._missing({each.lower(): each for each in listed}, name, f"{name}:latest")

    def _missing(self, listed: dict[str, object], *other_spellings: str) -> str | None:
        if any(name in listed for name in (self._model.id, *other_spellings)):
            return None
        nearest = get_close_matches(self._model.id, listed, n=1)
        hint = f" (the nearest is {self._shown(nearest[0])})" if nearest else ""
        advice = find_model(self._endpoint, self._model)
        return f"{self._endpoint.name} does not have {one_line(self._model.id)}{hint}. {advice}"

    def _shown(self, text: str) -> str:
        return one_line(self._endpoint.hide_in_error(text), 80)

    async def _listing(self, path: str, field: str, name_field: str) -> dict[str, object]:
        body = await self._get(path)
        entries = body if isinstance(body, list) else dig(body, field)
        if not isinstance(entries, list) and not (isinstance(body, dict) and field in body):
            message = f"{self._endpoint.name} sent no list of models. Check `base_url` and `kind`."
            raise OhMyVetError("config", message)
        return {text_at(entry, name_field): entry for entry in list_at(entries)}

    async def _get(self, path: str) -> object:
        received = await self._client.exchange(self._host, self._endpoint.url(path))
        if isinstance(received, Errored):
            raise OhMyVetError("config", received.message)
        if received.status == 404 and not path.startswith("/v1/models/"):
            raise OhMyVetError(
                "config",
                f"{self._endpoint.name} has nothing at {path}. "
                "Check `kind` and `base_url` (most end in /v1).",
            )
        if received.status in (405, 501):
            raise OhMyVetError("config", NO_LISTING)
        if received.status != 200:
            errored = status_error(self._endpoint, self._model, received)
            raise OhMyVetError("config", errored.message)
        return load_body(received.text)
