"""Whole copy numbers, from a tumour's purity and ploidy."""

import numpy as np

from cnseg.model.arrays import Floats
from cnseg.model.samples import Profile
from cnseg.model.segments import Baseline, Segments
from cnseg.pipeline.baseline import X_COPIES, segments_on

_Y_COPIES = {"female": 0.0, "male": 1.0}
_MAX_LOG2 = 20


def copy_numbers(
    profile: Profile, segments: Segments, baseline: Baseline, purity: float, ploidy: float
) -> Floats:
    """Each segment's copies in the tumour's cells; NaN on Y where the sex is unknown."""
    ratios = np.exp2(np.minimum(segments.levels - baseline.neutral, _MAX_LOG2))
    stroma = 2 * (1 - purity) / purity  # normal cells' copies for each tumour cell
    autosomal = profile.probes.autosomal[profile.probes.chromosome_of(segments.bounds[:-1])]
    at_baseline = ploidy
    if ploidy % 1 and autosomal.any():
        mean_ratio = np.average(ratios[autosomal], weights=segments.sizes[autosomal])
        at_baseline = max(round((ploidy + stroma) / mean_ratio - stroma), 1)
    copies = ratios * (at_baseline + stroma) - stroma
    copies *= normal_copies(profile, segments, baseline) / 2
    return np.maximum(np.floor(copies + 0.5), 0)


def normal_copies(profile: Profile, segments: Segments, baseline: Baseline) -> Floats:
    """Each segment's copies in a normal cell. With the sex unknown, X has two and Y has NaN."""
    copies = np.full(len(segments), 2.0)
    if x := segments_on(profile.probes, segments, "X"):
        # Where X is shifted, a pseudoautosomal tip is not, and has the autosomes' two copies.
        shifted = baseline.neutral[x] != baseline.level
        copies[x] = np.where(shifted.any() & ~shifted, 2, X_COPIES.get(baseline.sex, 2))
    if y := segments_on(profile.probes, segments, "Y"):
        copies[y] = _Y_COPIES.get(baseline.sex, np.nan)
    return copies
