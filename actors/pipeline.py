"""One case, as a straight line of steps. Resuming and replaying both just run it again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ohmyvet.actors.budget.actor import Mail
from ohmyvet.actors.critic import Elaborating, Reviewing
from ohmyvet.actors.halt import OUT_OF_BUDGET, HaltSignal
from ohmyvet.actors.mailbox import Address, ask_each, ask_fresh, tell
from ohmyvet.actors.paid_call import ListingStored, PaidMail
from ohmyvet.actors.questions import Reading
from ohmyvet.actors.reviser import Revising
from ohmyvet.actors.snapshot import Scratch
from ohmyvet.actors.store_writer import Commit
from ohmyvet.actors.verifier import Verifying, VerifyingDrafts, VerifyingPanel, VerifyingRevision
from ohmyvet.actors.writer import Writing
from ohmyvet.errors import OhMyVetError
from ohmyvet.gate.decision import lacks_quorum
from ohmyvet.messages.answers import A, Critique
from ohmyvet.messages.calls import CallUse, Failure, PanelStep, Stop
from ohmyvet.messages.cases import Case, CaseResult, CaseState, Round, Work
from ohmyvet.messages.money import Expect
from ohmyvet.messages.plans import Agent, Code, Role, is_builtin
from ohmyvet.messages.requests import (
    Elaborate,
    Revise,
    Seat,
    VerifyDrafts,
    VerifyPanel,
    VerifyRevision,
    Write,
)
from ohmyvet.messages.reviews import ReviewedText
from ohmyvet.messages.runs import Run, SeatState
from ohmyvet.messages.verdicts import Heard, Item, Standing
from ohmyvet.store.rows import FailureRow
from ohmyvet.task import Task

_ROLE_ORDER: tuple[Role, ...] = ("writer", "critic", "reviser")


@dataclass(frozen=True)
class Team:
    """What every case of one command works with."""

    run: Run
    task: Task
    command: int
    retry_failed: bool
    is_dry_run: bool
    writer: Address[Writing]
    reviser: Address[Revising]
    verifier: Address[Verifying]
    paid: Address[PaidMail]
    twins: Sequence[tuple[int, ...]]
    """For each critic, the seats that ask the very same question."""
    budget: Address[Mail]
    store: Address[Commit]
    spawn_critic: Callable[[Seat], Address[Reviewing | Elaborating]]
    scratch: Scratch
    halt: HaltSignal


class _UnfinishedError(Exception):
    """Leaves the line of steps early, keeping what has been verified."""

    def __init__(self, state: CaseState, reason: str = "") -> None:
        self.state: CaseState = state
        self.reason = reason


@dataclass
class Pipeline:
    case: Case
    team: Team
    _step: tuple[Role, int] = ("writer", 0)
    _first: Work = field(default_factory=Work)
    _work: Work = field(default_factory=Work)
    _elaboration: str | None = None
    _rounds: list[Round] = field(default_factory=list)
    _reviewed: list[ReviewedText] = field(default_factory=list)
    _calls: list[CallUse] = field(default_factory=list)

    async def run(self, kept: Work | None = None) -> CaseResult:
        """Run the case from its start or, given work that was `kept`, from its first review."""
        if self.case.unreadable:
            return CaseResult(state="failed", reason=self.case.unreadable)
        ending = None
        try:
            await self._steps(kept)
        except _UnfinishedError as unfinished:
            ending = unfinished
        state, work = ending.state if ending else "done", self._work
        return CaseResult(
            state=state,
            reason=ending.reason if ending else "",
            stopped_at=None if state == "done" else self._step,
            draft=self._first.answer,
            answer=work.answer,
            assessment=work.answer and self.team.task.assess(self.case.sources, work.answer),
            unread=tuple(note for source in self.case.sources for note in source.unread_notes),
            unchecked=self._unchecked(),
            revised_subject=() if work.answer or work == self._first else work.subject,
            elaboration=self._elaboration,
            rounds=tuple(self._rounds),
            calls=tuple(sorted(self._calls, key=_place)),
            recording_ended=ending is not None and state == "done",
        )

    def _unchecked(self) -> tuple[str, ...]:
        answer, critics = self._work.answer, self.team.run.plan.critics
        if answer is None or not any(is_builtin(critic.name) for critic in critics):
            return ()
        return self.team.task.unchecked(self.case.sources, answer)

    async def _steps(self, kept: Work | None) -> None:
        task, plan = self.team.task, self.team.run.plan
        match kept or task.start(self.case):
            case Elaborate() as request:
                self._elaboration = await self._elaborate(request)
                return
            case Work() as work:
                pass
            case VerifyDrafts() as given:
                work = await VerifyingDrafts(given).ask(self.team.verifier)
            case "write":
                work = await self._write()
        self._first = self._work = work
        for number in range(1, plan.rounds + 1 if plan.critics else 0):
            held = await self._review(number)
            items = task.to_revise(held.decision, plan.gate)
            if not (items and plan.reviser and await self._revise(number, plan.reviser, items)):
                return

    async def _write(self) -> Work:
        team, sources = self.team, self.case.sources
        seats = await self._begin("writer", 0, team.run.plan.writers)
        asked = [(team.writer, Writing(Write(seat=seat, sources=sources))) for seat in seats]
        drafts = tuple(self._needed(await ask_each(asked)))
        return await VerifyingDrafts(VerifyDrafts(case=self.case, drafts=drafts)).ask(team.verifier)

    async def _review(self, number: int) -> Round:
        team, subject = self.team, self._work.subject
        seats = await self._begin("critic", number, team.run.plan.critics)
        seats = [seat for seat in seats if not is_builtin(seat.agent.name)]
        critiques = await self._ask_critics(seats) if seats else []
        heard = tuple(map(self._heard, seats, critiques))
        panel = VerifyPanel(
            case=self.case, subject=subject, heard=heard, earlier=tuple(self._reviewed)
        )
        held = await VerifyingPanel(panel).ask(team.verifier)
        if self.case.subject and number > 1:
            held = held.model_copy(update={"subject": subject})
        self._rounds.append(held)
        self._reviewed.append(ReviewedText(documents=subject, seats=held.seats))
        if failures := [f"{seat.name}: {seat.failure}" for seat in held.seats if seat.failure]:
            if held.decision.verdict == "inconclusive" and lacks_quorum(held.seats):
                reason = f"Round {number} is inconclusive. {held.decision.reason} ({failures[0]})"
                raise _UnfinishedError("failed", reason)
            rows = (
                FailureRow(team.run.name, str(it.key), it.failure)
                for it in self._calls
                if it.failure
            )
            await tell(team.store, Commit(tuple(rows), team.halt))
        return held

    async def _ask_critics(self, seats: Sequence[Seat]) -> list[Critique | Failure]:
        team = self.team
        # A dry run calls no function of the user's, and so gets no further than this round.
        asked = [it for it in seats if not (team.is_dry_run and isinstance(it.agent, Code))]
        try:
            with team.scratch.snapshot(self._work.subject, self.case.sources) as paths:
                readings = await ask_fresh(
                    [(team.spawn_critic(it), Reviewing(paths)) for it in asked]
                )
        except OhMyVetError as error:
            team.halt.set(Stop(reason="setup", message=error.message))
            raise _UnfinishedError("pending") from error
        return self._unless_stopped(readings + [Reading(OUT_OF_BUDGET)] * (len(seats) - len(asked)))

    def _heard(self, seat: Seat, answer: Critique | Failure) -> Heard:
        name, number = seat.agent.name, seat.number
        standing: Standing = "proof" if name in self.team.task.blockers else "vote"
        if isinstance(answer, Failure):
            return Heard(seat=number, name=name, standing=standing, failure=answer.message)
        if standing == "proof":
            answer = Critique(objections=answer.objections)
        elif answer.score is None:
            return Heard(seat=number, name=name, standing=standing, failure="it gave no score")
        return Heard(seat=number, name=name, standing=standing, critique=answer)

    async def _revise(self, number: int, reviser: Agent, items: tuple[Item, ...]) -> bool:
        """Have the items answered, and return whether the revision is taken."""
        team, case = self.team, self.case
        [seat] = await self._begin("reviser", number, [reviser])
        revise = Revise(seat=seat, subject=self._work.subject, sources=case.sources, items=items)
        [revision] = self._needed([await Revising(revise).ask(team.reviser)])
        verify = VerifyRevision(case=case, work=self._work, revision=revision)
        work, taken = await VerifyingRevision(verify).ask(team.verifier)
        self._rounds[-1] = self._rounds[-1].model_copy(
            update={"revision": work.answer, "revised": taken, "skipped": work.skipped}
        )
        if taken:
            self._work = work
        return taken

    async def _elaborate(self, request: Elaborate) -> str:
        [seat] = await self._begin("critic", 1, self.team.run.plan.critics)
        [answer] = self._needed(
            await ask_fresh([(self.team.spawn_critic(seat), Elaborating(request))])
        )
        if explanation := answer.explanation.strip():
            return explanation
        raise _UnfinishedError("failed", "The critic's explanation is empty.")

    async def _begin(self, role: Role, number: int, agents: Sequence[Agent]) -> list[Seat]:
        """Tell the budget of a new step, and return its seats."""
        team, plan, used = self.team, self.team.run.plan, tuple(self._calls)
        self._step = role, number
        last = self._rounds[-1].seats if self._rounds else ()
        panel: list[SeatState] = ["failed" if seat.failure else "ok" for seat in last]
        if role == "critic":
            panel = ["waiting" for _ in agents]
        expect = Expect(
            command=team.command,
            case=self.case.id,
            role=role,
            round=number,
            paying=sum(not isinstance(agent, Code) for agent in agents),
            panel=tuple(panel),
        )
        await tell(team.budget, expect)
        stored: frozenset[tuple[int, str]] = frozenset()
        if role == "critic" and expect.paying:
            step = PanelStep(sample=team.run.sample, case=self.case.id, round=number)
            stored = await ListingStored(step).ask(team.paid)
        return [
            Seat(
                case=self.case.id,
                sample=team.run.sample,
                role=role,
                round=number,
                number=seat,
                agent=agent,
                earlier_models=tuple(it for it in plan.earlier_models if it.name == agent.name),
                repair_prompt=plan.prompts.repair,
                retry_failed=team.retry_failed,
                used=used,
                twins=team.twins[seat] if role == "critic" else (),
                stored=stored,
            )
            for seat, agent in enumerate(agents)
        ]

    def _needed(self, readings: Sequence[Reading[A]]) -> list[A]:
        """Return answers that the case cannot do without."""
        answers = self._unless_stopped(readings)
        for failure in (it for it in answers if isinstance(it, Failure)):
            raise _UnfinishedError("failed", f"The {self._step[0]} failed: {failure.message}")
        return [it for it in answers if not isinstance(it, Failure)]

    def _unless_stopped(self, readings: Sequence[Reading[A]]) -> list[A | Failure]:
        self._calls += (call for reading in readings for call in reading.calls)
        stops = [it.answer for it in readings if isinstance(it.answer, Stop)]
        if any(stop.reason not in ("ceiling", "unrecorded") for stop in stops):
            raise _UnfinishedError("pending")
        if stops:
            state: CaseState = "capped" if stops[0].reason == "ceiling" else "done"
            raise _UnfinishedError(state, stops[0].message)
        return [it.answer for it in readings if not isinstance(it.answer, Stop)]


def _place(call: CallUse) -> tuple[int, ...]:
    """Order calls by seat, and never by arrival."""
    key = call.key
    return key.round, _ROLE_ORDER.index(key.role), key.seat, key.repair
