"""Cleveland's (1979) robust locally weighted regression, for equally spaced values."""

import numpy as np

from cnseg.plugin import Floats, inline, kernel, median_in_place

ROBUST_ROUNDS = 3
OUTLIER_IN_MEDIANS = 6
FITS_IN_A_WINDOW = 50
"""In a wider window, lines are fitted this often and joined, which keeps the cost linear."""
NEGLIGIBLE = 1e-7


@kernel
def lowess(values: Floats, window: int) -> Floats:
    """At each value, a straight line fitted to the nearest `window`, with outliers distrusted."""
    n = len(values)
    window = min(max(window, 2), n)
    stride = max(window // FITS_IN_A_WINDOW, 1)
    smooth, trust, scratch = np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        trust[i] = 1.0
    for remaining in range(ROBUST_ROUNDS, -1, -1):
        previous = 0
        for point in range(0, n + stride - 1, stride):
            at = min(point, n - 1)
            smooth[at] = _local_line(values, trust, at, window)
            for i in range(previous + 1, at):
                rise = smooth[at] - smooth[previous]
                smooth[i] = smooth[previous] + rise * (i - previous) / (at - previous)
            previous = at
        if not remaining:
            break
        total = 0.0
        for i in range(n):
            scratch[i] = abs(values[i] - smooth[i])
            total += scratch[i]
        limit = OUTLIER_IN_MEDIANS * median_in_place(scratch)
        if limit <= NEGLIGIBLE * total / n:
            break
        for i in range(n):
            trust[i] = max(1 - ((values[i] - smooth[i]) / limit) ** 2, 0.0) ** 2
    return smooth


@inline
def _local_line(values: Floats, trust: Floats, at: int, window: int) -> float:
    """The height at `at` of the line fitted with tricube weights."""
    n = len(values)
    first = min(max(at - window // 2, 0), n - window)
    per_probe = 1 / max(at - first, first + window - 1 - at, 1)
    total = sum_x = sum_xx = sum_y = sum_xy = 0.0
    for i in range(first, first + window):
        x = float(i - at)
        weight = trust[i] * (1 - (abs(x) * per_probe) ** 3) ** 3
        total += weight
        sum_x, sum_xx = sum_x + weight * x, sum_xx + weight * x * x
        sum_y, sum_xy = sum_y + weight * values[i], sum_xy + weight * x * values[i]
    if total < 1e-30:
        return values[at]
    mean_x, mean_y = sum_x / total, sum_y / total
    variance = sum_xx / total - mean_x * mean_x
    # Like R, fit no slope to points that span under a thousandth of the whole range.
    if variance <= (0.001 * (n - 1)) ** 2:
        return mean_y
    return mean_y - mean_x * (sum_xy / total - mean_x * mean_y) / variance
