"""Whether each segment is gained, lost or neither, by the evidence of its own probes."""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, median_in_place, sort_in_place

WAVE_PROBES = 200
"""Over a segment longer than this, waves begin to cancel."""
CHANGE_IN_SCATTER, NEAR_BASELINE = 3.5, 0.12
"""A change must exceed this many SDs of the means of the segments that lie near the baseline."""
STANDARD_ERRORS, ON_ITS_OWN = 2.5, 5.0
"""For a segment's own probes to bear out its level, and to overrule it."""
FAINT, FAINT_ERRORS = 0.08, 3.0
"""A level so near the least change must clear it by this many standard errors."""
STRAY_SDS = 4.0


THIRD_TO_SD = 2.32
"""From the lower third of the distances, since faint changes may be half of them."""
LONG, SAMPLED = 50, 200


@kernel
def changed_sides(
    values: Floats,
    bounds: Indices,
    levels: Floats,
    neutral: Floats,
    weights: Floats,
    sd: float,
    wave: float,
    min_change: float,
) -> Floats:
    """-1, 0 or 1 for each segment. `wave` is the least height of a short change."""
    count = len(levels)
    own, errors, sides = np.empty(count), np.empty(count), np.zeros(count)
    for s in range(count):
        total = weight = 0.0
        # A level may be another's, so a short segment's strays are judged by its own median.
        size, limit = bounds[s + 1] - bounds[s], STRAY_SDS * sd
        middle = (
            levels[s] if size > LONG else median_in_place(values[bounds[s] : bounds[s + 1]].copy())
        )
        for i in range(bounds[s], bounds[s + 1]):
            total += weights[i] * min(max(values[i] - middle, -limit), limit)
            weight += weights[i]
        own[s], errors[s] = middle + total / weight - neutral[s], sd / math.sqrt(weight)
    floor = max(min_change, min(CHANGE_IN_SCATTER * _scatter(own, errors, bounds), NEAR_BASELINE))
    for s in range(count):
        crest = wave / (1 + (bounds[s + 1] - bounds[s]) / WAVE_PROBES) ** 0.5
        least, height = max(floor + min(FAINT_ERRORS * errors[s], FAINT), crest), abs(own[s])
        side = 1.0 if own[s] > 0 else -1.0
        by_level = (
            side * (levels[s] - neutral[s]) >= least and height >= STANDARD_ERRORS * errors[s]
        )
        if by_level or height >= least + ON_ITS_OWN * errors[s]:
            sides[s] = side
    return sides


@inline
def _scatter(own: Floats, errors: Floats, bounds: Indices) -> float:
    """The SD, beyond their errors, of the segments near the baseline, at evenly spaced probes."""
    excesses, found, s = np.empty(SAMPLED), 0, 0
    for k in range(SAMPLED):
        while bounds[s + 1] <= k * bounds[-1] // SAMPLED:
            s += 1
        if abs(own[s]) < NEAR_BASELINE:
            excesses[found], found = (THIRD_TO_SD * own[s]) ** 2 - errors[s] ** 2, found + 1
    sort_in_place(excesses[:found])
    return math.sqrt(max(excesses[found // 3], 0.0)) if found else 0.0
