import numpy as np
import pytest

import cnseg
from cnseg.plugin import read_only
from cnseg_fpop.kernels import optimal_partition
from support import breakpoint_f1, fit_of, read_segments, steps


def squared_error(values, weights):
    return weights @ (values - weights @ values / weights.sum()) ** 2


def least_cost(values, weights, penalty):
    """Plain dynamic programming over every start of the last segment."""
    best = [-penalty]
    for end in range(1, len(values) + 1):
        costs = (best[i] + squared_error(values[i:end], weights[i:end]) for i in range(end))
        best.append(min(costs) + penalty)
    return best[-1]


def assert_optimal(values, weights, penalty):
    cuts = optimal_partition(read_only(values), read_only(weights), penalty)
    errors = map(squared_error, np.split(values, cuts), np.split(weights, cuts))
    assert sum(errors) + penalty * len(cuts) == pytest.approx(least_cost(values, weights, penalty))


@pytest.mark.parametrize("penalty", [0.002, 0.08, 2.0])
@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_plain_dynamic_programming(seed, penalty):
    rng = np.random.default_rng(seed)
    values = steps(rng.normal(0, 0.3, 6), rng.integers(1, 20, 6), seed=seed)
    assert_optimal(values, rng.lognormal(size=len(values)), penalty)
    assert_optimal(values.round(1), np.ones(len(values)), penalty)


def test_a_smooth_ramp_which_prunes_least_is_still_exact():
    assert_optimal(np.linspace(0, 1, 200), np.ones(200), 3.0)


def test_a_probe_with_a_large_error_is_not_an_event():
    values, weights = steps([0], [200]), np.ones(200)
    values[50], weights[50] = 2, 0.001
    assert {50, 51} <= set(fit_of("fpop", values).breakpoints)
    assert not len(fit_of("fpop", values, weights=weights).breakpoints)


@pytest.mark.parametrize("data", ["chin", "coriell", "simulated/tumour"])
def test_agrees_with_the_r_package(shared, data):
    result = cnseg.segment(cnseg.read(shared / f"data/{data}.tsv.gz"), "fpop", merge="none")
    reference = read_segments(shared / f"reference/{data.split('/')[-1]}.fpop.tsv.gz")
    assert breakpoint_f1(result.segments, reference) >= 0.99
