"""GLAD's criterion, which weighs both breakpoints and clusters, and the statistics under it.

It is Σ n·ln(variance) over groups of probes, plus penalty·ln(N)·Σ closeness over neighbours.
"""

import math

import numpy as np

from cnseg.plugin import Floats, inline, median_in_place, noise_sd

Moments = tuple[float, float, float]
"""A group's count, mean and variance, without its outliers."""

IQR_OF_STEPS = 1.908
"""Of the differences between Gaussian neighbours, in SDs of one probe."""
MAD_TO_SD = 1.4826
MIN_SIGMA = 1e-6
MIN_FOR_OUTLIERS = 5
"""The fewest probes to which the MAD rule applies."""
FAR = 6
"""Means this many σ apart cost no penalty."""
MIN_SPREAD = 0.01
"""In σ. A group of equal values would otherwise have an unbounded likelihood."""


def noise(values: Floats) -> float:
    """σ, from the interquartile range of the steps between probes. Always positive."""
    steps = values[1:] - values[:-1]
    steps.sort()
    sigma = (_quantile(steps, 0.75) - _quantile(steps, 0.25)) / IQR_OF_STEPS if len(steps) else 0
    return sigma if sigma > MIN_SIGMA else noise_sd(values)


def _quantile(ordered: Floats, share: float) -> float:
    place = share * (len(ordered) - 1)
    below, above = ordered.item(math.floor(place)), ordered.item(math.ceil(place))
    return below + (above - below) * (place % 1)


@inline
def inlier_moments(probes: Floats, reach: float) -> Moments:
    """Of the probes within `reach` scaled MADs of their median. Reorders them."""
    n = len(probes)
    centre, limit = median_in_place(probes), math.inf
    if n >= MIN_FOR_OUTLIERS:
        distances = np.empty(n)
        for i in range(n):
            distances[i] = abs(probes[i] - centre)
        mad = median_in_place(distances)
        if mad > 0:
            limit = reach * MAD_TO_SD * mad
    count = total = squares = 0.0
    for i in range(n):
        residual = probes[i] - centre
        if abs(residual) <= limit:
            count, total, squares = count + 1, total + residual, squares + residual * residual
    shift = total / count
    return count, centre + shift, squares / count - shift * shift


@inline
def moments_at(table: Floats, row: int) -> Moments:
    return table[row, 0], table[row, 1], table[row, 2]


@inline
def set_moments(table: Floats, row: int, moments: Moments) -> None:
    table[row, 0], table[row, 1], table[row, 2] = moments


@inline
def joined(first: Moments, second: Moments) -> Moments:
    count, gap = first[0] + second[0], second[1] - first[1]
    share = second[0] / count
    within = first[2] + share * (second[2] - first[2])
    return count, first[1] + share * gap, within + share * (1 - share) * gap * gap


@inline
def misfit(group: Moments, sigma: float) -> float:
    """n·ln(variance). One probe shows no variance, and is given the chromosome's."""
    count, _, variance = group
    least = sigma if count == 1 else MIN_SPREAD * sigma
    return count * math.log(max(variance, least * least))


@inline
def closeness(first: Moments, second: Moments, sigma: float) -> float:
    """The tricube kernel of two means' distance: 1 when equal, 0 when far apart."""
    x = min(abs(first[1] - second[1]) / (FAR * sigma), 1.0)
    rest = 1 - x * x * x
    return rest * rest * rest
