"""The two-sided rank-sum test. Importing SciPy's would take longer than a small study does."""

import math

import numpy as np

from cnseg.model.arrays import Floats, Mask

EXACT_UP_TO = 8
"""With a group no larger, and no ties, the p-value is exact."""


def rank_sum_p(values: Floats, cases: Mask) -> float:
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    if len(ties) == 1:
        return 1.0
    total, ranks = len(values), (ties.cumsum() - (ties - 1) / 2)[place]
    m, n = int(cases.sum()), int((~cases).sum())
    u = ranks[cases].sum() - m * (m + 1) / 2
    lower = min(u, m * n - u)
    if min(m, n) <= EXACT_UP_TO and ties.max() == 1:
        return min(2 * _ways_up_to(round(lower), min(m, n), max(m, n)) / math.comb(total, m), 1.0)
    variance = m * n / 12 * (total + 1 - (ties**3.0 - ties).sum() / (total * (total - 1)))
    return min(math.erfc((m * n / 2 - lower - 0.5) / math.sqrt(2 * variance)), 1.0)


def _ways_up_to(u: int, few: int, many: int) -> int:
    """The orders whose statistic is at most `u`: the first coefficients of a Gaussian binomial."""
    ways = np.array([1] + [0] * u, dtype=object)
    for i in range(1, few + 1):
        ways[many + i :] = ways[many + i :] - ways[: max(len(ways) - many - i, 0)]
        for first in range(i):
            ways[first::i] = ways[first::i].cumsum()
    return ways.sum()
