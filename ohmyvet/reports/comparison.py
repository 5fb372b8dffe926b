"""The wording of a comparison. The decision comes last, where a terminal leaves the eye."""

import math
from collections.abc import Iterator, Mapping, Sequence

from ohmyvet.measure.comparing import Comparison, Ruling
from ohmyvet.measure.paired_scores import ChangedCase, Difference
from ohmyvet.measure.statistics import ALPHA, FEWEST_CHANGES
from ohmyvet.messages.rules import ACCURACY, METRICS, OBJECTIONS, RATES, Metric
from ohmyvet.reports.blocks import Block, Bullet, Cell, Command, Heading, Interval, Paragraph, Table
from ohmyvet.reports.rules import ruling_blocks
from ohmyvet.reports.scores import (
    accuracy_note,
    level,
    metric_title,
    mode_note,
    scorer_warnings,
    way_to_finish,
)
from ohmyvet.reports.words import counted

_MOST_CASES_SHOWN = 20
_MET = ("met", "withheld")


def comparison_blocks(found: Comparison, rules: Sequence[str]) -> Iterator[Block]:
    """`rules` are those registered for these two runs."""
    baseline, run = found.baseline, found.run
    yield Heading(f"Run {run.name} against baseline {baseline.name}")
    paired = (
        f"Arm {run.arm} against arm {baseline.arm}, paired on {found.cases:,} of"
        f" {counted(run.cases, 'case')}"
        if found.unit == "case"
        else f"Labelled rows, paired by document, on {counted(found.cases, 'document')}"
    )
    yield Paragraph(f"{paired}{': those done in both so far' * found.partial}.")
    runs = {baseline.name: baseline, run.name: run}.values()
    for each in runs:
        yield from mode_note(each)
    if found.cases:
        yield from _figures(found)
        yield from _changes(found.changed, run.name, found.unit)
    yield from scorer_warnings(found.scorer_failures, found.warnings)
    if found.rule:
        yield from ruling_blocks(found.rule, partial=found.partial)
    if found.partial:
        yield Heading("No decision, as a run is partial", "warn")
        for each in runs:
            yield from way_to_finish(each) if each.partial else ()
    elif found.rule:
        yield from _decision(found)
    else:
        yield Heading("No rule was applied")
        yield Paragraph("For keep or delete:" if rules else "For keep or delete, register one:")
        for words in [("compare", "--rule", it) for it in rules] or [("rule", "add", "FILE")]:
            yield Command(words)
    if found.notice:
        yield Paragraph(found.notice, "quiet")


def conclusion(found: Comparison) -> Paragraph:
    """Say in one sentence what a comparison comes to."""
    run, baseline = found.run.name, found.baseline.name
    if not found.cases:
        return Paragraph(
            "No case is done in both runs, so there is nothing to compare yet.", "warn"
        )
    if found.partial:
        paired = f"{found.cases:,} of {counted(found.run.cases, 'case')}"
        return Paragraph(
            f"There is no decision yet, as only {paired} are done in both runs.", "warn"
        )
    if found.rule is None:
        return Paragraph(f"No rule decides between {run} and {baseline}{_clear_changes(found)}.")
    why, tone = _why(found)
    lead = "There is no decision" if found.decision == "undecided" else f"{found.decision} {run}"
    return Paragraph(f"{_sentence(lead)}: {why}.", tone)


def _why(found: Comparison) -> Paragraph:
    """Give the reason for a rule's decision, as a clause."""
    assert found.rule
    if found.decision == "undecided":
        return Paragraph("a condition could not be measured", "warn")
    if found.decision == "delete":
        return _why_delete(found, found.rule)
    met = (found.metrics[it.metric] for it in found.rule.checked if it.outcome in _MET)
    if any(gain.p_value < ALPHA and gain.better > gain.worse for gain in met):
        return Paragraph("the rule is met, and by more than chance would explain", "good")
    return Paragraph("the rule is met, but by no more than chance could explain", "warn")


def _sentence(clause: str) -> str:
    return clause[0].upper() + clause[1:]


def _clear_changes(found: Comparison) -> str:
    clear = {
        metric: it.better > it.worse
        for metric, it in found.metrics.items()
        if it.p_value < ALPHA and metric not in OBJECTIONS
    }
    sides = (
        f"{word} in {', '.join(metrics)}"
        for word in ("better", "worse")
        if (
            metrics := [
                name for name, is_better in clear.items() if is_better == (word == "better")
            ]
        )
    )
    if not clear:
        return ", and no difference between them is beyond chance"
    return f"; beyond chance, {found.run.name} is {' and '.join(sides)}"


def _figures(found: Comparison) -> Iterator[Block]:
    shown = _worth_showing(found.metrics)
    has_own = any(metric not in METRICS for metric in shown)
    levels = [
        (metric_title(metric, found.accuracy), level(metric, it.baseline), level(metric, it.run))
        for metric, it in shown.items()
    ]
    yield Heading("Scores")
    yield Table(("Metric", "Baseline", "Run"), levels)
    yield from accuracy_note(found.accuracy)
    if found.cost_ratio is None:
        yield Paragraph("There is no cost ratio, as the baseline cost nothing.")
    else:
        yield Paragraph(f"The run costs {found.cost_ratio:,.2f} times as much as the baseline.")
    yield Heading("Differences: the run less the baseline")
    header = ("Metric", "Delta", "95% interval", "Better", "Worse", "p")
    yield Table(header, [_difference_row(metric, it) for metric, it in shown.items()])
    yield Paragraph(
        f"Rates are in points, {'your scorers in their own units, ' * has_own}cost in dollars and"
        f" latency in seconds. Better and worse count {found.unit}s"
        f"{' (for objections, more and fewer)' * ('objections_raised' in shown)}, and p is"
        " their exact two-sided sign test.",
        "quiet",
    )
    yield Paragraph(_smallest_effect(found))
    if found.no_room:
        yield Paragraph(
            "The baseline leaves too little room for any gain to show in"
            f" {', '.join(found.no_room)}: fewer than {FEWEST_CHANGES} {found.unit}s could improve."
            f" Try harder {found.unit}s, or more of them.",
            "warn",
        )


def _difference_row(metric: Metric, it: Difference) -> tuple[str | Cell, ...]:
    delta, low, high = _change(metric, it)
    p_value = "<0.001" if it.p_value < 0.001 else f"{it.p_value:.3f}"
    reach = 1 if metric in RATES else max(map(abs, it.interval)) or 1
    plot = Interval(*(0.5 + value / reach / 2 for value in (it.delta, *it.interval, 0)))
    return (
        metric,
        delta,
        Cell(f"{low}, {high}", interval=plot),
        str(it.better),
        str(it.worse),
        p_value,
    )


def _smallest_effect(found: Comparison) -> str:
    hits = next((found.metrics[name] for name in ACCURACY if name in found.metrics), None)
    cases = counted(hits.cases, "labelled case") if hits else counted(found.cases, found.unit)
    needed = f"p<{ALPHA} takes {FEWEST_CHANGES} {found.unit}s changing one way, and none the other"
    if found.smallest_effect is None:
        return f"No effect could have shown in {cases}: {needed}."
    return (
        f"The smallest effect that {cases} could have shown is"
        f" {100 * found.smallest_effect:.3g} points: {needed}."
    )


def _changes(changed: Sequence[ChangedCase], run: str, unit: str) -> Iterator[Block]:
    moved = [case for case in changed if case.better or case.worse]
    title = "Cases whose accuracy or citations" if unit == "case" else "Documents whose accuracy"
    yield Heading(f"{title} changed: {len(moved):,}")
    for case in moved[:_MOST_CASES_SHOWN]:
        sides = ("better", case.better), ("worse", case.worse)
        words = "; ".join(f"{word} in {', '.join(metrics)}" for word, metrics in sides if metrics)
        lists = [f"baseline: {_listed(case.baseline)}", f"run: {_listed(case.run)}"]
        yield Bullet(
            f"{case.id}: {words}", lists if case.baseline != case.run else (), (run, case.id)
        )
    if len(moved) > _MOST_CASES_SHOWN:
        yield Bullet(f"and {len(moved) - _MOST_CASES_SHOWN:,} more; --json has them all")
    if others := [case.id for case in changed[len(moved) :]]:
        named = ", ".join(others[:_MOST_CASES_SHOWN]) + ", …" * (len(others) > _MOST_CASES_SHOWN)
        yield Paragraph(
            f"In {counted(len(others), unit)}, the list changed and those scores did not: {named}"
        )


def _listed(claims: Sequence[str]) -> str:
    return "; ".join(claims) or "an empty list"


def _decision(found: Comparison) -> Iterator[Block]:
    why, tone = _why(found)
    if found.decision == "undecided":
        yield Heading(f"No decision, as {why}", tone)
    else:
        yield Heading(f"Decision: {found.decision}", tone)
        yield Paragraph(f"{_sentence(why)}.")


def _why_delete(found: Comparison, rule: Ruling) -> Paragraph:
    name = found.run.name
    if rule.probe and rule.probe.outcome == "unmet":
        return Paragraph(f"the critics of {name} lack the recall that this rule requires", "bad")
    why = f"by this rule, {name} has not beaten {found.baseline.name}"
    unmet = (it.metric for it in rule.checked if it.outcome != "met")
    if cramped := [it for it in unmet if it in found.no_room and found.metrics[it].delta >= 0]:
        return Paragraph(
            f"{why}. That says little about {name}, as the baseline left too little room for a gain"
            f" in {', '.join(cramped)}",
            "warn",
        )
    return Paragraph(why, "bad")


def _change(metric: Metric, it: Difference) -> tuple[str, ...]:
    """Return the delta and its interval, rounded outwards so that it never reads as certainty."""
    scale, places = (100, 1) if metric in RATES else (1, 4 if metric == "cost_per_case" else 2)
    places = places if metric in METRICS else 3
    lower, upper = (scale * end * 10**places for end in it.interval)
    values = scale * it.delta, math.floor(lower) / 10**places, math.ceil(upper) / 10**places
    return tuple(f"{value:+z.{places}f}" for value in values)


def _worth_showing(metrics: Mapping[Metric, Difference]) -> dict[Metric, Difference]:
    """Leave out the counts of objections, where neither run drew any."""
    raised = metrics.get("objections_raised")
    has_any = raised and (raised.baseline or raised.run)
    return {it: metrics[it] for it in metrics if has_any or it not in OBJECTIONS}
