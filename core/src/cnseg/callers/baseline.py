"""The default caller."""

from typing import ClassVar

import numpy as np

from cnseg.plugin import Baseline, Call, Caller, Calls, Field, Profile, Segments


class BaselineCaller(Caller):
    """Calls a segment whose distance from the sample's own baseline is real and large."""

    name: ClassVar[str] = "baseline"

    min_change: float = Field(0.13, ge=0)
    """The least distance, in log2, for a gain or loss."""
    amplification: float = Field(0.9, gt=0)
    """A gain at least this far above the baseline is an amplification."""
    deletion: float = Field(-1.3, lt=0)
    """A loss at least this far below the baseline is a deletion."""

    def call(self, profile: Profile, segments: Segments, baseline: Baseline) -> Calls:
        heights = segments.levels - baseline.neutral
        altered = np.abs(heights) >= self.min_change
        calls = np.where(altered, np.sign(heights), Call.NEUTRAL).astype(np.int8)
        calls[altered & (heights >= self.amplification)] = Call.AMPLIFICATION
        calls[altered & (heights <= self.deletion)] = Call.DELETION
        return calls
