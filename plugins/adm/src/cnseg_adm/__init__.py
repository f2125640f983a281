"""A reconstruction of Agilent's Aberration Detection Method from published descriptions."""

from typing import ClassVar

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


class Adm(BatchSegmenter):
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

    def segment_batch(self, batch: Batch) -> Indices:
        from cnseg_adm.kernels import search_each

        weighted = self.version == 2
        noise = batch.each(lambda genome: genome.weighted_noise if weighted else genome.noise)
        weights = (noise**-2).repeat(np.diff(batch.offsets)) * (batch.weights if weighted else 1)
        return batch.run(search_each, weights, self.threshold)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Adm]
