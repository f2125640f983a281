"""Profiles whose segments share no levels, or differ by very little."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from cnseg.harness.suites.layout import Several, draw, even_probes
from cnseg.plugin import Floats, Replicate, Sample, Suite

Shape = Literal["continuous", "stairs", "faint"]
NOISE = {"continuous": (0.1, 0.2), "stairs": (0.05, 0.08), "faint": (0.025, 0.04)}
CLIMBING = 0.2
"""The share of chromosomes that are staircases."""


class SubclonalSuite(Suite):
    """Tumours of many clones: a level for each segment, staircases, or faint and quiet changes."""

    name: ClassVar[str] = "subclonal"
    default_replicates: ClassVar[int] = 60

    shape: Several[Shape] = ("continuous", "stairs", "faint")
    """Replicates take these in turn."""
    chromosomes: int = Field(20, ge=1, le=1000)
    """In each profile."""
    probes: int = Field(200, ge=1)
    """On each chromosome."""

    @property
    def design_cells(self) -> int:
        return len(self.shape)

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        probes, shape = (
            even_probes(self.chromosomes, self.probes),
            self.shape[index % len(self.shape)],
        )
        height = rng.uniform(0.05, 0.1) if shape == "faint" else rng.uniform(0.25, 0.5)
        parts = []
        for number in range(self.chromosomes):
            if shape == "continuous":
                parts.append(self._filled(rng, (8, 70), rng.normal(0, 0.4, self.probes)))
            elif shape == "stairs" and number < CLIMBING * self.chromosomes:
                step = rng.choice((-1, 1)) * rng.uniform(0.1, 0.35)
                parts.append(
                    self._filled(rng, (7, 16), step * (np.arange(self.probes) - 4)).clip(-3, 6)
                )
            else:
                levels = height * rng.choice((-1, 0, 0, 1), self.probes)
                parts.append(self._filled(rng, (15, 120), levels))
        truth = np.concatenate(parts)
        values = truth + rng.normal(0, draw(rng, NOISE[shape]), len(truth))
        return Replicate([Sample(f"s{index}", probes, values)], [truth], {"shape": shape})

    def _filled(self, rng: np.random.Generator, lengths: tuple[int, int], levels: Floats) -> Floats:
        """One chromosome, from the first of these levels."""
        ends = rng.integers(*lengths, self.probes).cumsum()
        return levels[ends.searchsorted(np.arange(self.probes), side="right")]
