"""FPOP: the exact penalised least-squares segmentation."""

import math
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


class Fpop(BatchSegmenter):
    """The segmentation with the least squared error plus a penalty for each breakpoint."""

    name: ClassVar[str] = "fpop"
    citation: ClassVar[str] = (
        "Maidstone R, Hocking T, Rigaill G, Fearnhead P (2017). Statistics and Computing "
        "27:519-533."
    )
    tuning_grid: ClassVar[TuningGrid] = {"penalty": (1, 1.5, 2, 3, 4, 6, 9, 14, 20)}

    penalty: float = Field(2.0, gt=0)
    """The cost of a breakpoint, as a multiple of ln(the genome's probes) · noise variance."""

    def segment_batch(self, batch: Batch) -> Indices:
        from cnseg_fpop.kernels import partition_each

        costs = batch.each(lambda own: self.penalty * math.log(len(own)) * own.weighted_noise**2)
        return batch.run(partition_each, batch.weights, costs)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Fpop]
