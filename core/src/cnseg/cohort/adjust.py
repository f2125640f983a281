"""Multiple testing. A probe that was not tested has a NaN statistic, and gets a p-value of 1."""

import numpy as np

from cnseg.model.arrays import Floats, Indices


def max_t(statistics: Floats, null_maxima: Floats) -> Floats:
    """Westfall and Young's single-step p-values. The observed labelling counts as a permutation."""
    smaller = np.sort(null_maxima).searchsorted(np.nan_to_num(np.abs(statistics), posinf=np.inf))
    return (1 + len(null_maxima) - smaller) / (1 + len(null_maxima))


def augmented(statistics: Floats, max_t_p: Floats, k: int) -> Floats:
    """gFWER(k): whatever maxT rejects, and the next `k` probes. Tied probes go together."""
    tested = ~np.isnan(statistics)
    sizes = np.abs(statistics[tested])
    as_large = len(sizes) - np.sort(sizes).searchsorted(sizes)
    by_rank = np.append(0.0, np.sort(max_t_p[tested]))
    adjusted = np.ones(len(statistics))
    adjusted[tested] = by_rank[np.maximum(as_large - k, 0)]
    return adjusted


def false_discovery_rates(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment, over the p-values that are not NaN."""
    from scipy.stats import false_discovery_control

    tested = ~np.isnan(p_values)
    adjusted = np.ones(len(p_values))
    adjusted[tested] = false_discovery_control(p_values[tested])
    return adjusted


def student_p(statistics: Floats, value_counts: Indices) -> Floats:
    from scipy.special import stdtr

    return 2 * stdtr(value_counts - 2.0, -np.abs(statistics))
