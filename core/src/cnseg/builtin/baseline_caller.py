"""The default caller."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from cnseg.plugin import Baseline, Caller, Calls, Floats, Profile, Segments, normal_copies

CHANGE_IN_WAVES, WAVE_CREST = 8.0, 0.19
"""A short change must exceed this many SDs of the wave, up to `WAVE_CREST` in log2: just under one
gained copy in 30% of the cells."""
SAME_LEVEL = 0.02


class BaselineCaller(Caller):
    """Calls what lies farther from the sample's own baseline than its noise and waves reach."""

    name: ClassVar[str] = "baseline"
    takes_turns: ClassVar[bool] = True
    citation: ClassVar[str] = "cnseg's own method."

    min_change: float = Field(0.04, ge=0)
    """The least distance from the baseline, in log2, for a gain or loss. Waves raise it."""
    amplification: float = Field(0.9, gt=0)
    """A gain at least this far above the baseline is an amplification."""
    deletion: float = Field(-1.3, lt=0)
    """A loss at least this far below the baseline is a deletion."""

    def call(self, profile: Profile, segments: Segments, baseline: Baseline) -> Calls:
        sides = self._sides(profile, segments, baseline)
        centred = segments.means - baseline.neutral
        deleted = centred <= self.deletion
        if (copies := segments.columns.get("copy_number")) is not None:
            usual = _unaltered_copies(profile, segments, baseline, copies)
            known = (usual > 0) & ~np.isnan(copies)
            sides = np.where(known, np.sign(copies - usual), sides)
            deleted = np.where(known, copies == 0, deleted)
        # A second X in a male doubles it, but is no amplification.
        amplified = np.minimum(centred, segments.means - baseline.level) >= self.amplification
        return (sides * (1 + np.where(sides > 0, amplified, deleted))).astype(np.int8)

    def _sides(self, profile: Profile, segments: Segments, baseline: Baseline) -> Floats:
        from cnseg.builtin.caller_kernel import changed_sides
        from cnseg.plugin import wave_sd

        wave = min(CHANGE_IN_WAVES * wave_sd(profile, segments), WAVE_CREST)
        per_segment = segments.bounds.copy(), segments.levels.copy(), baseline.neutral.copy()
        noise = profile.kernel_weights, profile.weighted_noise, wave
        return changed_sides(profile.values, *per_segment, *noise, self.min_change)


def _unaltered_copies(
    profile: Profile, segments: Segments, baseline: Baseline, copies: Floats
) -> Floats:
    """The autosomes' copies at the baseline, and on X and Y their share of those."""
    normal = normal_copies(profile, segments, baseline)
    distances = np.abs(segments.levels - baseline.neutral)
    distances[(normal != 2) | np.isnan(copies)] = np.inf
    near = distances <= distances.min() + SAME_LEVEL
    kinds, kind = np.unique(copies[near], return_inverse=True)
    commonest = kinds[np.bincount(kind, segments.sizes[near]).argmax()]
    return np.floor(commonest * normal / 2 + 0.5)
