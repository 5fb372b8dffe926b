"""What a review is asked to do, and the plan that follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ohmyvet.config.loading import Config
from ohmyvet.config.plans import agent_named
from ohmyvet.config.rubrics import RUBRICS, rubric_text, shipped_rubric
from ohmyvet.errors import OhMyVetError
from ohmyvet.gate.structure import Structure
from ohmyvet.messages.plans import Code, Plan
from ohmyvet.messages.review_requests import Delivery
from ohmyvet.messages.runs import Given, Mode, Run
from ohmyvet.messages.verdicts import Gate
from ohmyvet.review.task import ReviewTask
from ohmyvet.runs.identity import (
    as_recorded,
    continuing,
    refreshed,
)
from ohmyvet.runs.texts import Text
from ohmyvet.task import CriticFunction

ARM = "review"
MAX_SAMPLES = 50


@dataclass(frozen=True, kw_only=True)
class Brief:
    """What to review, and how. None means as configured."""

    documents: Sequence[Path | Text]
    among: Sequence[Path] = ()
    """Under `--each`, all the documents that the command names."""
    facts: Sequence[Path | Text] = ()
    rubric: str | Path | None = None
    threshold: float | None = None
    strict: bool | None = None
    revise: bool = False
    samples: int = 1
    skip_checks: Sequence[str] = ()
    accept_unread: bool = False
    delivery: Delivery = field(default_factory=Delivery)
    functions: Mapping[str, CriticFunction] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 10:
            raise OhMyVetError("usage", "--threshold takes a score from 0 to 10.")
        if not 1 <= self.samples <= MAX_SAMPLES:
            raise OhMyVetError("usage", f"--samples takes a number from 1 to {MAX_SAMPLES}.")
        if self.revise and self.samples > 1:
            raise OhMyVetError("usage", "Noise is measured on an unchanged text: drop --revise.")
        if unknown := [name for name in self.skip_checks if name not in Structure.model_fields]:
            raise OhMyVetError(
                "usage",
                f"There is no free check named {unknown[0]}. --skip-check takes"
                f" {', '.join(Structure.model_fields)}.",
            )


def new_plan(brief: Brief, config: Config, given: Given) -> Plan:
    settings = config.settings.review
    rubric = rubric_text(brief.rubric, config, has_facts=bool(brief.facts))
    plan = Plan(
        critics=tuple(agent_named(config.settings, name) for name in settings.critics),
        reviser=agent_named(config.settings, settings.reviser) if settings.reviser else None,
        rounds=settings.rounds,
        gate=Gate(threshold=settings.threshold, strict=settings.strict, veto=settings.veto),
        prompts=ReviewTask().prompts(),
    )
    if given.replay:
        plan = as_recorded(plan if config.chosen else None, given.replay, ARM, given.profile)
        # One folder may hold reviews under both shipped rubrics, but names only the last.
        if not brief.rubric and plan.rubric not in ("", *map(shipped_rubric, RUBRICS)):
            rubric = plan.rubric
    if brief.revise and not plan.reviser:
        raise OhMyVetError(
            "config", f'--revise needs a model: set reviser = "NAME" in [review] of {config.title}.'
        )
    gate = Gate(
        threshold=plan.gate.threshold if brief.threshold is None else brief.threshold,
        strict=plan.gate.strict if brief.strict is None else brief.strict,
        veto=plan.gate.veto,
        accept_unread=brief.accept_unread,
    )
    # A recorded plan already seats the functions that were passed when it was made.
    critics = [it for it in plan.critics if it.name not in brief.functions or type(it) is not Code]
    critics += [Code(name=name) for name in brief.functions]
    return plan.model_copy(update={"critics": tuple(critics), "gate": gate, "rubric": rubric})


def resumed_plan(brief: Brief, config: Config, earlier: Run, mode: Mode) -> Plan:
    """Return the plan that the review began with, and the user's own rubric as it is on disk."""
    asked = earlier.model_copy(update={"mode": mode, "plan": refreshed(earlier, config)})
    plan = continuing(earlier, asked).plan
    if not brief.rubric:
        return plan
    rubric = rubric_text(brief.rubric, config, has_facts=bool(brief.facts))
    return plan.model_copy(update={"rubric": rubric})
