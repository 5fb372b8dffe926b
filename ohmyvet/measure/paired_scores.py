"""Two runs' scores, paired case by case."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from ohmyvet.measure.scorers import Score, ScoredCase, pooled
from ohmyvet.measure.statistics import FEWEST_CHANGES, paired_interval, sign_test
from ohmyvet.messages.base import Message
from ohmyvet.messages.rules import ACCURACY, LOWER_IS_BETTER, METRICS, RATES, Metric

Pairs = Mapping[str, tuple[ScoredCase, ScoredCase]]
"""By case: the baseline's, then the run's."""


class Paired(NamedTuple):
    """One metric, on the cases that have it in both runs."""

    metric: Metric
    scores: Sequence[tuple[Score, Score]]
    baseline: Fraction
    run: Fraction


class Difference(Message):
    """`delta` is the run less the baseline. `better` and `worse` count cases."""

    baseline: float | None
    """None, like `run`, where it is withheld."""
    run: float | None
    delta: float
    better: int
    worse: int
    cases: int
    p_value: float
    interval: tuple[float, float]


class ChangedCase(Message):
    """A case whose list differs between the runs, in its claims or in how they score."""

    id: str
    better: tuple[Metric, ...]
    worse: tuple[Metric, ...]
    baseline: tuple[str, ...]
    run: tuple[str, ...]


def pair_metrics(pairs: Pairs, names: Iterable[Metric] = METRICS) -> dict[Metric, Paired]:
    """A metric that either run has nothing to count for is left out."""
    metrics = {}
    for metric in names:
        scores = [
            (old.scores[metric], new.scores[metric])
            for old, new in pairs.values()
            if metric in old.scores and metric in new.scores
        ]
        baseline, run = pooled([old for old, _ in scores]), pooled([new for _, new in scores])
        if baseline is not None and run is not None:
            metrics[metric] = Paired(metric, scores, baseline, run)
    return metrics


def difference(paired: Paired, *, withhold: bool) -> Difference:
    moves = [_move(paired.metric, *scores) for scores in paired.scores]
    better, worse = moves.count(1), moves.count(-1)
    hidden = withhold and paired.metric in ACCURACY
    return Difference(
        baseline=None if hidden else float(paired.baseline),
        run=None if hidden else float(paired.run),
        delta=float(paired.run - paired.baseline),
        better=better,
        worse=worse,
        cases=len(moves),
        p_value=sign_test(better, worse),
        interval=_interval(paired),
    )


def changed_cases(pairs: Pairs) -> tuple[ChangedCase, ...]:
    """Those whose scores moved come first."""
    changed = []
    for case_id, (old, new) in pairs.items():
        moves = {
            metric: _move(metric, score, new.scores[metric])
            for metric, score in old.scores.items()
            if metric in new.scores and (metric in RATES or metric not in METRICS)
        }
        if any(moves.values()) or old.claims != new.claims:
            case = ChangedCase(
                id=case_id,
                better=tuple(metric for metric, move in moves.items() if move > 0),
                worse=tuple(metric for metric, move in moves.items() if move < 0),
                baseline=old.claims,
                run=new.claims,
            )
            changed.append(case)
    return tuple(sorted(changed, key=lambda case: not (case.better or case.worse)))


def smallest_effect(cases: int) -> float | None:
    """The least change in a hit rate that the test could call real. None: no change could be."""
    return FEWEST_CHANGES / cases if cases >= FEWEST_CHANGES else None


def leaves_no_room(paired: Paired, *, withhold: bool) -> bool:
    """Tell whether the baseline is so good at a rate that a perfect run would prove nothing."""
    if withhold and len(paired.scores) < FEWEST_CHANGES:
        # So few cases can show nothing anyway, and the answer would all but give the accuracy.
        return False
    improvable = sum(old.amount < old.out_of for old, _ in paired.scores)
    return _is_rate(paired) and improvable < FEWEST_CHANGES and 2 * improvable <= len(paired.scores)


def _is_rate(paired: Paired) -> bool:
    is_yes_or_no = all(type(it.amount) is bool for pair in paired.scores for it in pair)
    return paired.metric in RATES or is_yes_or_no


def _move(metric: Metric, old: Score, new: Score) -> int:
    """1 for better and -1 for worse. An empty list has no citation rate, so it is neither."""
    rise = new.amount * old.out_of - old.amount * new.out_of
    sign = (rise > 0) - (rise < 0)
    return -sign if metric in LOWER_IS_BETTER else sign


def _interval(paired: Paired) -> tuple[float, float]:
    old = _shares([old for old, _ in paired.scores], paired.baseline)
    new = _shares([new for _, new in paired.scores], paired.run)
    differences = [after - before for before, after in zip(old, new, strict=True)]
    if _is_rate(paired):
        low, high = paired_interval(differences, swing=1)
        return max(low, -1), min(high, 1)
    # With no upper limit to go by, an unseen case may differ as much as the largest seen.
    seen = max(*old, *new, 0) - min(*old, *new, 0)
    least_unit = 1 / paired.scores[0][0].out_of if paired.metric in METRICS or not seen else 0
    return paired_interval(differences, swing=max(seen, least_unit))


def _shares(scores: Sequence[Score], figure: Fraction) -> list[float]:
    """One number a case, with the pooled figure as their mean: the delta method for a ratio.

    The case is the unit, as one list's citations stand or fall together. Where every case has the
    same denominator, these are just the cases' own values.
    """
    rate, size = float(figure), sum(score.out_of for score in scores) / len(scores)
    return [score.amount / size + rate * (1 - score.out_of / size) for score in scores]
