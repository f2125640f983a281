"""The 2013 paper's measure of concordance, and the calls that it is measured on."""

import numpy as np

from cnseg.model.arrays import Calls
from cnseg.model.segments import Fit
from cnseg.pipeline.filter import Filter


def concordance_of(first: Calls, second: Calls) -> float:
    """Probes called by both, over the geometric mean of the numbers that each calls.

    It is 0 if only one calls anything, and NaN if neither does.
    """
    called, other = np.count_nonzero(first), np.count_nonzero(second)
    if not (called and other):
        return 0.0 if called or other else np.nan
    return float(np.count_nonzero(first * second) / np.sqrt(float(called) * other))


def filtered_calls(fit: Fit, rule: Filter) -> Calls:
    """Each segment's call after the filter, which may have made it neutral."""
    segments, calls = rule.apply(fit.profile, fit.segments, fit.calls, fit.baseline)
    return calls[segments.containing(fit.segments.bounds[:-1])]
