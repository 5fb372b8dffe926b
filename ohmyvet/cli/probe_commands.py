"""`probe`: critics on planted errors, and the document gate on labelled data."""

from pathlib import Path
from typing import Annotated

import typer

from ohmyvet.api.options import Options
from ohmyvet.api.summary import Summary
from ohmyvet.cli import exits, flags, run_text
from ohmyvet.cli.terminal import Terminal, command_line, err, out, print_json
from ohmyvet.cli.voice import TerminalVoice
from ohmyvet.store.database import DEFAULT_PATH, open_database


def register(app: typer.Typer) -> None:
    app.command()(probe)


def probe(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Cases to plant in. Default: the planted set."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Plant afresh.")] = None,
    count: Annotated[int | None, typer.Option(metavar="N", help="Defects. Default: 20.")] = None,
    floor: Annotated[float, typer.Option(metavar="SHARE", help="The least recall.")] = 0.8,
    budget: flags.Budget = None,
    case_ceiling: flags.CaseCeiling = None,
    dry_run: flags.DryRun = False,
    arm: flags.Arm = None,
    name: flags.Name = None,
    concurrency: flags.Concurrency = None,
    sample: flags.Sample = None,
    retry_failed: flags.RetryFailed = False,
    record: flags.Record = None,
    replay: flags.Replay = None,
    rehearse: flags.Rehearse = False,
    config: flags.Config = None,
    profile: flags.Profile = None,
    db: flags.Db = DEFAULT_PATH,
    json: flags.Json = False,
) -> int:
    """Measure critics on planted errors. The same again resumes.

    Example: ohmyvet probe --budget 0.50
    """
    from ohmyvet.api.probing import start_probe

    options = Options(
        config=config,
        profile=profile,
        db=db,
        name=name,
        budget=budget,
        case_ceiling=case_ceiling,
        concurrency=concurrency,
        sample=sample,
        dry_run=dry_run,
        record=record,
        replay=replay,
        rehearse=rehearse,
        retry_failed=retry_failed,
    )
    voice = TerminalVoice(aside=json)
    summary = start_probe(paths or (), options, voice, arm=arm, seed=seed, count=count, floor=floor)
    return report_resumed(summary, json=json)


def report_resumed(summary: Summary, *, json: bool) -> int:
    """Print a probe or a labelled run as it now stands, and return the exit status."""
    from ohmyvet.api.measuring import standing
    from ohmyvet.api.probing import probe_report
    from ohmyvet.cli.probe_text import print_probe

    terminal = err() if json else out()
    status = exits.of_run(summary)
    if summary.dry_run:
        run_text.print_estimate(terminal, summary)
        if json:
            print_json(standing(summary), summary.error)
        return status
    with open_database(summary.database) as database:
        report = probe_report(database, summary.run)
    if not json:
        print_probe(terminal, report)
    if summary.error:
        err().say(("Error: ", "bold red"), summary.error.message)
    run_text.print_standing(terminal, summary)
    if json:
        print_json(report.model_dump(), summary.error)
    if status != exits.DONE:
        return status
    return {"meets_floor": exits.DONE, "under_floor": exits.AGAINST, None: exits.INCOMPLETE}[
        report.verdict
    ]
