"""The exact minimum of ½·Σ(y − β)² + λ1·Σ|β| + λ2·Σ|Δβ|, for every λ1 and λ2.

As λ2 grows, neighbouring segments fuse and never part, and a step keeps its sign until it closes
(Friedman et al. 2007; Hoefling 2010). So one number for each cut, the λ2 at which it closes,
holds the whole path. λ1 then only soft-thresholds the levels.
"""

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, new_tournament, set_key, winner

TIE = 1e-12
"""Levels this close are equal but for rounding."""

Solution = tuple[Indices, Floats]
"""Segment `i` is the probes `bounds[i]:bounds[i + 1]`, at `levels[i]`."""


@kernel
def fusion_path(values: Floats, step_cost: float) -> tuple[Floats, float]:
    """The λ2 that closes the cut before each probe; and the λ2 of least RSS + step_cost · steps."""
    n = len(values)
    # By a segment's first probe. Its level is mean - λ2 · drift.
    mean, drift = np.empty(n), np.empty(n)
    before, after = np.empty(n + 1, np.int64), np.empty(n + 1, np.int64)
    closes_at = np.empty(n)
    within = shrinkage = 0.0  # RSS = within + λ2² · shrinkage
    start = steps = 0
    for end in range(1, n + 1):
        closes_at[end - 1] = np.inf
        if end == n or values[end] != values[start]:
            mean[start], drift[start] = values[start], drift_of(values, start, end)
            after[start], before[end] = end, start
            shrinkage += drift[start] ** 2 * (end - start)
            if start:
                left = before[start]
                closes_at[start] = _meeting(mean[start] - mean[left], drift[start] - drift[left])
                steps += 1
            start = end
    queue = new_tournament(closes_at)
    for cut in range(1, n):
        closes_at[cut] = 0.0  # which stands where equal values were one segment from the outset

    penalty = best_penalty = 0.0
    least = step_cost * steps
    while steps:
        cut, meeting = winner(queue)
        if not meeting < np.inf:
            break  # values so large that they overflow
        closes_at[cut] = penalty = max(penalty, meeting)
        steps -= 1
        start, end = before[cut], after[cut]
        left, right, gap = cut - start, end - cut, mean[cut] - mean[start]
        share = right / (left + right)
        within += gap * gap * left * share
        shrinkage -= (drift[cut] - drift[start]) ** 2 * left * share
        mean[start] += gap * share
        drift[start] = drift_of(values, start, end)
        after[start], before[end] = end, start

        for changed in (start, end):
            if 0 < changed < n:
                other = before[changed]
                meeting = _meeting(mean[changed] - mean[other], drift[changed] - drift[other])
                set_key(queue, changed, meeting)
        set_key(queue, cut, np.inf)
        # RSS rises between fusions, so the criterion is least at one of them.
        criterion = within + penalty * penalty * shrinkage + step_cost * steps
        if criterion < least:
            least, best_penalty = criterion, penalty
    return closes_at, best_penalty


@inline
def drift_of(values: Floats, start: int, end: int) -> float:
    """How fast a segment's level falls as λ2 grows: each neighbour pulls it its own way."""
    pull = 0
    if start > 0:
        pull += 2 * (values[start] > values[start - 1]) - 1
    if end < len(values):
        pull += 2 * (values[end - 1] > values[end]) - 1
    return pull / (end - start)


@inline
def _meeting(gap: float, closing_speed: float) -> float:
    """The λ2 at which two neighbouring levels meet."""
    if closing_speed:
        return gap / closing_speed
    return 0.0 if abs(gap) < TIE else np.inf


@kernel
def segments_at(
    values: Floats, closes_at: Floats, penalty: float
) -> tuple[Indices, Floats, Floats]:
    """At λ1 = 0 and this λ2: the bounds, and each segment's level and mean."""
    n = len(values)
    bounds, levels, means = np.zeros(n + 1, np.int64), np.empty(n), np.empty(n)
    count, total = 0, 0.0
    for end in range(1, n + 1):
        total += values[end - 1]
        if end == n or closes_at[end] > penalty:
            start = bounds[count]
            means[count] = total / (end - start)
            levels[count] = means[count] - penalty * drift_of(values, start, end)
            count, total = count + 1, 0.0
            bounds[count] = end
    return bounds[: count + 1], levels[:count], means[:count]


@inline
def soft_threshold(level: float, sparsity: float) -> float:
    return level - min(max(level, -sparsity), sparsity)


@kernel
def sparse_solution(bounds: Indices, levels: Floats, sparsity: float) -> Solution:
    """The levels soft-thresholded by λ1, with neighbours that are then equal as one segment."""
    new_bounds, new_levels = np.zeros(len(bounds), np.int64), np.empty(len(levels))
    count = 0
    for k in range(len(levels)):
        level = soft_threshold(levels[k], sparsity)
        if not count or abs(level - new_levels[count - 1]) > TIE:
            new_levels[count] = level
            count += 1
        new_bounds[count] = bounds[k + 1]
    return new_bounds[: count + 1], new_levels[:count]
