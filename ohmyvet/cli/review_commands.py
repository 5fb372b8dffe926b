"""`review`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ohmyvet.api.options import Options
from ohmyvet.api.summary import Summary
from ohmyvet.cli import facts_command, flags
from ohmyvet.cli.json_errors import errors_in
from ohmyvet.errors import OhMyVetError
from ohmyvet.paths import expanded
from ohmyvet.store.database import DEFAULT_PATH


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    JUNIT = "junit"
    SARIF = "sarif"


Documents = Annotated[list[Path], typer.Argument(metavar="DOC", help="Reviewed together.")]
Facts = Annotated[
    list[Path] | None,
    typer.Option("--facts", metavar="PATH", help="A source, or a folder of them. May repeat."),
]
Rubric = Annotated[
    str | None,
    typer.Option("--rubric", metavar="NAME|FILE", help="Default: claims with facts, else plan."),
]
Threshold = Annotated[
    float | None, typer.Option("--threshold", metavar="N", help="The median to reach. Default: 5.")
]
Strict = Annotated[bool | None, typer.Option("--strict/--no-strict", help="Agreed items block.")]
Revise = Annotated[bool, typer.Option("--revise", help="Write a revision beside each file.")]
HistoryName = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="A history to join, or its old file.")
]
Samples = Annotated[
    int, typer.Option("--samples", metavar="N", help="Draw the panel N times, and show the noise.")
]
Everything = Annotated[bool, typer.Option("--all", help="Show every note and every discard.")]
Form = Annotated[
    Format | None,
    typer.Option(
        "--format",
        metavar="NAME",
        case_sensitive=False,
        help="text, json, markdown, junit or sarif.",
    ),
]
Out = Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Write the report here.")]


def register(app: typer.Typer) -> None:
    app.command()(review)
    app.command(context_settings={"allow_interspersed_args": False})(facts_command.facts)


def review(
    documents: Documents,
    facts: Facts = None,
    rubric: Rubric = None,
    threshold: Threshold = None,
    strict: Strict = None,
    revise: Revise = False,
    name: HistoryName = None,
    sample: flags.Sample = None,
    samples: Samples = 1,
    retry_failed: flags.RetryFailed = False,
    concurrency: flags.Concurrency = None,
    everything: Everything = False,
    form: Form = None,
    file: Out = None,
    json: flags.Json = False,
    budget: flags.Budget = None,
    case_ceiling: flags.CaseCeiling = None,
    dry_run: flags.DryRun = False,
    record: flags.Record = None,
    replay: flags.Replay = None,
    rehearse: flags.Rehearse = False,
    config: flags.Config = None,
    profile: flags.Profile = None,
    db: flags.Db = DEFAULT_PATH,
) -> int:
    """Put a document before the panel and the gate. Exit 0 is a pass, and 1 a block.

    Example: ohmyvet review plan.md --facts facts.md --budget 0.25
    """
    from ohmyvet.api import reviewing
    from ohmyvet.cli.review_report import ReviewVoice, check_destination, report

    if json and form not in (None, Format.JSON):
        raise OhMyVetError("usage", f"--json is --format json: give it or --format {form}.")
    form = Format.JSON if json else form or Format.TEXT
    with errors_in(form, json=json):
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
        brief = reviewing.Brief(
            documents=documents,
            facts=facts or (),
            rubric=rubric,
            threshold=threshold,
            strict=strict,
            revise=revise,
            samples=samples,
        )
        if file := file and expanded(file):
            kept = [Path(it) for it in (rubric, config or "ohmyvet.toml", db) if it]
            check_destination(file, [*documents, *brief.facts, *kept])
        reviewed = reviewing.review(brief, options, ReviewVoice(aside=form != Format.TEXT))
        return report(reviewed, form, file, everything=everything)


def print_status(summary: Summary) -> None:
    """For `status`: what a review or an elaboration has come to. It changes nothing."""
    from ohmyvet.cli.debate_text import print_outcome

    print_outcome(summary)


def report_resumed(summary: Summary, *, json: bool) -> int:
    if summary.run.kind == "elaboration":
        from ohmyvet.cli.debate_text import report_elaboration

        return report_elaboration(summary, json=json)
    from ohmyvet.api.review_outcome import resumed
    from ohmyvet.cli.review_report import report

    return report(resumed(summary), Format.JSON if json else Format.TEXT)
