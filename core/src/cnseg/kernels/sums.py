"""Prefix sums, from which any interval's sum is one subtraction."""

import numpy as np

from cnseg.kernels.jit import inline, kernel
from cnseg.model.arrays import Floats


@kernel
def prefix_sums(values: Floats) -> Floats:
    """`sums[j] - sums[i]` is the sum of `values[i:j]`."""
    sums = np.empty(len(values) + 1)
    sums[0] = total = 0.0
    for i in range(len(values)):
        total += values[i]
        sums[i + 1] = total
    return sums


@inline
def weighted_prefix_sums(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The prefix sums of weight · value, and of weight."""
    sums, weight_sums = np.empty(len(values) + 1), np.empty(len(values) + 1)
    sums[0] = weight_sums[0] = total = weight = 0.0
    for i in range(len(values)):
        total, weight = total + weights[i] * values[i], weight + weights[i]
        sums[i + 1], weight_sums[i + 1] = total, weight
    return sums, weight_sums
