"""How far a segment's mean can be trusted: the noise at each scale, and whether it is ideal."""

import math
from typing import NamedTuple

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, median_in_place
from cnseg_joint import constants

OCTAVES = 32


class Sums(NamedTuple):
    """Prefix sums of the values, once strays have been pulled in."""

    totals: Floats
    weights: Floats
    steps: Floats
    """Of the squared differences between neighbours, each as an estimate of the variance."""


class Noise(NamedTuple):
    variance: float
    """Of a probe of weight 1."""
    inflation: Floats
    """By octave of a segment's probes, the factor that waves put on the variance of its mean."""
    doubt: float
    """From 0, for noise that is independent and Gaussian, to 1."""
    centre: float
    """The commonest level."""
    autosomes: int
    """How many probes come before X."""


@kernel
def robust_sums(
    values: Floats, weights: Floats, bounds: Indices, levels: Floats, offsets: Indices, sd: float
) -> Sums:
    count = len(values)
    totals, masses, steps = np.empty(count + 1), np.empty(count + 1), np.empty(count)
    total = mass = roughness = totals[0] = masses[0] = 0.0
    before, weight_before, chromosome = values[0], 0.0, 0
    for s in range(len(levels)):
        chromosome += bounds[s] == offsets[chromosome + 1]
        low, high, level = offsets[chromosome], offsets[chromosome + 1], levels[s]
        for i in range(bounds[s], bounds[s + 1]):
            value, weight = values[i], weights[i]
            if (value - level) ** 2 * weight > (constants.STRAY_SDS * sd) ** 2:
                near = values[max(i - 2, low) : min(i + 3, high)]
                value = _pulled_in(value, level, near, constants.STRAY_SDS * sd / math.sqrt(weight))
            total, mass = total + weight * value, mass + weight
            roughness += (value - before) ** 2 * weight * weight_before / (weight + weight_before)
            totals[i + 1], masses[i + 1], steps[i] = total, mass, roughness
            before, weight_before = value, weight
    return Sums(totals, masses, steps)


@inline
def _pulled_in(value: float, level: float, near: Floats, limit: float) -> float:
    """A value moves only if it is far both from the chain's level and from its neighbours."""
    local = median_in_place(near.copy())
    return min(max(value, min(local, level) - limit), max(local, level) + limit)


@inline
def mean_of(sums: Sums, first: int, stop: int) -> float:
    return (sums.totals[stop] - sums.totals[first]) / (sums.weights[stop] - sums.weights[first])


@inline
def inflation_at(noise: Noise, probes: int) -> float:
    octave = math.log2(probes)
    below = noise.inflation[int(octave)]
    return below + (octave - int(octave)) * (noise.inflation[int(octave) + 1] - below)


@inline
def variance_of_mean(sums: Sums, noise: Noise, first: int, stop: int) -> float:
    """From the segment's own roughness, as far as its length allows, and the waves at its scale."""
    own = sums.steps[stop - 1] - sums.steps[first] + constants.ROUGHNESS_PROBES * noise.variance
    variance = own / (stop - first - 1 + constants.ROUGHNESS_PROBES)
    return variance * inflation_at(noise, stop - first) / (sums.weights[stop] - sums.weights[first])


@kernel
def block_variances(sums: Sums, bounds: Indices, sd: float, octaves: int) -> tuple[float, Floats]:
    """A probe's variance, and `Noise.inflation`, from adjacent blocks within the segments."""
    variance, inflation = sd * sd, np.ones(OCTAVES)
    for octave in range(octaves):
        size, total, pairs = 1 << octave, 0.0, 0
        known = inflation[max(octave - 1, 0)]
        limit = constants.BLOCK_SDS**2 * variance * known
        for s in range(len(bounds) - 1):
            spare = max((bounds[-1] >> octave) // constants.ENOUGH_BLOCKS, 1)
            for a in range(bounds[s], bounds[s + 1] - 2 * size + 1, size * spare):
                b = a + size
                left, right = (
                    sums.weights[b] - sums.weights[a],
                    sums.weights[b + size] - sums.weights[b],
                )
                step = mean_of(sums, a, b) - mean_of(sums, b, b + size)
                total, pairs = (
                    total + min(step * step * left * right / (left + right), limit),
                    pairs + 1,
                )
        if pairs < constants.FEWEST_BLOCKS:
            inflation[octave] = known
        elif octave:
            inflation[octave] = max(known, total / pairs / variance / (1 + math.sqrt(3 / pairs)))
        else:
            variance = max(
                total / pairs, constants.LEAST_VARIANCE * variance
            )  # rounded values would collapse it
    return variance, inflation


@kernel
def misfit(
    values: Floats, weights: Floats, sums: Sums, bounds: Indices, sd: float, variance: float
) -> tuple[float, float]:
    """The log odds that the residuals are correlated, and that they have long tails."""
    products, pairs, far = 0.0, 1, 0
    for s in range(len(bounds) - 1):
        first, stop = bounds[s], bounds[s + 1]
        mean, r1, r2, r3, r4 = mean_of(sums, first, stop), 0.0, 0.0, 0.0, 0.0
        for i in range(first, stop):
            far += (values[i] - mean) ** 2 * weights[i] > (constants.STRAY_SDS * sd) ** 2
            residual = (sums.totals[i + 1] - sums.totals[i] - mean * weights[i]) / math.sqrt(
                weights[i]
            )
            products += residual * (r1 + r2 + r3 + r4)
            r1, r2, r3, r4 = residual, r1, r2, r3
        for lag in range(1, min(stop - first, 5)):
            # Taking out a segment's own mean costs each product variance/size.
            pairs, products = (
                pairs + stop - first - lag,
                products + variance * (1 - lag / (stop - first)),
            )
    z = min(max(products / variance / math.sqrt(pairs), -6.0), 6.0)
    rate = min(1 / (constants.USUAL_CORRELATION * math.sqrt(pairs)), 10.0)  # of a prior on z
    odds = (
        rate
        * math.sqrt(math.pi / 2)
        * math.exp((z - rate) ** 2 / 2)
        * math.erfc((rate - z) / math.sqrt(2))
    )
    tails = far * math.log(constants.USUAL_TAILS / constants.GAUSSIAN_TAILS) - len(values) * (
        constants.USUAL_TAILS - constants.GAUSSIAN_TAILS
    )
    return math.log(odds), min(
        max(tails, constants.LEAST_TAIL_EVIDENCE), constants.MOST_TAIL_EVIDENCE
    )


def doubt_of(log_odds: float) -> float:
    chance, sure = 1 / (1 + math.exp(-log_odds)), constants.SURE_ENOUGH
    return min(max((chance - sure) / (1 - 2 * sure), 0.0), 1.0)
