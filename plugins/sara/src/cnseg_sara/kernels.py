"""SaRa's two steps: screening by a local statistic, and backward deletion."""

import math

import numpy as np

from cnseg.plugin import (
    Floats,
    Indices,
    Mask,
    append_breakpoints,
    backward_deletion,
    inline,
    kernel,
    prefix_sums,
)


@kernel
def screen_each(
    values: Floats, offsets: Indices, bandwidths: Floats, thresholds: Floats
) -> Indices:
    """The breakpoints of a batch."""
    found, count = np.empty(len(values), np.int64), 0
    for c in range(len(offsets) - 1):
        own = slice(offsets[c], offsets[c + 1])
        widths = np.empty(len(bandwidths), np.int64)
        for i in range(len(widths)):
            widths[i] = max(round(bandwidths[i] * math.log(offsets[c + 1] - offsets[c])), 1)
        cuts = screen_and_rank(values[own], widths, thresholds[c])
        count = append_breakpoints(found, count, cuts, offsets[c])
    return found[:count].copy()


@inline
def screen_and_rank(values: Floats, widths: Indices, threshold: float) -> Indices:
    """One chromosome's breakpoints. `threshold` is in the units of the values."""
    n = len(values)
    sums = prefix_sums(values)
    steps, is_candidate = np.zeros(n + 1), np.zeros(n, np.bool_)
    for width in widths:
        _local_steps(sums, width, steps)
        _mark_peaks(steps, width, threshold, is_candidate)

    candidates, found = np.empty(n, np.int64), 0
    counts, squares = np.zeros(n + 1), 0.0
    for i in range(n):
        candidates[found] = i
        found += is_candidate[i]
        counts[i + 1] = i + 1
        squares += values[i] * values[i]
    return backward_deletion(sums, counts, squares, candidates[:found], stepwise=True)


@inline
def _local_steps(sums: Floats, width: int, steps: Floats) -> None:
    """|D(x, h)|/√(2/h) at every cut x. Near an end the window is shortened, not padded."""
    n = len(sums) - 1
    scale = 1 / math.sqrt(2 * width)
    # Slices, so that the compiler sees no negative index and uses vector lanes.
    middle, ahead, inner = sums[width:], sums[2 * width :], steps[width:]
    for i in range(len(ahead)):
        inner[i] = abs(ahead[i] - 2 * middle[i] + sums[i]) * scale
    for near in range(1, min(width, n)):
        for x in (near, n - near):
            left, right = min(width, x), min(width, n - x)
            step = (sums[x] - sums[x - left]) / left - (sums[x + right] - sums[x]) / right
            steps[x] = abs(step) * math.sqrt(left * right / (left + right))


@inline
def _mark_peaks(steps: Floats, width: int, threshold: float, is_candidate: Mask) -> None:
    """Mark each step above `threshold` that is the first highest in (x − width, x + width)."""
    n = len(steps) - 1
    for x in range(1, n):
        if steps[x] <= threshold:
            continue
        for distance in range(1, width):
            if steps[max(x - distance, 0)] >= steps[x] or steps[min(x + distance, n)] > steps[x]:
                break
        else:
            is_candidate[x] = True
