"""The core's merger, which follows a segmenter by default."""

from typing import ClassVar

from cnseg.plugin import Field, Floats, Merger, Profile, Segments

STEP_IN_WAVES, WAVE_CREST = 6.0, 0.12
"""Levels closer than this many SDs of the wave are one, up to `WAVE_CREST` in log2."""


class ClusterMerger(Merger):
    """Joins the levels that noise and waves cannot tell apart, nearest first."""

    name: ClassVar[str] = "cluster"
    takes_turns: ClassVar[bool] = True
    citation: ClassVar[str] = "cnseg's own method."

    min_step: float = Field(0.05, ge=0)
    """Levels closer than this, in log2, are one. Waves may raise it."""
    errors: float = Field(3.0, gt=0)
    """So are levels closer than this many standard errors."""

    def merge(self, profile: Profile, segments: Segments) -> Floats:
        from cnseg.builtin.cluster_kernel import cluster_levels
        from cnseg.plugin import wave_sd

        step = max(self.min_step, min(STEP_IN_WAVES * wave_sd(profile, segments), WAVE_CREST))
        order = segments.levels.argsort(kind="stable")
        precisions = segments.sizes[order] / (self.errors * profile.noise) ** 2
        levels = segments.levels.copy()
        levels[order] = cluster_levels(levels[order], precisions, step)
        return levels
