"""Profiles at the edge of what the scanning and penalised segmenters assume."""

import numpy as np
import pytest

from cnseg.kernels.recursion import LOPSIDED_DEPTH, next_interval
from cnseg.plugin import prefix_sums
from support import fit_of, steps

METHODS = [
    "sara",
    "lrs",
    "adm",
    "rank",
    "fpop",
    "flasso",
    "flasso:tuning=smoothing,fdr=0.05",
    "cbs+lrs",
]
every_method = pytest.mark.parametrize("method", METHODS)


@every_method
def test_chromosomes_of_one_to_three_probes(method):
    tiny = [0.1], [0.0, 0.9], [0.2, -1.0, 0.3]
    for chromosomes in ([tiny[0]], [tiny[1]], [tiny[2]], [*tiny, steps([0], [100])]):
        fit = fit_of(method, *chromosomes)
        assert len(fit.fitted) == sum(map(len, chromosomes))
        assert (abs(fit.fitted) <= 1).all()


@every_method
@pytest.mark.parametrize("level", [0, 0.3, -7.1])
def test_constant_data_is_not_cut(method, level):
    assert not len(fit_of(method, np.full(3000, level), np.full(7, level)).breakpoints)


@every_method
def test_a_noiseless_event_is_found_exactly(method):
    assert fit_of(method, np.repeat([0, 0.7, 0], [400, 60, 300])).breakpoints.tolist() == [400, 460]


@every_method
@pytest.mark.parametrize("outlier", [50, 1e9])
def test_a_lone_outlier_does_not_hide_an_event_on_another_chromosome(method, outlier):
    wild = steps([0], [300], seed=1)
    wild[100] = outlier
    found = fit_of(method, wild, steps([0, 1, 0], [400, 60, 300])).breakpoints
    assert {700, 760} <= set(found.tolist())


@every_method
def test_heavily_rounded_values_give_the_event_and_little_else(method):
    values = (2 * steps([0, 1.5, 0], [400, 60, 300], noise=0.15)).round() / 2
    found = fit_of(method, values).breakpoints
    assert {400, 460} <= set(found.tolist())
    assert len(found) < 15


@pytest.mark.parametrize("method", ["sara", "lrs", "adm", "fpop"])
def test_hundreds_of_events_of_rising_height_are_all_found(method):
    heights = np.linspace(1, 3, 300) * (-1) ** np.arange(300)
    levels, sizes = np.column_stack((0 * heights, heights)).ravel(), [150, 20] * 300
    found = fit_of(method, steps(levels, sizes, noise=0.01)).breakpoints
    assert found.tolist() == np.cumsum(sizes)[:-1].tolist()


@pytest.mark.parametrize("circular", [False, True])
def test_a_lopsided_recursion_turns_to_the_middle(circular):
    values = np.zeros(4000)
    values[10:20], values[2000:2020] = 2, -1
    sums, counts = prefix_sums(values), np.arange(4001.0)
    assert next_interval(sums, counts, 0.0, circular, 1, 1.0, 0)[1:] == (10, 20)
    assert next_interval(sums, counts, 0.0, circular, 1, 1.0, LOPSIDED_DEPTH)[1:] == (2000, 2020)
    assert next_interval(sums, counts, 0.0, circular, 1, 30.0, LOPSIDED_DEPTH)[1:] == (10, 20)
