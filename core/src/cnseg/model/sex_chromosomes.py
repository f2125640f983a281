"""Where X and Y lie among a sample's segments, and how many of each a normal cell has."""

import numpy as np

from cnseg.model.arrays import Floats
from cnseg.model.chromosomes import roles
from cnseg.model.samples import Probes, Profile
from cnseg.model.segments import Baseline, Segments

X_COPIES = {"female": 2, "male": 1}
_Y_COPIES = {"female": 0.0, "male": 1.0}


def segments_on(probes: Probes, segments: Segments, name: str) -> slice | None:
    """The segments of X, Y or M, on all its arms."""
    names = roles(probes.standard_names)
    if name not in names:
        return None
    first = names.index(name)
    ends = probes.offsets[first], probes.offsets[first + names.count(name)]
    return slice(*segments.bounds.searchsorted(ends).tolist())


def normal_copies(profile: Profile, segments: Segments, baseline: Baseline) -> Floats:
    """Each segment's copies in a normal cell. With the sex unknown, X has two and Y has NaN."""
    copies = np.full(len(segments), 2.0)
    if x := segments_on(profile.probes, segments, "X"):
        # Where X is shifted, a pseudoautosomal tip is not, and has the autosomes' two copies.
        shifted = baseline.neutral[x] != baseline.level
        copies[x] = np.where(shifted.any() & ~shifted, 2, X_COPIES.get(baseline.sex, 2))
    if y := segments_on(profile.probes, segments, "Y"):
        copies[y] = _Y_COPIES.get(baseline.sex, np.nan)
    if mitochondrion := segments_on(profile.probes, segments, "M"):
        copies[mitochondrion] = np.nan
    return copies
