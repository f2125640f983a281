"""The candidates for a baseline, and how well the genome fits around each."""

import numpy as np

from cnseg.plugin import Floats, kernel

LEVEL_RADIUS = 0.05
LEAST_SUPPORT, MOST_CANDIDATES = 0.04, 5


@kernel(nogil=False)  # too brief to be worth letting go of the lock
def peaks(levels: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """The median level and the share of each of the best filled windows that do not overlap.

    `levels` are in increasing order.
    """
    count = len(levels)
    filled, below, within = np.zeros(count + 1), np.empty(count), np.empty(count)
    for i in range(count):
        filled[i + 1] = filled[i] + shares[i]
    low = high = 0
    for i in range(count):
        while levels[low] < levels[i] - LEVEL_RADIUS:
            low += 1
        while high < count and levels[high] < levels[i] + LEVEL_RADIUS:
            high += 1
        below[i], within[i] = filled[low], filled[high] - filled[low]
    middles, supports, found = np.empty(MOST_CANDIDATES), np.empty(MOST_CANDIDATES), 0
    while found < MOST_CANDIDATES:
        best = middle = 0
        for i in range(count):
            best = i if within[i] > within[best] else best
        if found and within[best] < LEAST_SUPPORT:
            break
        while middle < count - 1 and filled[middle + 1] < below[best] + within[best] / 2 - 1e-9:
            middle += 1
        is_new = True
        for k in range(found):
            is_new &= middles[k] != levels[middle]
        middles[found], supports[found] = levels[middle], within[best]
        found += is_new
        for i in range(count):
            if levels[best] - 2 * LEVEL_RADIUS <= levels[i] < levels[best] + 2 * LEVEL_RADIUS:
                within[i] = 0
    return middles[:found], supports[:found]


@kernel(nogil=False)
def mean_log_densities(
    candidates: Floats, levels: Floats, shares: Floats, table: Floats, resolution: float
) -> Floats:
    """By candidate and column of `table`, whose middle row is for a height of zero."""
    reach, found = len(table) // 2, np.zeros((len(candidates), table.shape[1]))
    for k in range(len(candidates)):
        for i in range(len(levels)):
            height = min(max(np.rint((levels[i] - candidates[k]) / resolution), -reach), reach)
            row, share, total = table[int(height) + reach], shares[i], found[k]
            for column in range(len(row)):
                total[column] += share * row[column]
    return found
