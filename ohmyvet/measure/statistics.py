"""Tests and intervals that hold at small counts. Everything is two-sided, at 95%."""

import math
from collections.abc import Callable

ALPHA = 0.05


def exact_interval(successes: int, trials: int) -> tuple[float, float]:
    """The Clopper-Pearson interval of a proportion. With no trials it is all of 0 to 1."""
    return _lowest_rate(successes, trials), 1 - _lowest_rate(trials - successes, trials)


def _lowest_rate(successes: int, trials: int) -> float:
    if successes == 0:
        return 0.0
    return _boundary(
        lambda rate: _upper_tail(successes, trials, rate) < ALPHA / 2, 0.0, successes / trials
    )


def _upper_tail(count: int, trials: int, rate: float) -> float:
    """The chance of `count` successes or more, for a count no lower than the mean."""
    term = math.exp(
        math.lgamma(trials + 1)
        - math.lgamma(count + 1)
        - math.lgamma(trials - count + 1)
        + count * math.log(rate)
        + (trials - count) * math.log1p(-rate)
    )
    total = 0.0
    # Past the mean the terms only shrink, so about the square root of `trials` of them count.
    while total + term > total:
        total += term
        term *= (trials - count) / (count + 1) * rate / (1 - rate)
        count += 1
    return total


def _boundary(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """Where `holds` stops being true on the way from `inside` to `outside`."""
    for _ in range(36):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return (inside + outside) / 2
