"""Robust spreads, and each bin's variance in one sample."""

import numpy as np

from cnseg.plugin import Floats, median

MAD_TO_SD = 1.4826
LEAST_SD = 1e-6
STRAY = 3.0
"""In SDs. A residual counts for no more towards a variance."""
FEWEST_READS = 3.0
"""The variance of a count's logarithm stops rising below this."""
NEIGHBOURS = 20
_ROUNDS, _MOST_BINS = 8, 20_000


def spread(residuals: Floats) -> float:
    return max(MAD_TO_SD * median(np.abs(residuals)), LEAST_SD) if len(residuals) else 1.0


def counting_noise(reads: Floats) -> Floats:
    """In proportion to the variance of the logarithm of a count with this mean."""
    return 1 / np.maximum(reads, FEWEST_READS)


def local_noise(residuals: Floats) -> Floats:
    """How much each bin's neighbours scatter. Repeats and shattered DNA make regions rough."""
    squares = np.minimum(residuals**2, (STRAY * spread(residuals)) ** 2)
    around = np.arange(-NEIGHBOURS, NEIGHBOURS + 1) != 0
    return np.convolve(np.pad(squares, NEIGHBOURS, "reflect"), around, "valid") + LEAST_SD**2


def variances(residuals: Floats, *terms: Floats) -> Floats:
    """A constant plus a positive multiple of each term, fitted to the squared residuals."""
    parts = np.array([np.ones(len(residuals)), *(term / median(term) for term in terms)])
    few = slice(None, None, 1 + len(residuals) // _MOST_BINS)
    seen, squares = parts[:, few], residuals[few] ** 2
    factors = np.full(len(parts), spread(residuals[few]) ** 2 / len(parts))
    for _ in range(_ROUNDS):  # each raises the Gaussian likelihood, and keeps the factors positive
        expected = factors @ seen + LEAST_SD**2
        surprise = np.minimum(squares / expected, STRAY**2)
        factors *= (seen @ (surprise / expected)) / (seen @ (1 / expected))
    return factors @ parts + LEAST_SD**2
