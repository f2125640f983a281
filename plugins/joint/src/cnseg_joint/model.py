"""The model's parameters, and the evidence from which they are learned.

A probe is its level, plus a wave, plus noise. The level is a Markov chain over up to
`lanes.WIDTH` values that the whole genome shares. The wave is the sum of two autoregressive
processes. The noise is Student's t, with a small chance of a stray value anywhere.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnseg.plugin import Floats, inline, lanes

# Rows of `Model.chain`, which has one lane for each level, in increasing order.
LEVEL = 0
PRECISION = 1  # of the noise at this level, relative to the sample's
STAY = 2  # the chain keeps its level with chance STAY, and otherwise leaves it;
LEAVE = 3  # it then enters a level, possibly the same, with chance ENTER
ENTER = 4
START = 5  # the chance of opening a chromosome
CHAIN_ROWS = 6

# Columns of `Model.noise`, which has one row for each chromosome.
WHITE = 0  # the squared scale of the noise
FAST_VARIANCE, FAST_MEMORY, SLOW_VARIANCE, SLOW_MEMORY = 1, 2, 3, 4
NOISE_COLUMNS = 5


# Rows of `Evidence.levels`: posterior expectations for each level.
PROBES = 0
WEIGHT, SHIFT, SQUARES = 1, 2, 3  # robust weights, and their sums with residuals and squares
ENTRIES, EXITS, STARTS = 4, 5, 6
EVIDENCE_ROWS = 7

SURPRISE_BINS = 96
SURPRISE_BIN_WIDTH = 0.125

OCTAVES = 11
# The last axis of `Evidence.waves`: sums over pairs of adjacent blocks of 2^octave residuals.
PAIRS, PRODUCTS, ENERGY = 0, 1, 2


class Model(NamedTuple):
    chain: lanes.Rows
    noise: Floats
    power: int
    """The t density's exponent (ν + 1)/2. A whole number, so that vector lanes can raise to it."""

    def with_odds(self, factor: float) -> "Model":
        """With the prior odds of every change multiplied by `factor`."""
        chain = self.chain.copy()
        leaving = factor * chain[LEAVE]
        chain[LEAVE] = leaving / (leaving + chain[STAY])
        chain[STAY] = 1 - chain[LEAVE]
        return self._replace(chain=chain)


class Evidence(NamedTuple):
    levels: Floats
    surprises: Floats
    """A histogram of each probe's distance from its prediction, in units of the noise."""
    waves: Floats
    """By window, or by chromosome, and by octave."""


@inline
def empty_evidence(windows: int) -> Evidence:
    return Evidence(
        np.zeros((EVIDENCE_ROWS, lanes.WIDTH)),
        np.zeros(SURPRISE_BINS),
        np.zeros((windows, OCTAVES, 3)),
    )


class Posterior(NamedTuple):
    """For each probe."""

    mean: Floats
    median: NDArray[np.int8]
    """The lane of the median level."""
    jumps: NDArray[np.float32]
    """In two rows, the chance that the level falls, and that it rises, just before the probe."""

    @classmethod
    def empty(cls, probes: int) -> "Posterior":
        return cls(np.empty(probes), np.empty(probes, np.int8), np.empty((2, probes), np.float32))
