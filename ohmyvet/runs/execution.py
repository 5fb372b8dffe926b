"""One command's work on one run, of any kind: check, price, lock, supervise, record."""

import threading
import time
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ohmyvet.actors.budget.ledger import Markups
from ohmyvet.actors.budget.rates import priced_rates, recorded_rates
from ohmyvet.actors.halt import OUT_OF_BUDGET
from ohmyvet.actors.paid_call import Witness
from ohmyvet.actors.snapshot import Scratch
from ohmyvet.actors.supervisor import Job
from ohmyvet.config.access import Access, access_to
from ohmyvet.config.loading import Config
from ohmyvet.messages.calls import Stop
from ohmyvet.messages.cases import CaseState
from ohmyvet.messages.money import Terms, to_microusd
from ohmyvet.messages.requests import Call
from ohmyvet.messages.runs import Live, Run, RunState
from ohmyvet.runs import preflight
from ohmyvet.runs.event_loop import run_job
from ohmyvet.runs.intake import CaseSource, take_in
from ohmyvet.runs.options import Options, Reporter
from ohmyvet.runs.requests import would_send
from ohmyvet.runs.summary import Summary, summarise
from ohmyvet.store import cases, ledger, runs
from ohmyvet.store.cassettes import Cassettes
from ohmyvet.store.database import Database, open_database
from ohmyvet.store.journal import Journal, reopen_failures
from ohmyvet.store.locks import locked
from ohmyvet.store.temporary import temporary_folder
from ohmyvet.task import CriticFunction, Task


@dataclass
class Execution:
    run: Run
    config: Config
    options: Options
    reporter: Reporter
    source: CaseSource | None = None
    """None goes on with the cases that are stored."""
    functions: Mapping[str, CriticFunction] = field(default_factory=dict)

    @cached_property
    def _task(self) -> Task:
        return self.options.tasks.for_run(self.run, self.config)

    def execute(self) -> Summary:
        """A run that stops part-way still returns: see the summary's `error`."""
        run, options = self.run, self.options
        backends = (
            Cassettes(run.given.replay, run.arm)
            if run.given.replay
            else access_to(run.plan, self.config)
        )
        if options.dry_run:
            if isinstance(backends, Access):
                preflight.mention_missing_keys(backends, self.reporter)
            preview = self._preview(backends)
            if options.show_request:
                self.reporter.show_request(preview.first_request)
            return preview
        if isinstance(backends, Access) and run.state != "done":
            preflight.require_setup(run, backends)
        budget = self._budget(backends)
        with (
            options.claim([("run", run.name)]),
            open_database(options.db, create=True) as database,
            locked(database.path, run.name),
        ):
            ledger.abandon_holds(database, run.name)
            if self.source:
                take_in(database, run.name, self.source)
            if run.given.record:
                stored = cases.case_digests(database, run.name)
                Cassettes(run.given.record, run.arm).begin(run.plan, stored)
            if self._asks_failed_seats(database):
                reopen_failures(database, run.name, forget=options.retry_failed)
            with options.claim(_work_on_cases(database, run)):
                summary = self._work(database, database, backends, budget)
            if run.given.record:
                _export(database, run, Cassettes(run.given.record, run.arm))
            return summary

    def _budget(self, backends: Access | Cassettes) -> int | None:
        """None where no money is at stake and the user has set no limit."""
        if self.options.budget is not None:
            return to_microusd(self.options.budget)
        if isinstance(backends, Cassettes):
            return None
        if not any(
            rate.worst.base for rate in priced_rates(self.run.plan, backends, self._task.shape)
        ):
            return 0
        if self._is_finished():
            return 0
        return preflight.agreed_budget(
            replace(self, reporter=Reporter())._preview(backends).rest, self.reporter, "This"
        )

    def _is_finished(self) -> bool:
        """Spares a finished run the preview, which would go through every case again."""
        with open_database(self.options.db) as database:
            if self._asks_failed_seats(database):
                return False
            if cases.case_states(database, self.run.name) != {"done"}:
                return False
            stored = cases.case_digests(database, self.run.name)
        return not (self.source and any(intake.case for intake in self.source(stored)))

    def _asks_failed_seats(self, database: Database) -> bool:
        """Say whether the user asked for that, or has changed a model's cap or effort."""
        stored = runs.find_run(database, self.run.name)
        return self.options.retry_failed or (
            stored is not None and stored.plan.earlier_models != self.run.plan.earlier_models
        )

    def _preview(self, backends: Access | Cassettes) -> Summary:
        """Run already halted, into a temporary database, to see what is left to buy."""
        if isinstance(backends, Access):
            backends = backends.as_if_keyed()
        access = backends if isinstance(backends, Access) else None
        first: list[str] = []

        def witness(call: Call, is_due: bool) -> None:
            if is_due and self.options.show_request and not first:
                first.append(would_send(call, self.run.plan, access))

        with (
            temporary_folder() as folder,
            open_database(folder / "dry.db", create=True) as scrap,
            open_database(self.options.db) as real,
        ):
            take_in(scrap, self.run.name, self.source or (lambda _: _stored(real, self.run)))
            summary = self._work(scrap, real, backends, 0, OUT_OF_BUDGET, witness)
        run = summary.run
        if run.state == "halted":
            run = run.model_copy(update={"state": "incomplete", "stop": None})
        return replace(summary, run=run, dry_run=True, first_request=next(iter(first), None))

    def _work(
        self,
        database: Database,
        history: Database,
        backends: Access | Cassettes,
        budget: int | None,
        stop: Stop | None = None,
        witness: Witness | None = None,
    ) -> Summary:
        """Results go to `database`; what was bought before comes from `history`."""
        run = self.run
        lines = cases.case_lines(database, run.name)
        # A replay is free, and answers for the cassettes as they are today.
        to_do = [line for line in lines if line.state != "done" or run.mode == "replay"]
        if isinstance(backends, Access):
            rates = priced_rates(run.plan, backends, self._task.shape)
        else:
            # Reading them all now finds a damaged cassette before anything has begun.
            rates = recorded_rates(run.plan, backends.replies(line.id for line in lines))
            rates = () if run.mode == "replay" else rates
            if budget is None and rates:
                budget = sum(it.cost_microusd for _, it in backends.replies(it.id for it in to_do))
        run = _updated(run.model_copy(update={"rates": rates}), "running", None)
        live = Live(budget_microusd=budget or 0, ceiling_microusd=self._ceiling())
        if run.mode == "live" and run.rates and live.ceiling_microusd is not None:
            preflight.warn_of_low_ceiling(run, to_do, live.ceiling_microusd, self.reporter)
        with database.transaction():
            runs.save_run(database, run)
            command = runs.add_command(database, run.name, live)
        share = self.options.share
        interrupt = share.interrupt if share else threading.Event()
        reporter = Reporter() if stop else self.reporter
        with (
            temporary_folder() as scratch,
            reporter.showing(database.path, run, interrupt),
        ):
            job = Job(
                run=run,
                task=self._task,
                terms=Terms(
                    command=command,
                    scope=run.scope,
                    ceiling_microusd=live.ceiling_microusd,
                    overbillings=tuple(ledger.overbillings(history, run.name)) if to_do else (),
                ),
                case_ids=[line.id for line in to_do],
                database=database,
                journal=Journal(history, run, keep_failures=not self.options.retry_failed),
                source=backends,
                scratch=Scratch(scratch),
                concurrency=run.given.concurrency or self.config.settings.concurrency,
                retry_failed=self.options.retry_failed,
                is_dry_run=self.options.dry_run,
                functions=self.functions,
                stop=stop,
                interrupt=interrupt,
                witness=witness,
            )
            runner = share.run_job if share else run_job
            live, stop = runner(job, live.budget_microusd) if to_do else (live, None)
            run = _close(job, history, live, stop, self.run.state)
        return summarise(database, run, history)

    def _ceiling(self) -> int | None:
        run = self.run
        # With no configuration, a recording is played under the caps that it recorded.
        is_configured = run.mode == "live" or self.config.chosen
        if run.given.ceiling_microusd is None and is_configured and run.kind in ("cases", "probe"):
            return to_microusd(self.config.settings.case_ceiling)
        return run.given.ceiling_microusd


def _work_on_cases(database: Database, run: Run) -> Iterator[Hashable]:
    """Yield a key for each case. Two runs that have a key in common may need the same reply."""
    for case in cases.case_digests(database, run.name).items():
        yield run.scope, run.sample, case


def _close(job: Job, history: Database, live: Live, stop: Stop | None, before: RunState) -> Run:
    """Store how the command ended."""
    database, name = job.database, job.run.name
    run = _updated(job.run, *_ending(cases.case_states(database, name), stop, before))
    if run.state != "done":
        rates = Markups(ledger.overbillings(history, name)).rates(run)
        run = run.model_copy(update={"rates": rates})
    with database.transaction():
        ledger.abandon_holds(database, name)
        runs.save_live(database, job.terms.command, live)
        runs.save_run(database, run)
    return run


def _ending(
    states: set[CaseState], stop: Stop | None, before: RunState
) -> tuple[RunState, Stop | None]:
    reason = stop.reason if stop else None
    if reason == "setup" and before in ("halted", "interrupted"):
        # It stays the run that a bare `run` means, or a mistyped key would start another.
        return "interrupted", stop
    if reason in ("setup", "miss"):
        return "incomplete", stop
    if reason == "interrupt" and states == {"done"}:
        # Its last calls were in flight. Nothing is left of it, but its caller must not go on.
        return "done", stop
    if reason in ("database", "interrupt"):
        return "interrupted", stop
    if "pending" in states:
        return "halted", stop or OUT_OF_BUDGET
    return "done" if states <= {"done"} else "incomplete", None


def _updated(run: Run, state: RunState, stop: Stop | None) -> Run:
    return run.model_copy(update={"state": state, "stop": stop, "updated_at": time.time()})


def _stored(database: Database, run: Run) -> Iterator[cases.Intake]:
    for position, line in enumerate(cases.case_lines(database, run.name)):
        yield cases.Intake(line.id, position, "", None, cases.get_case(database, run.name, line.id))


def _export(database: Database, run: Run, cassettes: Cassettes) -> None:
    journal = Journal(database, run)
    for line, result in cases.case_results(database, run.name, rounds=False):
        if result.calls:
            cassettes.record(line.id, result.calls, journal)
