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
    normal = {"X": X_COPIES.get(baseline.sex, 2), "Y": _Y_COPIES.get(baseline.sex, np.nan)}
    for name, count in normal.items():
        if own := segments_on(profile.probes, segments, name):
            # A pseudoautosomal tip is measured against the autosomes, and has their two copies.
            neutral = baseline.neutral[own]
            paired = (neutral == baseline.level) & (neutral != baseline.level).any() & (name == "X")
            copies[own] *= np.where(paired, 1, count / 2)
    return np.maximum(np.floor(copies + 0.5), 0)
