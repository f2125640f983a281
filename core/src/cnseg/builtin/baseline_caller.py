"""The default caller."""

from typing import ClassVar

import numpy as np

from cnseg.plugin import Baseline, Call, Caller, Calls, Field, Profile, Segments

CHANGE_IN_WAVES, WAVE_CREST = 8.0, 0.19
"""A change must exceed this many SDs of the wave, up to `WAVE_CREST` in log2: just under one
gained copy in 30% of the cells."""
WAVE_PROBES = 500
"""Over a segment longer than this, waves begin to cancel."""
STANDARD_ERRORS = 2.5


class BaselineCaller(Caller):
    """Calls what lies farther from the sample's own baseline than its noise and waves reach."""

    name: ClassVar[str] = "baseline"
    citation: ClassVar[str] = "cnseg's own method."

    min_change: float = Field(0.1, ge=0)
    """The least distance from the baseline, in log2, for a gain or loss. Waves may raise it."""
    amplification: float = Field(0.9, gt=0)
    """A gain at least this far above the baseline is an amplification."""
    deletion: float = Field(-1.3, lt=0)
    """A loss at least this far below the baseline is a deletion."""

    def call(self, profile: Profile, segments: Segments, baseline: Baseline) -> Calls:
        from cnseg.plugin import wave_sd

        least = max(self.min_change, min(CHANGE_IN_WAVES * wave_sd(profile, segments), WAVE_CREST))
        least_for_each = np.maximum(
            least / (1 + segments.sizes / WAVE_PROBES) ** 0.25, self.min_change
        )
        heights = segments.levels - baseline.neutral
        side = np.sign(heights)
        # A shared level does not vouch for a segment whose own probes do not bear it out.
        own = side * (segments.means - baseline.neutral) * np.sqrt(segments.sizes)
        altered = (side * heights >= least_for_each) & (own >= STANDARD_ERRORS * profile.noise)
        # A second X in a male doubles it, but is no amplification.
        above_diploid = np.minimum(heights, segments.levels - baseline.level)
        beyond = (above_diploid >= self.amplification) | (heights <= self.deletion)
        return np.asarray(
            side * altered * np.where(beyond, Call.AMPLIFICATION.value, Call.GAIN.value), np.int8
        )
