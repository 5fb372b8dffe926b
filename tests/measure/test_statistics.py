"""The expected values are from SciPy 1.17 and statsmodels 0.15."""

from math import comb

import pytest

from ohmyvet.measure.paired_scores import smallest_effect
from ohmyvet.measure.statistics import exact_interval, paired_interval, sign_test


def moves(better, worse, cases):
    return [1] * better + [-1] * worse + [0] * (cases - better - worse)


@pytest.mark.parametrize(
    ("successes", "trials", "expected"),
    [
        (7, 12, (0.27666969, 0.84834777)),
        (0, 12, (0, 0.26464847)),
        (12, 12, (0.73535153, 1)),
        (1, 30, (0.00084357, 0.17216946)),
        (8000, 10_000, (0.79202327, 0.80780163)),
    ],
)
def test_the_exact_interval_agrees_with_statsmodels(successes, trials, expected):
    assert exact_interval(successes, trials) == pytest.approx(expected, abs=1e-8)


def test_no_trials_rule_nothing_out():
    assert exact_interval(0, 0) == (0, 1)


@pytest.mark.parametrize(
    ("better", "worse", "expected"),
    [
        (0, 0, 1),
        (5, 0, 0.0625),
        (6, 0, 0.03125),
        (8, 1, 0.0390625),
        (2, 10, 0.03857421875),
        (3, 3, 1),
        (4900, 5100, 0.04658552770494645),
    ],
)
def test_the_sign_test_agrees_with_statsmodels_exact_mcnemar(better, worse, expected):
    assert sign_test(better, worse) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("differences", "swing", "low", "high"),
    [
        (moves(0, 0, 30), 1, -0.0915768571, 0.0915768571),
        (moves(8, 1, 30), 1, 0.0194914058, 0.4180085942),
        (moves(1, 0, 1), 1, -2.5351018198, 3.2017684865),
        (moves(300, 200, 10_000), 1, 0.0056111334, 0.0143848674),
        ([0.03, 0.05, 0.02], 0.06, -0.0388972948, 0.0788972948),
    ],
)
def test_the_paired_interval_is_scipys_on_the_padded_cases_and_half_a_case_wider(
    differences, swing, low, high
):
    half = swing / (len(differences) + 2) / 2
    assert paired_interval(differences, swing) == pytest.approx((low - half, high + half), abs=1e-8)


@pytest.mark.parametrize("cases", [5, 12, 30])
def test_the_paired_interval_covers_the_truth_whatever_it_is(cases):
    splits = [(up, down) for up in range(cases + 1) for down in range(cases + 1 - up)]
    intervals = {split: paired_interval(moves(*split, cases), 1) for split in splits}
    for gain, loss in ((a / 20, b / 20) for a in range(21) for b in range(min(a, 20 - a) + 1)):
        coverage = sum(
            comb(cases, up)
            * comb(cases - up, down)
            * (gain**up * loss**down * abs(1 - gain - loss) ** (cases - up - down))
            for (up, down), (low, high) in intervals.items()
            if low <= gain - loss <= high
        )
        assert coverage >= 0.947, (gain, loss)


def test_the_smallest_effect_is_the_least_that_passes_the_test():
    assert smallest_effect(30) == 6 / 30
    assert sign_test(6, 0) < 0.05 < sign_test(5, 0)
    assert smallest_effect(5) is None
