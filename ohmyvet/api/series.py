"""Several runs, one after another, under one command's budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ohmyvet.actors.forecast import Estimate
from ohmyvet.actors.interrupts import INTERRUPTED
from ohmyvet.api.execution import Execution
from ohmyvet.api.options import Options, Voice
from ohmyvet.api.summary import Summary
from ohmyvet.errors import OhMyVetError
from ohmyvet.messages.money import cents_above, dollars, to_microusd, to_usd


@dataclass(frozen=True)
class Series:
    summaries: tuple[Summary, ...]
    """Of the runs that were begun. Only the last can have stopped."""
    unbegun: Estimate = Estimate()  # noqa: RUF009 - a tuple

    @property
    def spent_microusd(self) -> int:
        return sum(summary.spent_microusd for summary in self.summaries)

    @property
    def rest(self) -> Estimate:
        return _total([self.unbegun, *(summary.rest for summary in self.summaries)])


def execute_all(
    executions: Sequence[Execution], options: Options, voice: Voice, before: Callable[[int], None]
) -> Series:
    """`before` is told each run's index just before it starts, except in a dry run."""
    if options.dry_run:
        return Series(tuple(execution.execute() for execution in executions))
    budget = _budget(executions, options, voice)
    summaries: list[Summary] = []
    for index, execution in enumerate(executions):
        before(index)
        share = replace(execution.options, budget=None if budget is None else to_usd(budget))
        summary = with_interrupt(replace(execution, options=share, voice=voice).execute())
        summaries.append(summary)
        if summary.run.stop:
            return Series(tuple(summaries), _price(executions[index + 1 :]))
        if budget is not None and (live := summary.live):
            budget = live.left_microusd
    return Series(tuple(summaries))


def with_interrupt(summary: Summary) -> Summary:
    """A run whose last calls were in flight at Ctrl-C ends done, but its caller must not go on."""
    warnings = summary.live.warnings if summary.live else ()
    if not any(warning.startswith("Stopping: ") for warning in warnings):
        return summary
    return replace(summary, run=summary.run.model_copy(update={"stop": INTERRUPTED}))


def _budget(executions: Sequence[Execution], options: Options, voice: Voice) -> int | None:
    """The user is asked once for them all. None leaves it to each run."""
    if options.budget is not None:
        return to_microusd(options.budget)
    if len(executions) == 1 or executions[0].run.mode != "live":
        return None
    rest = _price(executions)
    if not rest.worst_microusd:
        return 0
    if voice.confirm and voice.confirm(rest):
        return to_microusd(float(cents_above(rest.ample_microusd)))
    raise OhMyVetError(
        "budget_needed",
        f"Nothing was sent. These {len(executions)} draws would cost about"
        f" {dollars(rest.likely_microusd)}, and at worst {dollars(rest.worst_microusd)}."
        f" Add --budget {cents_above(rest.ample_microusd)}, or less to do a part.",
    )


def _price(executions: Sequence[Execution]) -> Estimate:
    dry = (replace(it, options=replace(it.options, dry_run=True)) for it in executions)
    return _total([execution.execute().rest for execution in dry])


def _total(estimates: Sequence[Estimate]) -> Estimate:
    return Estimate(*map(sum, zip(*estimates, strict=True)))
