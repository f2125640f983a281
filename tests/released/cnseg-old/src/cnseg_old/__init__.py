"""The segmenter `old`, for cnseg."""

from typing import ClassVar

from cnseg.plugin import Chromosome, ChromosomeSegmenter, Field, Segmenter, hookimpl


class OldSegmenter(ChromosomeSegmenter):
    """Binary segmentation: cuts at the clearest change in mean, then looks on either side."""

    name: ClassVar[str] = "old"
    citation: ClassVar[str] = ""

    threshold: float = Field(4.0, gt=0)
    """The least difference between the two sides of a cut, in standard errors."""

    def segment_chromosome(self, chromosome: Chromosome) -> list[int]:
        # Imported here, so that listing the methods does not load numba.
        from .kernels import best_cut

        values, weights = chromosome.values, chromosome.kernel_weights
        breakpoints, pending = [], [(0, len(values))]
        while pending:
            start, end = pending.pop()
            cut, score = best_cut(values[start:end], weights[start:end])
            if score > self.threshold * chromosome.genome.weighted_noise:
                breakpoints.append(start + cut)
                pending += [(start, start + cut), (start + cut, end)]
        return sorted(breakpoints)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [OldSegmenter]
