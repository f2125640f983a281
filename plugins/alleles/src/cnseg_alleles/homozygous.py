"""Where a sample's homozygous sites lie, when no genotype says which they are."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnseg.plugin import Floats
from cnseg_alleles.steps import STEPS, STRAY

BLOCK_SITES, CENTRAL, RICH = 300, 25, 0.5
"""A block is used if it has half as many sites within so many steps as the richest have."""
VALLEY = slice(15, 41)
"""The steps among which the two kinds of site are furthest apart."""
FADING = 0.75
"""For each step inwards from there."""
EDGE = 0.05


class Homozygous(NamedTuple):
    share: float
    density: Floats
    """Of their distance from 0.5."""
    valley: int
    edge: int
    """The step below which hardly any lies."""

    @classmethod
    def among(cls, steps: NDArray[Any]) -> "Homozygous":
        """From blocks with central sites, since a lost allele moves those among the others."""
        size = min(BLOCK_SITES, len(steps))
        blocks = steps[: len(steps) // size * size].reshape(-1, size)
        central = (blocks < CENTRAL).mean(axis=1)
        richer = central >= RICH * np.quantile(central, 0.9)
        counts = np.bincount(blocks[richer].ravel(), minlength=STEPS).astype(np.float64)
        smooth = np.convolve(counts, np.ones(5) / 5, "same")[VALLEY]
        valley = VALLEY.stop - 1 - int(smooth[::-1].argmin())
        own = counts.copy()
        own[VALLEY] = np.minimum.accumulate(smooth[::-1])[::-1]  # a band of others would rise again
        own[:valley] = own[valley] * FADING ** np.arange(valley, 0, -1)
        own[-1] += 1
        share, own = float(np.clip(own.sum() / counts.sum(), 0.1, 0.99)), own / own.sum()
        edge = int(own.cumsum().searchsorted(EDGE))
        return cls(share, (1 - STRAY) * own + STRAY / STEPS, valley, edge)
