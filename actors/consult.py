"""From a question to an answer that can be read: one call, and at most one repair."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, TypeVar

import orjson

from ohmyvet.actors.cashier import Cashier
from ohmyvet.actors.tab import Tab
from ohmyvet.actors.vendor import Call
from ohmyvet.messages.answers import Answer, Critique, Draft, Elaboration, Rewrite
from ohmyvet.messages.calls import Failure, Reply, Stop
from ohmyvet.messages.models import Model, Prompt
from ohmyvet.messages.plans import Command, Plan
from ohmyvet.messages.requests import Review
from ohmyvet.providers.replies import Unreadable, read_answer, read_reply

A = TypeVar("A", bound=Answer)
CriticFunction = Callable[[Review], Critique]

_SCHEMAS: dict[type[Answer], Literal["draft", "critique", "rewrite", "elaboration"]] = {
    Draft: "draft",
    Critique: "critique",
    Rewrite: "rewrite",
    Elaboration: "elaboration",
}


@dataclass(frozen=True)
class Desk:
    """What a writer, critic or reviser works with. It holds nothing of any case's content."""

    plan: Plan
    cashier: Cashier
    tab: Tab
    functions: Mapping[str, CriticFunction] = field(default_factory=dict)

    async def ask_model(
        self, model: Model, seat: int, system: str, user: str, answer: type[A]
    ) -> A | Failure | Stop:
        def call(repair: int) -> Call:
            prompt = Prompt(
                system=system,
                user=f"{user}\n\n{self.plan.prompts.repair}" if repair else user,
                answer=_SCHEMAS[answer],
                seed=(self.tab.sample * 10_007 + seat * 101 + repair + 1) % 2**31,
            )
            # Defaults stay out, so that a setting added later leaves old keys as they are.
            shape = model.model_dump(exclude={"name"}, exclude_defaults=True)
            digest = _digest([shape, prompt.system, prompt.user, prompt.answer, prompt.seed])
            return Call(self.tab.key(seat, repair, digest), model.name, prompt)

        return await self._until_read(call, lambda raw: read_reply(model.kind, raw, answer))

    async def ask_program(
        self, command: Command, seat: int, paths: Review, contents: str
    ) -> Critique | Failure | Stop:
        digest = _digest([command.argv, contents])
        return await self._until_read(
            lambda repair: Call(self.tab.key(seat, repair, digest), command.name, paths),
            partial(read_answer, answer=Critique),
            repairs=0,
        )

    async def _until_read(
        self, call: Callable[[int], Call], read: Callable[[str], A | Unreadable], repairs: int = 1
    ) -> A | Failure | Stop:
        """Stored tries are followed as far as they go; `retry_failed` buys one beyond them."""
        refusal: Failure | None = None
        spare = self.cashier.retry_failed
        repair = 0
        while True:
            attempt = call(repair)
            is_new = spare and not self.cashier.has(attempt.key)
            outcome = await self.cashier.obtain(self.tab, attempt, None if is_new else refusal)
            if not isinstance(outcome, Reply):
                return outcome
            answer = read(outcome.raw)
            if not isinstance(answer, Unreadable):
                return answer
            spare = spare and not is_new
            if repair >= repairs or not answer.repairable:
                refusal = Failure(message=f"unreadable reply: {answer.reason}")
            repair += 1


def _digest(request: object) -> str:
    return hashlib.sha256(orjson.dumps(request, option=orjson.OPT_SORT_KEYS)).hexdigest()[:20]
