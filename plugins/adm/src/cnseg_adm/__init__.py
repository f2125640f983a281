"""A reconstruction of Agilent's Aberration Detection Method from published descriptions."""

from typing import ClassVar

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


class Adm(ChromosomeSegmenter):
    """A reconstruction of Agilent's ADM-1 and ADM-2: intervals scored against zero, recursively."""

    name: ClassVar[str] = "adm"
    citation: ClassVar[str] = (
        "Reconstructed after Roy S, Motsinger Reif A (2013). Frontiers in Genetics 4:217."
    )
    tuning_grid: ClassVar[TuningGrid] = {"threshold": (3, 4, 5, 6, 8, 10, 14)}

    threshold: float = Field(6.0, gt=0)
    """The score, in standard errors, that an interval must exceed."""
    version: int = Field(2, ge=1, le=2)
    """ADM-2 weights each probe by its error, where the input gives one; ADM-1 never does."""

    def segment_chromosome(self, chromosome: Chromosome) -> Indices:
        from cnseg_adm.kernels import aberration_ends

        genome, values = chromosome.genome, chromosome.values
        if self.version == 1 or chromosome.weights is None:
            weights = np.full(len(values), genome.noise**-2)
        else:
            weights = chromosome.weights * genome.weighted_noise**-2
        return aberration_ends(values, weights, self.threshold)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Adm]
