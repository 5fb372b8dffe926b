"""LangGraph, with a thread for each case in its SQLite checkpointer. Run it again to resume.

With `--lean` the nodes call aiohttp in place of `ChatOpenAI`, which leaves the graph's own cost.
"""

import asyncio
import json
import operator
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, TypedDict

import uvloop
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from benchmarks.peers.job import (
    CRITICS,
    INPUT_MICROUSD,
    MAX_TOKENS,
    MODELS,
    OUTPUT_MICROUSD,
    REVISER,
    WRITER,
    Job,
    chat,
    read_cases,
    read_job,
)

Ask = Callable[..., Awaitable[dict]]


class State(TypedDict):
    record: str
    draft: dict
    critiques: Annotated[list[dict], operator.add]
    revision: dict


class OverBudgetError(Exception):
    """LangGraph has no cost limit, so this is the check that its user would write."""


@asynccontextmanager
async def chat_models(job: Job) -> AsyncIterator[Ask]:
    from langchain_openai import ChatOpenAI
    from openai import DefaultAioHttpClient

    slots = asyncio.Semaphore(job.concurrency)
    spent_microusd = 0

    async def ask(model: str, *parts: object) -> dict:
        nonlocal spent_microusd
        async with slots:
            if job.budget_microusd and spent_microusd >= job.budget_microusd:
                raise OverBudgetError
            message = await models[model].ainvoke(chat(model, *parts))
        spent_microusd += message.usage_metadata["input_tokens"] * INPUT_MICROUSD
        spent_microusd += message.usage_metadata["output_tokens"] * OUTPUT_MICROUSD
        return json.loads(message.content)

    async with DefaultAioHttpClient() as client:
        shared = {"base_url": job.url, "api_key": "none", "http_async_client": client}
        models = {name: ChatOpenAI(model=name, max_tokens=MAX_TOKENS, **shared) for name in MODELS}
        yield ask


@asynccontextmanager
async def bare_calls(job: Job) -> AsyncIterator[Ask]:
    from benchmarks.peers.with_aiohttp import ask, open_session

    async with open_session(job) as session:
        yield partial(ask, session)


def build(ask: Ask) -> StateGraph:
    async def write(state: State) -> dict:
        return {"draft": await ask(WRITER, state["record"])}

    async def criticise(name: str, state: State) -> dict:
        return {"critiques": [await ask(name, state["record"], state["draft"])]}

    async def revise(state: State) -> dict:
        return {"revision": await ask(REVISER, state["record"], state["draft"], state["critiques"])}

    graph = StateGraph(State).add_node(WRITER, write).add_node(REVISER, revise)
    for name in CRITICS:
        graph.add_node(name, partial(criticise, name)).add_edge(WRITER, name)
    return graph.add_edge(START, WRITER).add_edge(list(CRITICS), REVISER)


async def work(graph: CompiledStateGraph, cases: Iterator[tuple[str, str]], job: Job) -> None:
    for case, record in cases:
        config = {"configurable": {"thread_id": case}}
        if job.cautious:
            begun = (await graph.aget_state(config)).values
            await graph.ainvoke(None if begun else {"record": record}, config, durability="sync")
        else:
            await graph.ainvoke({"record": record}, config)


async def main(job: Job) -> None:
    cases = iter(read_cases().items())
    async with (
        (bare_calls if "--lean" in sys.argv else chat_models)(job) as ask,
        AsyncSqliteSaver.from_conn_string("checkpoints.db") as saver,
    ):
        graph = build(ask).compile(checkpointer=saver)
        # One case's error must not cancel calls that the others have paid for.
        workers = (work(graph, cases, job) for _ in range(job.concurrency))
        errors = await asyncio.gather(*workers, return_exceptions=True)
    for error in filter(None, errors):
        raise error


if __name__ == "__main__":
    uvloop.run(main(read_job()))
