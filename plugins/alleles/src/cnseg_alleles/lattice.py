"""The posterior over purity and the copies at the baseline, from ratios alone."""

from typing import NamedTuple

import numpy as np

from cnseg.plugin import Floats, Profile, Segments

# Fitted by benchmarks/purity.py to ASCAT's copy numbers for 750 tumours of The Cancer Genome Atlas.
# fmt: off
KINDS = np.array([
    # 0      1      2      3      4      5      6      7      8 copies
    [0.002, 0.233, 0.656, 0.088, 0.018, 0.005, 0.003, 0.002, 0.003],
    [0.001, 0.085, 0.834, 0.065, 0.013, 0.004, 0.002, 0.002, 0.002],
    [0.001, 0.032, 0.388, 0.353, 0.160, 0.037, 0.018, 0.008, 0.010],
    [0.001, 0.011, 0.199, 0.315, 0.335, 0.080, 0.038, 0.014, 0.017],
    [0.001, 0.002, 0.105, 0.034, 0.783, 0.017, 0.053, 0.005, 0.010],
    [0.001, 0.004, 0.030, 0.169, 0.302, 0.161, 0.237, 0.039, 0.065],
])
# fmt: on
KIND_SHARES = np.array([0.1, 0.443, 0.1, 0.213, 0.092, 0.051])
USUAL_PURITY, PURITY_SPREAD, ANY_PURITY = 0.6, 0.2, 0.15
"""The prior is normal around the first, with a floor for plasma and cell lines."""

PURITIES = np.arange(4, 101) / 100
BASELINE_COPIES = np.arange(1, 7)
SHIFTS = (-0.012, 0.0, 0.012)
"""Of the lattice from the baseline, which is itself measured with an error."""
SCATTER, SCATTER_PER_LOG2 = 0.02, 0.02
"""The SD of a segment's mean beyond its standard error: waves, and an uneven response."""
SUBCLONAL = 0.1
PIECES = 30.0
"""A genome is worth this many independent pieces, and no segment is worth more than one."""
LEAST_ALTERED, LEAST_HEIGHT, LEAST_Z = 0.02, 0.08, 5.0
"""With less of the genome clearly off the baseline, there is no purity to find."""
SHORTEST = 0.005
"""As a share of the genome. Shorter changes may be waves, or inherited."""
MISLED = 0.06
"""The share of genomes in which large subclones make a wrong fit look certain."""
MOST_SEGMENTS = 300
PURITY_WITHIN, PLOIDY_WITHIN = 0.05, 0.3


class _Measured(NamedTuple):
    heights: Floats
    """From the baseline."""
    errors: Floats
    shares: Floats


def best_fit(
    profile: Profile, segments: Segments, level: float, purity: float | None, ploidy: float | None
) -> tuple[float, float, float] | None:
    """The purity and ploidy that are likeliest to be nearly right, and that probability."""
    measured = _measured(profile, segments, level)
    clear = np.abs(measured.heights) > np.maximum(LEAST_HEIGHT, LEAST_Z * measured.errors)
    if measured.shares @ (clear & (measured.shares > SHORTEST)) < LEAST_ALTERED:
        return None
    grid = np.meshgrid(PURITIES if purity is None else [purity], BASELINE_COPIES, SHIFTS)
    purities, copies, shifts = (axis.ravel() for axis in grid)
    stroma = 2 * np.maximum(1 - purities, 0.01) / purities  # normal cells' copies for a tumour cell
    ploidies = (copies + stroma) * (measured.shares @ 2**measured.heights) * 2**-shifts - stroma
    scores = _log_likelihoods(measured, stroma, copies, shifts)
    scores += np.log(ANY_PURITY + np.exp(-0.5 * ((purities - USUAL_PURITY) / PURITY_SPREAD) ** 2))
    if ploidy is not None:
        scores -= 0.5 * (3 * (ploidies - ploidy) / PLOIDY_WITHIN) ** 2
    chances = np.exp(scores - scores.max())
    likely = np.flatnonzero(chances > 1e-4)
    purities, ploidies, chances = (
        purities[likely],
        ploidies[likely],
        chances[likely] / chances.sum(),
    )
    near = np.abs(purities[:, None] - purities) < PURITY_WITHIN + 1e-9
    near &= np.abs(ploidies[:, None] - ploidies) <= PLOIDY_WITHIN
    mode = near[(near @ chances).argmax()] * chances
    found = mode @ purities / mode.sum(), mode @ ploidies / mode.sum()
    return round(float(found[0]), 3), round(max(float(found[1]), 1.0), 3), (1 - MISLED) * mode.sum()


def _measured(profile: Profile, segments: Segments, level: float) -> _Measured:
    """The longest autosomal segments."""
    own = np.flatnonzero(
        profile.probes.autosomal[profile.probes.chromosome_of(segments.bounds[:-1])]
    )
    own = own[np.argsort(-segments.sizes[own], kind="stable")[:MOST_SEGMENTS]]
    masses = np.add.reduceat(profile.kernel_weights, segments.bounds[:-1])[own]
    shares = segments.sizes[own] / max(segments.sizes[own].sum(), 1)
    heights = (segments.means[own] - level).clip(-8, 8)
    return _Measured(heights, profile.weighted_noise / np.sqrt(masses), shares)


def _log_likelihoods(measured: _Measured, stroma: Floats, copies: Floats, shifts: Floats) -> Floats:
    """For each point of the grid, summed over the kinds of genome."""
    heights, errors, shares = measured
    # Everything is counted in copies, and `slope` turns a density in those into one in log2.
    totals = (copies + stroma)[:, None] * 2 ** (heights - shifts[:, None])
    found, slope = totals - stroma[:, None], totals * np.log(2)
    sd = slope * np.hypot(errors, SCATTER + SCATTER_PER_LOG2 * np.abs(heights))
    whole = np.arange(KINDS.shape[1])
    gaps = found[:, :, None] - whole
    clonal = np.exp(-0.5 * (gaps / sd[:, :, None]) ** 2) / (sd[:, :, None] * np.sqrt(2 * np.pi))
    between = np.exp(-np.abs(gaps) * 2)  # a subclone lies within about a copy of a clonal level
    near = ((1 - SUBCLONAL) * clonal + SUBCLONAL * between) * slope[:, :, None] + 1e-9
    say = np.minimum(PIECES * shares, 1)
    by_kind = np.einsum("gsk,s->gk", np.log(near @ KINDS.T), say)
    return np.logaddexp.reduce(by_kind + np.log(KIND_SHARES), axis=1)
