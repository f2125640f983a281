import math

import numpy as np
import pytest

from cnseg.plugin import mad, noise_sd
from support import fit_of, steps


def slow_lrs(values, max_length):
    n = len(values)
    z = (values - np.median(values)) / max(mad(values), noise_sd(values))
    scored = [
        (abs(z[i:j].sum()) / math.sqrt(j - i), i, j)
        for i in range(n)
        for j in range(i + 1, min(i + max_length, n) + 1)
    ]
    taken, ends = np.zeros(n, bool), set()
    for score, i, j in sorted(scored, reverse=True):
        if score > math.sqrt(2 * math.log(n * max_length)) and not taken[i:j].any():
            taken[i:j] = True
            ends |= {i, j}
    return sorted(ends - {0, n})


@pytest.mark.parametrize("max_length", [1, 7, 8, 30, 100])
@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_scoring_every_interval(seed, max_length):
    rng = np.random.default_rng(seed)
    levels = rng.normal(0, 0.7, 9) * (np.arange(9) % 4 != 1)
    values = steps(levels, np.where(levels, rng.integers(1, 25, 9), 110), seed=seed)
    expected = slow_lrs(values, max_length)
    found = fit_of(f"lrs:max_length={max_length},join=false,refine=false", values).breakpoints
    assert expected
    assert found.tolist() == expected


@pytest.mark.parametrize("length", [101, 205, 950])
def test_a_long_event_is_one_segment(length):
    values = steps([0, 0.6, 0], [4000, length, 4000])
    assert fit_of("lrs", values).breakpoints.tolist() == [4000, 4000 + length]
    assert len(fit_of("lrs:join=false", values).breakpoints) > 2 or length == 101


def test_joining_keeps_distinct_events_apart():
    values = steps([0, 0.6, 0, 0.6, -0.6, 0], [3000, 90, 20, 90, 150, 3000])
    assert fit_of("lrs", values).breakpoints.tolist() == [3000, 3090, 3110, 3200, 3350]


def test_a_chromosome_that_is_gained_whole_is_not_cut():
    assert not len(fit_of("lrs", steps([0], [5000]), steps([0.5], [730], seed=1)).breakpoints)
