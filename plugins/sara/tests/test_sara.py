import math

import numpy as np
import pytest

from cnseg.plugin import noise_sd
from support import fit_of, steps


def slow_candidates(values, width, threshold):
    n = len(values)
    heights = np.zeros(n + 1)
    for x in range(1, n):
        left, right = values[max(x - width, 0) : x], values[x : x + width]
        heights[x] = abs(left.mean() - right.mean()) / math.sqrt(1 / len(left) + 1 / len(right))
    return {
        x
        for x in range(1, n)
        if threshold < heights[x] == heights[max(x - width + 1, 0) : x + width].max()
    }


def rss(values, cuts):
    return sum(len(part) * part.var() for part in np.split(values, cuts))


def slow_sara(values):
    n = len(values)

    def criterion(cuts):
        lengths = np.log(np.diff([0, *cuts, n]) / n).sum()
        return n / 2 * math.log(rss(values, cuts) / n) + 1.5 * len(cuts) * math.log(n) + lengths / 2

    widths = [round(k * math.log(n)) for k in (1, 2, 3)]
    cuts = sorted(set().union(*(slow_candidates(values, h, 2 * noise_sd(values)) for h in widths)))
    while cuts:
        options = ([cut for cut in cuts if cut != gone] for gone in cuts)
        fewer = min(options, key=lambda rest: rss(values, rest))
        if criterion(fewer) > criterion(cuts):
            break
        cuts = fewer
    return cuts


@pytest.mark.parametrize("seed", range(15))
def test_agrees_with_the_definition(seed):
    rng = np.random.default_rng(seed)
    values = steps(rng.normal(0, 0.25, 5), rng.integers(2, 4 + 5 * seed, 5), seed=seed)
    assert fit_of("sara", values).breakpoints.tolist() == slow_sara(values)


def test_a_narrower_bandwidth_resolves_shorter_events():
    values = steps([0, 1, 0], [1500, 3, 1500])
    assert fit_of("sara:bandwidths=0.3,1", values).breakpoints.tolist() == [1500, 1503]


def test_the_ends_are_not_padded_with_zeros():
    assert not len(fit_of("sara", steps([1], [500])).breakpoints)
    assert fit_of("sara", steps([2, 1], [3, 500])).breakpoints.tolist() == [3]
