"""ADM's recursion: keep the best interval, then search left of it, inside it and right of it."""

import numpy as np

from cnseg.plugin import (
    Floats,
    Indices,
    append_breakpoints,
    inline,
    kernel,
    median_in_place,
    next_interval,
)

MAX_NESTING = 24


@kernel
def search_each(values: Floats, offsets: Indices, weights: Floats, threshold: float) -> Indices:
    """The breakpoints of a batch."""
    found, count = np.empty(len(values), np.int64), 0
    for c in range(len(offsets) - 1):
        own = slice(offsets[c], offsets[c + 1])
        cuts = aberration_ends(values[own], weights[own], threshold)
        count = append_breakpoints(found, count, cuts, offsets[c])
    return found[:count].copy()


@inline
def aberration_ends(values: Floats, weights: Floats, threshold: float) -> Indices:
    """One chromosome's breakpoints. `weights` are 1/error²."""
    n = len(values)
    sums, totals, scratch = np.zeros(n + 1), np.zeros(n + 1), np.empty(n)
    # The stretches still to search, each filed under its first probe.
    ends, depths, centres = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
    ends[0], depths[0], centres[0] = n, 0, 0.0
    settled, count, start = np.empty(n, np.int64), 0, 0
    while start < n:
        end, depth, centre = ends[start], depths[start], centres[start]
        size = end - start
        # Summed afresh, so that an outlier elsewhere costs this stretch no precision.
        for i in range(size):
            sums[i + 1] = sums[i] + weights[start + i] * (values[start + i] - centre)
            totals[i + 1] = totals[i] + weights[start + i]
        stretch = sums[: size + 1], totals[: size + 1]
        _, first, last = next_interval(*stretch, 0.0, False, 1, threshold**2, depth)
        stuck = last - first == size and _median(values[start:end], scratch) == centre
        if stuck or (depth > MAX_NESTING and last - first > size // 2):
            # A mixture of levels is off its own median as a whole, so the same interval, or nearly,
            # would win again and again. It is never off its mean.
            mean = sums[size] / totals[size]
            _, first, last = next_interval(*stretch, mean, False, 1, threshold**2, depth)
            last = first if last - first == size else last  # which only rounding can cause
        if first == last:
            settled[count] = start = end
            count += 1
            continue
        first, last = start + first, start + last
        for low, high in ((start, first), (first, last), (last, end)):
            if low < high:
                ends[low], depths[low], centres[low] = high, depth + 1, centre
        centres[first] = _median(values[first:last], scratch)
    return settled[: count - 1]


@inline
def _median(values: Floats, scratch: Floats) -> float:
    for i in range(len(values)):
        scratch[i] = values[i]
    return median_in_place(scratch[: len(values)])
