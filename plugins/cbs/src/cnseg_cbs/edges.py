"""The two-sample permutation test that each end of an inner arc must pass."""

import math

import numpy as np

from cnseg.plugin import Floats, Stream, inline, next_below
from cnseg_cbs.permutation import SIGNIFICANT, TIE, UNDECIDED, verdict
from cnseg_cbs.tails import normal_tail, t_squared

CERTAIN_T = 5.0
CERTAIN_WIDTH = 10
NORMAL_WIDTH = 30
NORMAL_KURTOSIS = 0.05
"""A sum of `NORMAL_WIDTH` probes with less excess kurtosis is Gaussian to well within the Monte
Carlo error of 10,000 shuffles."""
BATCH = 32


@inline
def edge_is_significant(
    values: Floats, weights: Floats, cut: int, alpha: float, permutations: int, stream: Stream
) -> bool:
    """Whether the means of `values[:cut]` and `values[cut:]` differ."""
    n = len(values)
    width = min(cut, n - cut)
    if width < 2:
        return False
    first = 0 if cut == width else cut  # of the smaller side
    whole = mean = 0.0
    for i in range(n):
        whole, mean = whole + weights[i], mean + weights[i] * values[i]
    mean /= whole
    total = fourth_powers = observed = weight = 0.0
    for i in range(n):
        square = weights[i] * (values[i] - mean) ** 2
        total, fourth_powers = total + square, fourth_powers + square * square
    for i in range(first, first + width):
        observed, weight = observed + weights[i] * (values[i] - mean), weight + weights[i]
    between = observed * observed / (weight * (1 - weight / whole))
    if t_squared(between, total, n) > CERTAIN_T**2 and width >= CERTAIN_WIDTH:
        return True
    kurtosis = n * fourth_powers / (total * total) - 3
    if width >= NORMAL_WIDTH and abs(kurtosis) < NORMAL_KURTOSIS * width:
        return 2 * normal_tail(math.sqrt((n - 1) * between / total)) <= alpha

    residuals, roots = np.empty(n), np.empty(n)
    for i in range(n):
        roots[i] = math.sqrt(weights[i])
        residuals[i] = (values[i] - mean) * roots[i]
    # The observed score, on the scale of a shuffled side's sum. Without weights it is |observed|.
    side_roots = 0.0
    for i in range(first, first + width):
        side_roots += roots[i]
    needed = TIE * math.sqrt(between * (weight - side_roots * side_roots / n))
    reached = tried = 0
    outcome = UNDECIDED
    while outcome == UNDECIDED:
        for _ in range(BATCH):
            shuffled = 0.0
            for i in range(width):
                j = i + next_below(stream, n - i)
                residuals[i], residuals[j] = residuals[j], residuals[i]
                shuffled += roots[first + i] * residuals[i]
            reached += abs(shuffled) >= needed
        tried += BATCH
        outcome = verdict(reached, tried, alpha, permutations)
    return outcome == SIGNIFICANT
