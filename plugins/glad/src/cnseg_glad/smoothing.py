"""Adaptive weights smoothing (Polzehl and Spokoiny), in near-linear time.

Each probe's estimate θ is a weighted mean over a window that widens step by step. A neighbour
loses its weight once the two estimates differ by more than their sums of weights N can explain.

Under a wide window, probes that lie close together and agree in θ and N are weighted alike by
everyone. They become one pool, and stay so. A probe on its own is a pool of one.
"""

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, lanes

GROWTH = 1.25
LAMBDA_PER_CHI_SQUARE = 10
LARGEST = 1e30
"""In σ. Sums of such values still fit single precision."""

POOL_ABOVE = 256
"""With no more pools than this, none are made: short chromosomes are smoothed exactly."""
POOL_FROM_BANDWIDTH = 128
POOL_WIDTH = 1 / 32
"""The longest stretch that a pool spans, in bandwidths."""
POOL_THETA = 0.04
"""Pool mates' θ differ by at most this share of the difference that ends all weight,"""
POOL_ROUNDING = 0.04
"""or by this share of the rounding step, which bounds the number of pools on any data."""
POOL_WEIGHT_RATIO = 1.25

# The columns of the table of pools, which is in order of FIRST. From CENTRE on they are means.
FIRST, LAST, SIZE, CENTRE, VALUE, THETA, WEIGHT = range(7)


@kernel
def smooth(
    values: Floats, sigma: float, chi_square: float, bandwidth: float, rounding: float
) -> Floats:
    """θ for each probe, after the window has grown to `bandwidth` times their number."""
    n = len(values)
    pools, pool_of = np.empty((n, WEIGHT + 1)), np.empty(n, np.int64)
    for i in range(n):
        pool_of[i] = pools[i, FIRST] = pools[i, LAST] = pools[i, CENTRE] = i
        pools[i, SIZE] = pools[i, WEIGHT] = 1
        pools[i, VALUE] = pools[i, THETA] = max(-LARGEST, min(values[i] / sigma, LARGEST))
    two_lambda = 2 * LAMBDA_PER_CHI_SQUARE * chi_square
    h, width = GROWTH, 0.0
    while h <= bandwidth * n:
        if h >= POOL_FROM_BANDWIDTH and len(pools) > POOL_ABOVE:
            width = POOL_WIDTH * h
            pools = _pooled(pools, pool_of, width, two_lambda, POOL_ROUNDING * rounding / sigma)
        _step(pools, h, h + width, two_lambda)
        h *= GROWTH
    theta = np.empty(n)
    for i in range(n):
        theta[i] = sigma * pools[pool_of[i], THETA]
    return theta


@inline
def _step(pools: Floats, h: float, reach: float, two_lambda: float) -> None:
    """Update every θ and N at the bandwidth h, for a vector of pools at a time."""
    count = len(pools)
    rows = (count + lanes.WIDTH - 1) // lanes.WIDTH
    totals = np.empty((rows, lanes.WIDTH), np.float32)
    weights = np.empty((rows, lanes.WIDTH), np.float32)
    own = np.empty((3, lanes.WIDTH), np.float32)
    per_h, per_lambda = 1 / h, 1 / two_lambda
    start = 0
    for row in range(rows):
        low = row * lanes.WIDTH
        high = min(low + lanes.WIDTH, count) - 1
        origin = pools[low, FIRST]
        for lane in range(lanes.WIDTH):
            i = min(low + lane, high)
            own[0, lane] = (pools[i, CENTRE] - origin) * per_h
            own[1, lane], own[2, lane] = pools[i, THETA], pools[i, WEIGHT] * per_lambda
        place, theta, certainty = lanes.load(own, 0), lanes.load(own, 1), lanes.load(own, 2)
        total = weight = lanes.filled(0.0)
        while pools[start, FIRST] <= origin - reach:
            start += 1
        for j in range(start, count):
            if pools[j, FIRST] >= pools[high, FIRST] + reach:
                break
            apart = place - (pools[j, CENTRE] - origin) * per_h
            unlike = theta - pools[j, THETA]
            contrast = unlike * unlike * (certainty + pools[j, WEIGHT] * per_lambda)
            pull = _both_kernels(apart * apart, contrast) * pools[j, SIZE]
            total += pull * pools[j, VALUE]
            weight += pull
        lanes.store(totals, row, total)
        lanes.store(weights, row, weight)
    for i in range(count):  # half and half with the last step's sums
        row, lane = i // lanes.WIDTH, i % lanes.WIDTH
        both = pools[i, WEIGHT] + weights[row, lane]
        pools[i, THETA] = (pools[i, WEIGHT] * pools[i, THETA] + totals[row, lane]) / both
        pools[i, WEIGHT] = both / 2


@inline
def _both_kernels(u: lanes.Lanes, v: lanes.Lanes) -> lanes.Lanes:
    """K(u)·K(v), where K(u) is exp(−5u) below 1, and 0 from there."""
    u, v = lanes.minimum(u, 1.0), lanes.minimum(v, 1.0)
    x = (u + v) * (-5 / 16)
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    for _ in range(4):
        power *= power
    return lanes.minimum(power, (1 - lanes.maximum(u, v)) * 1e9)


@inline
def _pooled(
    pools: Floats, pool_of: Indices, width: float, two_lambda: float, negligible: float
) -> Floats:
    """The table with each pool added to the latest one that suits it. Updates `pool_of`."""
    moved_to = np.empty(len(pools), np.int64)
    count = 0
    for i in range(len(pools)):
        weight = pools[i, WEIGHT]
        tolerance = max(POOL_THETA * np.sqrt(two_lambda / (2 * weight)), negligible)
        host = count
        for j in range(count - 1, -1, -1):
            if pools[i, LAST] - pools[j, FIRST] >= width:
                break
            if (
                abs(pools[i, THETA] - pools[j, THETA]) <= tolerance
                and weight / POOL_WEIGHT_RATIO <= pools[j, WEIGHT] <= weight * POOL_WEIGHT_RATIO
            ):
                host = j
                break
        moved_to[i] = host
        if host == count:
            for column in range(WEIGHT + 1):
                pools[host, column] = pools[i, column]
            count += 1
        else:
            pools[host, LAST] = max(pools[host, LAST], pools[i, LAST])
            pools[host, SIZE] += pools[i, SIZE]
            share = pools[i, SIZE] / pools[host, SIZE]
            for column in range(CENTRE, WEIGHT + 1):
                pools[host, column] += share * (pools[i, column] - pools[host, column])
    for probe in range(len(pool_of)):
        pool_of[probe] = moved_to[pool_of[probe]]
    return pools[:count]
