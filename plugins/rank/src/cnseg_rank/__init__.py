"""A reconstruction of Nexus Copy Number's rank segmentation from published descriptions."""

from statistics import NormalDist
from typing import ClassVar

from cnseg.plugin import (
    Batch,
    BatchSegmenter,
    Field,
    Indices,
    Segmenter,
    TuningGrid,
    hookimpl,
)

END_SIGNIFICANCE = 0.01
"""As in CBS, an end of an inner arc needs a test of its own, at CBS's level."""

CNSEG_API_VERSION = 4


class Rank(BatchSegmenter):
    """A reconstruction of Nexus's rank segmentation: CBS's search on ranks, with a normal test."""

    name: ClassVar[str] = "rank"
    citation: ClassVar[str] = (
        "Reconstructed after Roy S, Motsinger Reif A (2013). Frontiers in Genetics 4:217."
    )
    tuning_grid: ClassVar[TuningGrid] = {"significance": (1e-3, 1e-4, 1e-5, 1e-6, 1e-8, 1e-12)}

    significance: float = Field(1e-6, ge=1e-300, lt=1)
    """The two-sided normal p-value below which the best arc is cut out."""
    min_width: int = Field(2, ge=1, le=1_000_000)
    """The fewest probes in a segment."""

    def segment_batch(self, batch: Batch) -> Indices:
        from cnseg_rank.kernels import split_each

        limits = _chi_square(self.significance), _chi_square(END_SIGNIFICANCE), self.min_width
        return batch.run(
            lambda values, offsets: split_each(values, offsets, values.argsort(), *limits)
        )


def _chi_square(p_value: float) -> float:
    """The z² that has this two-sided p-value."""
    return NormalDist().inv_cdf(p_value / 2) ** 2


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Rank]
