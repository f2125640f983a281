"""Tuning by BIC: RSS/σ² + ln(n) for each segment whose level is not zero."""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, append_breakpoints, inline, kernel
from cnseg_flasso.path import Solution, fusion_path, segments_at, soft_threshold, sparse_solution

SPARSITY_STEPS = 50
"""λ1 is tried at this many equal steps from 0 to the noise SD."""
FIRST_FLOOR, LAST_FLOOR = 0.14, 0.5
"""Most fusions come early, where BIC cannot be least. The path is skipped up to λ2 = FIRST_FLOOR ·
σ · ln n, and less of it if that proves too much: below LAST_FLOOR · σ, none."""


@kernel
def fit_each(values: Floats, offsets: Indices, noises: Floats) -> tuple[Indices, Floats]:
    """The breakpoints and levels of a batch."""
    found, levels, count = np.empty(len(values), np.int64), np.empty(len(values)), 0
    for c in range(len(offsets) - 1):
        bounds, own = fit_by_bic(values[offsets[c] : offsets[c + 1]], noises[c])
        for k in range(len(own)):
            levels[count + c + k] = own[k]
        count = append_breakpoints(found, count, bounds[1:-1], offsets[c])
    return found[:count].copy(), levels[: count + len(offsets) - 1].copy()


@inline
def fit_by_bic(values: Floats, noise: float) -> Solution:
    """First the best λ2 on the whole path, then the best λ1 for it."""
    segment_cost = noise * noise * math.log(len(values))
    floor, fusion = FIRST_FLOOR * noise * math.log(len(values)), np.nan
    while np.isnan(fusion):
        closes_at, fusion = fusion_path(values, segment_cost, floor)
        floor = floor / 2 if floor > LAST_FLOOR * noise else 0.0
    bounds, levels, means = segments_at(values, closes_at, fusion)

    least, best_sparsity = np.inf, 0.0
    for step in range(SPARSITY_STEPS + 1):
        sparsity, criterion = noise * step / SPARSITY_STEPS, 0.0
        for k in range(len(levels)):
            level = soft_threshold(levels[k], sparsity)
            criterion += (bounds[k + 1] - bounds[k]) * (means[k] - level) ** 2
            criterion += segment_cost * (level != 0)
        if criterion < least:
            least, best_sparsity = criterion, sparsity
    return sparse_solution(bounds, levels, best_sparsity)
