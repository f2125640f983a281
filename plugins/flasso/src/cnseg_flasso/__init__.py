"""The fused lasso, solved exactly along its whole path."""

from typing import ClassVar, Literal

import numpy as np

from cnseg.plugin import (
    Chromosome,
    ChromosomeSegmenter,
    Field,
    Segmentation,
    Segmenter,
    TuningGrid,
    hookimpl,
)


class Flasso(ChromosomeSegmenter):
    """The fused lasso: least squares with L1 penalties on the levels and on their steps."""

    name: ClassVar[str] = "flasso"
    citation: ClassVar[str] = "Tibshirani R, Wang P (2008). Biostatistics 9:18-29."
    tuning_grid: ClassVar[TuningGrid] = {"tuning": ("bic", "smoothing"), "threshold": (0, 0.1, 0.2)}

    tuning: Literal["bic", "smoothing"] = "bic"
    """How each chromosome's penalties are chosen: by BIC, or from lowess fits as in cghFLasso."""
    threshold: float = Field(0.0, ge=0)
    """Levels nearer zero than this become zero. Roy and Motsinger-Reif use 0.5."""
    fdr: float | None = Field(None, gt=0, lt=1)
    """Levels that are not significant at this false discovery rate become zero."""

    def segment_chromosome(self, chromosome: Chromosome) -> Segmentation:
        from cnseg_flasso import bic, fdr, path, smoothing

        values = chromosome.values
        if self.tuning == "bic":
            bounds, levels = bic.fit_by_bic(values, chromosome.genome.noise)
        else:
            bounds, levels = smoothing.fit_by_smoothing(values)
        if self.fdr is None and not self.threshold:
            return Segmentation(bounds[1:-1], levels)

        kept = np.abs(levels) >= self.threshold
        if self.fdr is not None:
            kept &= fdr.q_values(values, bounds, levels) < self.fdr
        bounds, levels = path.sparse_solution(bounds, np.where(kept, levels, 0.0), 0.0)
        return Segmentation(bounds[1:-1], levels)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Flasso]
