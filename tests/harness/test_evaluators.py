"""The evaluators and the statistics, against slow and obvious implementations."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy import stats

from cnseg.engine.masking import to_profile
from cnseg.harness.evaluators import cnseg_evaluators
from cnseg.harness.statistics import holm, means, medians, paired_differences, paired_p_values
from cnseg.model.segments import Baseline, Fit, Segments
from cnseg.plugin.evaluation import Replicate, Trial
from support import matches, sample_of


def scores_of(fitted, truth, sizes):
    """Every metric of one fit, given with its truth as a value for each probe."""
    sample = sample_of(*np.split(truth, np.cumsum(sizes)[:-1]))
    bounds = np.union1d(np.flatnonzero(np.diff(fitted)) + 1, sample.probes.offsets)
    levels = fitted[bounds[:-1]]
    calls = (np.sign(levels) * (np.abs(levels) > 0.2)).astype(np.int8)
    baseline = Baseline(0.0, 0 * levels, 0 * levels)
    fit = Fit("s", to_profile(sample), Segments(bounds, levels, levels), baseline, calls)
    trial = Trial(Replicate([sample], [truth]), [fit], 0.0, None, 0)
    return {k: v for kind in cnseg_evaluators() for k, v in kind().evaluate(trial).items()}


def random_case(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 45, rng.integers(2, 5))

    def runs(levels):
        return rng.choice(levels, 200).repeat(rng.integers(1, 16, 200))[: sizes.sum()]

    return runs([-0.5, -0.1, 0.0, 0.1, 0.3, 0.5]), runs([-0.5, 0.0, 0.0, 0.4]), sizes


def by_chromosome(fitted, truth, sizes):
    for a, b in pairwise(np.cumsum([0, *sizes])):
        found, true = (np.flatnonzero(np.diff(x[a:b])) + 1 for x in (fitted, truth))
        yield found, true, truth[a:b]


@pytest.mark.parametrize("seed", range(40))
def test_breakpoints_and_power(seed):
    case = random_case(seed)
    scores, parts = scores_of(*case), list(by_chromosome(*case))
    found, true = (sum(len(part[i]) for part in parts) for i in (0, 1))
    for w in range(3):
        hits = sum(matches(f, t, w) for f, t, _ in parts)
        assert (scores[f"missed_w{w}"], scores[f"false_w{w}"]) == (true - hits, found - hits)
        assert scores[f"fdr_w{w}"] == pytest.approx((found - hits) / max(found, 1))
        assert scores[f"sensitivity_w{w}"] == pytest.approx(hits / (true or np.nan), nan_ok=True)
    assert scores["errors"] == found + true - 2 * hits
    strays = sum(not any(abs(t - b) <= 8) for f, t, _ in parts for b in f)
    assert scores["false_breakpoints"] == strays

    detected = []
    for f, t, truth in parts:
        for start, end in pairwise([0, *t, len(truth)]):
            starts = f[abs(f - start) <= 8] if start else [0]
            ends = f[abs(f - end) <= 8] if end < len(truth) else [end]
            detected += [any(a < b for a in starts for b in ends)] * bool(truth[start])
    assert scores["power"] == pytest.approx(np.mean(detected or np.nan), nan_ok=True)


@pytest.mark.parametrize("seed", range(25))
def test_levels_calls_and_roc(seed):
    fitted, truth, sizes = random_case(seed)
    scores = scores_of(fitted, truth, sizes)
    pairs = combinations(range(len(truth)), 2)
    discordant = [(fitted[i] == fitted[j]) != (truth[i] == truth[j]) for i, j in pairs]
    calls, altered = np.sign(fitted) * (np.abs(fitted) > 0.2), truth != 0
    assert scores["ssq"] == pytest.approx(np.sum((fitted - truth) ** 2))
    assert scores["mad"] == pytest.approx(np.median(np.abs(fitted - truth)))
    assert scores["discordant"] == pytest.approx(np.mean(discordant))
    assert scores["miscalled"] == np.sum(calls != np.sign(truth))
    assert scores["accuracy"] == pytest.approx(np.mean((calls != 0) == altered))
    if altered.all() or not altered.any():
        assert np.isnan(scores["roc_area"])
        return
    heights = np.abs(fitted)
    signs = np.sign(heights[altered][:, None] - heights[~altered])
    assert scores["roc_area"] == pytest.approx((1 + signs.mean()) / 2)
    cuts = [np.inf, *np.unique(heights)[::-1]]
    x, y = ([np.mean(heights[side] >= cut) for cut in cuts] for side in (~altered, altered))
    assert scores["roc@fpr=0.15"] == pytest.approx(np.interp(0.15, x, y))


def test_a_breakpoint_does_not_match_across_a_chromosome_end():
    truth, fitted = np.zeros((2, 40))
    truth[19], fitted[20] = 1, 1
    assert scores_of(fitted, truth, [20, 20])["errors"] == 2


@pytest.mark.parametrize("n", [9, 40, 201])
def test_intervals_agree_with_a_plain_bootstrap(n):
    rng = np.random.default_rng(n)
    values = rng.exponential(size=n)
    padded = np.append(values, [np.nan] * 3)[:, None]
    resamples = rng.choice(values, (20_000, n))
    for summary, statistic in ((medians(padded), np.median), (means(padded, rng), np.mean)):
        low, high = np.quantile(statistic(resamples, axis=1), (0.025, 0.975))
        assert summary.value[0] == pytest.approx(statistic(values))
        assert summary.replicates[0] == n
        assert [summary.low[0], summary.high[0]] == pytest.approx([low, high], abs=(high - low) / 6)


def test_paired_tests_leave_out_undefined_replicates():
    differences = np.random.default_rng(0).integers(-2, 4, 60).astype(float)
    columns = np.column_stack([np.append(differences, np.nan), np.zeros(61), np.full(61, np.nan)])
    expected = stats.wilcoxon(differences, correction=True).pvalue
    assert paired_p_values(columns) == pytest.approx([expected, 1, np.nan], nan_ok=True)


@pytest.mark.parametrize("size", [1, 2, 7, 60])
def test_signed_ranks_are_scipys(size):
    differences = np.random.default_rng(size).choice([-2, -1, 0, 1, 2, 3.5], (size, 30))
    differences = differences[:, differences.any(axis=0)]
    theirs = [stats.wilcoxon(d, correction=True, method="approx").pvalue for d in differences.T]
    assert paired_p_values(differences) == pytest.approx(theirs)


def test_holm_counts_each_test_once():
    differences = np.array([[1.0, 2, 3, 4, 4, 0]])
    adjusted = holm(np.array([0.01, 0.04, 0.03, 0.005, 0.005, 1]), differences)
    assert adjusted == pytest.approx([0.03, 0.06, 0.06, 0.02, 0.02, 1])


@pytest.mark.parametrize("by_mean", [True, False])
def test_a_difference_is_resampled_in_pairs(by_mean):
    first = np.random.default_rng(0).normal(0, 50, (40, 1))
    second = first - 1
    second[3] = np.nan
    assert np.ravel(paired_differences(first, second, by_mean, 0)) == pytest.approx([1, 1, 1, 39])
