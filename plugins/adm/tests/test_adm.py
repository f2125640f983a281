import math
from itertools import combinations

import numpy as np
import pytest

from cnseg.plugin import read_only
from cnseg_adm.kernels import aberration_ends
from support import fit_of, steps


def slow_adm(values, weights, start, end, centre):
    def best(centre):
        return max(
            (abs(weights[i:j] @ (values[i:j] - centre)) / math.sqrt(weights[i:j].sum()), i, j)
            for i, j in combinations(range(start, end + 1), 2)
        )

    if start == end:
        return set()
    score, i, j = best(centre)
    if score > 6 and (i, j) == (start, end) and centre == np.median(values[i:j]):
        score, i, j = best(np.average(values[i:j], weights=weights[i:j]))
    if score <= 6:
        return set()
    parts = (start, i, centre), (i, j, np.median(values[i:j])), (j, end, centre)
    return {i, j}.union(*(slow_adm(values, weights, *part) for part in parts))


@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_scoring_every_interval(seed):
    rng = np.random.default_rng(seed)
    values = steps(rng.normal(0.2, 0.5, 6), rng.integers(1, 20, 6), seed=seed)
    weights = 100 * rng.lognormal(0, seed % 2, len(values))
    expected = sorted(slow_adm(values, weights, 0, len(values), 0.0) - {0, len(values)})
    assert aberration_ends(read_only(values), weights, 6.0).tolist() == expected


def test_only_adm_2_discounts_a_probe_with_a_large_error():
    values, weights = steps([0], [200]), np.ones(200)
    values[50], weights[50] = 2, 0.001
    assert fit_of("adm:version=1", values, weights=weights).breakpoints.tolist() == [50, 51]
    assert not len(fit_of("adm", values, weights=weights).breakpoints)


def test_a_few_very_precise_probes_do_not_blind_it_to_the_rest():
    errors = np.where(np.arange(600) % 100, 0.1, 0.001)
    values = np.repeat([0, 0.7, 0], [230, 20, 350]) + errors * steps([0], [600], noise=1)
    assert fit_of("adm", values, weights=errors**-2).breakpoints.tolist() == [230, 250]


def test_two_levels_in_equal_shares_are_told_apart():
    values = steps([0, 1] * 200, [50] * 400)
    assert set(fit_of("adm", values).breakpoints) >= set(range(50, 20_000, 50))


def test_a_stretch_that_its_median_cannot_centre_is_still_split():
    values = steps([2, 1, 2, 1, 2], [10, 16, 10, 16, 10], noise=0.02)
    assert fit_of("adm", values).breakpoints.tolist() == [10, 26, 36, 52]
