"""The shared kernels, against slow and obvious implementations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cnseg.plugin import (
    best_interval,
    kernel,
    lanes,
    mad,
    median,
    median_in_place,
    new_stream,
    next_below,
    next_uniform,
    prefix_sums,
)

seeds = st.integers(0, 2**31)


@given(seeds, st.integers(1, 300), st.booleans(), st.booleans(), st.integers(1, 5))
def test_best_interval_equals_trying_every_one(seed, n, circular, weighted, min_width):
    rng = np.random.default_rng(seed)
    weights = rng.uniform(0.01, 2, n) if weighted else np.ones(n)
    values = rng.standard_t(4, n) + rng.normal() * (np.arange(n) > rng.integers(n))
    sums, weight_sums = prefix_sums(values * weights), prefix_sums(weights)
    centre = sums[-1] / weight_sums[-1] if circular else 0.1

    def score(i, j):
        weight = weight_sums[j] - weight_sums[i]
        spread = weight * (1 - circular * weight / weight_sums[-1])
        return (sums[j] - sums[i] - centre * weight) ** 2 / spread

    i, j = np.triu_indices(n + 1, min_width)
    allowed = j - i <= n - circular * min_width
    expected = score(i[allowed], j[allowed]).max(initial=0)
    best, start, end = best_interval(sums, weight_sums, centre, circular, min_width, 0.0)
    assert best == pytest.approx(expected)
    assert not expected or score(start, end) == pytest.approx(expected)
    floor = 1.01 * expected
    assert best_interval(sums, weight_sums, centre, circular, min_width, floor) == (floor, 0, 0)


@kernel
def _median(values):
    return median_in_place(values.copy())


@given(seeds, st.integers(1, 200), st.integers(0, 3))
def test_medians_equal_numpy(seed, n, decimals):
    values = np.random.default_rng(seed).normal(size=n).round(decimals)
    assert _median(values) == median(values) == np.median(values)
    assert mad(values) == pytest.approx(stats.median_abs_deviation(values, scale="normal"))


@kernel
def _draws(seed, count):
    stream = new_stream(seed)
    return [next_uniform(stream) for _ in range(count)], [
        next_below(stream, 7) for _ in range(count)
    ]


def test_random_numbers_are_uniform_and_seeded():
    uniform, below = _draws(5, 20_000)
    assert stats.kstest(uniform, "uniform").pvalue > 0.01
    assert stats.chisquare(np.bincount(below, minlength=7)).pvalue > 0.01
    assert _draws(5, 3)[0] == uniform[:3] != _draws(6, 3)[0]


@kernel
def _arithmetic(rows):
    a, b = lanes.load(rows, 0), lanes.load(rows, 1)
    lanes.store(rows, 2, lanes.maximum(a * b, 0.0) - lanes.minimum(a, b) / 2 + 1 / b)
    return lanes.total(a + lanes.filled(1)), lanes.at_least(a, b)


def test_lanes_equal_numpy():
    a, b, result = rows = np.random.default_rng(0).normal(size=(3, lanes.WIDTH)).astype(np.float32)
    total, bits = _arithmetic(rows)
    expected = np.maximum(a * b, 0) - np.minimum(a, b) / 2 + 1 / b
    np.testing.assert_allclose(result, expected, rtol=1e-5)
    assert total == pytest.approx((a + 1).sum(), rel=1e-5)
    assert bits == sum(1 << int(lane) for lane in np.flatnonzero(a >= b))
