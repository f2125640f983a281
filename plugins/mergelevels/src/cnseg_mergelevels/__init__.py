"""MergeLevels, the merger of Willenbrock and Fridlyand (2005)."""

from typing import ClassVar, Self

from pydantic import model_validator

from cnseg.plugin import Field, Floats, Merger, Profile, Segments, hookimpl


class MergeLevels(Merger):
    """Merges levels that are close or alike in rank, as far as the residuals allow."""

    name: ClassVar[str] = "mergelevels"
    citation: ClassVar[str] = "Willenbrock and Fridlyand (2005), Bioinformatics 21:4084"

    wilcoxon_alpha: float = Field(1e-4, gt=0, lt=1)
    """Two levels merge unless the rank-sum test tells their probes apart at this level."""
    ansari_alpha: float = Field(0.05, gt=0, lt=1)
    """A threshold is too high if the residuals' spread changes at this level."""
    min_threshold: float = Field(0.05, ge=0, le=10)
    """Levels this close, as a log2 step up from two copies, always merge."""
    max_threshold: float = Field(0.5, ge=0, le=10)
    """The highest threshold tried. Equal to `min_threshold`, it fixes the threshold."""

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> Self:
        if self.min_threshold > self.max_threshold:
            raise ValueError("min_threshold must not exceed max_threshold")
        return self

    def merge(self, profile: Profile, segments: Segments) -> Floats:
        from cnseg_mergelevels.merging import Merging

        merging = Merging(profile, segments, self.wilcoxon_alpha, self.min_threshold)
        threshold = merging.highest_threshold(self.max_threshold, self.ansari_alpha)
        return merging.segment_levels(threshold)


@hookimpl
def cnseg_mergers() -> list[type[Merger]]:
    return [MergeLevels]
