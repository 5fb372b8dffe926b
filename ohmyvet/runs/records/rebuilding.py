"""Rebuilding requests that were not stored, by running their cases against the stored replies.

A key holds the hash of its request, so a rebuilt request with a call's key is that call's.
"""

from collections.abc import Collection
from contextlib import suppress

from ohmyvet.actors.halt import OUT_OF_BUDGET
from ohmyvet.actors.snapshot import Scratch
from ohmyvet.actors.supervisor import Job
from ohmyvet.config.loading import Config, load_config
from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.models import Prompt
from ohmyvet.messages.money import Terms
from ohmyvet.messages.requests import Call
from ohmyvet.messages.runs import Run
from ohmyvet.runs.event_loop import run_job
from ohmyvet.runs.identity import config_for
from ohmyvet.runs.options import Options
from ohmyvet.runs.requests import outline
from ohmyvet.store.cases import case_digests
from ohmyvet.store.cassettes import Cassettes
from ohmyvet.store.database import Database, open_database
from ohmyvet.store.journal import Journal
from ohmyvet.store.temporary import temporary_folder
from ohmyvet.task import TaskTable

_CASES_AT_ONCE = 8


def rebuilt_requests(
    database: Database, run: Run, case_ids: Collection[str], tasks: TaskTable
) -> dict[str, str]:
    """Return by key the requests that these cases make today. Nothing is sent or stored."""
    requests: dict[str, str] = {}

    def witness(call: Call, _is_due: bool) -> None:
        requests[str(call.key)] = outline(_as_worded_then(call, run), run.plan)

    # A task or a recording that is gone leaves the requests unknown, and the replies still show.
    with (
        suppress(OhMyVetError),
        temporary_folder() as folder,
        open_database(folder / "scrap.db", create=True) as scrap,
    ):
        job = Job(
            run=run,
            task=tasks.for_run(run, _config(run, tasks)),
            terms=Terms(command=1, scope=run.scope, ceiling_microusd=None),
            case_ids=[it for it in case_digests(database, run.name) if it in case_ids],
            database=database,
            journal=Journal(database, run),
            source=Cassettes(run.given.replay, run.arm) if run.given.replay else None,
            scratch=Scratch(folder),
            concurrency=_CASES_AT_ONCE,
            is_dry_run=True,
            stop=OUT_OF_BUDGET,
            witness=witness,
        )
        run_job(job, 0, results_to=scrap.path)
    return requests


def _config(run: Run, tasks: TaskTable) -> Config:
    try:
        return config_for(Options(tasks=tasks), run)
    except OhMyVetError:
        return load_config(profile="offline")


def _as_worded_then(call: Call, run: Run) -> Call:
    """Leave out what was wrong with the try before, which release 0.1.0 did not tell a model."""
    prompts, asked = run.plan.prompts, call.request
    if not (call.key.repair and prompts.release == "0.1.0" and isinstance(asked, Prompt)):
        return call
    user = "".join(asked.user.rpartition(prompts.repair)[:2])
    return call._replace(request=asked._replace(user=user))
