"""Roy and Motsinger-Reif's filter: a call must be both wide and high enough."""

import numpy as np
from pydantic import Field

from cnseg.contracts.method import Settings
from cnseg.model.arrays import Calls, Mask, mad
from cnseg.model.samples import Profile
from cnseg.model.segments import Baseline, Call, Segments


class Filter(Settings):
    probes: int = Field(5, ge=1)
    """The fewest probes that a call may have."""
    mads: float = Field(1.5, ge=0)
    """Its least distance from the baseline, in MADs of the residuals."""

    def passes(self, profile: Profile, segments: Segments, heights: np.ndarray) -> Mask:
        """Which segments are wide enough, with `heights` large enough."""
        high_enough = np.abs(heights) >= self.mads * mad(segments.residuals(profile))
        return np.asarray(high_enough & (segments.sizes >= self.probes))

    def apply(
        self, profile: Profile, segments: Segments, calls: Calls, baseline: Baseline
    ) -> tuple[Segments, Calls]:
        """Make the calls that fail neutral, and join neutral neighbours."""
        passes = self.passes(profile, segments, segments.means - baseline.neutral)
        keep = segments.opens_chromosome(profile)
        # A short piece between two parts of one event is no reason to interrupt the event.
        calls = np.where(passes | _inside_an_event(calls, passes, keep), calls, 0).astype(np.int8)
        altered = calls != Call.NEUTRAL
        keep[1:] |= altered[1:] | altered[:-1]
        joined = segments.recut(profile, np.append(segments.bounds[:-1][keep], len(profile)))
        untouched = joined.sizes == segments.sizes[keep]
        levels = np.where(untouched, segments.levels[keep], joined.means)
        return joined.recut(profile, joined.bounds, levels), calls[keep]


def _inside_an_event(calls: Calls, passes: Mask, opens_chromosome: Mask) -> Mask:
    side = np.sign(calls)
    continues = (side[1:] == side[:-1]) & ~opens_chromosome[1:]
    inside = np.zeros(len(calls), dtype=bool)
    inside[1:-1] = continues[:-1] & continues[1:] & passes[:-2] & passes[2:]
    return inside
