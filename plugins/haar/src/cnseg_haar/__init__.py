"""HaarSeg: breakpoints at the significant peaks of an undecimated Haar wavelet transform."""

from typing import ClassVar, Self

from pydantic import model_validator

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


class Haar(BatchSegmenter):
    """HaarSeg: the peaks of Haar wavelet coefficients, chosen at each scale by their FDR."""

    name: ClassVar[str] = "haar"
    citation: ClassVar[str] = "Ben-Yaacov E, Eldar YC (2008). Bioinformatics 24:i139-i145."
    tuning_grid: ClassVar[TuningGrid] = {
        "fdr": (1e-6, 1e-4, 1e-3, 1e-2, 0.05),
        "first_level": (1, 2),
    }

    fdr: float = Field(1e-4, gt=0, lt=0.5)
    """The false discovery rate among each level's peaks."""
    first_level: int = Field(1, ge=0, le=20)
    """The finest wavelet compares 2 to this power probes on each side."""
    last_level: int = Field(5, ge=0, le=20)
    """The same for the coarsest. Raise it to find fainter steps between long segments."""

    @model_validator(mode="after")
    def _levels_in_order(self) -> Self:
        if self.first_level > self.last_level:
            raise ValueError("first_level must not exceed last_level")
        return self

    def segment_batch(self, batch: Batch) -> Indices:
        from cnseg_haar.kernels import haar_each

        return batch.run(haar_each, batch.weights, self.fdr, self.first_level, self.last_level)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Haar]
