"""The exact search for the interval that stands out most, by branch and bound.

The sum over an interval is a difference of two prefix sums. So for intervals that start in one
block of probes and end in another, the blocks' lowest and highest prefix sums bound every score.
A tree of such blocks rules out nearly all of the n²/2 intervals unseen.
"""

import numpy as np

from cnseg.kernels.jit import inline, kernel
from cnseg.model.arrays import Floats, Indices

LEAF = 8
"""Prefix sums in a block at the foot of the tree."""
MAX_DEPTH = 40


@kernel
def best_interval(
    sums: Floats, weights: Floats, centre: float, circular: bool, min_width: int, floor: float
) -> tuple[float, int, int]:
    """The highest score above `floor` with its interval `[start, end)`, or `(floor, 0, 0)`.

    `sums` and `weights` are prefix sums of weight · value and of weight, or equal slices of them.
    An interval of weight w whose values, less `centre`, have the weighted sum s scores s²/w. If
    `circular`, it scores s²/(w·(1 − w/W)), W being the whole weight: with the mean as `centre`,
    that is the sum of squares between the interval and the rest. It holds at least `min_width`
    probes; if `circular`, so does the rest.
    """
    n = len(sums) - 1
    max_width = n - min_width if circular else n
    if max_width < min_width:
        return floor, 0, 0
    closing = 1.0 / (weights[n] - weights[0]) if circular else 0.0
    lowest, highest, rows, top = _block_extremes(sums, weights, centre)
    lightest, heaviest = _weight_range(weights, min_width, circular)

    best, best_start, best_end = floor, 0, 0
    pending = np.empty((4 * MAX_DEPTH, 3), np.int64)  # pairs of blocks: level, first, second
    pending[0, 0], pending[0, 1], pending[0, 2] = top, 0, 0
    count = 1
    while count:
        count -= 1
        level, first, second = pending[count, 0], pending[count, 1], pending[count, 2]
        size = LEAF << level
        start_low, start_high = first * size, min(first * size + size - 1, n)
        end_low, end_high = second * size, min(second * size + size - 1, n)
        if level == 0:
            for i in range(start_low, start_high + 1):
                for j in range(max(end_low, i + min_width), min(end_high, i + max_width) + 1):
                    weight = weights[j] - weights[i]
                    total = sums[j] - sums[i] - centre * weight
                    spread = weight * (1.0 - weight * closing)
                    if total * total > best * spread and spread > 0:
                        best, best_start, best_end = total * total / spread, i, j
            continue

        # Queue the pairs of halves that may beat the best, the most promising last.
        size //= 2
        row, most, queued = rows[level - 1], 0.0, count
        for a in range(2 * first, 2 * first + 2):
            for b in range(max(a, 2 * second), min(2 * second + 1, n // size) + 1):
                reach = max(highest[row + b] - lowest[row + a], highest[row + a] - lowest[row + b])
                least = max(weights[b * size] - weights[min(a * size + size - 1, n)], lightest)
                widest = min(weights[min(b * size + size - 1, n)] - weights[a * size], heaviest)
                spread = min(least * (1.0 - least * closing), widest * (1.0 - widest * closing))
                if reach * reach <= best * spread or least > widest * (1 + 1e-9):
                    continue
                pending[count, 0], pending[count, 1], pending[count, 2] = level - 1, a, b
                if count > queued and reach * reach < most * spread:
                    for k in range(1, 3):
                        pending[count, k], pending[count - 1, k] = (
                            pending[count - 1, k],
                            pending[count, k],
                        )
                else:
                    most = reach * reach / spread
                count += 1
    return best, best_start, best_end


@inline
def _block_extremes(
    sums: Floats, weights: Floats, centre: float
) -> tuple[Floats, Floats, Indices, int]:
    """The tree: each block's extreme centred sums, where each level's row starts, and the top."""
    blocks = (len(sums) + LEAF - 1) // LEAF
    lowest, highest = np.empty(2 * blocks + MAX_DEPTH), np.empty(2 * blocks + MAX_DEPTH)
    for block in range(blocks):
        low, high = np.inf, -np.inf
        for i in range(block * LEAF, min(block * LEAF + LEAF, len(sums))):
            centred = sums[i] - sums[0] - centre * (weights[i] - weights[0])
            low, high = min(low, centred), max(high, centred)
        lowest[block], highest[block] = low, high
    rows = np.empty(MAX_DEPTH, np.int64)
    rows[0] = level = 0
    while blocks > 1:
        below = rows[level]
        level += 1
        rows[level] = row = below + blocks
        for block in range((blocks + 1) // 2):
            left, right = below + 2 * block, below + min(2 * block + 1, blocks - 1)
            lowest[row + block] = min(lowest[left], lowest[right])
            highest[row + block] = max(highest[left], highest[right])
        blocks = (blocks + 1) // 2
    return lowest, highest, rows, level


@inline
def _weight_range(weights: Floats, min_width: int, circular: bool) -> tuple[float, float]:
    """The least and the most that an allowed interval can weigh."""
    n = len(weights) - 1
    whole = weights[n] - weights[0]
    lightest = whole
    for i in range(n - min_width + 1):
        lightest = min(lightest, weights[i + min_width] - weights[i])
    if not circular:
        return lightest, whole
    heaviest = 0.0
    for i in range(min_width + 1):
        heaviest = max(heaviest, weights[i + n - min_width] - weights[i])
    return lightest, heaviest
