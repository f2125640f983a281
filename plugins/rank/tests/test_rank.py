from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm, rankdata

from support import fit_of, steps


def z_squared(first, second):
    variance = np.concatenate((first, second)).var(ddof=1) * (1 / len(first) + 1 / len(second))
    return (first.mean() - second.mean()) ** 2 / variance if variance else 0.0


def slow_rank(ranks, significance):
    n = len(ranks)
    arcs = [
        (z_squared(ranks[i:j], np.concatenate((ranks[:i], ranks[j:]))), i, j)
        for i, j in combinations(range(n + 1), 2)
        if 2 <= j - i <= n - 2
    ]
    score, i, j = max(arcs, default=(0, 0, 0))
    if 2 * norm.sf(score**0.5) >= significance:
        return []
    ends = {}
    if i >= 2:
        ends[i] = z_squared(ranks[:i], ranks[i:j])
    if n - j >= 2:
        ends[j] = z_squared(ranks[i:j], ranks[j:])
    cuts = [c for c, z in ends.items() if 2 * norm.sf(z**0.5) < 0.01 or z == max(ends.values())]
    parts = zip([0, *cuts], np.split(ranks, cuts), strict=True)
    return sorted(cuts + [at + c for at, part in parts for c in slow_rank(part, significance)])


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_testing_every_arc(seed):
    rng = np.random.default_rng(seed)
    values = steps(rng.normal(0, 0.4, 4), rng.integers(8, 22, 4), seed=seed).round(1 + seed % 2)
    found = fit_of("rank:significance=0.001", values).breakpoints
    assert found.tolist() == slow_rank(rankdata(values), 0.001)


def test_only_the_order_of_the_values_matters():
    values = steps([0, 0.6, 0], [200, 40, 200])
    values[50] = 30
    found = fit_of("rank", values).breakpoints.tolist()
    assert found == pytest.approx([200, 240], abs=1)
    assert fit_of("rank", values**3).breakpoints.tolist() == found


def test_no_segment_is_narrower_than_the_minimum():
    values = steps([1, 0, 1, 0], [4, 60, 12, 60])
    assert fit_of("rank:min_width=15,significance=0.01", values).segments.sizes.min() >= 15
