"""The recursion of Olshen et al. (2004), with the hybrid test of Venkatraman and Olshen (2007)."""

import numpy as np

from cnseg.plugin import (
    Floats,
    Indices,
    append_breakpoints,
    best_interval,
    inline,
    kernel,
    new_stream,
    weighted_prefix_sums,
)
from cnseg_cbs.edges import edge_is_significant
from cnseg_cbs.permutation import shuffles_rarely_reach
from cnseg_cbs.short_arcs import short_arcs_rarely_reach
from cnseg_cbs.tails import long_arc_tail, sum_of_squares, t_squared

NEGLIGIBLE_T = 0.1
CERTAIN_T = 7.0
CERTAIN_WIDTH = 10
"""A t of `CERTAIN_T` needs no test if the arc and the rest both have this many probes."""
HYBRID_ABOVE = 200
SHORT_ARC = 25
SAMPLING_ABOVE = 1000
"""Beyond this many probes, sampling short arcs costs less than shuffling every probe."""


@kernel
def split_each(
    values: Floats,
    offsets: Indices,
    weights: Floats,
    alpha: float,
    permutations: int,
    min_width: int,
    hybrid: bool,
    seeds: Indices,
) -> Indices:
    """The breakpoints of a batch."""
    found, count = np.empty(len(values), np.int64), 0
    for c in range(len(offsets) - 1):
        own = slice(offsets[c], offsets[c + 1])
        cuts = split_while_significant(
            values[own], weights[own], alpha, permutations, min_width, hybrid, seeds[c]
        )
        count = append_breakpoints(found, count, cuts, offsets[c])
    return found[:count].copy()


@inline
def split_while_significant(
    values: Floats,
    weights: Floats,
    alpha: float,
    permutations: int,
    min_width: int,
    hybrid: bool,
    seed: int,
) -> Indices:
    """One chromosome's breakpoints."""
    stream = new_stream(seed)
    sums, weight_sums = weighted_prefix_sums(values, weights)
    # The leftmost open segment is always next, so the stack need only hold ends.
    ends, breakpoints = np.empty(len(values) + 1, np.int64), np.empty(len(values), np.int64)
    ends[0] = len(values)
    low, open_ends, found = 0, 1, 0
    while open_ends:
        high = ends[open_ends - 1]
        n, x, w = high - low, values[low:high], weights[low:high]
        mean = (sums[high] - sums[low]) / (weight_sums[high] - weight_sums[low])
        total = sum_of_squares(x, w, mean)
        between, start, end = best_interval(
            sums[low : high + 1], weight_sums[low : high + 1], mean, True, min_width, 0.0
        )
        t = np.sqrt(t_squared(between, total, n))
        split = t > NEGLIGIBLE_T

        if split and (t < CERTAIN_T or min(end - start, n - end + start) < CERTAIN_WIDTH):
            longest, allowed = n, alpha
            if hybrid and n > HYBRID_ABOVE:
                longest, allowed = SHORT_ARC, alpha - long_arc_tail(t, n, SHORT_ARC)
            if allowed < 0:
                split = False
            else:
                residuals, roots = np.empty(n), np.empty(n)
                for i in range(n):  # scaled so that they are exchangeable under the null
                    roots[i] = np.sqrt(w[i])
                    residuals[i] = (x[i] - mean) * roots[i] / np.sqrt(between)
                if longest < n and n > SAMPLING_ABOVE:
                    split = short_arcs_rarely_reach(
                        residuals, roots, min_width, longest, allowed, permutations, stream
                    )
                else:
                    split = shuffles_rarely_reach(
                        residuals, roots, min_width, longest, allowed, permutations, stream
                    )

        waiting = open_ends
        if split:
            # Each end of an inner arc must also pass alone: one may only be pulled in by the other.
            inner = start > 0 and end < n
            for cut, first, last in ((end, start, n), (start, 0, end)):
                if 0 < cut < n and (
                    not inner
                    or edge_is_significant(
                        x[first:last], w[first:last], cut - first, alpha, permutations, stream
                    )
                ):
                    ends[open_ends] = low + cut
                    open_ends += 1
        if open_ends == waiting:
            breakpoints[found] = low = high
            found += 1
            open_ends -= 1
    return breakpoints[: found - 1].copy()
