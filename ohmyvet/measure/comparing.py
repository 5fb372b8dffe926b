"""Whether a run earns its cost against a baseline, from the database alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ohmyvet.errors import OhMyVetError
from ohmyvet.measure.own_scorers import ScorerFailure
from ohmyvet.measure.paired_scores import (
    ChangedCase,
    Difference,
    Paired,
    changed_cases,
    difference,
    leaves_no_room,
    pair_metrics,
    smallest_effect,
)
from ohmyvet.measure.required_probe import check_probe
from ohmyvet.measure.rule_versions import RuleVersion, described, newest_rules, versions_of
from ohmyvet.measure.rules import Checked, Decision, check, decide
from ohmyvet.measure.scorers import Accuracy, accepted_names, accuracy_of
from ohmyvet.measure.scoring import (
    ScoredRun,
    Standing,
    graded_run,
    read_labelled_scores,
    read_scores,
)
from ohmyvet.messages.cases import Label
from ohmyvet.messages.money import to_microusd, to_usd
from ohmyvet.messages.rules import ACCURACY, Metric, ProbeCondition, Registered, Rule
from ohmyvet.runs.results import Public
from ohmyvet.store.cases import case_digests, case_row
from ohmyvet.store.database import Database
from ohmyvet.store.rules import compared_runs
from ohmyvet.store.runs import get_run, run_names
from ohmyvet.task import TaskTable

_CASES_NAMED = 3
_UPDATE = "If they read the same files, `ohmyvet resume` the older run to bring it up to date"


class OlderVersion(RuleVersion):
    decision: Decision | None
    """What it would have said. None if it is about other runs."""


class Ruling(RuleVersion):
    """The newest version of a rule, applied."""

    checked: tuple[Checked, ...]
    probe: Checked | None
    run_cases_bought_before: int
    """The run's cases whose every reply is older than the rule: a replay's, or another run's."""
    older: tuple[OlderVersion, ...]


class Comparison(Public):
    decision: Decision | None
    """None without a rule."""
    baseline: Standing
    run: Standing
    partial: bool
    cases: int
    """Those done in both runs, which are all that the figures count."""
    unit: Literal["case", "document"]
    """What is counted as a case. In labelled runs, it is all the rows about one document."""
    rest_usd: float
    accuracy: Accuracy
    metrics: dict[Metric, Difference]
    cost_ratio: float | None
    """None where the baseline cost nothing."""
    smallest_effect: float | None
    """In a hit rate. None where the cases are too few to show any."""
    no_room: tuple[Metric, ...]
    """The rates at which the baseline is too good for any gain to pass the test."""
    changed: tuple[ChangedCase, ...]
    rule: Ruling | None
    scorer_failures: tuple[ScorerFailure, ...] = ()
    """No rule is decided by a scorer that failed."""
    warnings: tuple[str, ...] = ()
    notice: str

    def rows(self) -> list[dict[str, object]]:
        """Return a flat row for each metric, for a data frame."""
        return [
            {"metric": metric, **it.model_dump(exclude={"interval"})}
            | {"low": it.interval[0], "high": it.interval[1]}
            for metric, it in self.metrics.items()
        ]


class Pairing(NamedTuple):
    baseline: str
    run: str
    rule: str | None


def compare_runs(
    database: Database,
    baseline: str,
    run: str,
    tasks: TaskTable,
    *,
    rule: str | None = None,
    draft: bool = False,
    config: Path | None = None,
) -> Comparison:
    """It only reads. With `draft`, accuracy against unreviewed labels is shown."""
    is_labelled = all(get_run(database, it).kind == "labelled" for it in (baseline, run))
    runs = [(get_run if is_labelled else graded_run)(database, it) for it in (baseline, run)]
    versions = _versions_about(database, rule, baseline, run) if rule is not None else []
    sources = [tasks.base_of(it).parts.sources for it in runs]
    _require_same_cases(database, baseline, run, sources)
    old, new = (
        read_labelled_scores(database, it, tasks)
        if is_labelled
        else read_scores(database, it, tasks, config)
        for it in runs
    )
    _require_same_labels(old, new, "label" if is_labelled or any(sources) else "case.toml")
    pairs = {it: (old.done[it], new.done[it]) for it in old.done if it in new.done}
    metrics = pair_metrics(pairs, old.metrics)
    failures = tuple(dict.fromkeys((*old.scorer_failures, *new.scorer_failures)))
    sound = {name: it for name, it in metrics.items() if all(name != f.scorer for f in failures)}
    accuracy = accuracy_of(old.labels.values(), old.task, draft=draft)
    withhold = accuracy == "withheld"
    partial = old.standing.partial or new.standing.partial
    rests = {it.name: to_microusd(it.rest_usd) for it in (old.standing, new.standing)}
    cost = metrics.get("cost_per_case")
    hits = next((metrics[name] for name in ACCURACY if name in metrics), None)
    required = {it.rule.probe for it in versions if it.rule.probe}
    probes = {it: check_probe(database, it, runs[1], tasks) for it in required}
    evidence = _Evidence(sound, probes, partial)
    ruled = [it.metric for it in versions[-1].rule.conditions] if versions else []
    judged_by = {*ACCURACY, "balanced_accuracy", *ruled}
    return Comparison(
        decision=evidence.decision(versions[-1].rule) if versions else None,
        baseline=old.standing,
        run=new.standing,
        partial=partial,
        cases=len(pairs),
        unit="document" if is_labelled else "case",
        rest_usd=to_usd(sum(rests.values())),
        accuracy=accuracy,
        metrics={name: difference(paired, withhold=withhold) for name, paired in metrics.items()},
        cost_ratio=float(cost.run / cost.baseline) if cost and cost.baseline else None,
        smallest_effect=smallest_effect(len(hits.scores if hits else pairs)),
        no_room=tuple(
            it
            for it in metrics
            if it in judged_by and leaves_no_room(metrics[it], withhold=withhold)
        ),
        changed=changed_cases(pairs),
        rule=_ruling(versions, evidence, new, withhold=withhold) if versions else None,
        scorer_failures=failures,
        warnings=tuple(dict.fromkeys((*old.warnings, *new.warnings, *_unshared(old, new)))),
        notice=old.task.notice or new.task.notice,
    )


def pairings(database: Database) -> list[Pairing]:
    """What is worth showing: each rule whose runs exist, then other runs that were compared."""
    graded = {*run_names(database, "cases"), *run_names(database, "labelled")}
    ruled = [Pairing(it.baseline, it.run, it.name) for it in reversed(newest_rules(database))]
    covered = {(pairing.baseline, pairing.run) for pairing in ruled}
    others = [Pairing(*runs, None) for runs in compared_runs(database) if runs not in covered]
    return [pairing for pairing in ruled + others if {pairing.baseline, pairing.run} <= graded]


def _unshared(old: ScoredRun, new: ScoredRun) -> list[str]:
    return [
        f"{metric} is not compared, as it is no scorer of task {other.task.name}."
        for one, other in ((old, new), (new, old))
        for metric in one.metrics
        if metric not in other.metrics
    ]


def _versions_about(database: Database, name: str, baseline: str, run: str) -> list[Registered]:
    versions = versions_of(database, name)
    rule = versions[-1].rule
    if (rule.baseline, rule.run) != (baseline, run):
        raise OhMyVetError(
            "usage",
            f"Rule {name} is about baseline {rule.baseline} and run {rule.run}, not baseline"
            f" {baseline} and run {run}. Compare those, or add a rule for these.",
        )
    return versions


class _Evidence(NamedTuple):
    """What a rule is applied to."""

    metrics: Mapping[Metric, Paired]
    probes: Mapping[ProbeCondition, Checked]
    partial: bool

    def decision(self, rule: Rule) -> Decision:
        # The cases that finish first are no fair sample: they drew the fewest objections.
        if self.partial:
            return "undecided"
        return decide(rule, self.metrics, self.probes[rule.probe].outcome if rule.probe else "met")


def _ruling(
    versions: Sequence[Registered], evidence: _Evidence, run: ScoredRun, *, withhold: bool
) -> Ruling:
    *older, newest = versions

    def would_say(version: Registered) -> Decision | None:
        about = version.rule.baseline, version.rule.run
        same_runs = about == (newest.rule.baseline, newest.rule.run)
        return evidence.decision(version.rule) if same_runs else None

    bought_at = (case.last_call_at for case in run.done.values())
    return Ruling(
        **described(newest).model_dump(),
        checked=check(newest.rule, evidence.metrics, withhold=withhold),
        probe=evidence.probes[newest.rule.probe] if newest.rule.probe else None,
        run_cases_bought_before=sum(at is not None and at < newest.added_at for at in bought_at),
        older=tuple(
            OlderVersion(**described(it).model_dump(), decision=would_say(it)) for it in older
        ),
    )


def _require_same_cases(
    database: Database, baseline: str, run: str, sources: Sequence[tuple[str, ...]]
) -> None:
    """`sources` are the columns that each run's task shows to its models."""
    old, new = case_digests(database, baseline), case_digests(database, run)
    if old.keys() != new.keys():
        sides = (baseline, old.keys() - new.keys()), (run, new.keys() - old.keys())
        extras = "; ".join(f"only {name} has {_some(sorted(ids))}" for name, ids in sides if ids)
        raise OhMyVetError(
            "different_cases",
            f"These runs are over different cases: {extras}. Run both arms on the same cases.",
        )
    # A case that could not be read has no digest. It makes its run partial, not different.
    edited = [it for it in old if old[it] and new[it] and old[it] != new[it]]
    if sources[0] != sources[1]:
        shown = {column for columns in sources for column in columns}
        edited = [it for it in edited if not _is_one_row(database, (baseline, run), it, shown)]
    if edited:
        raise OhMyVetError(
            "different_cases",
            f"These runs are over different cases: the content of {_some(edited)} differs."
            f" {_UPDATE}.",
        )


def _require_same_labels(old: ScoredRun, new: ScoredRun, kept_in: str) -> None:
    before, after = old.labels, new.labels
    if relabelled := [it for it in before if _meaning(before[it]) != _meaning(after.get(it))]:
        raise OhMyVetError(
            "different_labels",
            f"These runs have different labels: the {kept_in} of {_some(relabelled)} differs."
            f" {_UPDATE}, which costs nothing for the cases that are done.",
        )


def _is_one_row(database: Database, runs: Sequence[str], case_id: str, columns: set[str]) -> bool:
    """Say whether two tasks that show different columns were given the same row."""
    old, new = (case_row(database, run, case_id) for run in runs)
    return bool(old and new and all(old.get(name) == new.get(name) for name in columns))


def _meaning(label: Label | None) -> tuple[set[str], bool]:
    names = set(accepted_names(label))
    return names, bool(label and names and label.reviewed)


def _some(case_ids: Sequence[str]) -> str:
    more = len(case_ids) - _CASES_NAMED
    return ", ".join(case_ids[:_CASES_NAMED]) + (f" and {more:,} more" if more > 0 else "")
