"""How well each condition in the table fits a record."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from ohmyvet.labs.chart import Chart
from ohmyvet.labs.conditions import Condition, Expected, Feature, conditions
from ohmyvet.labs.findings import Finding
from ohmyvet.messages.labs import Species

MIN_SCORE = 3
MIN_RIVAL_SCORE = 4
RIVAL_SHARE = 0.45
RARE_RIVAL_SHARE = 0.8
SLIGHT = 0.15

_FREQUENCY_POINTS = {"common": 1.0, "occurs": 0.0, "rare": -3.0}
_DECISIVE_POINTS = 4
_CLUE_POINTS = 3
_AGAINST_POINTS = 2
_SIGN_POINTS = 0.75
_MISSING_POINTS = 0.25
# Or a condition would outrank another merely for demanding more.
_FURTHER_NEED_DISCOUNT = 1

Evidence = Finding | str


@dataclass(frozen=True)
class Fit:
    condition: Condition
    score: float
    rare: bool
    core: tuple[Finding, ...]
    """The results that meet its needs."""
    findings: tuple[Finding, ...]
    """Every result for it, the core first."""
    signs: tuple[str, ...]
    against: tuple[Evidence, ...]


def fits(chart: Chart) -> list[Fit]:
    """Every condition that is more than a guess, best first."""
    found = (_fit(chart, condition) for condition in conditions())
    return sorted((fit for fit in found if fit and fit.score >= MIN_SCORE), key=lambda f: -f.score)


def shortlist(ranked: Sequence[Fit], limit: int) -> list[Fit]:
    """Conditions that explain what none above them does; then, if there is room, their rivals."""
    needed: list[Fit] = []
    explained: set[str] = set()
    for fit in ranked:
        weighty = {finding.family for finding in fit.core if finding.extent >= SLIGHT}
        if weighty - explained or (not needed and fit.score >= MIN_RIVAL_SCORE):
            needed.append(fit)
            explained |= {finding.family for finding in fit.core}
            explained |= {finding.family for finding in fit.findings if not finding.marked}
    rivals = [fit for fit in ranked if any(_rivals(fit, other) for other in needed)]
    chosen = list(dict.fromkeys(fit.condition.name for fit in (*needed, *rivals)))[:limit]
    return [fit for fit in ranked if fit.condition.name in chosen]


def _rivals(fit: Fit, other: Fit) -> bool:
    shared = {each.family for each in fit.core} & {each.family for each in other.core}
    share = RARE_RIVAL_SHARE if fit.rare else RIVAL_SHARE
    return bool(shared) and fit.score >= max(MIN_RIVAL_SCORE, share * other.score)


def _fit(chart: Chart, condition: Condition) -> Fit | None:
    species = chart.record.species
    if condition.spares(chart.record):
        return None
    needs = [_present(chart, need) for need in condition.needs]
    core = _results(evidence for need in needs for evidence in need)
    if not all(needs) or not any(map(_notable, core)) or chart.excluding(condition):
        return None
    decisive, clues, supporting, against = (
        _present(chart, features)
        for features in (
            condition.decisive,
            condition.clues,
            condition.supporting,
            condition.against,
        )
    )
    leads = {_topic(lead): lead for need in needs for lead in [max(need, key=_need_points)]}
    further = {
        _topic(each): each
        for each in (*supporting, *(each for need in needs for each in need))
        if _topic(each) not in leads
    }
    score = (
        _frequency_points(chart, condition)
        + sum(map(_need_points, leads.values()))
        - _FURTHER_NEED_DISCOUNT * (len(leads) - 1)
        + sum(map(_further_points, further.values()))
        + _DECISIVE_POINTS * bool(decisive)
        + _CLUE_POINTS * bool(clues)
        - _AGAINST_POINTS * len(set(map(_topic, against)))
        - _MISSING_POINTS * _missing(chart, condition)
    )
    evidence = [*(each for need in needs for each in need), *decisive, *clues, *supporting]
    signs = tuple(dict.fromkeys(each for each in evidence if isinstance(each, str)))
    rare = species is not None and condition.species[species] == "rare"
    return Fit(condition, score, rare, core, _results(evidence), signs, tuple(against))


def _present(chart: Chart, features: Iterable[Feature]) -> list[Evidence]:
    present: list[Evidence] = []
    for feature in features:
        if isinstance(feature, Expected):
            present += chart.meeting(feature)
        elif feature in chart.signs:
            present.append(feature)
    return present


def _results(evidence: Iterable[Evidence]) -> tuple[Finding, ...]:
    return tuple(dict.fromkeys(each for each in evidence if isinstance(each, Finding)))


def _notable(finding: Finding) -> bool:
    """A positive test needs no printed range to count, and neither does urine like water."""
    if finding.analyte == "urine_specific_gravity":
        return isinstance(finding.result.value, float) and finding.result.value < 1.008
    return finding.direction in ("low", "high")


def _topic(evidence: Evidence) -> str:
    return evidence if isinstance(evidence, str) else evidence.family


def _need_points(evidence: Evidence) -> float:
    if isinstance(evidence, str) or evidence.direction == "normal":
        return 2
    if evidence.result.status == "unknown":
        return 3
    return 4 if evidence.marked else 3 if evidence.extent >= SLIGHT else 2


def _further_points(evidence: Evidence) -> float:
    if isinstance(evidence, str):
        return _SIGN_POINTS
    return 0.5 if evidence.direction == "normal" else 1.5 if evidence.marked else 1


def _frequency_points(chart: Chart, condition: Condition) -> float:
    """With the species unknown, a condition of one species counts as rare in the other."""
    candidates = [chart.record.species] if chart.record.species else get_args(Species)
    frequencies = [condition.species.get(species, "rare") for species in candidates]
    return sum(_FREQUENCY_POINTS[frequency] for frequency in frequencies) / len(frequencies)


def _missing(chart: Chart, condition: Condition) -> int:
    """How many families that the condition often disturbs were measured and are undisturbed."""
    results = [
        finding
        for expected in condition.expected
        if expected.direction != "normal"
        for finding in chart.of(expected.analytes)
    ]
    undisturbed = {each.family for each in results if each.direction == "normal"}
    return len(undisturbed - {each.family for each in results if each.direction != "normal"})
