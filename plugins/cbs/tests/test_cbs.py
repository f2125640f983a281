from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy import stats

import cnseg
from cnseg.engine.masking import to_profile
from cnseg.plugin import read_only
from cnseg_cbs.outliers import smooth_outliers, trimmed_sd
from cnseg_cbs.undo import prune
from support import breakpoint_f1, fit_of, read_segments, sample_of, steps


@pytest.mark.parametrize("options", ["", ":p_method=permutation", ":stop=mbic", ":smooth=true"])
@pytest.mark.parametrize("flank", [40, 400, 1500])
def test_finds_an_inner_event_and_a_step(options, flank):
    values = steps([0, 1.2, 0, -1], [flank, 6, flank, 30])
    found = fit_of("cbs" + options, values).breakpoints
    assert {flank, flank + 6, 2 * flank + 6} <= set(found)
    assert len(found) <= 4


@pytest.mark.parametrize("size", [50, 400, 3000])
@pytest.mark.parametrize("law", [stats.norm(), stats.t(8), stats.gamma(3)], ids=["z", "t8", "skew"])
def test_splits_pure_noise_no_more_than_alpha_allows(size, law):
    runs, alpha = 300, 0.05
    fit = fit_of(f"cbs:alpha={alpha}", *law.rvs((runs, size), random_state=size))
    split = len(np.unique(fit.profile.probes.chromosome_of(fit.breakpoints)))
    assert 0 < split <= stats.binom.ppf(0.995, runs, alpha)


@pytest.mark.parametrize("size", [60, 600, 6000])
def test_a_lone_outlier_is_no_segment(size):
    values = steps([0], [size])
    values[size // 2] = 40
    assert not len(fit_of("cbs", values).breakpoints)


@pytest.mark.parametrize("options", ["", ":stop=mbic", ":smooth=true,undo=sd", ":undo=prune"])
def test_tiny_constant_and_noiseless_chromosomes(options):
    tiny = [np.arange(size) for size in (1, 2, 3)]
    fit = fit_of("cbs" + options, *tiny, np.full(500, 0.1), np.repeat([0.1, 0.7], 50))
    assert fit.breakpoints.tolist() == [6 + 500 + 50]


def test_weights_discount_bad_probes_on_every_chromosome():
    values, weights = steps([0, 1, 0], [50, 8, 50]), np.repeat([1, 1e-3, 1], [50, 8, 50])
    both = np.concatenate([np.ones(108), weights])
    assert fit_of("cbs", values, values, weights=both).breakpoints.tolist() == [50, 58]
    assert len(fit_of("cbs:weighted=false", values, values, weights=both).breakpoints) == 4


def test_p_values_follow_the_evidence():
    fit = fit_of("cbs", steps([0, 0.15, 1.15], [60, 60, 60], seed=3))
    first, weak, strong = fit.segments.evidence["p_value"]
    assert np.isnan(first)
    assert 0 <= strong < 1e-50 < weak < 0.01


def test_undo_by_sd_removes_only_the_small_step():
    values = steps([0, 0.15, 1.15], [200, 200, 200])
    assert len(fit_of("cbs", values).breakpoints) == 2
    assert fit_of("cbs:undo=sd", values).breakpoints.tolist() == [400]


@pytest.mark.parametrize("seed", range(8))
def test_pruning_equals_trying_every_subset(seed):
    rng = np.random.default_rng(seed)
    values = steps(rng.normal(0, 0.15, 7), rng.integers(3, 20, 7), seed=seed)
    weights = rng.uniform(0.5, 2, len(values))
    breakpoints = np.sort(rng.choice(np.arange(1, len(values)), 7, replace=False))

    def rss(subset):
        pieces = [slice(*ends) for ends in pairwise([0, *subset, len(values)])]
        return sum(
            weights[s] @ (values[s] - np.average(values[s], weights=weights[s])) ** 2
            for s in pieces
        )

    by_size = (min(combinations(breakpoints, size), key=rss) for size in range(8))
    expected = next(subset for subset in by_size if rss(subset) <= 1.05 * rss(breakpoints))
    assert tuple(prune(read_only(values), read_only(weights), breakpoints, 0.05)) == expected


def test_smoothing_equals_the_plain_rule():
    rng = np.random.default_rng(1)
    chromosomes = [rng.standard_t(1.5, size) for size in (300, 1, 5, 200)]
    sd, expected = trimmed_sd(np.concatenate(chromosomes)), []
    for values in chromosomes:
        for i, value in enumerate(values):
            window = values[max(i - 10, 0) : i + 11]
            others = np.delete(window, min(i, 10))
            side = len(others) and int(value > others.max() + 4 * sd) - int(
                value < others.min() - 4 * sd
            )
            expected.append(np.median(window) + 2 * sd * side if side else value)
    profile = to_profile(sample_of(*chromosomes))
    assert (expected != profile.values).sum() > 3
    np.testing.assert_allclose(smooth_outliers(profile), expected)


def test_trimmed_sd_estimates_a_gaussian_sd():
    assert trimmed_sd(steps([0, 5], [20_000] * 2, noise=0.3)) == pytest.approx(0.3, rel=0.02)


@pytest.mark.parametrize("data", ["chin", "coriell", "trio", "simulated/dense"])
def test_agrees_with_dnacopy(shared, data):
    ours = cnseg.segment(cnseg.read(shared / f"data/{data}.tsv.gz"), "cbs", merge="none")
    theirs = read_segments(shared / f"reference/{data.split('/')[-1]}.cbs.tsv.gz")
    assert breakpoint_f1(ours.segments, theirs) >= 0.97
