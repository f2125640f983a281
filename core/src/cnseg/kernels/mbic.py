"""The modified BIC of Zhang and Siegmund (2007), and the pruning of breakpoints by it."""

import math

import numpy as np

from cnseg.kernels.jit import inline, kernel
from cnseg.kernels.tournament import new_tournament, set_key, winner
from cnseg.model.arrays import Floats, Indices

MIN_VARIANCE = 1e-12
"""Keeps the criterion finite for a perfect fit, and above the rounding error of its sums."""


@inline
def mbic(n: int, rss: float, breakpoints: int, log_lengths: float) -> float:
    """Lower is better. `log_lengths` is the sum of ln(length/n) over the segments."""
    misfit = n / 2 * math.log(max(rss / n, MIN_VARIANCE))
    return misfit + 1.5 * breakpoints * math.log(n) + 0.5 * log_lengths


@kernel
def backward_deletion(
    sums: Floats, weights: Floats, squares: float, candidates: Indices, stepwise: bool = False
) -> Indices:
    """Of the increasing breakpoints `candidates`, those that mBIC keeps.

    `sums` and `weights` are one chromosome's prefix sums of weight · value and of weight, and
    `squares` is its sum of weight · value². The breakpoint that explains least goes first, until
    none is left; the set with the lowest mBIC on the way is the result. If `stepwise`, deletion
    ends as soon as it would raise mBIC, which keeps weaker events.
    """
    n, count = len(sums) - 1, len(candidates)
    bounds = np.empty(count + 2, np.int64)
    before, after = np.empty(count + 2, np.int64), np.empty(count + 2, np.int64)
    for k in range(count + 2):
        bounds[k] = 0 if k == 0 else n if k > count else candidates[k - 1]
        before[k], after[k] = k - 1, k + 1

    rss, log_lengths = squares, 0.0
    explained = np.empty(count + 2)
    explained[0] = explained[count + 1] = np.inf
    for k in range(count + 1):
        start, end = bounds[k], bounds[k + 1]
        rss -= (sums[end] - sums[start]) ** 2 / (weights[end] - weights[start])
        log_lengths += math.log((end - start) / n)
        if k:
            explained[k] = _explained(sums, weights, bounds[k - 1], start, end)
    weakest = new_tournament(explained)

    lowest, best_step = mbic(n, rss, count, log_lengths), 0
    deleted_at = np.zeros(count + 2, np.int64)
    for step in range(1, count + 1):
        k, lost = winner(weakest)
        left, right = before[k], after[k]
        after[left], before[right], deleted_at[k] = right, left, step
        set_key(weakest, k, np.inf)
        for j in (left, right):
            if 0 < j <= count:
                key = _explained(sums, weights, bounds[before[j]], bounds[j], bounds[after[j]])
                set_key(weakest, j, key)
        first, second = bounds[k] - bounds[left], bounds[right] - bounds[k]
        rss += lost
        log_lengths += math.log(n / first + n / second)
        criterion = mbic(n, rss, count - step, log_lengths)
        if criterion <= lowest:
            lowest, best_step = criterion, step
        elif stepwise:
            break

    kept, size = np.empty(count - best_step, np.int64), 0
    for k in range(1, count + 1):
        if not 0 < deleted_at[k] <= best_step:
            kept[size] = bounds[k]
            size += 1
    return kept


@inline
def _explained(sums: Floats, weights: Floats, start: int, cut: int, end: int) -> float:
    """How much the residual sum of squares of `[start, end)` falls if it is cut."""
    left, right = weights[cut] - weights[start], weights[end] - weights[cut]
    step = (sums[cut] - sums[start]) / left - (sums[end] - sums[cut]) / right
    fall = step * step * left * right / (left + right)
    return fall if fall < np.inf else 0.0  # a weight lost to rounding explains nothing
