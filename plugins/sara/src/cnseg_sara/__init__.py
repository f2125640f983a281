"""SaRa: screen for steps with sliding windows, then prune them by mBIC."""

import math
from typing import Annotated, ClassVar

import numpy as np

from cnseg.plugin import (
    Chromosome,
    ChromosomeSegmenter,
    Field,
    Indices,
    Segmenter,
    TuningGrid,
    hookimpl,
)


class Sara(ChromosomeSegmenter):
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

    def segment_chromosome(self, chromosome: Chromosome) -> Indices:
        from cnseg_sara.kernels import screen_and_rank

        unit = math.log(len(chromosome.values))
        widths = np.array([max(round(multiple * unit), 1) for multiple in self.bandwidths])
        threshold = self.threshold * chromosome.genome.noise
        return screen_and_rank(chromosome.values, widths, threshold)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Sara]
