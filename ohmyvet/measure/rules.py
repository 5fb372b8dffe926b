"""What a rule makes of two runs' figures."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Literal

from ohmyvet.measure.paired_scores import Paired
from ohmyvet.messages.base import Message
from ohmyvet.messages.rules import ACCURACY, LOWER_IS_BETTER, METRICS, Condition, Metric, Rule

Decision = Literal["keep", "delete", "undecided"]
Outcome = Literal["met", "no_gain", "unmet", "unmeasured", "withheld"]
"""`no_gain`: it holds, but it holds for the baseline too, and the run is no better."""


class Checked(Message):
    """One condition, applied."""

    metric: Metric
    condition: str
    outcome: Outcome
    explanation: str


def check(rule: Rule, metrics: Mapping[Metric, Paired], *, withhold: bool) -> tuple[Checked, ...]:
    """Whether accuracy reaches a level is itself a statement of accuracy, so it is withheld too."""
    checked = []
    for condition in rule.conditions:
        outcome = _outcome(condition, metrics.get(condition.metric))
        is_absolute = condition.metric in ACCURACY and condition.at_least is not None
        if withhold and is_absolute and outcome != "unmeasured":
            outcome = "withheld"
        checked.append(
            Checked(
                metric=condition.metric,
                condition=str(condition),
                outcome=outcome,
                explanation=_explanation(rule, condition, outcome),
            )
        )
    return tuple(checked)


def decide(rule: Rule, metrics: Mapping[Metric, Paired], probe: Outcome = "met") -> Decision:
    """Decide by the rule's conditions, and by the outcome of the probe that it requires."""
    decision = _by_conditions(rule, metrics)
    if probe == "unmet" or decision == "delete":
        return "delete"
    return decision if probe == "met" else "undecided"


def _by_conditions(rule: Rule, metrics: Mapping[Metric, Paired]) -> Decision:
    """To be kept, a run has to beat the baseline at something: guards alone keep nothing."""
    outcomes = {_outcome(condition, metrics.get(condition.metric)) for condition in rule.conditions}
    if rule.keep_if_all and "unmet" in outcomes:
        return "delete"
    if rule.keep_if_any and "met" in outcomes:
        return "keep"
    if "unmeasured" in outcomes:
        return "undecided"
    return "keep" if "met" in outcomes else "delete"


def _outcome(condition: Condition, paired: Paired | None) -> Outcome:
    if paired is None:
        return "unmeasured"
    sign = -1 if condition.metric in LOWER_IS_BETTER else 1
    gain = sign * (paired.run - paired.baseline)
    bound, amount = condition.bound
    # As typed: the float nearest to 0.1 is not three in thirty.
    threshold = Fraction(str(amount))
    holds = gain > threshold if bound == "gain_above" else sign * (paired.run - threshold) >= 0
    if not holds:
        return "unmet"
    # What holds for the run with no gain holds for the baseline as well.
    return "met" if gain > 0 else "no_gain"


def _explanation(rule: Rule, condition: Condition, outcome: Outcome) -> str:
    match outcome:
        case "met":
            return "met, and better than the baseline"
        case "withheld":
            return "counted in the decision, but withheld with the accuracy; --draft shows it"
        case "unmet":
            return "not met"
        case "no_gain" if rule.keep_if_all:
            return "holds as a guard; no better than the baseline"
        case "no_gain":
            return "no reason to keep, as the baseline meets it and the run is no better"
        case "unmeasured" if condition.metric in ACCURACY:
            return "not measured, as no case compared has a label, or the task has no such metric"
        case "unmeasured" if condition.metric not in METRICS:
            return "not measured, as that scorer failed, is missing, or scored no case in both runs"
        case "unmeasured":
            return "not measured, as there is nothing to count"
