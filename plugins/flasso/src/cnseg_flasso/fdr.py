"""Tibshirani and Wang's false discovery rate, for profiles with no reference arrays."""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, segment_means


def q_values(values: Floats, bounds: Indices, levels: Floats) -> Floats:
    """For each segment: the probes expected by chance at its p-value, over those found at it."""
    sizes = np.diff(bounds)
    residuals = values - segment_means(values, None, bounds).repeat(sizes)
    noise = max(math.sqrt(np.mean(residuals**2)), 1e-12)
    scores = np.abs(levels) * np.sqrt(sizes) / noise
    p_values = np.array([math.erfc(score / math.sqrt(2)) / 2 for score in scores])
    order = p_values.argsort()
    found = sizes[order].cumsum()[p_values[order].searchsorted(p_values, side="right") - 1]
    return len(values) * p_values / found
