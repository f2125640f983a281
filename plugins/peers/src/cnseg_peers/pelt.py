"""PELT from the Python package ruptures."""

import math
from collections.abc import Mapping
from importlib.metadata import version
from importlib.util import find_spec
from typing import ClassVar, Literal

from cnseg.plugin import Chromosome, ChromosomeSegmenter, Field, TuningGrid


class Pelt(ChromosomeSegmenter):
    """The package ruptures itself: the exact penalised segmentation, by PELT."""

    name: ClassVar[str] = "pelt"
    citation: ClassVar[str] = (
        "Killick R, Fearnhead P, Eckley IA (2012). Journal of the American Statistical Association "
        "107:1590-1598. Truong C, Oudre L, Vayatis N (2020). Signal Processing 167:107299."
    )
    only_when_named: ClassVar[bool] = True
    tuning_grid: ClassVar[TuningGrid] = {"penalty": (1, 1.5, 2, 3, 4, 6, 9, 14, 20)}

    penalty: float = Field(2.0, gt=0)
    """The cost of a breakpoint, as a multiple of ln(the genome's probes), where the noise is 1."""
    min_width: int = Field(2, ge=1, le=1_000_000)
    """The fewest probes in a segment: ruptures' `min_size`."""
    cost: Literal["l2", "l1"] = "l2"
    """Squared error, which ruptures has in C; or absolute error, which is far slower."""

    @classmethod
    def why_unavailable(cls) -> str | None:
        return None if find_spec("ruptures") else "it needs ruptures: `pip install ruptures`."

    @classmethod
    def tool_versions(cls) -> Mapping[str, str]:
        return {"ruptures": version("ruptures")}

    def segment_chromosome(self, chromosome: Chromosome) -> list[int]:
        import ruptures

        if self.cost == "l2":  # with a penalty, this is ruptures' own quick PELT
            search = ruptures.KernelCPD("linear", min_size=self.min_width)
        else:
            search = ruptures.Pelt(self.cost, min_size=self.min_width, jump=1)
        if len(chromosome.values) < 2 * search.min_size:
            return []
        genome = chromosome.genome
        signal = (chromosome.values - chromosome.values[0]) / genome.noise
        return search.fit_predict(signal, pen=self.penalty * math.log(len(genome)))[:-1]
