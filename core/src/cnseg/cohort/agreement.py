"""The 2013 paper's measure of concordance, the calls that it is measured on, and its options."""

from typing import Annotated

import numpy as np
from pydantic import Field

from cnseg.engine.call_filter import Filter
from cnseg.model.arrays import Calls
from cnseg.model.segments import Fit
from cnseg.model.settings import OneOrMore, Settings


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


class ConcordanceOptions(Settings):
    by: str = "individual"
    """The column of the replicates table that says what each sample is a replicate of."""
    self_self: Annotated[list[str], OneOrMore] = Field(default_factory=list)
    """A sample or individual that was hybridised against itself, so that its calls are false."""
    filter_probes: int = Field(Filter.model_fields["probes"].default, ge=1)
    """The fewest probes that a call may have after the filter."""
    filter_mads: float = Field(Filter.model_fields["mads"].default, ge=0)
    """A call's least distance from the baseline after the filter, in MADs of the residuals."""
