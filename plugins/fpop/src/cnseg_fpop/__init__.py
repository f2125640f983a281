"""FPOP: the exact penalised least-squares segmentation."""

import math
from typing import ClassVar

from cnseg.plugin import (
    Chromosome,
    ChromosomeSegmenter,
    Field,
    Indices,
    Segmenter,
    TuningGrid,
    hookimpl,
)


class Fpop(ChromosomeSegmenter):
    """The segmentation with the least squared error plus a penalty for each breakpoint."""

    name: ClassVar[str] = "fpop"
    citation: ClassVar[str] = (
        "Maidstone R, Hocking T, Rigaill G, Fearnhead P (2017). Statistics and Computing "
        "27:519-533."
    )
    tuning_grid: ClassVar[TuningGrid] = {"penalty": (1, 1.5, 2, 3, 4, 6, 9, 14, 20)}

    penalty: float = Field(2.0, gt=0)
    """The cost of a breakpoint, as a multiple of ln(the genome's probes) · noise variance."""

    def segment_chromosome(self, chromosome: Chromosome) -> Indices:
        from cnseg_fpop.kernels import optimal_partition

        genome = chromosome.genome
        cost = self.penalty * math.log(len(genome)) * genome.weighted_noise**2
        return optimal_partition(chromosome.values, chromosome.kernel_weights, cost)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Fpop]
