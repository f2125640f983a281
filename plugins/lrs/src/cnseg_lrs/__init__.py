"""LRS: a scan for short intervals that stand out from the genome's median."""

import math
from itertools import pairwise
from typing import ClassVar

import numpy as np

from cnseg.plugin import (
    Context,
    Field,
    Indices,
    Profile,
    Segmenter,
    TuningGrid,
    hookimpl,
    mad,
    median,
)


class Lrs(Segmenter):
    """Likelihood ratio selection: short, sparse events on a flat baseline."""

    name: ClassVar[str] = "lrs"
    citation: ClassVar[str] = (
        "Jeng XJ, Cai TT, Li H (2010). Journal of the American Statistical Association "
        "105:1156-1166."
    )
    tuning_grid: ClassVar[TuningGrid] = {
        "threshold": (None, 4, 5, 6, 8),
        "max_length": (30, 100, 300),
    }

    max_length: int = Field(100, ge=1, le=10_000)
    """L, the most probes in a scanned interval."""
    threshold: float | None = Field(None, gt=0)
    """The score that an interval must exceed; by default √(2·ln(nL)) for a chromosome of n."""
    join: bool = True
    """Whether the pieces of an event longer than L become one."""
    refine: bool = True
    """Whether each end of an event moves to the median of its likelihood."""

    def segment(self, profile: Profile, context: Context) -> Indices:
        from cnseg_lrs.kernels import scan

        centre = median(profile.values)
        spread = max(mad(profile.values), profile.noise)  # rounding can make the MAD zero

        def breakpoints(span: tuple[int, int]) -> Indices:
            start, end = span
            score = self.threshold or math.sqrt(2 * math.log((end - start) * self.max_length))
            values = profile.values[start:end]
            return start + scan(
                values, centre, spread, score, self.max_length, self.join, self.refine
            )

        spans = list(pairwise(profile.offsets.tolist()))
        return np.concatenate(context.map(breakpoints, spans, len(profile)))


@hookimpl
def cnseg_segmenters() -> list[type[Segmenter]]:
    return [Lrs]
