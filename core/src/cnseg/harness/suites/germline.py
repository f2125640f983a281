"""A few short variants on a quiet chromosome, after Roy and Motsinger-Reif (2013)."""

from itertools import product
from math import log
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from cnseg.harness.suites.layout import MAX_PROBES, Positive, Several, even_probes
from cnseg.plugin import Field, Replicate, Sample, Suite

CITATION = "Roy S, Motsinger Reif A (2013). Frontiers in Genetics 4:217."
TOLERANCE = 8


class GermlineSuite(Suite):
    """Evenly spaced gains of growing width. Replicates take the design's cells in turn."""

    name: ClassVar[str] = "germline"
    citation: ClassVar[str] = CITATION
    default_replicates: ClassVar[int] = 150

    probes: Several[Annotated[int, Field(ge=10, le=MAX_PROBES)]] = (5000, 10000, 20000)
    """The lengths N of a profile."""
    widths: Several[Positive] = (1, 2, 3, 4, 5)
    """Each profile has one variant of each of these widths, in multiples of ln N."""
    snr: Several[Annotated[float, Field(ge=0, le=1000)]] = (0.8, 1, 1.5, 2, 3)
    """The variants' heights, in multiples of `scale`."""
    noise: Several[Literal["gaussian", "t8"]] = ("gaussian", "t8")
    """The laws of the noise."""
    scale: Positive = 0.2
    """The noise's scale: the Gaussian's SD, and 0.87 of the SD of t8."""

    @model_validator(mode="after")
    def _variants_fit(self) -> Self:
        for n in self.probes:
            if _probes_in(max(self.widths), n) >= n // (len(self.widths) + 1):
                raise ValueError(f"variants of these widths do not fit into {n} probes")
        return self

    @property
    def design_cells(self) -> int:
        return len(self.probes) * len(self.noise) * len(self.snr)

    def simulate(self, index: int, rng: np.random.Generator) -> Replicate:
        cells = list(product(self.probes, self.noise, self.snr))
        n, law, snr = cells[index % len(cells)]
        truth = np.zeros(n)
        starts = n * np.arange(1, len(self.widths) + 1) // (len(self.widths) + 1)
        for start, width in zip(starts, self.widths, strict=True):
            truth[start : start + _probes_in(width, n)] = snr * self.scale
        errors = rng.standard_normal(n) if law == "gaussian" else rng.standard_t(8, n)
        return Replicate(
            [Sample(f"s{index}", even_probes(1, n), truth + self.scale * errors)],
            [truth],
            {"noise": law, "snr": f"{snr:g}", "probes": str(n)},
            {"widths": np.array(self.widths if snr else ())},
            TOLERANCE,
        )


def _probes_in(width: float, n: int) -> int:
    return max(1, round(width * log(n)))
