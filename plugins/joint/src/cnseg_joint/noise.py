"""Learning the noise: its scale and tails from the surprises, its waves from the residuals."""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, median_in_place
from cnseg_joint import constants
from cnseg_joint import model as m
from cnseg_joint.smoother import student_constant


@kernel
def loudness(values: Floats, weights: Floats, offsets: Indices) -> Floats:
    """Each chromosome's noise variance against the genome's: 1 unless it clearly differs."""
    count = len(offsets) - 1
    spreads, sizes, steps = np.zeros(count), np.zeros(count), np.empty(constants.LOUDNESS_PROBES)
    typical = measured = 0.0
    for c in range(count):
        low, high, size = offsets[c], offsets[c + 1], 0
        for i in range(low + 1, high, 1 + (high - low) // constants.LOUDNESS_PROBES):
            variance = 1 / weights[i] + 1 / weights[i - 1]
            steps[size] = (values[i] - values[i - 1]) ** 2 / variance
            size += 1
        square = median_in_place(steps[:size]) if size else 0.0
        if square > 0:
            spreads[c], sizes[c] = math.log(square) / 2, size
            typical, measured = typical + spreads[c] * (high - low), measured + high - low
    for c in range(count):
        excess = spreads[c] - typical / measured if sizes[c] else 0.0
        clear = max(abs(excess) - constants.LOUDNESS_DOUBT / math.sqrt(max(sizes[c], 1.0)), 0.0)
        spreads[c] = (
            min(max(math.exp(math.copysign(clear, excess)), constants.QUIETEST), constants.LOUDEST)
            ** 2
        )
    return spreads


@inline
def fit_tails(surprises: Floats, scale: float) -> tuple[int, float]:
    """The likeliest power for a histogram of surprises, and the factor on their squared scale."""
    best, best_power, best_variance, variance = -np.inf, constants.POWERS[0], 1.0, 1.0
    stray = constants.STRAY_DENSITY * scale
    for power in constants.POWERS:
        freedom, peak = 2.0 * power - 1, student_constant(power)
        log_likelihood = 0.0
        for step in range(4):
            squares = trusted = log_likelihood = 0.0
            for b in range(m.SURPRISE_BINS):
                if surprises[b]:
                    square = ((b + 0.5) * m.SURPRISE_BIN_WIDTH) ** 2
                    trust = 1 / (1 + square / (freedom * variance))
                    density = peak * trust**power / math.sqrt(variance)
                    weight = surprises[b] * trust * density / (density + stray)
                    squares, trusted = squares + weight * square, trusted + weight
                    if step == 3:
                        log_likelihood += surprises[b] * math.log(density + stray)
            if trusted > 0:
                variance = squares / trusted
        if log_likelihood > best:
            best, best_power, best_variance = log_likelihood, power, variance
    return best_power, best_variance


@inline
def fit_waves(waves: Floats, loudness: Floats, noise: Floats) -> None:
    """Set each chromosome's wave in `noise`: none, or the one or two processes that fit best.

    The reaches are the genome's. A long chromosome, such as a male X, may have a stronger wave.
    """
    pooled = np.zeros((m.OCTAVES, 3))
    for c in range(len(waves)):
        for octave in range(m.OCTAVES):
            pooled[octave, m.PAIRS] += waves[c, octave, m.PAIRS]
            pooled[octave, m.PRODUCTS] += waves[c, octave, m.PRODUCTS] / loudness[c]
            pooled[octave, m.ENERGY] += waves[c, octave, m.ENERGY] / loudness[c]
    shapes = _shapes()
    best, fast, slow, fast_variance, slow_variance = 0.0, 0, 0, 0.0, 0.0
    for a in range(len(constants.REACHES)):
        for b in range(a, len(constants.REACHES)):
            explained, first, second = _least_squares(pooled, shapes[a], shapes[b])
            explained -= constants.WAVE_PENALTY * ((first > 0) + (second > 0))
            if explained > best:
                best, fast, slow, fast_variance, slow_variance = explained, a, b, first, second
    for c in range(len(waves)):
        own = waves[c, 0, m.PAIRS] / (waves[c, 0, m.PAIRS] + constants.OWN_WAVE_PROBES)
        _, first, second = _least_squares(waves[c], shapes[fast], shapes[slow])
        for column, reach, common, local in (
            (m.FAST_VARIANCE, constants.REACHES[fast], fast_variance * loudness[c], first),
            (m.SLOW_VARIANCE, constants.REACHES[slow], slow_variance * loudness[c], second),
        ):
            variance = common + own * max(local - common, 0.0) if common else 0.0
            if reach >= constants.SLOW_REACH:
                variance = min(variance, constants.STRONGEST_SLOW_WAVE**2 * loudness[c])
            noise[c, column], noise[c, column + 1] = variance, math.exp(-1 / reach)


@inline
def _shapes() -> Floats:
    """For each reach and octave, the covariance of adjacent blocks' means at unit variance."""
    shapes = np.empty((len(constants.REACHES), m.OCTAVES))
    for r, reach in enumerate(constants.REACHES):
        memory = math.exp(-1 / reach)
        for octave in range(m.OCTAVES):
            size = 1 << octave
            shapes[r, octave] = memory * (math.expm1(-size / reach) / (size * (1 - memory))) ** 2
    return shapes


@inline
def _least_squares(octaves: Floats, first: Floats, second: Floats) -> tuple[float, float, float]:
    """The χ² that the best non-negative mix of two shapes explains, and their variances."""
    aa = ab = bb = ay = by = 0.0
    for octave in range(m.OCTAVES):
        pairs, energy = octaves[octave, m.PAIRS], octaves[octave, m.ENERGY]
        if pairs >= 8 and energy > 0:
            weight, y = pairs / (energy / pairs) ** 2, octaves[octave, m.PRODUCTS] / pairs
            a, b = first[octave], second[octave]
            aa, ab, bb = aa + weight * a * a, ab + weight * a * b, bb + weight * b * b
            ay, by = ay + weight * a * y, by + weight * b * y
    determinant = aa * bb - ab * ab
    if determinant > 1e-6 * aa * bb:
        a, b = (ay * bb - by * ab) / determinant, (by * aa - ay * ab) / determinant
        if a > 0 and b > 0:
            return a * ay + b * by, a, b
    a, b = ay / aa if ay > 0 else 0.0, by / bb if by > 0 else 0.0
    return (a * ay, a, 0.0) if a * ay >= b * by else (b * by, 0.0, b)
