"""The fused lasso, solved exactly along its whole path."""

from itertools import pairwise
from typing import ClassVar, Literal

import numpy as np

from cnseg.plugin import (
    Batch,
    BatchSegmenter,
    Field,
    Floats,
    Indices,
    Segmentation,
    Segmenter,
    TuningGrid,
    hookimpl,
)

CNSEG_API_VERSION = 4


class Flasso(BatchSegmenter):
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

    def segment_batch(self, batch: Batch) -> Segmentation:
        from cnseg_flasso import bic

        noises = batch.each(lambda genome: genome.noise)
        if self.tuning == "bic" and self.fdr is None and not self.threshold:
            return Segmentation(*batch.run(bic.fit_each, noises))
        return Segmentation(*batch.run(self._one_by_one, noises))

    def _one_by_one(
        self, values: Floats, offsets: Indices, noises: Floats
    ) -> tuple[Indices, Floats]:
        each = zip(pairwise(offsets.tolist()), noises, strict=True)
        fits = [(a, *self._fit(values[a:b], noise)) for (a, b), noise in each]
        breakpoints = np.concatenate([first + bounds[1:-1] for first, bounds, _ in fits])
        return breakpoints, np.concatenate([levels for _, _, levels in fits])

    def _fit(self, values: Floats, noise: float) -> tuple[Indices, Floats]:
        from cnseg_flasso import bic, fdr, path, smoothing

        if self.tuning == "bic":
            cuts, levels = bic.fit_each(values, np.array([0, len(values)]), np.array([noise]))
            bounds = np.concatenate(([0], cuts, [len(values)]))
        else:
            bounds, levels = smoothing.fit_by_smoothing(values)
        if self.fdr is None and not self.threshold:
            return bounds, levels
        kept = np.abs(levels) >= self.threshold
        if self.fdr is not None:
            kept &= fdr.q_values(values, bounds, levels) < self.fdr
        return path.sparse_solution(bounds, np.where(kept, levels, 0.0), 0.0)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Flasso]
