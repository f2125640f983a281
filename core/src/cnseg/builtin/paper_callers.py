"""The two rules of the 2005 paper, section 2.2. Both measure from zero, or from a stated centre."""

from typing import ClassVar, Literal

import numpy as np

from cnseg.plugin import Baseline, Caller, Calls, Field, Profile, Segments, mad

CITATION = "Willenbrock H, Fridlyand J (2005). Bioinformatics 21:4084-4091."


class ThresholdCaller(Caller):
    """A gain or loss is whatever lies beyond a multiple of the residuals' MAD."""

    name: ClassVar[str] = "threshold"
    citation: ClassVar[str] = CITATION

    mads: float = Field(3.0, gt=0)
    """The multiple. The paper uses 3 on simulations and 2.5 on real data."""
    on: Literal["segments", "probes"] = "segments"
    """Whether each segment's level or each probe's own value is judged."""

    def call(self, profile: Profile, segments: Segments, baseline: Baseline) -> Calls:
        if self.on == "probes":
            heights = profile.values - segments.per_probe(baseline.stated)
        else:
            heights = segments.levels - baseline.stated
        threshold = self.mads * mad(segments.residuals(profile))
        return np.where(np.abs(heights) > threshold, np.sign(heights), 0).astype(np.int8)


class LevelCaller(Caller):
    """The level nearest zero is neutral, and every other is a gain or loss."""

    name: ClassVar[str] = "level"
    citation: ClassVar[str] = CITATION

    def call(self, profile: Profile, segments: Segments, baseline: Baseline) -> Calls:
        # One row for each stated centre: X and Y have their own where the sexes differ.
        centres, centre_of = np.unique(baseline.stated, return_inverse=True)
        nearest = segments.levels[np.abs(segments.levels - centres[:, None]).argmin(axis=1)]
        return np.asarray(np.sign(segments.levels - nearest[centre_of]), dtype=np.int8)
