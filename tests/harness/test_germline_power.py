"""The local scans against DNAcopy on a fixed draw of the 2013 paper's simulation."""

import numpy as np
import pytest

import cnseg
from support import matches, read_segments, table_breakpoints

WITHIN = 8


def power_and_false(segments, truths):
    found = table_breakpoints(segments)
    detected, false = [], []
    for (sample, _), breakpoints in found.items():
        ends = np.flatnonzero(np.diff(truths[sample].values)) + 1
        near = (abs(ends[:, None] - breakpoints) <= WITHIN).any(axis=1)
        detected += list(near[0::2] & near[1::2])
        false.append(len(breakpoints) - matches(breakpoints, ends, WITHIN))
    return np.mean(detected), np.mean(false)


@pytest.mark.parametrize("method", ["sara", "lrs"])
def test_power_is_at_least_that_of_cbs_with_few_false_breakpoints(shared, method):
    cohort = cnseg.read(shared / "data/simulated/germline-gaussian.tsv.gz")
    truths = cnseg.read(shared / "data/simulated/germline-gaussian-truth.tsv.gz")
    reference = read_segments(shared / "reference/germline-gaussian.cbs.tsv.gz")
    power, false = power_and_false(cnseg.segment(cohort, method, merge="none").segments, truths)
    assert power >= power_and_false(reference, truths)[0]
    assert false < 1
