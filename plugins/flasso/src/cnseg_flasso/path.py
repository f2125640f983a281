"""The exact minimum of ½·Σ(y − β)² + λ1·Σ|β| + λ2·Σ|Δβ|, for every λ1 and λ2.

As λ2 grows, neighbouring segments fuse and never part, and a step keeps its sign until it closes
(Friedman et al. 2007; Hoefling 2010). So one number for each cut, the λ2 at which it closes,
holds the whole path. λ1 then only soft-thresholds the levels.
"""

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, new_tournament, set_key, winner
from cnseg_flasso.denoise import denoised

TIE = 1e-12
"""Levels this close are equal but for rounding."""

Solution = tuple[Indices, Floats]
"""Segment `i` is the probes `bounds[i]:bounds[i + 1]`, at `levels[i]`."""


@kernel
def fusion_path(values: Floats, step_cost: float, floor: float) -> tuple[Floats, float]:
    """The λ2 that closes the cut before each probe; and the λ2 of least RSS + step_cost · steps.

    The path is followed from λ2 = `floor`: cuts that close earlier get 0. If the least criterion
    may lie below `floor`, its λ2 is NaN.
    """
    n = len(values)
    levels = denoised(values, floor)
    # By segment at `floor`, or the first of those that have fused. Its level is mean - λ2 · drift.
    bounds, count = np.zeros(n + 1, np.int64), 0
    for end in range(1, n + 1):
        bounds[count + 1] = end
        count += end == n or (
            values[end] != values[end - 1] and abs(levels[end] - levels[end - 1]) > TIE
        )
    mean, drift, meetings = np.empty(count), np.empty(count), np.empty(count)
    before, after = np.arange(count + 1) - 1, np.arange(count + 1) + 1
    within = shrinkage = 0.0  # RSS = within + λ2² · shrinkage
    for k in range(count):
        start, end, total = bounds[k], bounds[k + 1], 0.0
        for i in range(start, end):
            total += values[i] - values[start]
        mean[k], drift[k] = values[start] + total / (end - start), drift_of(values, start, end)
        for i in range(start, end):
            within += (values[i] - mean[k]) ** 2
        shrinkage += drift[k] ** 2 * (end - start)
        meetings[k] = _meeting(mean[k] - mean[k - 1], drift[k] - drift[k - 1]) if k else np.inf
    queue = new_tournament(meetings)

    closes_at, steps = np.zeros(n), count - 1
    penalty = best_penalty = floor
    least = within + floor * floor * shrinkage + step_cost * steps
    while steps:
        second, meeting = winner(queue)
        if not meeting < np.inf:
            break  # values so large that they overflow
        first, following = before[second], after[second]
        start, cut, end = bounds[first], bounds[second], bounds[following]
        closes_at[cut] = penalty = max(penalty, meeting)
        steps -= 1
        left, right, gap = cut - start, end - cut, mean[second] - mean[first]
        share = right / (left + right)
        within += gap * gap * left * share
        shrinkage -= (drift[second] - drift[first]) ** 2 * left * share
        mean[first] += gap * share
        drift[first] = drift_of(values, start, end)
        after[first], before[following] = following, first

        for changed in (first, following):
            if 0 < changed < count:
                other = before[changed]
                meeting = _meeting(mean[changed] - mean[other], drift[changed] - drift[other])
                set_key(queue, changed, meeting)
        set_key(queue, second, np.inf)
        # RSS rises between fusions, so the criterion is least at one of them.
        criterion = within + penalty * penalty * shrinkage + step_cost * steps
        if criterion < least:
            least, best_penalty = criterion, penalty
    # Below the floor there are at least as many steps, and they alone may cost too much.
    return closes_at, best_penalty if floor == 0 or step_cost * (count - 1) > least else np.nan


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
