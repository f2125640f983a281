"""Equal-variance t-tests of every probe under many labellings, as matrix products.

`values` is samples × probes, with NaN where a value is missing. A labelling marks the cases. Once a
probe is centred and scaled to unit length, its sum over the cases gives its correlation r with
the labelling, and t = r·√(df/(1 − r²)).
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cnseg.model.arrays import Columns, Floats, Indices, Mask

SMALLEST_GROUP = 2
"""A probe is tested only where both groups have this many values."""
NO_SPREAD = 1e-9
"""An SD below this, in log2, is the rounding error of a constant probe."""

_SEPARATED = 1e-13  # 1 − r² where neither group varies, but for rounding
_SINGLE_PRECISION_ERROR = 4e-6
# The product of one block of each stays in the processor's cache.
_PROBES_IN_BLOCK = 512
_LABELLINGS_IN_BLOCK = 512


def shuffles(cases: Mask, count: int, rng: np.random.Generator) -> Mask:
    """`count` random labellings with as many cases, one to a row."""
    return rng.permuted(np.tile(cases, (count, 1)), axis=1)


def t_statistics(values: Floats, labellings: Mask) -> Floats:
    """Labellings × probes: cases minus controls, NaN where a probe cannot be tested."""
    statistics = np.full((len(labellings), values.shape[1]), np.nan)
    weights = labellings.astype(np.float64)
    for probes, unit, present, count in _blocks(values, np.arange(values.shape[1])):
        cases = weights @ present
        correlations = (weights @ unit) * _scale(cases, count)
        statistics[:, probes] = np.where(_testable(cases, count), _t(correlations, count), np.nan)
    return statistics


def effects(values: Floats, cases: Mask) -> Columns:
    """For each probe: cases minus controls, its standard error and freedom, and Cohen's d."""
    sizes, sums, squares = np.zeros((3, 2, values.shape[1]))
    for row, is_case in zip(values, cases.tolist(), strict=True):
        known = np.nan_to_num(row)
        sizes[+is_case] += row == row
        sums[+is_case] += known
        squares[+is_case] += known * known
    with np.errstate(divide="ignore", invalid="ignore"):
        means, freedom = sums / sizes, sizes.sum(axis=0) - 2
        sd = np.sqrt(np.maximum((squares - sums * means).sum(axis=0), 0) / freedom)
        difference, error = means[1] - means[0], sd * np.sqrt((1 / sizes).sum(axis=0))
        found = difference, error, freedom, difference / sd
    return dict(zip(("difference", "error", "freedom", "cohens_d"), found, strict=True))


def largest_statistics(values: Floats, labellings: Mask) -> Floats:
    """For each labelling, the largest |t| of any probe: the null distribution of maxT.

    The products are in single precision and rounded up, so that a labelling that ties with the
    observed one always counts against it.
    """
    largest = np.zeros(len(labellings))
    weights = labellings.T.astype(np.float32)
    complete_scale = _scale(weights.sum(axis=0), len(values))
    for _, unit, present, count in _blocks(values, _distinct_probes(values)):
        rows, has_value = unit.T.astype(np.float32), present.T.astype(np.float32)
        correlations = np.empty(len(labellings))
        for first in range(0, len(labellings), _LABELLINGS_IN_BLOCK):
            some = slice(first, first + _LABELLINGS_IN_BLOCK)
            sums = rows @ weights[:, some]
            np.abs(sums, out=sums)
            if count == len(values):  # group sizes are then the same for every probe
                correlations[some] = sums.max(axis=0) * complete_scale[some]
            else:
                sums *= _scale(has_value @ weights[:, some], count)
                correlations[some] = sums.max(axis=0)
        np.maximum(largest, _t(correlations + _SINGLE_PRECISION_ERROR, count), out=largest)
    return largest


def _blocks(values: Floats, probes: Indices) -> Iterator[tuple[Indices, Floats, Mask, int]]:
    """Probes that vary, in blocks with one number of values, so that |t| rises with |r|.

    Each comes with its columns at unit length (0 where missing), where they have a value, and that
    number.
    """
    counts = value_counts(values)[probes]
    for count in np.unique(counts[counts >= 2 * SMALLEST_GROUP]).tolist():
        alike = probes[counts == count]
        for first in range(0, len(alike), _PROBES_IN_BLOCK):
            block = alike[first : first + _PROBES_IN_BLOCK]
            centred, present = centre(values.take(block, axis=1))
            lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
            varies = lengths > NO_SPREAD * count**0.5
            if varies.any():
                yield block[varies], centred[:, varies] / lengths[varies], present[:, varies], count


def value_counts(values: Floats) -> Indices:
    """For each probe, how many samples have a value."""
    counts = np.zeros(values.shape[1], dtype=np.int64)
    for row in values:
        counts += ~np.isnan(row)
    return counts


def centre(values: Floats) -> tuple[Floats, Mask]:
    """Each probe less its mean, with 0 for what is missing; and which values are present."""
    present = ~np.isnan(values)
    centred = np.where(present, values, 0.0)
    centred -= centred.sum(axis=0) / np.maximum(present.sum(axis=0), 1)
    centred *= present
    return centred, present


def _distinct_probes(values: Floats) -> Indices:
    """Those that differ from the one before. Segmented values repeat between breakpoints."""
    differs = np.zeros(values.shape[1], dtype=bool)
    differs[0] = True
    for row in values.view(np.int64):  # as bits, a missing value equals a missing value
        differs[1:] |= row[1:] != row[:-1]
    return np.flatnonzero(differs)


def _testable(cases: NDArray[Any], count: int) -> Mask:
    return (cases >= SMALLEST_GROUP) & (cases <= count - SMALLEST_GROUP)


def _scale(cases: NDArray[Any], count: int) -> NDArray[Any]:
    """What turns a sum over the cases into r; 0 where a group is too small."""
    return np.sqrt(count / np.maximum(cases * (count - cases), 1)) * _testable(cases, count)


def _t(correlations: Floats, count: int) -> Floats:
    unexplained = 1 - correlations**2
    unexplained[unexplained < _SEPARATED] = 0
    with np.errstate(divide="ignore"):
        return correlations * np.sqrt((count - 2) / unexplained)
