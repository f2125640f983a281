"""The bias against GC content, or another share such as mappability, apart from real changes.

A curve of value against GC would also fit real changes that happen to lie in GC-rich or GC-poor
DNA. So the curve is fitted to differences between neighbouring probes, which share their copy
number nearly everywhere; the few pairs that straddle a breakpoint are outliers to a robust fit.
"""

import numpy as np

from cnseg.model.arrays import Floats, Indices, mad, median
from cnseg.model.samples import Profile, noise_sd

KNOTS = 17
"""Evenly spaced, so that the few probes of a GC-rich gene have a part of the curve of their own."""
LEAST_PAIRS = 100
PAIRS_PER_KNOT = 3000
WIDEST_LAG = 32
PRECISION = 0.05
"""Of the correction at one SD of GC, in SDs of noise: pairs widen until they can give it."""
SLOPE_PRIOR = 10.0
"""The SD of the curve's slope, in log2 for the whole scale of GC from 0 to 1."""
BEND_PRIOR = 50.0
"""The SD of its second derivative."""
BIWEIGHT = 4.685
ROUNDS = 6
NO_CHANGE = 1e-6


def covariate_bias(profile: Profile, gc: Floats) -> Floats:
    """At each probe, from its fraction or percentage. It is 0 where that is unknown."""
    biases = np.zeros(len(profile))
    known = np.flatnonzero(np.isfinite(gc) & (gc > 0))
    if len(known) <= LEAST_PAIRS:
        return biases
    gc = gc[known] / (100 if gc[known].max() > 1 else 1)
    lag = _lag(gc)
    chromosome = profile.probes.chromosome_of(known)
    left = np.flatnonzero(chromosome[lag:] == chromosome[:-lag])
    if len(left) < LEAST_PAIRS or mad(gc[left + lag] - gc[left]) < NO_CHANGE:
        return biases
    knots = np.linspace(gc.min(), gc.max(), KNOTS)
    curve = _fitted_curve(knots, gc, profile.values[known], left, lag)
    bias = np.interp(gc, knots, curve)
    biases[known] = bias - median(bias)
    return biases


def _lag(gc: Floats) -> int:
    """How far apart a pair's probes are: neighbours, unless GC changes too slowly for that."""
    enough = gc.std() * (2 / len(gc)) ** 0.5 / PRECISION
    lag, spread = 1, mad(gc[1:] - gc[:-1])
    while spread < enough and lag < WIDEST_LAG:
        wider = mad(gc[2 * lag :] - gc[: -2 * lag])
        if wider < 1.2 * spread:
            break
        lag, spread = 2 * lag, wider
    return lag


def _fitted_curve(knots: Floats, gc: Floats, values: Floats, left: Indices, lag: int) -> Floats:
    """The bias at each knot, up to a constant, by penalised and reweighted least squares."""
    step = knots[1] - knots[0]
    usual_change = mad(gc[left + lag] - gc[left])
    left = _thinned(left, ((gc[left] + gc[left + lag]) / 2 - knots[0]) // step)
    right = left + lag
    # One unknown for each interval: the curve's slope there.
    design = (gc[right, None] - knots[:-1]).clip(0, step) - (gc[left, None] - knots[:-1]).clip(
        0, step
    )
    differences = values[right] - values[left]
    # A leap in GC is rare and may well come with a real change, so it gets no more say than others.
    say = 1 / np.maximum(np.abs(gc[right] - gc[left]) / (3 * usual_change), 1) ** 2
    bends = np.diff(np.eye(KNOTS - 1), axis=0) / (BEND_PRIOR * step)
    prior = np.eye(KNOTS - 1) / SLOPE_PRIOR**2 + bends.T @ bends

    slopes = np.zeros(KNOTS - 1)
    for _ in range(ROUNDS):
        residuals = differences - design @ slopes
        scale = max(mad(residuals), 0.01 * noise_sd(differences))
        weights = say * np.maximum(1 - (residuals / (BIWEIGHT * scale)) ** 2, 0) ** 2
        weighted = design.T * weights
        slopes = np.linalg.solve(weighted @ design + scale**2 * prior, weighted @ differences)
    return np.concatenate(([0], slopes.cumsum() * step))


def _thinned(pairs: Indices, interval: Floats) -> Indices:
    """Fewer pairs where they are plenty, and all of them at rare GC contents."""
    intervals = interval.astype(np.int64)
    stride = np.bincount(intervals) // PAIRS_PER_KNOT + 1
    return pairs[pairs % stride[intervals] == 0]
