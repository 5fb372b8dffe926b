from ohmyvet.messages.models import Model, Prompt
from ohmyvet.providers.client import Client
from tests.loopback import PRICE

RECORD = "<<<FILE sources/my labs.txt 1a2b>>>\nCreatinine 4.1 mg/dL (0.8-2.4)\n<<<END 1a2b>>>"


def a_model(kind="openrouter", **changes):
    usual = {"name": "main", "provider": "here", "kind": kind, "id": "small", "max_tokens": 500}
    return Model(**usual | changes)


def a_prompt(**changes):
    return Prompt(**{"system": "Be brief.", "user": RECORD, "answer": "draft", "seed": 7} | changes)


async def send(host, prompt=None, price=PRICE, **model):
    async with Client() as client:
        return await client.send(host, a_model(host.kind, **model), prompt or a_prompt(), price)
