"""Total-variation denoising at one λ2, in linear time, by Johnson's (2013) dynamic programme."""

import numpy as np

from cnseg.plugin import Floats, inline

KNOT, SLOPE, OFFSET = range(3)


@inline
def denoised(values: Floats, penalty: float) -> Floats:
    """The β that minimises ½·Σ(y − β)² + penalty·Σ|Δβ|.

    The least cost so far, as a function of the latest level, has a piecewise linear derivative.
    Each probe cuts it off at ±penalty; where it does so bounds that probe's level.
    """
    n = len(values)
    # From `first` to `last`: the derivative's knots, and its change in slope and offset at each.
    knots = np.empty((2 * n + 1, 3))
    first, last = n + 1, n
    lowest, highest = np.empty(n), np.empty(n)
    for i in range(n):
        pull, limit = penalty * (i > 0), penalty * (i < n - 1)
        slope, offset = 1.0, -values[i] - pull
        while first <= last and slope * knots[first, KNOT] + offset <= -limit:
            slope, offset = slope + knots[first, SLOPE], offset + knots[first, OFFSET]
            first += 1
        lowest[i] = (-limit - offset) / slope
        left_slope, left_offset = slope, offset + limit

        slope, offset = 1.0, -values[i] + pull
        while first <= last and slope * knots[last, KNOT] + offset >= limit:
            slope, offset = slope - knots[last, SLOPE], offset - knots[last, OFFSET]
            last -= 1
        highest[i] = (limit - offset) / slope
        first, last = first - 1, last + 1
        knots[first, KNOT], knots[first, SLOPE], knots[first, OFFSET] = (
            lowest[i],
            left_slope,
            left_offset,
        )
        knots[last, KNOT], knots[last, SLOPE], knots[last, OFFSET] = (
            highest[i],
            -slope,
            limit - offset,
        )

    for i in range(n - 2, -1, -1):
        lowest[i] = min(max(lowest[i + 1], lowest[i]), highest[i])
    return lowest
