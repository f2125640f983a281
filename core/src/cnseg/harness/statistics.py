"""Summaries, bootstrap intervals and paired tests, for many columns of scores at once.

Rows are replicates. A NaN is a replicate on which the metric is undefined, and is left out.
"""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import stats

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


def _rank_of_lower_end(n: int) -> int:
    """A resample's median is at most the kth value when half of its draws are among the first k."""
    at_most = stats.binom.sf((n - 1) // 2, n, np.arange(1, n + 1) / max(n, 1))
    return int(np.searchsorted(at_most, TAIL))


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
    differ = np.flatnonzero(differences.any(axis=0))
    for batch in np.array_split(differ, 1 + differences.size // _CELLS_AT_ONCE):
        if len(batch):
            with warnings.catch_warnings(action="ignore"):  # older scipy warns of small samples
                test = stats.wilcoxon(differences[:, batch], correction=True, method="approx")
            p_values[batch] = test.pvalue
    return p_values
