"""One command's work on one run, of any kind: check, price, lock, supervise, record."""

import asyncio
import resource
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio

from ohmyvet.actors.consult import CriticFunction
from ohmyvet.actors.forecast import Forecast
from ohmyvet.actors.ledger import OUT_OF_BUDGET, Markups
from ohmyvet.actors.rates import priced_rates, recorded_rates
from ohmyvet.actors.snapshot import open_scratch
from ohmyvet.actors.supervisor import Job, supervise
from ohmyvet.api.intake import CaseSource, take_in
from ohmyvet.api.options import Options, Voice
from ohmyvet.api.summary import Summary, summarise
from ohmyvet.config.access import Access, access_to
from ohmyvet.config.loading import Config
from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.calls import Stop
from ohmyvet.messages.cases import CaseState
from ohmyvet.messages.models import Model
from ohmyvet.messages.money import cents_above, dollars, to_microusd
from ohmyvet.messages.runs import Live, Run, RunState
from ohmyvet.store import cases, ledger, runs
from ohmyvet.store.cassettes import Cassettes
from ohmyvet.store.database import Database, open_database
from ohmyvet.store.journal import Journal, reopen_failures
from ohmyvet.store.locks import locked, run_token

_FILES_BESIDE_CONNECTIONS = 256


@dataclass
class Execution:
    run: Run
    config: Config
    options: Options
    voice: Voice
    source: CaseSource | None = None
    """None goes on with the cases that are stored."""
    functions: Mapping[str, CriticFunction] = field(default_factory=dict)

    def execute(self) -> Summary:
        """A run that stops part-way still returns: see the summary's `error`."""
        run, options = self.run, self.options
        sellers = (
            Cassettes(run.given.replay, run.arm)
            if run.given.replay
            else access_to(run.plan, self.config)
        )
        if options.dry_run:
            return self._preview(sellers)
        if isinstance(sellers, Access) and run.state != "done":
            _require_keys(run, sellers)
        budget = self._budget(sellers)
        with open_database(options.db, create=True) as database, locked(database.path, run.name):
            ledger.abandon_holds(database, run.name)
            if self.source:
                take_in(database, run.name, self.source)
            if run.given.record:
                stored = cases.case_digests(database, run.name)
                Cassettes(run.given.record, run.arm).begin(run.plan, stored)
            if options.retry_failed:
                reopen_failures(database, run.name)
            summary = self._work(database, database, sellers, budget)
            if run.given.record:
                _export(database, run, Cassettes(run.given.record, run.arm))
            return summary

    def _budget(self, sellers: Access | Cassettes) -> int | None:
        """None where no money is at stake and the user has set no limit."""
        if self.options.budget is not None:
            return to_microusd(self.options.budget)
        if isinstance(sellers, Cassettes):
            return None
        if not any(rate.worst.base for rate in priced_rates(self.run.plan, sellers)):
            return 0
        rest = replace(self, voice=Voice())._preview(sellers).rest
        if not rest.worst_microusd:
            return 0
        if self.voice.confirm and self.voice.confirm(rest):
            return to_microusd(float(cents_above(rest.ample_microusd)))
        raise OhMyVetError(
            "budget_needed",
            f"Nothing was sent. This would cost about {dollars(rest.likely_microusd)}, and at worst"
            f" {dollars(rest.worst_microusd)}. Add --budget {cents_above(rest.ample_microusd)}, or"
            " less to do a part.",
        )

    def _preview(self, sellers: Access | Cassettes) -> Summary:
        """Run with the brake on, into a scrap database, to see what is left to buy."""
        with (
            tempfile.TemporaryDirectory(prefix="ohmyvet-dry-") as folder,
            open_database(Path(folder, "dry.db"), create=True) as scrap,
            open_database(self.options.db) as real,
        ):
            take_in(scrap, self.run.name, self.source or (lambda _: _stored(real, self.run)))
            summary = self._work(scrap, real, sellers, 0, OUT_OF_BUDGET)
            spent, held, unconfirmed = ledger.totals(real, self.run.name)
        run = summary.run
        if run.state == "halted":
            run = run.model_copy(update={"state": "incomplete", "stop": None})
        return replace(
            summary,
            run=run,
            database=real.path,
            run_spent_microusd=spent,
            unconfirmed_microusd=held + unconfirmed,
            dry_run=True,
        )

    def _work(
        self,
        database: Database,
        history: Database,
        sellers: Access | Cassettes,
        budget: int | None,
        stop: Stop | None = None,
    ) -> Summary:
        """Results go to `database`; what was bought before comes from `history`."""
        run = self.run
        lines = cases.case_lines(database, run.name)
        # A replay is free, and answers for the cassettes as they are today.
        to_do = [line for line in lines if line.state != "done" or run.mode == "replay"]
        if isinstance(sellers, Access):
            rates = priced_rates(run.plan, sellers)
        else:
            # Reading them all now finds a damaged cassette before anything has begun.
            rates = recorded_rates(run.plan, sellers.replies(line.id for line in lines))
            rates = () if run.mode == "replay" else rates
            if budget is None and rates:
                budget = sum(it.cost_microusd for _, it in sellers.replies(it.id for it in to_do))
        run = _updated(run.model_copy(update={"rates": rates}), "running", None)
        live = Live(budget_microusd=budget or 0, ceiling_microusd=self._ceiling())
        if run.mode == "live":
            self._warn_of_low_ceiling(run, to_do, live.ceiling_microusd)
        with database.transaction():
            runs.save_run(database, run)
            command = runs.add_command(database, run.name, live)
        journal = Journal(history, run, keep_failures=not self.options.retry_failed)
        replaying = run.mode == "replay" and isinstance(sellers, Cassettes)
        interrupt = threading.Event()
        voice = Voice() if stop else self.voice
        with (
            open_scratch(run_token(database.path, run.name)) as scratch,
            voice.showing(database.path, run, interrupt),
        ):
            job = Job(
                run=run,
                command=command,
                case_ids=[line.id for line in to_do],
                database=database,
                recall=sellers.recall if replaying else journal.recall,  # type: ignore[union-attr]
                source=sellers,
                scratch=scratch,
                budget_microusd=live.budget_microusd,
                ceiling_microusd=live.ceiling_microusd,
                concurrency=run.given.concurrency or self.config.settings.concurrency,
                retry_failed=self.options.retry_failed,
                overbillings=ledger.overbillings(history, run.name) if to_do else (),
                functions=self.functions,
                stop=stop,
                interrupt=interrupt,
            )
            live, stop = _supervise(job) if to_do else (live, None)
            run = _updated(run, *_ending(cases.case_states(database, run.name), stop))
            if run.state != "done":
                markups = Markups(ledger.overbillings(history, run.name))
                run = run.model_copy(update={"rates": markups.rates(run)})
            with database.transaction():
                ledger.abandon_holds(database, run.name)
                runs.save_live(database, command, live)
                runs.save_run(database, run)
        return summarise(database, run)

    def _ceiling(self) -> int | None:
        given = self.run.given.ceiling_microusd
        if given is None and self.run.kind in ("cases", "probe"):
            return to_microusd(self.config.settings.case_ceiling)
        return given

    def _warn_of_low_ceiling(
        self, run: Run, to_do: list[cases.CaseLine], ceiling: int | None
    ) -> None:
        if ceiling is None or not run.rates:
            return
        least = Forecast(run.plan, run.rates).least_ceiling_microusd
        too_big = [line for line in to_do if line.size_bytes and least(line.size_bytes) > ceiling]
        if too_big:
            largest = max(too_big, key=lambda line: line.size_bytes)
            others = f" (and {len(too_big) - 1} more)" if len(too_big) > 1 else ""
            self.voice.say(
                f"Warning: case {largest.id}{others} is likely to be capped before its first round"
                f" is heard. The ceiling is {dollars(ceiling)}, and it needs"
                f" --case-ceiling {cents_above(least(largest.size_bytes))} or more."
            )


def _require_keys(run: Run, access: Access) -> None:
    """A critic without its key only loses its seat."""
    for role, _, agent in run.plan.seats:
        missing = isinstance(agent, Model) and access.providers[agent.provider].missing_key
        if missing and role != "critic":
            raise OhMyVetError("setup", missing)


def _supervise(job: Job) -> tuple[Live, Stop | None]:
    _allow_open_files(2 * job.concurrency + _FILES_BESIDE_CONNECTIONS)

    def work() -> tuple[Live, Stop | None]:
        return anyio.run(supervise, job, backend_options={"use_uvloop": True})

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # As in a notebook, this thread already runs a loop, and cannot start a second.
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(work).result()
            finally:
                job.interrupt.set()
    return work()


def _allow_open_files(wanted: int) -> None:
    """Where the system refuses, a connection that fails says how to raise the limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(wanted, hard) if hard > 0 else wanted, hard)
            )


def _ending(states: set[CaseState], stop: Stop | None) -> tuple[RunState, Stop | None]:
    reason = stop.reason if stop else None
    if reason in ("setup", "miss"):
        return "incomplete", stop
    if reason == "database" or (reason == "interrupt" and states != {"done"}):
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
