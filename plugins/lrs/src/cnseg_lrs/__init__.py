"""LRS: a scan for short intervals that stand out from the genome's median."""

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

CNSEG_API_VERSION = 4


class Lrs(BatchSegmenter):
    """Likelihood ratio selection: short, sparse events on a flat baseline."""

    name: ClassVar[str] = "lrs"
    citation: ClassVar[str] = (
        "Jeng XJ, Cai TT, Li H (2010). Journal of the American Statistical Association "
        "105:1156-1166."
    )
    tuning_grid: ClassVar[TuningGrid] = {
        "threshold": (None, 4, 5, 6, 8),
        "max_length": (30, 100, 300),
    }

    max_length: int = Field(100, ge=1, le=10_000)
    """L, the most probes in a scanned interval."""
    threshold: float | None = Field(None, gt=0)
    """The score that an interval must exceed; by default √(2·ln(nL)) for a chromosome of n."""
    join: bool = True
    """Whether the pieces of an event longer than L become one."""
    refine: bool = True
    """Whether each end of an event moves to the median of its likelihood."""

    def segment_batch(self, batch: Batch) -> Indices:
        from cnseg_lrs.kernels import scan_each

        centres = batch.each(lambda genome: genome.spread_around_median[0])
        # Rounding can make the MAD zero.
        spreads = batch.each(lambda genome: max(genome.spread_around_median[1], genome.noise))
        settings = float(self.threshold or 0), self.max_length, self.join, self.refine
        return batch.run(scan_each, centres, spreads, *settings)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Lrs]
