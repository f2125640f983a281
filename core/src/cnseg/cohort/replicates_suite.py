"""Technical replicates of normal genomes, as Roy and Motsinger-Reif (2013) studied them."""

from typing import ClassVar, Literal

import numpy as np

from cnseg.harness.suites.germline import CITATION, TOLERANCE
from cnseg.harness.suites.wavy import WavySuite
from cnseg.plugin import Field, Floats, Replicate, Sample, Suite

WIDTHS = (2, 200)
"""A variant's probes, drawn evenly on a log scale."""
HEIGHTS = (0.25, 0.8)
"""The size of its log2 ratio, which an array compresses."""


class ReplicatesSuite(Suite):
    """One person's variants on several arrays, beside a self-self hybridisation."""

    name: ClassVar[str] = "replicates"
    citation: ClassVar[str] = CITATION
    default_replicates: ClassVar[int] = 20
    evaluators: ClassVar[tuple[str, ...]] = ("replicates",)
    headline: ClassVar[str] = "concordance"

    arrays: int = Field(3, ge=2, le=20)
    """How often the person is measured."""
    chromosomes: int = Field(10, ge=1, le=1000)
    """In each profile."""
    probes: int = Field(1000, ge=10)
    """On each chromosome."""
    variants: int = Field(12, ge=1, le=10_000)
    """Gains and losses in the person's genome."""
    platform: Literal["bac", "snp"] = "snp"
    """Whose noise to imitate, as in the wavy suite. Each array has waves of its own."""

    @property
    def _noise(self) -> WavySuite:
        return WavySuite(platform=self.platform, chromosomes=self.chromosomes, probes=self.probes)

    def count(self, asked: int | None) -> int:
        return self._noise.count(super().count(asked))

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        person = self._genome(rng)
        truths = [*[person] * self.arrays, np.zeros(len(person))]
        individuals = [*[f"p{index}"] * self.arrays, f"self{index}"]
        samples = []
        for number, (individual, truth) in enumerate(zip(individuals, truths, strict=True)):
            array = self._noise.simulate(index, rng)
            values = truth + array.samples[0].values - array.truths[0]
            samples.append(Sample(f"{individual}a{number}", array.samples[0].probes, values))
        extras = {"individual": np.array(individuals)}
        return Replicate(samples, truths, extras=extras, tolerance=TOLERANCE)

    def _genome(self, rng: np.random.Generator) -> Floats:
        genome = np.zeros((self.chromosomes, self.probes))
        for _ in range(self.variants):
            width = min(round(np.exp(rng.uniform(*np.log(WIDTHS)))), self.probes // 4)
            start = rng.integers(self.probes - width + 1)
            height = rng.choice((-1, 1)) * rng.uniform(*HEIGHTS)
            genome[rng.integers(self.chromosomes), start : start + width] = height
        return genome.ravel()
