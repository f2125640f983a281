"""Tumours and normals from one laboratory, which share their biases."""

from typing import ClassVar

import numpy as np

from cnseg.harness.suites.layout import Share, Span, draw
from cnseg.harness.suites.tumour import TumourSuite
from cnseg.harness.suites.wavy import PLATFORMS, platform_errors
from cnseg.plugin import Field, Floats, Replicate, Sample

_WAVE_WIDTHS = (1, 3, 10, 30)
"""In probes. The biases take these in turn, from one of each probe's own to a slow wave."""
_BENDING = 0.3
"""A sample's bias is no straight sum of the shared ones: it has this much of their square."""


class BatchSuite(TumourSuite):
    """Tumours and normals that have the same waves, each to its own degree."""

    name: ClassVar[str] = "batch"
    citation: ClassVar[str] = ""
    default_replicates: ClassVar[int] = 20

    tumours: int = Field(12, ge=1, le=1000)
    """In each replicate."""
    normals: int = Field(12, ge=0, le=1000)
    """In each replicate."""
    biases: int = Field(4, ge=1, le=100)
    """How many patterns the samples share."""
    shared: Span[Share] = (0.3, 0.7)
    """The range of their share of a sample's variance. The rest is the noise of SNP arrays."""

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        size = self.probes or self.landscape.probes
        genomes = [self.genome(rng, size) for _ in range(self.tumours)]
        probes, count = genomes[0][0], self.chromosomes * size
        widths = np.resize(_WAVE_WIDTHS, self.biases)
        biases = np.array(
            [
                np.convolve(rng.normal(0, w**-0.5, count + w - 1), np.ones(w), "valid")
                for w in widths
            ]
        )
        usual = rng.standard_normal(self.biases)

        def errors() -> Floats:
            bias = (usual + rng.standard_normal(self.biases)) @ biases / (2 * self.biases) ** 0.5
            own = platform_errors(rng, PLATFORMS["snp"], self.chromosomes, size)
            share, noise = draw(rng, self.shared), draw(rng, self.noise or self.landscape.noise)
            return noise * (
                share**0.5 * (bias + _BENDING * (bias**2 - 1) / 2) + (1 - share) ** 0.5 * own
            )

        tumours = [
            Sample(f"t{i}", probes, truth + errors()) for i, (_, truth, _) in enumerate(genomes)
        ]
        normals = [Sample(f"n{i}", probes, errors()) for i in range(self.normals)]
        return Replicate(tumours, [truth for _, truth, _ in genomes], normals=normals)
