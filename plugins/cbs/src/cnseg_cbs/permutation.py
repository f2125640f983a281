"""The permutation test of the best arc, with one shuffle in each vector lane."""

import math

import numpy as np

from cnseg.plugin import Floats, Stream, inline, lanes, next_below

TIE = 0.99999
"""A shuffle that comes this close to the observed statistic counts as reaching it."""
DECISIVE = 3.5
"""The log-likelihood ratio at which a test stops early."""
BLOCK = 6
"""Prefix sums that share one bound. Any size gives the same result; this one is quickest."""

SIGNIFICANT, UNDECIDED, NOT_SIGNIFICANT = 1, 0, -1


@inline
def verdict(reached: int, tried: int, allowed: float, permutations: int) -> int:
    """Whether the share of shuffles that reach the statistic is at most `allowed`."""
    if reached > allowed * permutations:
        return NOT_SIGNIFICANT
    if tried >= permutations:
        return SIGNIFICANT
    share, evidence = reached / tried, 0.0
    if reached > 0:
        evidence += reached * math.log(share / allowed)
    if reached < tried:
        evidence += (tried - reached) * math.log((1 - share) / (1 - allowed))
    if evidence < DECISIVE:
        return UNDECIDED
    return SIGNIFICANT if share < allowed else NOT_SIGNIFICANT


@inline
def shuffles_rarely_reach(
    residuals: Floats,
    roots: Floats,
    min_width: int,
    longest: int,
    allowed: float,
    permutations: int,
    stream: Stream,
) -> bool:
    """Whether at most `allowed` of all shuffles have an arc that scores 1.

    `residuals` are scaled so that the observed arc scores 1, and `roots` are the square roots of
    the weights. Only arcs count where either they or the rest have at most `longest` probes.
    """
    n = len(residuals)
    # Each lane starts in an order of its own, so one shuffle of the rows shuffles all lanes.
    dealt = np.empty((n, lanes.WIDTH), np.float32)
    order, weights = np.empty(n, np.int64), np.zeros(n + 1, np.float64)
    for i in range(n):
        for lane in range(lanes.WIDTH):
            j = next_below(stream, i + 1)
            dealt[i, lane] = dealt[j, lane]
            dealt[j, lane] = residuals[i]
        order[i], weights[i + 1] = i, weights[i] + roots[i] * roots[i]
    sums = np.empty((n + 1, lanes.WIDTH), np.float32)
    extremes = np.empty((2 * (n // BLOCK + 1), lanes.WIDTH), np.float32)

    reached = tried = 0
    while True:
        running = lanes.filled(0.0)
        lanes.store(sums, 0, running)
        for i in range(n):
            j = i + next_below(stream, n - i)
            order[i], order[j] = order[j], order[i]
            running += roots[i] * lanes.load(dealt, order[i])
            lanes.store(sums, i + 1, running)
        _centre_and_bound(sums, weights, extremes)
        hits = _lanes_that_reach(sums, weights, extremes, min_width, longest)
        while hits:
            hits &= hits - 1
            reached += 1
        tried += lanes.WIDTH
        outcome = verdict(reached, tried, allowed, permutations)
        if outcome != UNDECIDED:
            return outcome == SIGNIFICANT


@inline
def _centre_and_bound(sums: lanes.Rows, weights: Floats, extremes: lanes.Rows) -> None:
    """Take out the mean, which shuffling moves if weights differ; note each block's range."""
    n = len(sums) - 1
    mean = lanes.load(sums, n) / weights[n]
    for block in range(n // BLOCK + 1):
        low, high = lanes.filled(np.inf), lanes.filled(-np.inf)
        for i in range(block * BLOCK, min(block * BLOCK + BLOCK, n + 1)):
            centred = lanes.load(sums, i) - mean * weights[i]
            lanes.store(sums, i, centred)
            low, high = lanes.minimum(low, centred), lanes.maximum(high, centred)
        lanes.store(extremes, 2 * block, low)
        lanes.store(extremes, 2 * block + 1, high)


@inline
def _lanes_that_reach(
    sums: lanes.Rows, weights: Floats, extremes: lanes.Rows, min_width: int, longest: int
) -> int:
    """One bit for each lane with an arc that scores 1. Most pairs of blocks are ruled out whole."""
    n = len(sums) - 1
    closing = 1 / weights[n]
    hits = 0
    for first in range(0, n + 1, BLOCK):
        last = min(first + BLOCK - 1, n)
        low, high = (
            lanes.load(extremes, 2 * first // BLOCK),
            lanes.load(extremes, 2 * first // BLOCK + 1),
        )
        other = first
        while other <= n:
            other_last = min(other + BLOCK - 1, n)
            if other - last > longest and other_last - first < n - longest:
                other = max(other + BLOCK, (first + n - longest) // BLOCK * BLOCK)
                continue
            reach = lanes.maximum(
                lanes.load(extremes, 2 * other // BLOCK + 1) - low,
                high - lanes.load(extremes, 2 * other // BLOCK),
            )
            least, most = weights[other] - weights[last], weights[other_last] - weights[first]
            spread = min(least * (1 - least * closing), most * (1 - most * closing))
            if lanes.at_least(reach * reach, TIE * spread) & ~hits:
                excess = lanes.filled(-np.inf)  # a running maximum costs less than a test of each
                for i in range(first, last + 1):
                    opening = lanes.load(sums, i)
                    for j in range(
                        max(other, i + min_width), min(other_last, i + n - min_width) + 1
                    ):
                        if not longest < j - i < n - longest:
                            arc, weight = lanes.load(sums, j) - opening, weights[j] - weights[i]
                            needed = TIE * weight * (1 - weight * closing)
                            excess = lanes.maximum(excess, arc * arc - needed)
                hits |= lanes.at_least(excess, 0.0)
            other += BLOCK
    return hits
