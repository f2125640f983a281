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
    predictions = np.empty((len(values), len(counts)), dtype=bool)
    for left_out, ranked in enumerate(_best_probes(values, cases, max(counts))):
        others = np.arange(len(values)) != left_out
        chosen = values.take(ranked, axis=1)
        evidence = _evidence(chosen[others], cases[others], chosen[left_out])
        scores = np.append(0.0, evidence.cumsum())[np.minimum(counts, len(ranked))]
        # With no evidence, as when the sample lacks every chosen probe, the larger group wins.
        predictions[left_out] = np.where(scores == 0, cases[others].mean() > 0.5, scores > 0)
    return predictions


def _evidence(training: Floats, cases: Mask, sample: Floats) -> Floats:
    """Each probe's log likelihood ratio for a case: Gaussians with a pooled variance."""
    case_mean, control_mean = (np.nanmean(training[group], axis=0) for group in (cases, ~cases))
    residuals = training - np.where(cases[:, None], case_mean, control_mean)
    variance = np.nansum(residuals**2, axis=0) / (np.isfinite(training).sum(axis=0) - 2)
    slope = (case_mean - control_mean) / np.maximum(variance, NO_SPREAD**2)
    return np.nan_to_num(slope * (sample - (case_mean + control_mean) / 2))


def _best_probes(values: Floats, cases: Mask, count: int) -> list[Indices]:
    """For each fold, up to `count` probes by falling F; of equals, the first in the genome."""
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
    return [_LAST_INDEX - (keys[keys > _LAST_INDEX] & _LAST_INDEX) for keys in best[:, ::-1]]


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
