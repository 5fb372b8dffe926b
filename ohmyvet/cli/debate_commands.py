"""`debate`, `probation` and `facts`."""

from pathlib import Path
from typing import Annotated

import typer

from ohmyvet.api.options import Options
from ohmyvet.cli import exits, flags
from ohmyvet.cli.terminal import counted, err, out, print_json
from ohmyvet.errors import OhMyVetError
from ohmyvet.store.database import DEFAULT_PATH, open_database

AttackId = Annotated[str, typer.Argument(metavar="ID", help="As `debate list` shows it.")]
HistoryName = Annotated[
    str | None,
    typer.Option("--name", metavar="NAME", help="A history, or its file. Default: the latest."),
]
RoundNumber = Annotated[int | None, typer.Option("--round", metavar="N", help="One round.")]
Everything = Annotated[bool, typer.Option("--all", help="List the notes that did not surface.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Kept on record.")]


def register(app: typer.Typer) -> None:
    app.command(context_settings={"allow_interspersed_args": False})(facts)
    debating = typer.Typer(callback=debate, invoke_without_command=True)
    debating.command("list")(list_attacks)
    for command in (defend, elaborate, rule, history, export):
        debating.command()(command)
    app.add_typer(debating, name="debate")
    tallying = typer.Typer(callback=probation, invoke_without_command=True)
    for each in (count, discount, decide):
        tallying.command()(each)
    app.add_typer(tallying, name="probation")


def facts(
    argv: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="Run with no shell.")],
    file: Annotated[Path, typer.Option("--out", metavar="FILE", help="Appended to.")] = Path(
        "facts.md"
    ),
    json: flags.Json = False,
) -> int:
    """Append a command and its raw output to a facts file. Exit 4 if the command fails.

    Example: ohmyvet facts --out facts.md -- git show HEAD:notes.txt
    """
    from ohmyvet.api.facts import capture

    captured = capture(argv, file.expanduser())
    terminal = err() if json else out()
    terminal.say(f"Appended {counted(captured.lines, 'line')} from `{captured.command}` to {file}.")
    if captured.status:
        err().say((f"It failed with exit status {captured.status}, as the file says.", "yellow"))
    if json:
        print_json({"file": str(file).encode(errors="replace").decode(), **captured._asdict()})
    return exits.INCOMPLETE if captured.status else exits.DONE


def debate(
    context: typer.Context,
    name: HistoryName = None,
    db: flags.Db = DEFAULT_PATH,
    json: flags.Json = False,
) -> int:
    """List, defend and rule on a review's attacks. Alone, it lists them.

    Example: ohmyvet debate rule 3fa91c2 landed
    """
    if _has_subcommand(context, name or json or db != DEFAULT_PATH):
        return exits.DONE
    return list_attacks(name, db=db, json=json)


def list_attacks(
    name: HistoryName = None,
    number: RoundNumber = None,
    everything: Everything = False,
    db: flags.Db = DEFAULT_PATH,
    json: flags.Json = False,
) -> int:
    """List the latest round's attacks, with their defenses and rulings.

    Example: ohmyvet debate list --name plan.md
    """
    from ohmyvet.api.history import get_history
    from ohmyvet.cli.debate_text import hearing_of, print_attacks

    with open_database(db) as database:
        found = get_history(database, name)
    print_attacks(found, hearing_of(found, number), everything=everything, json=json)
    return exits.DONE


def defend(
    item: AttackId,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Why the attack does not hold.")],
    name: HistoryName = None,
    db: flags.Db = DEFAULT_PATH,
    json: flags.Json = False,
) -> int:
    """Put your answer to an attack on record.

    Example: ohmyvet debate defend 3fa91c2 "The figure is from the March audit."
    """
    from ohmyvet.api import debate
    from ohmyvet.cli.debate_text import print_moved

    with open_database(db) as database:
        print_moved(debate.defend(database, item, text, name), json=json)
    return exits.DONE


def elaborate(
    item: AttackId,
    name: HistoryName = None,
    sample: flags.Sample = None,
    retry_failed: flags.RetryFailed = False,
    budget: flags.Budget = None,
    dry_run: flags.DryRun = False,
    record: flags.Record = None,
    replay: flags.Replay = None,
    config: flags.Config = None,
    profile: flags.Profile = None,
    db: flags.Db = DEFAULT_PATH,
    json: flags.Json = False,
) -> int:
    """Ask an attack's critic to explain it, and to answer your defense. One paid call.

    Example: ohmyvet debate elaborate 3fa91c2 --budget 0.05
    """
    from ohmyvet.api import elaborating
    from ohmyvet.cli.debate_text import report_elaboration
    from ohmyvet.cli.review_report import ReviewVoice

    options = Options(
        config=config,
        profile=profile,
        db=db,
        budget=budget,
        sample=sample,
        dry_run=dry_run,
        record=record,
        replay=replay,
        retry_failed=retry_failed,
    )
    summary = elaborating.elaborate(item, name, options, ReviewVoice(aside=json))
    return report_elaboration(summary, json=json)


def rule(
    item: AttackId,
    outcome: Annotated[
        str, typer.Argument(metavar="OUTCOME", help="landed, partial, failed or unresolved.")
    ],
    reason: Reason = "",
    name: HistoryName = None,
    db: flags.Db = DEFAULT_PATH,
    json: flags.Json = False,
) -> int:
    """Rule on an attack. `failed` takes a defense or an elaboration first, and clears a blocker.

    Example: ohmyvet debate rule 3fa91c2 failed
    """
    from ohmyvet.api import debate
    from ohmyvet.cli.debate_text import print_moved

    with open_database(db) as database:
        print_moved(debate.rule(database, item, outcome, name, reason), json=json)
    return exits.DONE


def history(name: HistoryName = None, db: flags.Db = DEFAULT_PATH, json: flags.Json = False) -> int:
    """Show each round's median and spread, and which items are gone, still there or new.

    Example: ohmyvet debate history --name plan.md
    """
    from ohmyvet.api.history import get_history
    from ohmyvet.cli.debate_text import print_history
    from ohmyvet.store.reviews import history_names

    with open_database(db) as database:
        found = get_history(database, name)
        others = [it for it in history_names(database) if it != found.name]
    print_history(found, others, json=json)
    return exits.DONE


def export(
    name: HistoryName = None,
    number: RoundNumber = None,
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where.")] = Path(),
    db: flags.Db = DEFAULT_PATH,
    json: flags.Json = False,
) -> int:
    """Write each round as debate-N.json.

    Example: ohmyvet debate export --out reviews/plan
    """
    from ohmyvet.api.history import get_history
    from ohmyvet.cli.debate_text import hearing_of, write_round

    with open_database(db) as database:
        found = get_history(database, name)
    numbers = range(1, len(found.rounds) + 1) if number is None else [number]
    paths = [write_round(found, hearing_of(found, it), folder.expanduser()) for it in numbers]
    files = [str(path).encode(errors="replace").decode() for path in paths]
    (err() if json else out()).say(f"Wrote {', '.join(files)}.")
    if json:
        print_json({"history": found.name, "files": files})
    return exits.DONE


def probation(context: typer.Context, db: flags.Db = DEFAULT_PATH, json: flags.Json = False) -> int:
    """Count the attacks that changed a document, by critic and by dollar.

    Example: ohmyvet probation
    """
    if _has_subcommand(context, json or db != DEFAULT_PATH):
        return exits.DONE
    from ohmyvet.api import probation
    from ohmyvet.cli.probation_text import ask_fate, print_tally

    with open_database(db) as database:
        tally = probation.tally(database)
        print_tally(tally, database.path, json=json)
        if tally.due and not json and (fate := ask_fate()):
            probation.decide(database, fate)
            out().say(f"On record: {fate} the panel.")
    return exits.DONE


def count(
    item: AttackId, name: HistoryName = None, db: flags.Db = DEFAULT_PATH, json: flags.Json = False
) -> int:
    """Count an attack as one that changed its document.

    Example: ohmyvet probation count 3fa91c2
    """
    return _override(item, name, db, counts=True, json=json)


def discount(
    item: AttackId, name: HistoryName = None, db: flags.Db = DEFAULT_PATH, json: flags.Json = False
) -> int:
    """Leave an attack out of the count.

    Example: ohmyvet probation discount 3fa91c2
    """
    return _override(item, name, db, counts=False, json=json)


def decide(
    fate: Annotated[str, typer.Argument(metavar="keep|drop")],
    critic: Annotated[
        str | None, typer.Option("--critic", metavar="NAME", help="Default: the whole panel.")
    ] = None,
    reason: Reason = "",
    db: flags.Db = DEFAULT_PATH,
    json: flags.Json = False,
) -> int:
    """Store a keep-or-drop decision with today's figures.

    Example: ohmyvet probation decide drop --critic third
    """
    from ohmyvet.api import probation
    from ohmyvet.cli.probation_text import print_tally

    with open_database(db) as database:
        tally = probation.decide(database, fate.lower(), critic, reason)
        print_tally(tally, database.path, json=json)
    return exits.DONE


def _override(item: str, name: str | None, db: Path, *, counts: bool, json: bool) -> int:
    from ohmyvet.api import probation
    from ohmyvet.cli.probation_text import print_tally

    with open_database(db) as database:
        probation.override(database, item, counts, name)
        print_tally(probation.tally(database), database.path, json=json)
    return exits.DONE


def _has_subcommand(context: typer.Context, has_flags: object) -> bool:
    """Flags before a subcommand would not reach it, and it would use another database."""
    if context.invoked_subcommand and has_flags:
        raise OhMyVetError("usage", f"Put the flags after `{context.invoked_subcommand}`.")
    return context.invoked_subcommand is not None
