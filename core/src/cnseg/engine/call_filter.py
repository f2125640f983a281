"""Roy and Motsinger-Reif's (2013) filter: a call must be both wide and high enough."""

import numpy as np
from pydantic import Field

from cnseg.model.arrays import Calls, Floats, Indices, Mask, mad
from cnseg.model.samples import MIN_NOISE, Profile
from cnseg.model.segments import Baseline, Call, Segments
from cnseg.model.settings import Settings


class Filter(Settings):
    """Removes calls that are too narrow or too near the baseline."""

    probes: int = Field(5, ge=1)
    """The fewest probes that a call may have."""
    mads: float = Field(1.5, ge=0)
    """Its least distance from the baseline, in MADs of the residuals."""

    def passes(self, sizes: Indices, heights: Floats, noise: float) -> Mask:
        """Which regions are wide and high enough. `noise` is the MAD of the residuals."""
        return (sizes >= self.probes) & (np.abs(heights) >= self.mads * max(noise, MIN_NOISE))

    def apply(
        self, profile: Profile, segments: Segments, calls: Calls, baseline: Baseline
    ) -> tuple[Segments, Calls]:
        """Withdraw the calls that fail, and join neutral neighbours."""
        sizes, heights = segments.sizes, segments.means - baseline.neutral
        noise = mad(segments.residuals(profile))
        apart = segments.opens_chromosome(profile)
        apart[1:] |= baseline.neutral[1:] != baseline.neutral[:-1]
        alone = self.passes(sizes, heights, noise)

        def surviving(labels: Calls) -> Mask:
            """A segment stands by itself, or with the run of like neighbours that it is part of."""
            opens = apart | np.append(True, labels[1:] != labels[:-1])
            run = opens.cumsum() - 1
            widths = np.add.reduceat(sizes, opens.nonzero()[0])
            means = np.bincount(run, heights * sizes) / widths
            return alone | self.passes(widths, means, noise)[run]

        # An amplification that fails inside a gain that stands is still gained; likewise losses.
        sides = np.sign(calls)
        calls = np.where(surviving(calls), calls, sides * surviving(sides)).astype(np.int8)

        altered = calls != Call.NEUTRAL
        keep = segments.set_apart(apart | altered | np.append(True, altered[:-1]))
        joined = segments.recut(profile, np.append(segments.bounds[:-1][keep], len(profile)))
        levels = np.where(joined.sizes == sizes[keep], segments.levels[keep], joined.means)
        return joined.recut(profile, joined.bounds, levels), calls[keep]
