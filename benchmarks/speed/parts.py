"""The experiments. Each takes one contestant, and returns its figures."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from signal import SIGKILL

from benchmarks.peers.job import CRITICS, MAX_TOKENS, MODELS, REVISER, WRITER
from benchmarks.speed import measures
from benchmarks.speed.contestants import OHMYVET, Contestant, OhMyVet
from benchmarks.speed.long_document import long_review
from benchmarks.speed.measures import Figures
from benchmarks.speed.track import Heat, Track, Trial

_AT_ONCE: dict[str, float] = {}
_SLOW_SECONDS = 0.5
_PANEL_DELAYS = dict(zip(CRITICS, (0.5, 0.75, 1.0), strict=True))
# Uneven, so that a fault finds some of a panel's replies in hand and others on their way.
_UNEVEN = {WRITER: 0.1, REVISER: 0.1} | dict(zip(CRITICS, (0.05, 0.15, 0.3), strict=True))
_BUILTIN_CHECKS = '"builtin:ranges", "builtin:support", "builtin:record"'
_CASE_MICROUSD = 20_000
"""A little under what the five calls of a case cost."""


@dataclass(frozen=True)
class Sizes:
    repeats: int = 3
    cpu_cases: int = 400
    cpu_in_flight: int = 64
    wall_cases: int = 512
    wall_in_flight: int = 256
    fault_cases: int = 40
    fault_in_flight: int = 16
    crowd: int = 1000
    small_cases: int = 1000
    large_cases: int = 10_000
    document_bytes: int = 1_000_000
    objections: int = 200


QUICK = Sizes(1, 40, 16, 16, 16, 12, 8, 100, 50, 500, 100_000, 20)

Experiment = Callable[[Track, Contestant, Sizes], Figures]


def start(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    trial = _single_case(track, who)
    return {measures.START: trial.sales[0].arrived - trial.started}


def cpu(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    fixed = _single_case(track, who).cpu_seconds
    trial = track.heat(who, sizes.cpu_cases, sizes.cpu_in_flight).complete(_AT_ONCE)
    calls = len(trial.sales)
    return {
        measures.CPU: 1000 * trial.cpu_seconds / calls,
        measures.MARGINAL_CPU: 1000 * (trial.cpu_seconds - fixed) / (calls - len(MODELS)),
    }


def checked(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    """The work of `cpu`, with the built-in checks on the panel, as the shipped arms have them."""
    heat = track.heat(who, sizes.cpu_cases, sizes.cpu_in_flight)
    _edit_settings(heat, "critics = [", f"critics = [{_BUILTIN_CHECKS}, ")
    trial = heat.complete(_AT_ONCE)
    return {measures.CHECKED_CPU: 1000 * trial.cpu_seconds / len(trial.sales)}


def wall(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    heat = track.heat(who, sizes.wall_cases, sizes.wall_in_flight)
    trial = heat.complete(dict.fromkeys(MODELS, _SLOW_SECONDS))
    ideal = len(trial.sales) * _SLOW_SECONDS / sizes.wall_in_flight
    return {
        measures.WALL: trial.seconds / ideal,
        measures.BUSY: trial.busy_seconds / ideal,
        measures.MEMORY: trial.peak_mb,
    }


def panel(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    draft, *_, revision = track.heat(who, 1, len(CRITICS)).complete(_PANEL_DELAYS).sales
    return {measures.PANEL: (revision.arrived - draft.answered) / max(_PANEL_DELAYS.values())}


def limit(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    budget = sizes.fault_cases * _CASE_MICROUSD // 2
    heat = track.heat(who, sizes.fault_cases, sizes.fault_in_flight, budget_microusd=budget)
    trial = heat.run(_UNEVEN)
    billed = sum(sale.cost_microusd for sale in trial.sales)
    trial.require(billed > budget / 2, "It stopped far short of the limit")
    return {
        measures.OVERSHOOT: max(0, billed / budget - 1),
        measures.WHOLE_CASES: sum(bool(it.answered) for it in trial.sales if it.model == REVISER),
        measures.USED: billed / budget,
    }


def usable(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    """A large cap makes each hold far dearer than its call, which can strand the money."""
    budget = sizes.fault_cases * _CASE_MICROUSD // 2
    heat = track.heat(who, sizes.fault_cases, sizes.fault_in_flight, budget_microusd=budget)
    _edit_settings(heat, f"max_tokens = {MAX_TOKENS}", "max_tokens = 8000")
    trial = heat.run(_UNEVEN)
    trial.require(trial.status == 3, "It did not halt on its budget")
    return {measures.USABLE: sum(sale.cost_microusd for sale in trial.sales) / budget}


def credit(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    heat = track.heat(who, sizes.fault_cases, sizes.fault_in_flight, cautious=True)
    first = heat.run(_UNEVEN, credit_calls=heat.calls.total() // 2)
    first.require(len(first.sales) == heat.calls.total() // 2, "It never met the 402")
    return {measures.AGAIN_AFTER_402: _bought_again(heat, first).total()}


def kill(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    heat = track.heat(who, sizes.fault_cases, sizes.fault_in_flight, cautious=True)
    first = heat.run(_UNEVEN, kill_at_call=heat.calls.total() // 2)
    first.require(first.status == -SIGKILL, "It ended before the kill")
    again = _bought_again(heat, first)
    answered = {(sale.case, sale.model) for sale in first.sales if sale.answered}
    return {
        measures.AGAIN_AFTER_KILL: again.total(),
        measures.ANSWERED_AGAIN: len(answered & again.keys()),
    }


def crowd(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    heat = track.heat(who, sizes.crowd, sizes.crowd)
    limited = ["sh", "-c", 'ulimit -n 1024 && exec "$@"', "sh", *heat.command]
    # The drafts are slow enough for all of them to be on their way together.
    trial = heat.complete({WRITER: 3.0}, limited)
    return {measures.CROWD: trial.peak_in_flight / sizes.crowd}


def scale(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    small = track.heat(who, sizes.small_cases, sizes.cpu_in_flight).complete(_AT_ONCE)
    heat = track.heat(who, sizes.large_cases, sizes.cpu_in_flight)
    large = heat.complete(_AT_ONCE)
    small_ms = 1000 * small.seconds / sizes.small_cases
    large_ms = 1000 * large.seconds / sizes.large_cases
    return {
        measures.SMALL_TIME: small_ms,
        measures.LARGE_TIME: large_ms,
        measures.TIME_GROWTH: large_ms / small_ms,
        measures.SMALL_MEMORY: small.peak_mb,
        measures.LARGE_MEMORY: large.peak_mb,
        measures.MEMORY_GROWTH: large.peak_mb / small.peak_mb,
        measures.STATUS: _idle_seconds(heat, "status"),
        measures.IDLE_RESUME: _idle_seconds(heat, "resume"),
    }


def verify(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    figures = {}
    for style, measure in measures.VERIFY.items():
        work = long_review(style, sizes.document_bytes, sizes.objections)
        # A new process has nothing indexed, and has yet to import the parsers.
        with ProcessPoolExecutor(1) as process:
            figures[measure] = process.submit(work.verifying_seconds).result()
    return figures


def review(track: Track, who: Contestant, sizes: Sizes) -> Figures:
    assert isinstance(who, OhMyVet)
    heat = track.heat(who, 0, 1)
    arguments = long_review("Markdown", sizes.document_bytes, sizes.objections).write(heat.folder)
    trial = heat.run(_AT_ONCE, who.launch(*arguments))
    trial.require(trial.status == 1, "It did not block the document")
    return {measures.REVIEW: trial.cpu_seconds}


def _edit_settings(heat: Heat, old: str, new: str) -> None:
    settings = heat.folder / "ohmyvet.toml"
    settings.write_text(settings.read_text().replace(old, new))


def _single_case(track: Track, who: Contestant) -> Trial:
    return track.heat(who, 1, len(CRITICS)).complete(_AT_ONCE)


def _bought_again(heat: Heat, first: Trial) -> Counter[tuple[int, str]]:
    """Give the same command again, with the fault gone."""
    second = heat.run(_UNEVEN)
    made = Counter((sale.case, sale.model) for sale in first.sales + second.sales)
    second.require(second.status == 0 and made >= heat.calls, "It did not finish on resuming")
    return made - heat.calls


def _idle_seconds(heat: Heat, command: str) -> float:
    trial = heat.run(_AT_ONCE, OHMYVET.launch(command))
    trial.require(trial.status == 0 and not trial.sales, f"`{command}` failed, or made calls")
    return trial.seconds


@dataclass(frozen=True)
class Part:
    measure: Experiment
    admits: Callable[[Contestant], bool]
    is_repeated: bool
    """True where a figure swings by a fifth from one run to the next."""


_REPEATED = (start, cpu, checked, wall, verify, review)
PARTS = {
    measure.__name__: Part(measure, admits, is_repeated=measure in _REPEATED)
    for group, admits in (
        ((start, cpu, wall, panel), lambda who: True),
        ((limit, credit, kill), lambda who: who.keeps_work),
        ((crowd, scale, verify), lambda who: who is OHMYVET),
        ((checked, usable, review), lambda who: isinstance(who, OhMyVet)),
    )
    for measure in group
}
