"""Optimal partitioning with functional pruning.

The least cost of the probes so far, as a function of the last segment's level μ, is kept as a
row of pieces. On each it is COST + WEIGHT · (μ − MEAN)², for a last segment that begins at START.
A start that is best for no μ never will be, and so leaves the row.
"""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel

UPPER, START, WEIGHT, MEAN, COST = range(5)
"""A piece's fields. It runs from the piece before it up to μ = UPPER."""
FIELDS = 5
USUAL_PIECES = 64


@kernel
def optimal_partition(values: Floats, weights: Floats, penalty: float) -> Indices:
    """The breakpoints that minimise Σ weight · residual² + penalty · their number."""
    n = len(values)
    last_start = np.empty(n + 1, np.int64)
    room = USUAL_PIECES
    while not _find_last_starts(values, weights, penalty, room, last_start):
        room *= 8

    breakpoints, first, cut = np.empty(n, np.int64), n, last_start[n]
    while cut:
        first -= 1
        breakpoints[first] = cut
        cut = last_start[cut]
    return breakpoints[first:]


@inline
def _find_last_starts(
    values: Floats, weights: Floats, penalty: float, room: int, last_start: Indices
) -> bool:
    """Where each prefix's best last segment starts. False if the pieces outgrow `room`."""
    rows = np.zeros((2, room, FIELDS))  # this probe's pieces and the next one's, by turns
    rows[0, 0, UPPER], count = np.inf, 1
    for t in range(len(values)):
        if 2 * count + 1 > room:
            return False
        now, following = t & 1, ~t & 1
        least, start = np.inf, 0.0
        for k in range(count):
            # Welford's update, which stays exact beside a huge outlier.
            weight, gap = rows[now, k, WEIGHT], values[t] - rows[now, k, MEAN]
            shift = gap * (weights[t] / (weight + weights[t]))
            cost = rows[now, k, COST] + weight * shift * gap
            rows[now, k, WEIGHT] = weight + weights[t]
            rows[now, k, MEAN] += shift
            rows[now, k, COST] = cost
            if cost < least:
                least, start = cost, rows[now, k, START]
        last_start[t + 1] = int(start)

        # Wherever a piece lies above `ceiling`, a new segment that starts here is cheaper.
        ceiling = least + penalty
        kept, covered, upper = 0, -np.inf, -np.inf
        for k in range(count):
            lower, upper = upper, rows[now, k, UPPER]
            weight, mean, cost = rows[now, k, WEIGHT], rows[now, k, MEAN], rows[now, k, COST]
            low, high = _part_below(lower, upper, weight, mean, ceiling - cost)
            if low < high:
                if covered < low:
                    _put(rows, following, kept, low, t + 1.0, 0.0, 0.0, ceiling)
                    kept += 1
                _put(rows, following, kept, high, rows[now, k, START], weight, mean, cost)
                kept, covered = kept + 1, high
        _put(rows, following, kept, np.inf, t + 1.0, 0.0, 0.0, ceiling)
        count = kept + 1
    return True


@inline
def _part_below(
    lower: float, upper: float, weight: float, mean: float, slack: float
) -> tuple[float, float]:
    """The part of `[lower, upper]` where weight · (μ − mean)² is at most `slack`."""
    radius = math.sqrt(max(slack, 0.0) / weight)
    return max(lower, mean - radius), min(upper, mean + radius)


@inline
def _put(
    rows: Floats,
    row: int,
    k: int,
    upper: float,
    start: float,
    weight: float,
    mean: float,
    cost: float,
) -> None:
    rows[row, k, UPPER], rows[row, k, START] = upper, start
    rows[row, k, WEIGHT], rows[row, k, MEAN], rows[row, k, COST] = weight, mean, cost
