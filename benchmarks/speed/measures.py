"""Every figure that is reported, with its target."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """A bound on OhMyVet's figure or, if `relative`, on its ratio to LangGraph's."""

    bound: float
    relative: bool = False
    at_least: bool = False
    aim: float | None = None

    def verdict(self, figure: float | None, ratio: float | None) -> str:
        value = ratio if self.relative else figure
        if value is None:
            return ""
        if value < self.bound if self.at_least else value > self.bound:
            return "missed"
        if self.aim is None:
            return "met"
        return "met, and the aim" if value <= self.aim else "met, not the aim"


@dataclass(frozen=True)
class Measure:
    title: str
    form: str
    target: Target | None = None


Figures = Mapping[Measure, float]

_MS, _SECONDS, _MB, _TIMES, _COUNT = "{:.2f} ms", "{:.2f} s", "{:.0f} MB", "{:.2f}x", "{:,.0f}"
_LITTLE_CPU = Target(1 / 4, relative=True, aim=1 / 8)
_NEAR_IDEAL = Target(1.4, aim=1.15)
_NONE = Target(0)

START = Measure("Start to first request", _SECONDS, Target(1 / 3, relative=True))
CPU = Measure("CPU a call, with start-up", _MS, _LITTLE_CPU)
MARGINAL_CPU = Measure("CPU a call, marginal", _MS, _LITTLE_CPU)
CHECKED_CPU = Measure("CPU a call, with start-up and the three built-in checks", _MS)
WALL = Measure("Wall time over the ideal, whole command", _TIMES, _NEAR_IDEAL)
BUSY = Measure("Wall time over the ideal, first request to last reply", _TIMES, _NEAR_IDEAL)
MEMORY = Measure("Peak memory in that run", _MB, Target(1, relative=True))
PANEL = Measure("Three critics' time over the slowest's", _TIMES, Target(1.1))

OVERSHOOT = Measure("Billed beyond a cost limit", "{:.1%}", _NONE)
WHOLE_CASES = Measure("Cases finished under that limit", _COUNT)
USED = Measure("Share of that limit that was used", "{:.1%}")
USABLE = Measure(
    "Share of a budget used under a cap of 8,000 tokens", "{:.1%}", Target(0.9, at_least=True)
)
AGAIN_AFTER_402 = Measure("Calls bought again after a 402", _COUNT, _NONE)
AGAIN_AFTER_KILL = Measure("Calls bought again after a kill -9", _COUNT)
ANSWERED_AGAIN = Measure("Of those, answered before the kill", _COUNT)

CROWD = Measure(
    "Share of the calls asked for in flight at once", "{:.1%}", Target(1, at_least=True)
)
SMALL_TIME = Measure("Time a case, smaller run", _MS)
LARGE_TIME = Measure("Time a case, larger run", _MS)
TIME_GROWTH = Measure("Time a case, larger over smaller", _TIMES, Target(1.2))
SMALL_MEMORY = Measure("Peak memory, smaller run", _MB)
LARGE_MEMORY = Measure("Peak memory, larger run", _MB)
MEMORY_GROWTH = Measure("Peak memory, larger over smaller", _TIMES, Target(1.5))
STATUS = Measure("`status` of the larger run", _SECONDS, Target(1))
IDLE_RESUME = Measure("`resume` of it, with nothing to do", _SECONDS, Target(2))
VERIFY = {
    style: Measure(f"CPU to verify objections to a long document: {style}", _SECONDS, Target(1))
    for style in ("plain text", "Markdown", "dense Markdown", "HTML")
}
REVIEW = Measure("CPU of a whole `review` of the Markdown", _SECONDS)
