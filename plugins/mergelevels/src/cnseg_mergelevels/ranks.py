"""Rank tests on samples that are already sorted, so that each is one pass."""

import math

import numpy as np

from cnseg.plugin import Floats, inline, kernel

EXACT_EACH = 50
"""Without ties, the rank-sum test is exact if both samples are smaller than this,"""
EXACT_SMALLER, EXACT_TOTAL = 10, 100
"""or if the smaller one, and both together, are within these sizes."""


@kernel
def merge_sorted(first: Floats, second: Floats) -> Floats:
    """Both samples as one sorted array."""
    m, n = len(first), len(second)
    both = np.empty(m + n)
    i = j = 0
    while i < m and j < n:
        a, b = first[i], second[j]
        both[i + j] = min(a, b)
        i += a <= b  # no branch: which comes next is a coin toss
        j += a > b
    for k in range(i, m):
        both[k + n] = first[k]
    for k in range(j, n):
        both[m + k] = second[k]
    return both


@kernel
def wilcoxon_p(first: Floats, second: Floats) -> float:
    """The two-sided p-value of the rank-sum test, with R's corrections for ties and continuity."""
    m, n = len(first), len(second)
    rank_sum, variance, tied = _score_sum(first, second, math.inf)
    distance = abs(rank_sum - m * (m + n + 1) / 2)
    small = max(m, n) < EXACT_EACH or (min(m, n) <= EXACT_SMALLER and m + n <= EXACT_TOTAL)
    if small and not tied:
        return min(1.0, 2 * _mann_whitney_tail(int(m * n / 2 - distance), min(m, n), max(m, n)))
    return _two_sided(max(distance - 0.5, 0.0), variance)


@kernel
def ansari_p(first: Floats, second: Floats) -> float:
    """The two-sided p-value of the Ansari-Bradley test of spread, for samples of equal size."""
    m = len(first)
    score_sum, variance, _ = _score_sum(first, second, 2.0 * m + 1)
    return _two_sided(abs(score_sum - m * (m + 1) / 2), variance)


@inline
def _score_sum(first: Floats, second: Floats, fold: float) -> tuple[float, float, bool]:
    """The sum of the first sample's scores, its variance, and whether any values tie.

    A value of mean rank r scores min(r, fold − r).
    """
    m, n = len(first), len(second)
    total = m + n
    expected = min((total + 1) / 2, (fold + 1) / 4)
    score_sum = squares = 0.0
    i = j = distinct = 0
    while i + j < total:
        a = first[i] if i < m else math.inf
        b = second[j] if j < n else math.inf
        value, i_before, below = min(a, b), i, i + j
        i += a <= b
        j += b <= a
        while i < m and first[i] == value:
            i += 1
        while j < n and second[j] == value:
            j += 1
        rank = (below + 1 + i + j) / 2
        score = min(rank, fold - rank)
        score_sum += (i - i_before) * score
        squares += (i + j - below) * (score * score - expected * expected)
        distinct += 1
    return score_sum, squares * m * n / total / (total - 1), distinct < total


@inline
def _two_sided(distance: float, variance: float) -> float:
    return math.erfc(distance / math.sqrt(2 * variance)) if variance > 0 else 1.0


@inline
def _mann_whitney_tail(u: int, m: int, n: int) -> float:
    """P(U ≤ u), from U's generating function: the product of (1 − qⁿ⁺ᵏ)/(1 − qᵏ) for k to m."""
    ways = np.zeros(u + 1)
    ways[0] = orderings = 1.0
    for k in range(1, m + 1):
        for power in range(u, n + k - 1, -1):
            ways[power] -= ways[power - n - k]
        for power in range(k, u + 1):
            ways[power] += ways[power - k]
        orderings *= (n + k) / k
    tail = 0.0
    for power in range(u + 1):
        tail += ways[power]
    return tail / orderings
