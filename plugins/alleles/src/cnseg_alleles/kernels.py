"""Sums of the sites' log likelihoods, and their best partition."""

import numpy as np
from numpy.typing import NDArray

from cnseg.plugin import Indices, kernel
from cnseg_alleles.sites import STATES

Codes = NDArray[np.int16]
Table = NDArray[np.int32]


@kernel
def summed(codes: Codes, table: Table, bounds: Indices) -> Indices:
    """By segment and state."""
    sums = np.zeros((len(bounds) - 1, STATES), np.int64)
    for s in range(len(sums)):
        own = sums[s]
        for i in range(bounds[s], bounds[s + 1]):
            if codes[i]:
                row = table[codes[i]]
                for state in range(STATES):
                    own[state] += row[state]
    return sums


@kernel
def changes(codes: Codes, table: Table, bounds: Indices, penalty: int) -> Indices:
    """`bounds`, and between them the changes of state that gain more than `penalty` each.

    This is Viterbi's algorithm. A change costs the same between any two states, so each state need
    only remember the probe at which its best path last changed.
    """
    last_change = np.empty(len(codes) + 1, np.int32)
    scores, starts = np.empty(STATES, np.int32), np.empty(STATES, np.int32)
    is_bound = np.zeros(len(codes) + 1, np.bool_)
    for s in range(len(bounds) - 1):
        first, stop = bounds[s], bounds[s + 1]
        scores[:], starts[:] = 0, first
        best, best_start, previous = np.int32(0), np.int32(first), first
        for i in range(first, stop):
            if not codes[i]:
                continue
            # Nothing says where between two sites a change lies.
            here, floor = np.int32((previous + i + 1) // 2), np.int32(best - penalty)
            last_change[here], previous = best_start, i
            row, top = table[codes[i]], np.int32(-(2**30))
            for state in range(STATES):
                starts[state] = here if scores[state] < floor else starts[state]
                scores[state] = np.int32(np.int32(max(scores[state], floor) - best) + row[state])
                top = max(top, scores[state])
            best, best_start = top, np.int32(0)
            for state in range(STATES):
                best_start = max(best_start, starts[state] if scores[state] == top else np.int32(0))
        is_bound[first] = is_bound[stop] = True
        while best_start > first:
            is_bound[best_start] = True
            best_start = last_change[best_start]
    return np.flatnonzero(is_bound)
