"""The floor: the five calls, with nothing checked, counted or stored."""

import asyncio
import json
from collections.abc import Iterator

import aiohttp
import uvloop

from benchmarks.peers.job import (
    CRITICS,
    MAX_TOKENS,
    REVISER,
    WRITER,
    Job,
    chat,
    read_cases,
    read_job,
)


def open_session(job: Job) -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(limit=job.concurrency)
    return aiohttp.ClientSession(f"{job.url}/", connector=connector, raise_for_status=True)


async def ask(session: aiohttp.ClientSession, model: str, *parts: object) -> dict:
    body = {"model": model, "messages": chat(model, *parts), "max_tokens": MAX_TOKENS}
    async with session.post("chat/completions", json=body) as response:
        return json.loads((await response.json())["choices"][0]["message"]["content"])


async def work(session: aiohttp.ClientSession, records: Iterator[str]) -> None:
    for record in records:
        draft = await ask(session, WRITER, record)
        critiques = await asyncio.gather(*(ask(session, name, record, draft) for name in CRITICS))
        await ask(session, REVISER, record, draft, critiques)


async def main(job: Job) -> None:
    records = iter(read_cases().values())
    async with open_session(job) as session:
        await asyncio.gather(*(work(session, records) for _ in range(job.concurrency)))


if __name__ == "__main__":
    uvloop.run(main(read_job()))
