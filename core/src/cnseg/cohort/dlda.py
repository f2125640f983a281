"""Diagonal linear discriminant analysis, with the probes chosen afresh in each fold.

`values` is samples × probes, with NaN where a value is missing.
"""

from collections.abc import Sequence

import numpy as np

from cnseg.cohort.ttest import NO_SPREAD, SMALLEST_GROUP, centre
from cnseg.model.arrays import Floats, Indices, Mask

_CELLS_IN_BLOCK = 2**17
_ROUNDING = 1e-12  # of a sum of squares from which one sample's share is subtracted
_INDEX_BITS = 32
_LAST_INDEX = 2**_INDEX_BITS - 1


def leave_one_out(values: Floats, cases: Mask, counts: Sequence[int]) -> Mask:
    """Samples × counts: whether that many probes call the sample a case, trained on the others."""
    ranked, usable = _best_probes(values, cases, max(counts))
    evidence = np.where(usable, _evidence(values, cases, ranked), 0)
    scores = evidence.cumsum(axis=1)[:, np.subtract(counts, 1)]
    # With no evidence, as when the sample lacks every chosen probe, the larger group wins.
    mostly_cases = (cases.sum() - cases) / (len(cases) - 1) > 0.5
    return np.where(scores == 0, mostly_cases[:, None], scores > 0)


def _evidence(values: Floats, cases: Mask, ranked: Indices) -> Floats:
    """Samples × ranks: the log likelihood ratio for a case, by Gaussians with a pooled variance.

    Each fold's means and variance come from the totals, less the share of the sample left out.
    """
    used = np.flatnonzero(np.bincount(ranked.ravel()))
    columns, (centred, present) = used.searchsorted(ranked), centre(values.take(used, axis=1))
    own, has = np.take_along_axis(centred, columns, 1), np.take_along_axis(present, columns, 1)
    squares = np.einsum("ij,ij->j", centred, centred)[columns]
    within, sizes, means = squares - own * own, 0, []
    with np.errstate(divide="ignore", invalid="ignore"):
        for group in (cases, ~cases):
            size = present[group].sum(axis=0)[columns] - has * group[:, None]
            total = centred[group].sum(axis=0)[columns] - own * group[:, None]
            means.append(total / size)
            within, sizes = within - total * means[-1], sizes + size
        variance = np.where(within > _ROUNDING * squares, within / (sizes - 2), 0)
        slope = (means[0] - means[1]) / np.maximum(variance, NO_SPREAD**2)
        return np.where(has, slope * (own - (means[0] + means[1]) / 2), 0)


def _best_probes(values: Floats, cases: Mask, count: int) -> tuple[Indices, Mask]:
    """For each fold, `count` probes by falling F, and which of them have one above zero.

    Of equals, the first in the genome comes first.
    """
    best = np.zeros((len(values), count), dtype=np.int64)
    width = max(_CELLS_IN_BLOCK // len(values), count)
    for first in range(0, values.shape[1], width):
        f = _f_in_each_fold(values[:, first : first + width], cases)
        # One integer sorts by both: positive floats order like their bits. Single precision also
        # drops the rounding error, which is all that the sample left out could still affect.
        keys = f.astype(np.float32).view(np.int32).astype(np.int64) << _INDEX_BITS
        keys |= _LAST_INDEX - np.arange(first, first + f.shape[1])
        best = np.partition(np.hstack((best, keys)), -count, axis=1)[:, -count:]
    best.sort(axis=1)
    usable = best[:, ::-1] > _LAST_INDEX
    return (_LAST_INDEX - (best[:, ::-1] & _LAST_INDEX)) * usable, usable


def _f_in_each_fold(values: Floats, cases: Mask) -> Floats:
    """Samples × probes: F without that sample, from totals less its share. 0 where undefined."""
    centred, present = centre(values)
    squares = centred**2
    all_squares = squares.sum(axis=0)
    noise_floor = _ROUNDING * all_squares + NO_SPREAD**2 * len(values)
    f = np.zeros(values.shape)
    for own in (cases, ~cases):
        own_size, other_size = present[own].sum(axis=0) - present[own], present[~own].sum(axis=0)
        own_sum, other_sum = centred[own].sum(axis=0) - centred[own], centred[~own].sum(axis=0)
        size = own_size + other_size
        with np.errstate(divide="ignore", invalid="ignore"):
            own_mean, other_mean = own_sum / own_size, other_sum / other_size
            between = (own_mean - other_mean) ** 2 * (own_size * other_size / size)
            within = all_squares - squares[own] - own_sum * own_mean - other_sum * other_mean
            ratio = between * (size - 2) / np.maximum(within, noise_floor)
        testable = np.minimum(own_size, other_size) >= SMALLEST_GROUP
        f[own] = np.where(testable & (between > noise_floor), ratio, 0)
    return f
