"""How wavy a profile is around its segments."""

import math

from cnseg.kernels.jit import kernel
from cnseg.model.arrays import Floats, Indices
from cnseg.model.samples import Profile
from cnseg.model.segments import Segments

LAGS = 4
CLIP = 2.5
"""Residuals are cut off at this many noise SDs."""
DOUBT = 1.5
"""This many standard errors are taken off the autocovariance, so that white noise has no wave."""
ENOUGH_PROBES = 50_000


def wave_sd(profile: Profile, segments: Segments) -> float:
    """The SD of the part of the residuals that neighbouring probes share."""
    return _wave_sd(profile.values, segments.bounds.copy(), segments.means.copy(), profile.noise)


@kernel
def _wave_sd(values: Floats, bounds: Indices, means: Floats, noise: float) -> float:
    limit, stride = CLIP * noise, 1 + len(values) // ENOUGH_PROBES
    covariance, pairs = 0.0, 0
    for s in range(len(means)):
        size = bounds[s + 1] - bounds[s]
        for i in range(bounds[s] + LAGS, bounds[s + 1], stride):
            before = 0.0
            for lag in range(1, LAGS + 1):
                before += min(max(values[i - lag] - means[s], -limit), limit)
            # Taking out a segment's own mean costs each product noise²/size.
            covariance += min(max(values[i] - means[s], -limit), limit) * before / LAGS
            covariance += noise * noise / size
            pairs += 1
    if not pairs:
        return 0.0
    return math.sqrt(max(covariance / pairs - DOUBT * noise**2 / math.sqrt(LAGS * pairs), 0.0))
