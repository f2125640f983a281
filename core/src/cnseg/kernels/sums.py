"""Prefix sums, from which any interval's sum is one subtraction."""

import numpy as np

from cnseg.kernels.jit import kernel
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
