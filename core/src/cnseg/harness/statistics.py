"""Summaries, bootstrap intervals and paired tests, for many columns of scores at once.

Rows are replicates. A NaN is a replicate on which the metric is undefined, and is left out.
"""

import math
from bisect import bisect_left
from functools import cache
from typing import NamedTuple

import numpy as np

from cnseg.model.arrays import Floats, Indices

RESAMPLES = 1000
TAIL = 0.025
"""Outside each end of an interval."""
_CELLS_AT_ONCE = 4_000_000


class Summary(NamedTuple):
    value: Floats
    low: Floats
    high: Floats
    replicates: Indices


def medians(scores: Floats) -> Summary:
    """With the exact percentile interval, which endless resampling would reach."""
    counts = np.isfinite(scores).sum(axis=0)
    ordered = np.sort(scores, axis=0)
    sizes, size_of = np.unique(counts, return_inverse=True)
    inward = np.array([_rank_of_lower_end(size) for size in sizes], dtype=np.int64)[size_of]

    def ranked(ranks: Indices) -> Floats:
        return ordered[ranks.clip(0), np.arange(len(ranks))]

    middle = (ranked((counts - 1) // 2) + ranked(counts // 2)) / 2
    return _summary(middle, ranked(inward), ranked(counts - 1 - inward), counts)


@cache
def _rank_of_lower_end(n: int) -> int:
    """A resample's median is at most the kth value when half of its draws are among the first k."""
    log_factorials = np.append(0, np.log(np.arange(1, n + 1)).cumsum())
    drawn = np.arange((n + 1) // 2, n + 1)
    log_ways = log_factorials[n] - log_factorials[drawn] - log_factorials[n - drawn]

    def at_most(k: int) -> float:
        return np.exp(log_ways + drawn * math.log(k / n) + (n - drawn) * math.log1p(-k / n)).sum()

    return bisect_left(range(1, n), TAIL, key=at_most)


def means(scores: Floats, rng: np.random.Generator) -> Summary:
    """With the percentile interval of resamples that all columns share."""
    n, defined = len(scores), np.isfinite(scores)
    filled, counts = np.where(defined, scores, 0), defined.sum(axis=0)
    # Methods that differ only in a later stage have many scores in common.
    column_of: dict[bytes, int] = {}
    source = [column_of.setdefault(c.tobytes(), i) for i, c in enumerate(scores.T)]
    kept, position = np.unique(np.array(source, dtype=np.int64), return_inverse=True)
    totals, weights = filled[:, kept].T, defined[:, kept].T.astype(np.float64)
    resampled = np.empty((len(kept), RESAMPLES))
    for batch in np.array_split(np.arange(RESAMPLES), 1 + RESAMPLES * n // _CELLS_AT_ONCE):
        draws = rng.integers(n, size=(len(batch), n)) + n * np.arange(len(batch))[:, None]
        times = np.bincount(draws.ravel(), minlength=draws.size).reshape(-1, n).T.astype(np.float64)
        with np.errstate(invalid="ignore"):
            resampled[:, batch] = (totals @ times) / (weights @ times)
    resampled.sort(axis=1)
    usable, rows = np.isfinite(resampled).sum(axis=1), np.arange(len(kept))
    inward = (TAIL * usable).astype(np.int64)
    low, high = resampled[rows, inward][position], resampled[rows, usable - 1 - inward][position]
    return _summary(filled.sum(axis=0) / np.where(counts, counts, np.nan), low, high, counts)


def _summary(value: Floats, low: Floats, high: Floats, counts: Indices) -> Summary:
    alone = np.where(counts < 2, np.nan, 0)
    return Summary(value, low + alone, high + alone, counts)


def paired_p_values(differences: Floats) -> Floats:
    """Wilcoxon's two-sided signed-rank test, by its normal approximation with ties corrected."""
    defined = np.isfinite(differences)
    # Rounding lets differences that are equal on paper tie.
    differences = np.where(defined, differences, 0).round(12)
    p_values = np.where(defined.any(axis=0), 1.0, np.nan)
    for column in np.flatnonzero(differences.any(axis=0)):
        p_values[column] = _signed_rank_p(differences[differences[:, column] != 0, column])
    return p_values


def _signed_rank_p(differences: Floats) -> float:
    """Written out, since importing `scipy.stats` takes longer than a small benchmark."""
    _, size_of, ties = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - (ties - 1) / 2)[size_of]
    excess = abs(ranks @ np.sign(differences)) / 2
    z = abs(excess - 0.5 * bool(excess)) / math.sqrt(ranks @ ranks / 4)
    return math.erfc(z / math.sqrt(2))


def holm(p_values: Floats, differences: Floats) -> Floats:
    """Holm's adjustment. Columns of the same differences are one test, and of none, no test."""
    adjusted, tests = p_values.copy(), dict[bytes, list[int]]()
    for column in np.flatnonzero(np.isfinite(p_values) & np.nan_to_num(differences).any(axis=0)):
        tests.setdefault(differences[:, column].tobytes(), []).append(int(column))
    highest = 0.0
    for done, columns in enumerate(sorted(tests.values(), key=lambda own: p_values[own[0]])):
        highest = max(highest, min((len(tests) - done) * p_values[columns[0]], 1.0))
        adjusted[columns] = highest
    return adjusted


def paired_differences(first: Floats, second: Floats, by_mean: bool, seed: int) -> Summary:
    """Of the two summaries, over the replicates that both have, which are resampled in pairs."""
    if by_mean:
        return means(first - second, np.random.default_rng(seed))
    shared = np.isfinite(first + second)
    ends = np.full((3, first.shape[1]), np.nan)
    for column in np.flatnonzero(shared.any(axis=0)):
        one, other = first[shared[:, column], column], second[shared[:, column], column]
        draws = np.random.default_rng(seed).integers(len(one), size=(RESAMPLES, len(one)))
        resampled = np.median(one[draws], axis=1) - np.median(other[draws], axis=1)
        ends[:, column] = (
            np.median(one) - np.median(other),
            *np.quantile(resampled, (TAIL, 1 - TAIL)),
        )
    return _summary(ends[0], ends[1], ends[2], shared.sum(axis=0))
