"""Tibshirani and Wang's tuning: the fit whose size and variation best match a smoothed profile."""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, median_in_place
from cnseg_flasso.lowess import lowess
from cnseg_flasso.path import (
    TIE,
    Solution,
    drift_of,
    fusion_path,
    segments_at,
    soft_threshold,
    sparse_solution,
)

SPARSITY_STEP, SPARSITY_STEPS = 0.001, 10
FUSION_STEP = 0.05
JUMP_IN_MADS = 4


@kernel
def fit_by_smoothing(values: Floats) -> Solution:
    closes_at, _ = fusion_path(values, 0.0, 0.0)
    sparsity, fusion = _closest_on_grid(values, closes_at, _size(values), _variation(values))
    bounds, levels, _ = segments_at(values, closes_at, fusion)
    return sparse_solution(bounds, levels, sparsity)


@inline
def _size(values: Floats) -> float:
    """s1, the target for Σ|β|, from a heavily smoothed profile."""
    total = 0.0
    for value in lowess(values, max(len(values) // 50, 50)):
        total += abs(value)
    return total


@inline
def _variation(values: Floats) -> float:
    """s2, the target for Σ|Δβ|: the jumps of a lightly smoothed profile."""
    count = len(values) - 1
    if not count:
        return 0.0
    smooth, scratch = lowess(values, min(len(values) // 20, 10)), np.empty(count)
    for i in range(count):
        scratch[i] = smooth[i + 1] - smooth[i]
    centre = median_in_place(scratch)
    for i in range(count):
        scratch[i] = abs(scratch[i] - centre)
    spread = median_in_place(scratch)
    total = 2 * spread
    for i in range(count):
        step = abs(smooth[i + 1] - smooth[i])
        total += step if step > JUMP_IN_MADS * spread else 0.0
    return total


@inline
def _closest_on_grid(
    values: Floats, closes_at: Floats, size: float, variation: float
) -> tuple[float, float]:
    """The λ1 and λ2 whose solution misses the two targets by the least, each miss relative."""
    scale = math.sqrt(len(values) / 10)
    fusion, last = min(FUSION_STEP * scale, 1.0), max(scale, 5.0)
    bounds, _, means = segments_at(values, closes_at, fusion)
    count, levels = len(means), np.empty(len(means))
    least, best = np.inf, (0.0, fusion)
    while fusion <= last + TIE:
        count = _fuse_up_to(closes_at, fusion, bounds, means, count)
        for k in range(count):
            levels[k] = means[k] - fusion * drift_of(values, bounds[k], bounds[k + 1])
        for step in range(SPARSITY_STEPS + 1):
            sparsity = step * SPARSITY_STEP
            own_size, own_variation = _norms(bounds, levels[:count], sparsity)
            variation_miss = (own_variation - variation) / max(variation, TIE)
            if not step and -variation_miss >= least:
                return best  # larger penalties only lower the variation further
            miss = abs(own_size - size) / max(size, TIE) + abs(variation_miss)
            if miss < least:
                least, best = miss, (sparsity, fusion)
        fusion += FUSION_STEP
    return best


@inline
def _fuse_up_to(
    closes_at: Floats, fusion: float, bounds: Indices, means: Floats, count: int
) -> int:
    """Move the first `count` segments along the path, in place. How many are left."""
    last = 0
    for k in range(1, count):
        start, end = bounds[k], bounds[k + 1]
        if closes_at[start] > fusion:
            last += 1
            bounds[last], means[last] = start, means[k]
        else:
            means[last] += (means[k] - means[last]) * (end - start) / (end - bounds[last])
    bounds[last + 1] = bounds[count]
    return last + 1


@inline
def _norms(bounds: Indices, levels: Floats, sparsity: float) -> tuple[float, float]:
    """Σ|β| and Σ|Δβ| after soft thresholding."""
    size = variation = 0.0
    previous = soft_threshold(levels[0], sparsity)
    for k in range(len(levels)):
        level = soft_threshold(levels[k], sparsity)
        size += abs(level) * (bounds[k + 1] - bounds[k])
        variation += abs(level - previous)
        previous = level
    return size, variation
