"""Optimal partitioning with functional pruning.

The least cost of the probes so far, as a function of the last segment's level μ, is kept as a
row of pieces. On each it is COST + WEIGHT · (μ − MEAN)², for a last segment that begins at START.
A start that is best for no μ never will be, and so leaves the row.
"""

import math
from typing import Any

import numpy as np

from cnseg.plugin import Floats, Indices, append_breakpoints, inline, kernel

UPPER, START, WEIGHT, MEAN, COST = range(5)
"""A piece's fields. It runs from the piece before it up to μ = UPPER."""
FIELDS = 5
USUAL_PIECES = 64
ONE = np.uint64(1)
FAST = {"contract", "nnan", "nsz"}


@kernel
def partition_each(values: Floats, offsets: Indices, weights: Floats, penalties: Floats) -> Indices:
    """The breakpoints of a batch."""
    found, count = np.empty(len(values), np.int64), 0
    for c in range(len(offsets) - 1):
        own = slice(offsets[c], offsets[c + 1])
        cuts = optimal_partition(values[own], weights[own], penalties[c])
        count = append_breakpoints(found, count, cuts, offsets[c])
    return found[:count].copy()


@inline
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


@kernel(fastmath=FAST)
def _find_last_starts(
    values: Floats, weights: Floats, penalty: float, room: int, last_start: Indices
) -> bool:
    """Where each prefix's best last segment starts. False if the pieces outgrow `room`."""
    rows = np.zeros((2 * room, FIELDS))  # this probe's pieces and the next one's, by turns
    # Indices are unsigned, so that none is checked for its sign.
    first = end = np.uint64(0)
    ceiling = 0.0
    for t in range(len(values)):
        if 2 * (end - first) + 1 > room:
            return False
        value, added = values[t], weights[t]
        following = kept = np.uint64(0 if first else room)
        least, best_start, covered, upper = ceiling, float(t), -np.inf, -np.inf
        for k in range(first, end):
            # Wherever a piece lies above `ceiling`, a new segment that starts here is cheaper.
            lower, upper = upper, rows[k, UPPER]
            weight, mean, cost = rows[k, WEIGHT], rows[k, MEAN], rows[k, COST]
            low, high = _part_below(lower, upper, weight, mean, ceiling - cost)
            if low < high:
                if covered < low:
                    _put(rows, kept, low, float(t), added, value, ceiling)
                    kept += ONE
                # Welford's update, which stays exact beside a huge outlier.
                shift = (value - mean) * (added / (weight + added))
                cost += weight * shift * (value - mean)
                _put(rows, kept, high, rows[k, START], weight + added, mean + shift, cost)
                kept, covered = kept + ONE, high
                if cost < least:
                    least, best_start = cost, rows[k, START]
        _put(rows, kept, np.inf, float(t), added, value, ceiling)
        first, end = following, kept + ONE
        last_start[t + 1], ceiling = int(best_start), least + penalty
    return True


@inline
def _part_below(
    lower: float, upper: float, weight: float, mean: float, slack: float
) -> tuple[float, float]:
    """The part of `[lower, upper]` where weight · (μ − mean)² is at most `slack`."""
    if weight * max((lower - mean) ** 2, (upper - mean) ** 2) < slack:
        return lower, upper  # as for most pieces
    radius = math.sqrt(max(slack, 0.0) / weight)
    return max(lower, mean - radius), min(upper, mean + radius)


@inline
def _put(
    rows: Floats, k: Any, upper: float, start: float, weight: float, mean: float, cost: float
) -> None:
    rows[k, UPPER], rows[k, START] = upper, start
    rows[k, WEIGHT], rows[k, MEAN], rows[k, COST] = weight, mean, cost
