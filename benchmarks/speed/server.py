"""The loopback provider, a process of its own: it answers chats, and lists each one it billed."""

import asyncio
import re
import resource
import socket
import time
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson
import uvloop
from aiohttp import web

from benchmarks.peers.job import INPUT_MICROUSD, OUTPUT_MICROUSD
from benchmarks.speed.workload import reply

_PATIENT = re.compile(r"Patient (\d+):")
_NO_CREDIT = {"error": {"code": 402, "message": "Insufficient credits. Add more to go on."}}
_BACKLOG = 4096


class Sale(NamedTuple):
    """A call is billed when it arrives. Times are on the machine's monotonic clock."""

    case: int
    model: str
    cost_microusd: int
    arrived: float
    answered: float | None
    """None if the client had gone by then."""


@dataclass
class Provider:
    delays: dict[str, float] = field(default_factory=dict)
    credit_calls: int | None = None
    """Calls beyond this many get a 402."""
    sales: list[Sale] = field(default_factory=list)
    in_flight: int = 0
    peak_in_flight: int = 0

    async def chat(self, request: web.BaseRequest) -> web.Response:
        arrived, body = time.monotonic(), orjson.loads(await request.read())
        if self.credit_calls is not None and len(self.sales) >= self.credit_calls:
            return _json(_NO_CREDIT, status=402)
        model, prompt = body["model"], "".join(message["content"] for message in body["messages"])
        case = int(_PATIENT.search(prompt)[1])
        text = reply(model, case)
        read, written = len(prompt) // 4, len(text) // 4
        cost = read * INPUT_MICROUSD + written * OUTPUT_MICROUSD
        number = len(self.sales)
        self.sales.append(Sale(case, model, cost, arrived, None))
        self.in_flight += 1
        self.peak_in_flight = max(self.peak_in_flight, self.in_flight)
        try:
            await asyncio.sleep(self.delays.get(model, 0))
        finally:
            self.in_flight -= 1
        self.sales[number] = Sale(case, model, cost, arrived, time.monotonic())
        return _json(_completion(model, text, read, written))


def _completion(model: str, text: str, read: int, written: int) -> dict:
    message = {"role": "assistant", "content": text}
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {
        "id": "loopback",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": usage,
    }


def _json(content: object, status: int = 200) -> web.Response:
    body = orjson.dumps(content, default=list)
    return web.Response(body=body, status=status, content_type="application/json")


async def serve(listener: socket.socket) -> None:
    provider = Provider()

    async def route(request: web.BaseRequest) -> web.Response:
        nonlocal provider
        match request.path:
            case "/v1/chat/completions":
                return await provider.chat(request)
            case "/begin":
                provider = Provider(**await request.json())
                return _json(None)
            case "/count":
                return _json(len(provider.sales))
            case "/bill":
                return _json({"sales": provider.sales, "peak_in_flight": provider.peak_in_flight})
        raise web.HTTPNotFound

    runner = web.ServerRunner(web.Server(route, handler_cancellation=True, access_log=None))
    await runner.setup()
    await web.SockSite(runner, listener, backlog=_BACKLOG).start()
    print(listener.getsockname()[1], flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _BACKLOG)), hard))
    uvloop.run(serve(socket.create_server(("127.0.0.1", 0), backlog=_BACKLOG)))
