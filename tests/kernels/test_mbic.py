import math
from itertools import pairwise

import numpy as np
import pytest

from cnseg.plugin import backward_deletion, mbic, prefix_sums
from support import steps


def rss_of(values, weights, breakpoints):
    return sum(
        weights[a:b] @ (values[a:b] - np.average(values[a:b], weights=weights[a:b])) ** 2
        for a, b in pairwise([0, *breakpoints, len(values)])
    )


def slow_deletion(values, weights, kept):
    def criterion(breakpoints):
        n = len(values)
        log_lengths = np.log(np.diff([0, *breakpoints, n]) / n).sum()
        return mbic(n, rss_of(values, weights, breakpoints), len(breakpoints), log_lengths)

    path = [kept]
    while path[-1]:
        smaller = [[b for b in path[-1] if b != gone] for gone in path[-1]]
        path.append(min(smaller, key=lambda rest: rss_of(values, weights, rest)))
    return min(path, key=criterion)


def delete(values, weights, candidates):
    sums, squares = prefix_sums(weights * values), weights @ values**2
    candidates = np.array(candidates, dtype=np.int64)
    return backward_deletion(sums, prefix_sums(weights), squares, candidates).tolist()


def test_mbic_is_the_published_formula():
    lengths = math.log(0.3) + math.log(0.7)
    expected = 50 * math.log(0.04) + 1.5 * math.log(100) + 0.5 * lengths
    assert mbic(100, 4.0, 1, lengths) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_deletion_agrees_with_refitting_at_every_step(seed):
    rng = np.random.default_rng(seed)
    values = steps(rng.normal(0, 0.3, 5), [20] * 5, seed=seed)
    weights = rng.uniform(0.3, 2, 100)
    candidates = sorted({20, 40, 80, *rng.integers(1, 100, seed).tolist()})
    assert delete(values, weights, candidates) == slow_deletion(values, weights, candidates)


def test_stepwise_deletion_keeps_an_event_that_pays_for_one_end_but_not_both():
    values = np.resize([1.0, -1.0], 1000)
    values[500:510] += 1.6
    arguments = prefix_sums(values), np.arange(1001.0), values @ values, np.array([200, 500, 510])
    assert backward_deletion(*arguments, True).tolist() == [500, 510]
    assert backward_deletion(*arguments).tolist() == []


def test_a_perfect_fit_keeps_only_real_breakpoints():
    ones = np.ones(60)
    assert delete(np.repeat([0.1, 0.7], 30), ones, [7, 30, 41]) == [30]
    assert delete(0.3 * ones, ones, [7, 30, 41]) == []
    assert delete(0.3 * ones, ones, []) == []
