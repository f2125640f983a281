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
POOL_THETA = 0.01
"""Pool mates' θ differ by at most this share of the difference that ends all weight,"""
POOL_ROUNDING = 0.02
"""or by this share of the rounding step, which bounds the number of pools on any data."""
POOL_WEIGHT_RATIO = 1.25

# The columns of the table of pools, which is in order of FIRST. From CENTRE on they are means.
FIRST, LAST, SIZE, CENTRE, VALUE, THETA, WEIGHT = range(7)

Targets = tuple[float, lanes.Lanes, lanes.Lanes, lanes.Lanes]
"""A vector of pools: an origin, their distances from it in bandwidths, their θ, and N/2λ."""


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
    """Update every θ and N at the bandwidth h, for a vector of pools at a time.

    As in GLAD, the sweep runs from left to right and a pool meets those before it with their new
    sums of weights. So within a vector, those pairs come last and in order.
    """
    count, scales = len(pools), (1 / h, 1 / two_lambda)
    new_total, new_weight = np.empty(count), np.empty(count)
    rows, sums = np.empty((4, lanes.WIDTH), np.float32), np.empty((2, lanes.WIDTH), np.float32)
    start = 0
    for low in range(0, count, lanes.WIDTH):
        end = min(low + lanes.WIDTH, count)
        for lane in range(lanes.WIDTH):
            i = min(low + lane, end - 1)
            rows[0, lane], rows[1, lane] = lane, (pools[i, CENTRE] - pools[low, FIRST]) * scales[0]
            rows[2, lane], rows[3, lane] = pools[i, THETA], pools[i, WEIGHT] * scales[1]
        order = lanes.load(rows, 0)
        targets = (pools[low, FIRST], lanes.load(rows, 1), lanes.load(rows, 2), lanes.load(rows, 3))
        total = weight = lanes.filled(0.0)
        while pools[start, FIRST] <= pools[low, FIRST] - reach:
            start += 1
        for j in range(start, count):
            if pools[j, FIRST] >= pools[end - 1, FIRST] + reach:
                break
            pull = _pull(targets, pools, j, new_weight[j] if j < low else pools[j, WEIGHT], scales)
            if low <= j < end:
                pull *= _is_positive(j - low + 1 - order)
            total, weight = total + pull * pools[j, VALUE], weight + pull
        for j in range(low, end):
            lanes.store(sums, 0, weight)
            new_weight[j] = sums[0, j - low]
            pull = _pull(targets, pools, j, new_weight[j], scales) * _is_positive(order - (j - low))
            total, weight = total + pull * pools[j, VALUE], weight + pull
        lanes.store(sums, 1, total)
        for j in range(low, end):
            new_total[j] = sums[1, j - low]
    for i in range(count):  # half and half with the last step's sums; the first step has none
        old_weight = pools[i, WEIGHT] if h > GROWTH else 0.0
        both = old_weight + new_weight[i]
        pools[i, THETA] = (old_weight * pools[i, THETA] + new_total[i]) / both
        pools[i, WEIGHT] = both / 2


@inline
def _pull(
    targets: Targets, pools: Floats, j: int, weight: float, scales: tuple[float, float]
) -> lanes.Lanes:
    """The weight that each target gives pool j, whose N is `weight`."""
    origin, place, theta, certainty = targets
    apart = place - (pools[j, CENTRE] - origin) * scales[0]
    unlike = theta - pools[j, THETA]
    contrast = unlike * unlike * (certainty + weight * scales[1])
    return _both_kernels(apart * apart, contrast) * pools[j, SIZE]


@inline
def _is_positive(whole_numbers: lanes.Lanes) -> lanes.Lanes:
    return lanes.minimum(lanes.maximum(whole_numbers, 0.0), 1.0)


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
