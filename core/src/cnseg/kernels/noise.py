"""Many small profiles' noise in one call, which other threads need not wait for."""

import numpy as np

from cnseg.kernels.jit import kernel
from cnseg.kernels.select import median_in_place
from cnseg.model.arrays import MAD_TO_SD, Floats, Indices
from cnseg.model.samples import MIN_NOISE, MOST_TIES


@kernel
def plain_noises(values: Floats, firsts: Indices) -> Floats:
    """Each one's `Profile.noise`; or NaN where many values are tied, which needs more care."""
    noises = np.full(len(firsts) - 1, np.nan)
    for k in range(len(noises)):
        steps, ties = np.empty(firsts[k + 1] - firsts[k] - 1), 0
        for i in range(len(steps)):
            steps[i] = values[firsts[k] + i + 1] - values[firsts[k] + i]
            ties += steps[i] == 0
        if len(steps) and ties <= MOST_TIES * len(steps):
            centre = median_in_place(steps)
            for i in range(len(steps)):
                steps[i] = abs(steps[i] - centre)
            noises[k] = max(MAD_TO_SD * median_in_place(steps) / 2**0.5, MIN_NOISE)
    return noises
