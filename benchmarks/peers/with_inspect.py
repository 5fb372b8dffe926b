"""Inspect, with a sample for each case in an eval set. Run it again to resume."""

import json
import os
import sys

from inspect_ai import Task, eval_set, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageSystem,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelCost,
    ModelInfo,
    get_model,
    set_model_info,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import collect, concurrency
from openai import DefaultAioHttpClient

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

JOB = read_job()
PRICE = ModelCost(
    input=INPUT_MICROUSD, output=OUTPUT_MICROUSD, input_cache_write=0, input_cache_read=0
)


def priced_model(name: str, job: Job) -> Model:
    full_name = f"openai-api/loopback/{name}"
    config = GenerateConfig(max_tokens=MAX_TOKENS, max_connections=job.concurrency)
    # A client of one's own is faster, but Inspect's cache then lasts for one process only.
    client = {} if job.cautious else {"http_client": DefaultAioHttpClient()}
    model = get_model(full_name, config=config, base_url=job.url, api_key="-", **client)
    set_model_info(str(model), ModelInfo(cost=PRICE))
    return model


async def ask(name: str, *parts: object) -> dict:
    system, user = (message["content"] for message in chat(name, *parts))
    messages = [ChatMessageSystem(content=system), ChatMessageUser(content=user)]
    # Inspect's limit on connections is for each model, so this one spans the five.
    async with concurrency("calls", JOB.concurrency):
        output = await get_model(role=name).generate(messages, cache=JOB.cautious)
    return json.loads(output.completion)


@solver
def five_calls() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        record = state.input_text
        draft = await ask(WRITER, record)
        critiques = await collect(*(ask(name, record, draft) for name in CRITICS))
        state.store.set("revision", await ask(REVISER, record, draft, critiques))
        return state

    return solve


@task
def differentials() -> Task:
    samples = [Sample(record, id=case) for case, record in read_cases().items()]
    # Its cost limit is for one sample, so each has an equal share.
    share_usd = JOB.budget_microusd and JOB.budget_microusd / 1e6 / len(samples)
    return Task(samples, solver=five_calls(), cost_limit=share_usd)


def main(job: Job) -> bool:
    os.environ["INSPECT_CACHE_DIR"] = "cache"
    models = {name: priced_model(name, job) for name in MODELS}
    succeeded, _ = eval_set(
        differentials(),
        log_dir="logs",
        model=models[WRITER],
        model_roles=models,
        max_samples=job.concurrency,
        display="none",
        retry_attempts=1,
        log_realtime=job.cautious,
        log_buffer=1 if job.cautious else None,
        # Otherwise the first error cancels calls that other samples have paid for.
        continue_on_fail=True,
    )
    return succeeded


if __name__ == "__main__":
    sys.exit(0 if main(JOB) else 1)
