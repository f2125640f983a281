"""Taking splits back: those that are small, or those that explain little."""

from itertools import pairwise

import numpy as np

from cnseg.plugin import Floats, Indices, Profile, kernel, median, weighted_prefix_sums
from cnseg_cbs.outliers import trimmed_sd
from cnseg_cbs.tails import sum_of_squares


def undo_small_steps(profile: Profile, breakpoints: Indices, sds: float) -> Indices:
    """Remove the smallest step between neighbours' medians until all reach `sds` noise SDs."""
    values, least = profile.values, sds * trimmed_sd(profile.values)
    kept = []
    for first, last in pairwise(profile.offsets.tolist()):
        inside = breakpoints[slice(*breakpoints.searchsorted([first, last]))]
        bounds = [first, *inside.tolist(), last]
        medians = [median(values[a:b]) for a, b in pairwise(bounds)]
        while len(medians) > 1 and (steps := np.abs(np.diff(medians))).min() < least:
            left = int(steps.argmin())
            del bounds[left + 1], medians[left + 1]
            medians[left] = median(values[bounds[left] : bounds[left + 1]])
        kept += bounds[1:-1]
    return np.array(kept, dtype=np.int64)


@kernel
def prune(values: Floats, weights: Floats, breakpoints: Indices, growth: float) -> Indices:
    """The fewest of the breakpoints whose sum of squares exceeds that of all by at most `growth`.

    Dynamic programming finds the best subset of each size, in place of trying every one.
    """
    sums, weight_sums = weighted_prefix_sums(values, weights)
    last = len(breakpoints) + 1
    bounds = np.zeros(last + 1, np.int64)
    for k in range(1, last):
        bounds[k] = breakpoints[k - 1]
    bounds[last] = len(values)
    mean = sums[len(values)] / weight_sums[len(values)]

    def explained(a: int, b: int) -> float:
        weight = weight_sums[bounds[b]] - weight_sums[bounds[a]]
        return (sums[bounds[b]] - sums[bounds[a]] - mean * weight) ** 2 / weight

    by_all = 0.0
    for k in range(last):
        by_all += explained(k, k + 1)
    enough = by_all - growth * (sum_of_squares(values, weights, mean) - by_all)

    best = np.zeros(last + 1)  # what `count` breakpoints can explain up to each bound
    for b in range(1, last + 1):
        best[b] = explained(0, b)
    previous = np.empty((last, last + 1), np.int32)
    count = 0
    while best[last] < enough and count < len(breakpoints):
        count += 1
        for b in range(last, count, -1):
            best[b] = -1.0
            for a in range(count, b):
                candidate = best[a] + explained(a, b)
                if candidate > best[b]:
                    best[b], previous[count, b] = candidate, a
    kept, b = np.empty(count, np.int64), last
    for k in range(count, 0, -1):
        b = previous[k, b]
        kept[k - 1] = bounds[b]
    return kept
