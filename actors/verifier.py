"""The verifier: code, not a model, runs the free checks, finds every quote and counts the votes."""

from functools import lru_cache
from typing import assert_never

from ohmyvet.actors.mailbox import Inbox, Request, drain
from ohmyvet.evidence.quotes import Finder
from ohmyvet.messages.answers import Critique
from ohmyvet.messages.cases import Round, Work
from ohmyvet.messages.plans import Plan, is_builtin
from ohmyvet.messages.requests import VerifyDrafts, VerifyPanel, VerifyRevision
from ohmyvet.messages.verdicts import Heard
from ohmyvet.task import BuiltinCheck, Task

# An older run may seat one, and its seat's number is part of the other seats' keys.
_ANOTHER_TASKS_CHECK = BuiltinCheck("note", lambda *_: Critique(objections=()))


class VerifyingDrafts(Request[VerifyDrafts, Work]):
    pass


class VerifyingPanel(Request[VerifyPanel, Round]):
    pass


class VerifyingRevision(Request[VerifyRevision, tuple[Work, bool]]):
    """Its reply is the revised work, and whether that takes the place of what was reviewed."""


Verifying = VerifyingDrafts | VerifyingPanel | VerifyingRevision


async def verifier(inbox: Inbox[Verifying], task: Task, plan: Plan, cases_at_once: int) -> None:
    # A case's sources are searched for the draft, the panel and the revision, and indexed once.
    finder_of = lru_cache(maxsize=2 * cases_at_once)(Finder)
    with inbox:
        async for first in inbox:
            for request in drain(first, inbox):
                _answer(request, finder_of(request.message.case.sources), task, plan)


def _answer(request: Verifying, sources: Finder, task: Task, plan: Plan) -> None:
    match request:
        case VerifyingDrafts():
            request.answer(task.verify_drafts(request.message.drafts, sources))
        case VerifyingPanel():
            panel = _with_checks(request.message, task, plan)
            seats, decision = task.verify_panel(panel, sources, plan.gate)
            request.answer(Round(number=len(panel.earlier) + 1, seats=seats, decision=decision))
        case VerifyingRevision():
            request.answer(task.verify_revision(request.message, sources, plan.gate))
        case _:
            assert_never(request)


def _with_checks(panel: VerifyPanel, task: Task, plan: Plan) -> VerifyPanel:
    """Add what the built-in checks say, in their seats."""
    checked = []
    for seat, agent in enumerate(plan.critics):
        if is_builtin(agent.name):
            standing, run = task.checks.get(agent.name, _ANOTHER_TASKS_CHECK)
            critique = run(panel.subject, panel.case.sources)
            checked.append(Heard(seat=seat, name=agent.name, standing=standing, critique=critique))
    heard = sorted((*panel.heard, *checked), key=lambda it: it.seat)
    return panel._replace(heard=tuple(heard)) if checked else panel
