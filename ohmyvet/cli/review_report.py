"""The end of a review: its report, what to do next, and its exit status."""

import os
import sys
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from ohmyvet.api.review_outcome import Reviewed
from ohmyvet.api.summary import Summary
from ohmyvet.cli import exits, review_text, run_text
from ohmyvet.cli.terminal import Terminal, command_line, err, out, print_json
from ohmyvet.cli.voice import TerminalVoice
from ohmyvet.config.settings import BUILTIN_CRITICS
from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.money import cents_above, dollars, to_microusd
from ohmyvet.messages.runs import Run
from ohmyvet.paths import expanded


class ReviewVoice(TerminalVoice):
    """The live table is for a terminal. A log gets the report alone, which says it all."""

    def showing(  # type: ignore[override]
        self, database: Path, run: Run, interrupt: threading.Event
    ) -> AbstractContextManager[object]:
        if self.terminal.is_terminal and not self.terminal.is_dumb_terminal:
            return super().showing(database, run, interrupt)
        return nullcontext()


def check_destination(file: Path, inputs: Sequence[Path]) -> None:
    """Before any money is spent. A report among the facts would be read as one next time."""
    place = Path(os.path.realpath(file))
    for given in inputs:
        path = Path(os.path.realpath(expanded(given)))
        try:
            is_input = path == place or path in place.parents or path.samefile(place)
        except OSError:
            is_input = False
        if is_input:
            raise OhMyVetError(
                "usage", f"--out {file} would write to {given}, which is read. Name another file."
            )
    with suppress(OSError):
        place.parent.mkdir(parents=True, exist_ok=True)
    if not os.path.isdir(place.parent) or os.path.isdir(place):  # noqa: PTH112 - never raises
        raise OhMyVetError("usage", f"--out {file} cannot be made as a file. Name another.")


def report(
    reviewed: Reviewed, form: str = "text", file: Path | None = None, *, everything: bool = False
) -> int:
    """With a `file`, the report goes there and the terminal gets the text as usual."""
    result, summary = reviewed.result, reviewed.summary
    error = summary.error if summary else None
    is_aside = form != "text" and (file is None or form == "json")
    terminal = err() if is_aside else out()
    if is_aside:
        review_text.print_verdict(terminal, result)
    else:
        review_text.print_review(terminal, result, everything=everything)
    if error:
        err().say(("Error: ", "bold red"), error.message)
    if summary:
        _print_money(terminal, reviewed)
        _print_next_step(terminal, reviewed, summary)
    if file or form not in ("text", "json"):
        from ohmyvet.cli.review_formats import rendered

        _deliver(rendered(result, error, form, everything), file)
    if form == "json":
        print_json(result.model_dump(), error)
    return _status(reviewed)


def _deliver(text: str, file: Path | None) -> None:
    if file is None:
        try:
            sys.stdout.buffer.write(text.encode())
            sys.stdout.flush()
        except OSError:
            out().on_broken_pipe()
        return
    try:
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise OhMyVetError(
            "unwritable",
            f"{file} cannot be written ({error.strerror}). Name another: the same review is free.",
        ) from error


def _status(reviewed: Reviewed) -> int:
    of_run = exits.of_run(reviewed.summary) if reviewed.summary else exits.DONE
    if reviewed.result.dry_run or of_run not in (exits.DONE, exits.INCOMPLETE):
        return of_run
    verdicts = {"block": exits.AGAINST, "inconclusive": exits.INCOMPLETE, "pass": of_run}
    return verdicts[reviewed.result.verdict]


def _print_money(terminal: Terminal, reviewed: Reviewed) -> None:
    result = reviewed.result
    failures = [critic.failure for critic in result.critics if critic.failure]
    for warning in result.warnings:
        if not any(failure in warning for failure in failures):
            terminal.say((warning, "yellow"))
    if not result.dry_run:
        pretend = " in pretence; no money was spent" if result.mode == "rehearsal" else ""
        terminal.say(f"Spent {_usd(result.spent_usd)}{pretend}.")
    if result.unconfirmed_usd:
        terminal.say(f"Up to {_usd(result.unconfirmed_usd)} more is unconfirmed: it may be billed.")
    if result.halt and result.halt.reason == "credit":
        terminal.say(f"Halted, out of credit. The provider said: {result.halt.message}")
    elif result.halt:
        terminal.say("Halted, as the budget does not cover the next call.")


def _print_next_step(terminal: Terminal, reviewed: Reviewed, summary: Summary) -> None:
    result, run = reviewed.result, summary.run
    budget = f"--budget {cents_above(to_microusd(result.rest_budget_usd))}"
    price = f"about {_usd(result.rest_usd)}, and at worst {_usd(result.rest_worst_usd)}"
    if all(critic.name in BUILTIN_CRITICS for critic in run.plan.critics):
        terminal.say(
            "No model is configured for reviews. Set OPENROUTER_API_KEY, give --profile ollama, or"
            " list critics under [review] in ohmyvet.toml."
        )
    elif result.dry_run:
        terminal.say(f"It will cost {price}: {budget}" if result.rest_usd else "It costs nothing.")
    elif (run.stop or run.state != "done") and reviewed.samples > 1:
        terminal.say(f"The rest will cost {price}. Give the same command again, with {budget}.")
    elif run.state != "done" and not summary.error:
        run_text.print_way_on(terminal, summary)
    elif any(critic.failure for critic in result.critics) and run.mode == "live":
        terminal.say(("To ask the failed seats again, add --retry-failed.", "dim"))
    if result.awaiting:
        item = next(item for item in result.surfaced if item.ruling is None)
        rule = command_line("debate", "rule", item.id, "landed", database=summary.database)
        terminal.say(("To rule on one: ", "dim"), rule)


def _usd(usd: float) -> str:
    return dollars(to_microusd(usd))
