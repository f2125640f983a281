"""The t statistic, and Siegmund's approximations to the tail of its maximum."""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel

ARC_GRID = 100
"""Cells in the integral over arc lengths. It is coarse at large n, but it is DNAcopy's."""
CUT_GRID = 16
ROOT_TWO_PI = math.sqrt(2 * math.pi)


@kernel(fastmath={"reassoc", "nnan", "nsz", "contract"})
def sum_of_squares(values: Floats, weights: Floats, mean: float) -> float:
    """Exactly 0 for constant values, whatever rounding did to `mean`."""
    total = spread = 0.0
    for i in range(len(values)):
        total += weights[i] * (values[i] - mean) ** 2
        spread += abs(values[i] - values[0])
    return total if spread > 0 else 0.0


@inline
def t_squared(between: float, total: float, n: int) -> float:
    """From the sum of squares between two groups, and the whole sum of squares."""
    return (n - 2) * between / max(total - between, 1e-12 * total) if total > 0 else 0.0


@inline
def normal_tail(z: float) -> float:
    return 0.5 * math.erfc(z / math.sqrt(2.0))


@inline
def overshoot(x: float) -> float:
    """Siegmund's ν(x), the correction for a walk in discrete steps."""
    if x < 3.0:  # the expansion of its logarithm, whose coefficients come from ζ(1/2 − r)
        return math.exp(x * (-0.5825972 + x * x * (3.456026e-3 - 1.58866e-5 * x * x)))
    series = 0.0
    for k in range(1, 6):
        series += normal_tail(x * math.sqrt(k) / 2) / k
    return 2 / (x * x) * math.exp(-2 * series)


@inline
def long_arc_tail(t: float, n: int, short: int) -> float:
    """The chance that an arc reaches |t|, among those where both it and the rest exceed `short`."""
    step = (0.5 - (short + 1) / n) / ARC_GRID
    integral = below = 0.0
    for cell in range(ARC_GRID):
        middle, upper = 0.5 + (cell + 0.5) * step, 0.5 + (cell + 1) * step
        # An antiderivative of 1/(u(1 − u))², zero at one half.
        above = (2 * upper - 1) / (upper * (1 - upper)) + 2 * math.log(upper / (1 - upper))
        integral += overshoot(t / math.sqrt(n * middle * (1 - middle))) ** 2 * (above - below)
        below = above
    return t**3 * math.exp(-t * t / 2) / ROOT_TWO_PI * integral / 2


@inline
def single_cut_tail(t: float, n: int) -> float:
    """The chance that the best single cut of n probes reaches |t| (James, James, Siegmund 1987)."""
    integral = 0.0
    if n > 4 and t > 0:
        lowest, highest = t * math.sqrt(1 / (n - 2) - 1 / n), t * math.sqrt(1 / 2 - 1 / n)
        step = math.log(highest / lowest) / CUT_GRID
        for cell in range(CUT_GRID):
            x = lowest * math.exp((cell + 0.5) * step)
            integral += overshoot(x + t * t / (n * x)) * step
    return min(2 * t * math.exp(-t * t / 2) / ROOT_TWO_PI * integral + 2 * normal_tail(t), 1.0)


@kernel
def breakpoint_p_values(
    values: Floats, weights: Floats, bounds: Indices, means: Floats, opened: Indices
) -> Floats:
    """For each segment in `opened`, the p-value of the step from the segment before it."""
    p_values = np.empty(len(opened))
    for k, right in enumerate(opened):
        within = inverse_weights = 0.0
        for segment in (right - 1, right):
            low, high = bounds[segment], bounds[segment + 1]
            within += sum_of_squares(values[low:high], weights[low:high], means[segment])
            inverse_weights += 1 / _total(weights[low:high])
        between = (means[right] - means[right - 1]) ** 2 / inverse_weights
        n = bounds[right + 1] - bounds[right - 1]
        p_values[k] = single_cut_tail(math.sqrt(t_squared(between, within + between, n)), n)
    return p_values


@kernel(fastmath={"reassoc"})
def _total(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total
