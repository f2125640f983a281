"""The likelihood of a genome's segments under each purity, compression and copy number.

With purity p, a segment of M major and m minor copies holds D = p(M + m) + 2(1 − p) copies for
each cell. Its log ratio is γ log2 D plus an offset, and its imbalance is p(M − m)/2D.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cnseg.plugin import Floats, Indices, inline, kernel
from cnseg_alleles.prior import MAJOR, MINOR, MOST_COPIES, TOTAL
from cnseg_alleles.steps import STEP, STEPS

SUBCLONAL = 0.12
"""The share of segments that lie between whole copy numbers."""
AMPLIFIED, BELOW_NONE, IMPOSSIBLE = 0.25, 4.0, 1e-6
"""How fast the density falls beyond the most copies, and below none."""
PUREST = 0.995
"""Even a cell line's deletions are not bottomless."""


class Measured(NamedTuple):
    """The segments that a fit rests on."""

    heights: Floats
    """From the commonest level."""
    errors: Floats
    says: Floats
    """How much each counts, up to 1."""
    alleles: Floats
    """The likelihood of each imbalance."""

    def first(self, count: int) -> "Measured":
        return Measured(*(own[:count] for own in self))


class Points(NamedTuple):
    purity: Floats
    copies: Floats
    """At the commonest level."""
    compression: Floats
    shift: Floats
    """Of the lattice from that level, which is itself measured with an error."""

    def chosen(self, which: Indices) -> "Points":
        return Points(*(own[which] for own in self))

    @property
    def stroma(self) -> Floats:
        return stroma_of(self.purity)


def stroma_of(purity: Floats) -> Floats:
    """The normal cells' copies for each tumour cell."""
    return 2 * (1 - np.minimum(purity, PUREST)) / purity


def log_likelihoods(measured: Measured, points: Points, kinds: Floats) -> NDArray[np.float32]:
    """By point and kind of genome. Points of one purity should lie together."""
    compressions, which = np.unique(points.compression, return_inverse=True)
    ratios = np.exp2((measured.heights / compressions[:, None]).clip(-20, 20))
    at_level = (points.copies + points.stroma) * np.exp2(-points.shift / points.compression)
    # A subclone's imbalance is anything from none to that of one allele alone.
    up_to = measured.alleles.cumsum(axis=1) / np.arange(1, STEPS + 1)
    slopes = math.log(2) / points.compression
    found = _densities(
        ratios,
        which,
        at_level,
        slopes,
        points.stroma,
        measured.errors,
        measured.alleles,
        up_to,
        kinds,
    )
    return measured.says.astype(np.float32) @ np.log(found, out=found)


@kernel(fastmath=True)
def _densities(
    ratios: Floats,
    row_of: Indices,
    at_level: Floats,
    slopes: Floats,
    stromas: Floats,
    errors: Floats,
    alleles: Floats,
    up_to: Floats,
    kinds: Floats,
) -> NDArray[np.float32]:
    """By point, segment and kind. Only the two nearest whole copy numbers can explain a segment."""
    count, width = len(errors), kinds.shape[1]
    found = np.empty((len(stromas), count, width), np.float32)
    totals, split = np.zeros((MOST_COPIES + 1, width)), np.empty((count, MOST_COPIES + 1, width))
    for state in range(len(TOTAL)):
        for k in range(width):
            totals[TOTAL[state], k] += kinds[state, k]
    for point in range(len(stromas)):
        stroma = stromas[point]
        if not point or stroma != stromas[point - 1]:
            _sum_over_splits(split, stroma, alleles, kinds)
        for s in range(count):
            dna = at_level[point] * ratios[row_of[point], s]
            copies, slope = dna - stroma, dna * slopes[point]  # copies for each unit of log2
            held = min(max(copies, 0.0), MOST_COPIES)
            low = min(int(held), MOST_COPIES - 1)
            precision = 1 / (slope * errors[s])
            below = (1 - SUBCLONAL) * precision * student((copies - low) * precision)
            above = (1 - SUBCLONAL) * precision * student((copies - low - 1) * precision)
            between = SUBCLONAL
            if copies != held:
                rate, between = (BELOW_NONE, SUBCLONAL) if copies < 0 else (AMPLIFIED, AMPLIFIED)
                between /= 1 + (rate * (copies - held)) ** 2
            between *= up_to[s, int(held / (2 * STEP * (held + stroma)) + 0.5)]
            # Where copies lie closer than the error, they cannot pile up higher than one does.
            between /= math.sqrt(1 + (student(0.0) * precision) ** -2)
            share = held - low
            for k in range(width):
                near = (1 - share) * totals[low, k] + share * totals[low + 1, k]
                clonal = below * split[s, low, k] + above * split[s, low + 1, k]
                found[point, s, k] = slope * (clonal + between * near) + IMPOSSIBLE
    return found


@inline
def _sum_over_splits(split: Floats, stroma: float, alleles: Floats, kinds: Floats) -> None:
    """For each segment, total and kind: the prior of each state times its alleles' likelihood."""
    split[:] = 0
    for state in range(len(TOTAL)):
        imbalance = (MAJOR[state] - MINOR[state]) / (2 * (TOTAL[state] + stroma))
        for s in range(len(alleles)):
            likelihood = likelihood_at(alleles, s, imbalance)
            for k in range(kinds.shape[1]):
                split[s, TOTAL[state], k] += likelihood * kinds[state, k]


@inline
def likelihood_at(alleles: Floats, segment: int, imbalance: float) -> float:
    low = min(int(imbalance / STEP), STEPS - 2)
    share = imbalance / STEP - low
    return (1 - share) * alleles[segment, low] + share * alleles[segment, low + 1]


@inline
def student(z: float) -> float:
    """The density of Student's t with 7 degrees of freedom."""
    square = 1 / (1 + z * z / 7) ** 2
    return 0.385 * square * square
