"""SaRa: screen for steps with sliding windows, then prune them by mBIC."""

from typing import Annotated, ClassVar

import numpy as np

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


class Sara(BatchSegmenter):
    """Screening and ranking: local steps at several bandwidths, pruned by mBIC."""

    name: ClassVar[str] = "sara"
    citation: ClassVar[str] = "Niu YS, Zhang H (2012). Annals of Applied Statistics 6:1306-1326."
    tuning_grid: ClassVar[TuningGrid] = {
        "threshold": (2, 3, 4, 5),
        "bandwidths": ((1, 2, 3), (0.5, 1, 2, 4, 8)),
    }

    bandwidths: tuple[Annotated[float, Field(gt=0, le=1000)], ...] = Field(
        (1.0, 2.0, 3.0), min_length=1
    )
    """The probes on each side of a step, as multiples of ln(the chromosome's probes)."""
    threshold: float = Field(2.0, ge=0)
    """The least height of a candidate step, in standard errors."""

    def segment_batch(self, batch: Batch) -> Indices:
        from cnseg_sara.kernels import screen_each

        thresholds = batch.each(lambda genome: self.threshold * genome.noise)
        return batch.run(screen_each, np.array(self.bandwidths, np.float64), thresholds)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Sara]
