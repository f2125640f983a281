"""GLAD (Hupé et al. 2004): a segmenter, and a merger that can follow any segmenter."""

from statistics import NormalDist
from typing import ClassVar

from cnseg.plugin import (
    Chromosome,
    ChromosomeSegmenter,
    Field,
    Floats,
    Merger,
    Profile,
    Segmentation,
    Segmenter,
    Segments,
    TuningGrid,
    hookimpl,
)

CITATION = "Hupé et al. (2004), Bioinformatics 20:3413"


class Glad(ChromosomeSegmenter):
    """Adaptive weights smoothing, then removal of the breakpoints that a likelihood can spare."""

    name: ClassVar[str] = "glad"
    citation: ClassVar[str] = CITATION
    tuning_grid: ClassVar[TuningGrid] = {"smoothing_alpha": (0.001, 0.01), "penalty": (4, 8, 16)}

    smoothing_alpha: float = Field(0.001, ge=1e-12, le=0.4)
    """The level at which smoothing tells two probes apart. Raise it to find smaller events."""
    bandwidth: float = Field(10, gt=0, le=1000)
    """The widest bandwidth, in lengths of the chromosome."""
    rounding: float = Field(0.05, ge=0.001)
    """Smoothed values are rounded to a multiple of this to give regions."""
    penalty: float = Field(8, ge=0)
    """The weight of a breakpoint in the criterion. Raise it to keep fewer."""
    outlier_alpha: float = Field(0.001, ge=1e-12, le=0.1)
    """The share of Gaussian probes that the MAD rule leaves out of a region's statistics."""

    def segment_chromosome(self, chromosome: Chromosome) -> Segmentation:
        from cnseg_glad.criterion import noise
        from cnseg_glad.regions import find_regions
        from cnseg_glad.smoothing import smooth

        values = chromosome.values
        sigma = noise(values)
        chi_square = _critical_z(self.smoothing_alpha) ** 2
        smoothed = smooth(values, sigma, chi_square, self.bandwidth, self.rounding)
        reach = _critical_z(self.outlier_alpha)
        return Segmentation(
            *find_regions(values, smoothed, self.rounding, sigma, self.penalty, reach)
        )


class GladMerge(Merger):
    """Clusters segments within each chromosome, then across the genome."""

    name: ClassVar[str] = "gladmerge"
    citation: ClassVar[str] = CITATION

    chromosome_penalty: float = Field(8, ge=0)
    """The weight of a cluster within a chromosome. Raise it to keep fewer."""
    genome_penalty: float = Field(40, ge=0)
    """The weight of a cluster across the genome."""
    max_clusters: int = Field(8, ge=1, le=100)
    """The most clusters in a chromosome, and in the genome."""
    outlier_alpha: float = Field(0.001, ge=1e-12, le=0.1)
    """The share of Gaussian probes that the MAD rule leaves out of a cluster's statistics."""

    def merge(self, profile: Profile, segments: Segments) -> Floats:
        from cnseg_glad.clustering import merged_levels

        penalties = (self.chromosome_penalty, self.genome_penalty)
        reach = _critical_z(self.outlier_alpha)
        return merged_levels(profile, segments, penalties, self.max_clusters, reach)


def _critical_z(alpha: float) -> float:
    return -NormalDist().inv_cdf(alpha / 2)


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Glad]


@hookimpl
def cnseg_mergers() -> list[type[Merger]]:
    return [GladMerge]
