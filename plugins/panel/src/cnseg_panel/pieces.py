"""A quick cut into pieces of one level, so that a sample's own changes can be set aside."""

import math

import numpy as np
from numpy.typing import NDArray

from cnseg.plugin import (
    Floats,
    Indices,
    kernel,
    next_interval,
    noise_sd,
    read_only,
    weighted_prefix_sums,
)

SPLIT_Z = 5.5
NARROWEST = 2


def pieces(
    values: NDArray[np.floating], weights: NDArray[np.floating], offsets: Indices
) -> tuple[Indices, Floats]:
    """The pieces' bounds, and the level at each bin. A bin with a weight of 0 is passed over."""
    used = weights > 0
    if (count := np.count_nonzero(used)) < 2:
        return offsets, np.zeros(len(values))
    own, masses = (read_only(np.asarray(a[used], np.float64)) for a in (values, weights))
    masses = read_only(masses / masses.mean())
    places = np.flatnonzero(used)
    ends = np.unique(places.searchsorted(offsets))
    is_bound = _split(own, masses, ends, (SPLIT_Z * noise_sd(own, masses)) ** 2)
    starts = np.flatnonzero(is_bound[:count])
    means = np.add.reduceat(own * masses, starts) / np.add.reduceat(masses, starts)
    inner = np.setdiff1d(starts, ends)
    piece_of = (starts.searchsorted(used.cumsum() - 1, "right") - 1).clip(0)
    return np.union1d(offsets, places[inner]), means[piece_of]


@kernel
def _split(values: Floats, weights: Floats, offsets: Indices, floor: float) -> Floats:
    """Circular binary segmentation at a fixed threshold. Marks each bound."""
    sums, masses = weighted_prefix_sums(values, weights)
    is_bound = np.zeros(len(values) + 1)
    pending = [(offsets[c], offsets[c + 1], 0) for c in range(len(offsets) - 1)]
    while pending:
        first, stop, depth = pending.pop()
        is_bound[first] = 1
        mean = (sums[stop] - sums[first]) / (masses[stop] - masses[first])
        own_sums, own_masses = sums[first : stop + 1], masses[first : stop + 1]
        score, start, end = next_interval(own_sums, own_masses, mean, True, NARROWEST, floor, depth)
        if end and math.isfinite(score):
            for a, b in ((first, first + start), (first + start, first + end), (first + end, stop)):
                if 0 < b - a < stop - first:
                    pending.append((a, b, depth + 1))
    return is_bound
