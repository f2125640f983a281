"""Whole copy numbers, from a tumour's purity and ploidy."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from cnseg.plugin import (
    Baseline,
    Column,
    Estimate,
    Estimator,
    Floats,
    Profile,
    Segments,
    normal_copies,
)

_MAX_LOG2 = 20


class CopiesEstimator(Estimator):
    """Gives each segment's whole copy number, where the purity and the ploidy are known."""

    name: ClassVar[str] = "copies"
    takes_turns: ClassVar[bool] = True
    uses_facts: ClassVar[Sequence[str]] = ("centre", "sex", "purity", "ploidy")
    adds_columns: ClassVar[Mapping[str, Column]] = {
        "copy_number": Column("Copies in the tumour's cells", int)
    }

    def estimate(
        self, profile: Profile, segments: Segments, baseline: Baseline, facts: Mapping[str, Any]
    ) -> Estimate:
        if "purity" not in facts or "ploidy" not in facts:
            return Estimate()
        copies = copy_numbers(profile, segments, baseline, facts["purity"], facts["ploidy"])
        return Estimate(columns={"copy_number": copies})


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
