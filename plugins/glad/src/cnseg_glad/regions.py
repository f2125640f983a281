"""From smoothed values to regions, and the removal of the breakpoints that are not needed."""

import math

import numpy as np

from cnseg.plugin import (
    Floats,
    Indices,
    Mask,
    inline,
    kernel,
    median_in_place,
    new_tournament,
    set_key,
    winner,
)
from cnseg_glad.criterion import (
    Moments,
    closeness,
    inlier_moments,
    joined,
    misfit,
    moments_at,
    set_moments,
)

ALWAYS_REMEASURE = 512
"""A joined region of up to this many probes has its outliers found afresh."""
REMEASURE_GROWTH = 1.125
"""A longer one only when it has grown by this factor, which keeps the work near-linear."""


@kernel
def find_regions(
    values: Floats, smoothed: Floats, rounding: float, sigma: float, penalty: float, reach: float
) -> tuple[Indices, Floats]:
    """The breakpoints that stay, and each region's median."""
    bounds, lone = _runs(smoothed, rounding)
    if len(bounds) > 2:
        bounds = _remove_breakpoints(values, lone, bounds, sigma, penalty, reach)
    medians, probes = np.empty(len(bounds) - 1), values.copy()
    for region in range(len(medians)):
        medians[region] = median_in_place(probes[bounds[region] : bounds[region + 1]])
    return bounds[1:-1], medians


@inline
def _runs(smoothed: Floats, rounding: float) -> tuple[Indices, Mask]:
    """The bounds of the runs of one rounded value, and the probes that stand alone.

    A lone probe is an outlier of the region before it; the first probe, of the one after.
    """
    n = len(smoothed)
    step = np.empty(n)
    for i in range(n):
        step[i] = np.rint(smoothed[i] / rounding)
    bounds, lone = np.zeros(n + 1, np.int64), np.zeros(n, np.bool_)
    count = 1
    for i in range(1, n):
        if step[i] == step[i - 1] or lone[i - 1]:
            continue
        if i == n - 1 or step[i + 1] == step[i - 1]:
            lone[i] = True
        elif bounds[count - 1] < i - 1:
            bounds[count] = i
            count += 1
        else:
            lone[i - 1] = True
            if i > 1:
                bounds[count - 1] = i
    bounds[count] = n
    return bounds[: count + 1], lone


@inline
def _remove_breakpoints(
    values: Floats, lone: Mask, bounds: Indices, sigma: float, penalty: float, reach: float
) -> Indices:
    """Remove the breakpoint that lowers the criterion most, until none does.

    Region r starts at `bounds[r]`, and its key is the change if it joined the one before.
    """
    count = len(bounds) - 1
    table, measured_at = np.empty((count, 3)), np.empty(count, np.int64)
    before, after = np.empty(count + 1, np.int64), np.empty(count + 1, np.int64)
    inliers = 0.0
    for r in range(count):
        set_moments(table, r, _measure(values, lone, bounds[r], bounds[r + 1], reach))
        before[r], after[r], measured_at[r] = r - 1, r + 1, bounds[r + 1] - bounds[r]
        inliers += table[r, 0]
    weight = penalty * math.log(inliers)
    changes = np.empty(count)
    changes[0] = math.inf
    for r in range(1, count):
        changes[r] = _change_on_joining(table, before, after, r, sigma, weight)
    tournament = new_tournament(changes)

    while True:
        right, change = winner(tournament)
        if not change < 0:
            break
        left, beyond = before[right], after[right]
        after[left], before[beyond] = beyond, left
        size = bounds[beyond] - bounds[left]
        measured_at[left] = max(measured_at[left], measured_at[right])
        if size <= ALWAYS_REMEASURE or size >= REMEASURE_GROWTH * measured_at[left]:
            set_moments(table, left, _measure(values, lone, bounds[left], bounds[beyond], reach))
            measured_at[left] = size
        else:
            set_moments(table, left, joined(moments_at(table, left), moments_at(table, right)))
        set_key(tournament, right, math.inf)
        for r in (before[left], left, beyond, after[beyond] if beyond < count else count):
            if 0 < r < count:
                set_key(tournament, r, _change_on_joining(table, before, after, r, sigma, weight))

    kept = r = 0
    while r < count:
        r, kept = after[r], kept + 1
        bounds[kept] = bounds[r]
    return bounds[: kept + 1]


@inline
def _measure(values: Floats, lone: Mask, start: int, end: int, reach: float) -> Moments:
    probes, count = np.empty(end - start), 0
    for i in range(start, end):
        probes[count] = values[i]
        count += not lone[i]
    return inlier_moments(probes[:count], reach)


@inline
def _change_on_joining(
    table: Floats, before: Indices, after: Indices, region: int, sigma: float, weight: float
) -> float:
    left, right = moments_at(table, before[region]), moments_at(table, region)
    both = joined(left, right)
    penalised = -closeness(left, right, sigma)
    for outer, inner in ((before[before[region]], left), (after[region], right)):
        if 0 <= outer < len(table):
            neighbour = moments_at(table, outer)
            penalised += closeness(neighbour, both, sigma) - closeness(neighbour, inner, sigma)
    return misfit(both, sigma) - misfit(left, sigma) - misfit(right, sigma) + weight * penalised
