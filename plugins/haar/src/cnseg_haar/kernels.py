"""The steps of Ben-Yaacov and Eldar (2008): transform, find peaks, threshold them, and unify."""

import math

import numpy as np

from cnseg.plugin import (
    Floats,
    Indices,
    Mask,
    append_breakpoints,
    inline,
    kernel,
    median_in_place,
    sort_in_place,
)

MAD_TO_SD = 1.4826
LEAST_NOISE = 1e-6
"""Above the rounding of prefix sums, which would otherwise give constant data peaks."""
TIE = 1e-9
"""Coefficients this close are equal on paper."""


@kernel
def haar_each(
    values: Floats, offsets: Indices, weights: Floats, fdr: float, first_level: int, last_level: int
) -> Indices:
    """The breakpoints of a batch."""
    found, count = np.empty(len(values), np.int64), 0
    for c in range(len(offsets) - 1):
        own = slice(offsets[c], offsets[c + 1])
        cuts = haar_breakpoints(values[own], weights[own], fdr, first_level, last_level)
        count = append_breakpoints(found, count, cuts, offsets[c])
    return found[:count].copy()


@kernel
def haar_breakpoints(
    values: Floats, weights: Floats, fdr: float, first_level: int, last_level: int
) -> Indices:
    size = len(values)
    margin = min(2**last_level, size)
    sums, masses = _mirrored_sums(values, weights, margin)
    coefficients, is_cut = np.empty(size), np.zeros(size, np.bool_)
    noise = _noise(values, coefficients)
    for level in range(first_level, last_level + 1):
        half = 2**level
        if half <= size:
            _transform(sums[margin - half :], masses[margin - half :], half, coefficients)
            peaks = _significant(_peaks(coefficients), coefficients, noise, fdr)
            _unify(is_cut, peaks, half // 2)
    return np.flatnonzero(is_cut)


@inline
def _mirrored_sums(values: Floats, weights: Floats, margin: int) -> tuple[Floats, Floats]:
    """Prefix sums of the chromosome with its mirror image on either side."""
    size = len(values)
    sums, masses = np.empty(size + 2 * margin + 1), np.empty(size + 2 * margin + 1)
    total = mass = sums[0] = masses[0] = 0.0
    for k in range(size + 2 * margin):
        i = k - margin
        i = -1 - i if i < 0 else min(i, 2 * size - 1 - i)
        total, mass = total + weights[i] * (values[i] - values[0]), mass + weights[i]
        sums[k + 1], masses[k + 1] = total, mass
    return sums, masses


@inline
def _noise(values: Floats, scratch: Floats) -> float:
    """From the median size of the finest coefficients, of which the first is mirrored to 0."""
    scratch[0] = 0.0
    for i in range(1, len(values)):
        scratch[i] = abs(values[i] - values[i - 1])
    return max(MAD_TO_SD * median_in_place(scratch) / math.sqrt(2), LEAST_NOISE)


@inline
def _transform(sums: Floats, masses: Floats, half: int, coefficients: Floats) -> None:
    """The mean of the `half` probes from each one on, less that of the `half` before it."""
    scale = math.sqrt(half / 2)
    middle, end = sums[half:], sums[2 * half :]
    middle_mass, end_mass = masses[half:], masses[2 * half :]
    for i in range(len(coefficients)):
        before = (middle[i] - sums[i]) / (middle_mass[i] - masses[i])
        after = (end[i] - middle[i]) / (end_mass[i] - middle_mass[i])
        coefficients[i] = scale * (after - before)


@inline
def _peaks(coefficients: Floats) -> Indices:
    """Maxima above zero and minima below it. A flat top counts at its first probe."""
    size, count = len(coefficients), 0
    places = np.empty(size, np.int64)
    for i in range(1, size - 1):
        sign = math.copysign(1.0, coefficients[i])
        rise = sign * (coefficients[i] - coefficients[i - 1])
        fall = sign * (coefficients[i] - coefficients[i + 1])
        if abs(fall) <= TIE < rise:
            for after in range(i + 2, size):
                fall = sign * (coefficients[i] - coefficients[after])
                if abs(fall) > TIE:
                    break
        places[count] = i
        count += min(rise, fall) > TIE
    return places[:count]


@inline
def _significant(peaks: Indices, coefficients: Floats, noise: float, fdr: float) -> Indices:
    """The peaks that Benjamini and Hochberg's rule keeps."""
    # Only a p-value below the rate can pass, and at z it is at least exp(−(z + 1)² / 2).
    least = noise * (math.sqrt(-2 * math.log(fdr)) - 1)
    p_values, tested = np.empty(len(peaks)), 0
    for peak in peaks:
        height = abs(coefficients[peak])
        if height > least:
            peaks[tested] = peak
            p_values[tested] = math.erfc(height / noise / math.sqrt(2))
            tested += p_values[tested] <= fdr
    ordered = p_values[:tested].copy()
    sort_in_place(ordered)
    limit, kept = -1.0, 0
    for rank in range(tested):
        if ordered[rank] <= fdr * (rank + 1) / len(peaks):
            limit = ordered[rank]
    for k in range(tested):
        peaks[kept] = peaks[k]
        kept += p_values[k] <= limit
    return peaks[:kept]


@inline
def _unify(is_cut: Mask, peaks: Indices, window: int) -> None:
    """A peak joins unless a finer level, which places a step better, has one within the window."""
    joining = 0
    for peak in peaks:
        is_near = False
        for i in range(max(peak - window, 0), min(peak + window + 1, len(is_cut))):
            is_near |= is_cut[i]
        peaks[joining] = peak
        joining += not is_near
    for k in range(joining):
        is_cut[peaks[k]] = True
