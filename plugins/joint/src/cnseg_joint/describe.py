"""What is reported of the final segments: their levels, and how sure each breakpoint is."""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, Mask, kernel
from cnseg_joint import constants
from cnseg_joint.revise import CHAIN, END, locate_step, step_z, threshold
from cnseg_joint.scales import Noise, Sums, mean_of, variance_of_mean


@kernel
def final_levels(
    sums: Sums,
    noise: Noise,
    bounds: Indices,
    kinds: Indices,
    shared: Floats,
    goes_on: Mask,
    min_step: float,
) -> Floats:
    """The chain's `shared` level where a segment's mean agrees with it, and else that mean.

    `goes_on` marks the segments that open a chromosome's further arm.
    """
    levels = np.empty(len(shared))
    for s in range(len(shared)):
        mean, variance = (
            mean_of(sums, bounds[s], bounds[s + 1]),
            variance_of_mean(sums, noise, bounds[s], bounds[s + 1]),
        )
        agrees = abs(mean - shared[s]) < max(constants.OWN_LEVEL_Z * math.sqrt(variance), min_step)
        levels[s] = shared[s] if agrees else mean
        if kinds[s] != END and levels[s] == levels[s - 1]:
            before = mean_of(sums, bounds[s - 1], bounds[s])
            is_further = abs(mean - levels[s]) > abs(before - levels[s])
            levels[s - 1 + is_further] = mean if is_further else before
        elif goes_on[s] and levels[s] != levels[s - 1]:
            first, cut, stop = bounds[s - 1], bounds[s], bounds[s + 1]
            if step_z(sums, noise, first, cut, stop) < threshold(noise, first, cut, stop, CHAIN):
                levels[s] = levels[s - 1]
    return levels


@kernel
def certainties(
    sums: Sums, noise: Noise, bounds: Indices, kinds: Indices, chances: Floats, intervals: Indices
) -> None:
    """Each bound's probability and interval. They come filled in for the chain's own bounds."""
    for k in range(1, len(bounds) - 1):
        first, cut, stop = bounds[k - 1], bounds[k], bounds[k + 1]
        if kinds[k] == END:
            continue
        if kinds[k] != CHAIN:
            _, low, high, chances[k] = locate_step(sums, noise, first, cut, stop)
            intervals[k, 0], intervals[k, 1] = min(low, cut), max(high, cut)
        excess = (
            step_z(sums, noise, first, cut, stop) ** 2
            - threshold(noise, first, cut, stop, kinds[k]) ** 2
        )
        own = 1 / (1 + math.exp(-min(max(excess / 2, 0.0), 50.0)))
        trust = noise.doubt if kinds[k] == CHAIN else 1.0
        chances[k] += trust * (min(own, chances[k]) - chances[k])
