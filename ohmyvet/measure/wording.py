"""A metric's figures as text, alike in the terminal and on the board."""

import math
from collections.abc import Mapping

from ohmyvet.measure.comparison import Difference
from ohmyvet.messages.money import dollars, to_microusd
from ohmyvet.messages.rules import RATES, Metric


def level(metric: Metric, value: float | None) -> str:
    if value is None:
        return "withheld"
    if metric in RATES:
        return f"{value:.1%}"
    if metric == "cost_per_case":
        return dollars(to_microusd(value))
    return f"{value:,.2f}{' s' * (metric == 'latency')}"


def change(metric: Metric, it: Difference) -> tuple[str, ...]:
    """The delta and its interval, rounded outwards so that it never reads as certainty."""
    scale, places = (100, 1) if metric in RATES else (1, 4 if metric == "cost_per_case" else 2)
    lower, upper = (scale * end * 10**places for end in it.interval)
    values = scale * it.delta, math.floor(lower) / 10**places, math.ceil(upper) / 10**places
    return tuple(f"{value:+z.{places}f}" for value in values)


def worth_showing(metrics: Mapping[Metric, Difference]) -> dict[Metric, Difference]:
    """Without the counts of objections, where neither run drew any."""
    raised = metrics.get("objections_raised")
    has_any = raised and (raised.baseline or raised.run)
    return {it: metrics[it] for it in metrics if has_any or not it.startswith("objections")}
