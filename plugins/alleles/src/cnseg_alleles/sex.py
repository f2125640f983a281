"""What the heterozygous sites on X say of a person's sex."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cnseg.plugin import NORMAL_BAF, Profile, chromosome_roles
from cnseg_alleles.sites import FEWEST_SITES, Sites

LEAST_ON_X = 0.01
"""Of all heterozygous sites, for files that leave the homozygous ones out."""
TWO_XS, ONE_X = 0.5, 0.15
"""X's share of heterozygous sites, as a multiple of the autosomes'."""
COVERED_Y = -1.5
"""From the autosomes, in log2 of the reads."""


def sex_by_alleles(profile: Profile, sites: Sites, facts: Mapping[str, Any]) -> str | None:
    """A tumour that has lost an X has a man's ratios, but not his lack of heterozygous sites."""
    starts, probes = profile.offsets[:-1], profile.probes
    measured = np.add.reduceat(sites.codes > 0, starts, dtype=np.int64)
    both = np.add.reduceat(sites.heterozygous, starts, dtype=np.int64)
    roles = np.array(chromosome_roles(probes.standard_names))
    x = roles == "X"
    on_x, elsewhere = (both @ own / max(measured @ own, 1) for own in (x, probes.autosomal))
    if both @ x >= max(FEWEST_SITES, LEAST_ON_X * both.sum()) and on_x > TWO_XS * elsewhere > 0:
        y = profile.values[(roles == "Y").repeat(np.diff(profile.offsets))]
        has_y = "counted" in facts and len(y) and np.median(y) > COVERED_Y
        return None if has_y else "female"
    expected = elsewhere * (measured @ x)
    is_single = NORMAL_BAF in profile.tracks and expected >= FEWEST_SITES
    return "male" if is_single and on_x < ONE_X * elsewhere else None
