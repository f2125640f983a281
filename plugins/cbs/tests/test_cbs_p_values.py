"""Each fast test, against shuffling the obvious way: it must flip at the same p-value."""

import numpy as np
import pytest
from scipy import stats

from cnseg.plugin import kernel, new_stream
from cnseg_cbs.edges import edge_is_significant
from cnseg_cbs.permutation import shuffles_rarely_reach
from cnseg_cbs.short_arcs import short_arcs_rarely_reach
from cnseg_cbs.tails import long_arc_tail, overshoot, single_cut_tail

P, MARGIN, SHUFFLES = 0.05, 1.45, 3000


@kernel
def by_lanes(residuals, roots, longest, allowed):
    return shuffles_rarely_reach(residuals, roots, 2, longest, allowed, 10_000, new_stream(1))


@kernel
def by_sampling(residuals, roots, longest, allowed):
    return short_arcs_rarely_reach(residuals, roots, 2, longest, allowed, 10_000, new_stream(1))


@kernel
def by_edge_test(values, weights, cut, alpha):
    return edge_is_significant(values, weights, cut, alpha, 10_000, new_stream(1))


def shuffled(values, rng):
    return rng.permuted(np.tile(values, (SHUFFLES, 1)), axis=1)


def best_scores(rows, roots, widths):
    """Each row's largest sum of squares between an arc of one of these widths and the rest."""
    weights = np.append(0, np.cumsum(roots**2))
    sums = np.pad(np.cumsum(rows * roots, axis=1), [(0, 0), (1, 0)])
    sums -= sums[:, -1:] * weights / weights[-1]
    best = np.zeros(len(rows))
    for width in widths:
        weight = weights[width:] - weights[:-width]
        scores = (sums[:, width:] - sums[:, :-width]) ** 2 / (weight * (1 - weight / weights[-1]))
        best = np.maximum(best, scores.max(axis=1))
    return best


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("law", [stats.norm(), stats.t(3), stats.gamma(2)], ids=["z", "t3", "skew"])
@pytest.mark.parametrize(
    ("test", "n", "longest"), [(by_lanes, 37, 37), (by_lanes, 203, 25), (by_sampling, 1001, 25)]
)
def test_arc_tests_flip_at_the_true_p_value(test, n, longest, law, weighted):
    rng = np.random.default_rng(n)
    roots = np.sqrt(rng.uniform(0.4, 2, n)) if weighted else np.ones(n)
    residuals = law.rvs(n, random_state=rng)
    residuals -= residuals.mean()
    widths = [k for k in range(2, n - 1) if min(k, n - k) <= longest]
    critical = np.quantile(best_scores(shuffled(residuals, rng), roots, widths), 1 - P)
    residuals /= np.sqrt(critical)
    assert test(residuals, roots, longest, P * MARGIN)
    assert not test(residuals, roots, longest, P / MARGIN)


@pytest.mark.parametrize(("cut", "n"), [(4, 60), (70, 80), (100, 400)])
def test_edge_test_flips_at_the_true_p_value(cut, n):
    rng = np.random.default_rng(cut)
    values = rng.standard_t(8, n)
    values[:cut] += values[cut:].mean() - values[:cut].mean() + 2.2 * np.sqrt(n / cut / (n - cut))
    values -= values.mean()
    p = np.mean(np.abs(shuffled(values, rng)[:, :cut].sum(axis=1)) >= abs(values[:cut].sum()))
    assert by_edge_test(values, np.ones(n), cut, p * MARGIN)
    assert not by_edge_test(values, np.ones(n), cut, p / MARGIN)


@pytest.mark.parametrize("x", [0.05, 0.5, 1.5, 2.9, 3.1, 6])
def test_overshoot_equals_its_defining_series(x):
    k = np.arange(1, 200_000)
    expected = 2 / x**2 * np.exp(-2 * np.sum(stats.norm.sf(x * np.sqrt(k) / 2) / k))
    assert overshoot(x) == pytest.approx(expected, rel=1e-3)


def test_tail_approximations_match_gaussian_noise():
    n, rows = 300, np.random.default_rng(0).normal(size=(SHUFFLES, 300))
    long_arcs = np.sqrt(best_scores(rows, np.ones(n), range(26, n - 25)))
    assert long_arc_tail(np.quantile(long_arcs, 1 - P), n, 25) == pytest.approx(P, rel=0.4)
    k = np.arange(2, n - 1)
    sums = np.cumsum(rows - rows.mean(axis=1, keepdims=True), axis=1)[:, k - 1]
    cuts = np.abs(sums / np.sqrt(k * (1 - k / n))).max(axis=1)
    assert single_cut_tail(np.quantile(cuts, 1 - P), n) == pytest.approx(P, rel=0.3)
