"""Outlier smoothing (Olshen et al. 2004, section 2), and the noise estimate that it rests on."""

from statistics import NormalDist

import numpy as np

from cnseg.plugin import Floats, Indices, Profile, kernel, median_in_place, read_only

NEIGHBOURS = 10
OUTLIER_SDS = 4.0
SMOOTHED_SDS = 2.0
TRIM = 0.025


def trimmed_sd(values: Floats) -> float:
    """From adjacent differences less their largest 5%, corrected for that loss."""
    squares = np.diff(values) ** 2
    kept = round((1 - 2 * TRIM) * len(squares))
    if not kept:
        return 0.0
    limit = NormalDist().inv_cdf(1 - TRIM)
    variance_left = 1 - 2 * limit * NormalDist().pdf(limit) / (1 - 2 * TRIM)
    return float(np.sqrt(np.partition(squares, kept - 1)[:kept].mean() / (2 * variance_left)))


def smooth_outliers(profile: Profile) -> Floats:
    """A probe far beyond all its neighbours moves to near their median."""
    return read_only(_smooth(profile.values, profile.offsets.copy(), trimmed_sd(profile.values)))


@kernel
def _smooth(values: Floats, offsets: Indices, sd: float) -> Floats:
    smoothed = values.copy()
    for chromosome in range(len(offsets) - 1):
        first, last = offsets[chromosome], offsets[chromosome + 1]
        for i in range(first, last):
            low, high = max(first, i - NEIGHBOURS), min(last, i + NEIGHBOURS + 1)
            above = below = high - low > 1
            for j in range(low, high):
                if j != i:
                    above &= values[i] - values[j] > OUTLIER_SDS * sd
                    below &= values[j] - values[i] > OUTLIER_SDS * sd
                    if not (above or below):
                        break
            if above or below:
                centre = median_in_place(values[low:high].copy())
                smoothed[i] = centre + (SMOOTHED_SDS if above else -SMOOTHED_SDS) * sd
    return smoothed
