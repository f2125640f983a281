"""Circular binary segmentation of ranks, tested by the normal approximation to permutation."""

import numpy as np

from cnseg.plugin import (
    Floats,
    Indices,
    append_breakpoints,
    inline,
    kernel,
    next_interval,
    prefix_sums,
)


@kernel
def split_each(
    values: Floats, offsets: Indices, order: Indices, arc: float, end: float, min_width: int
) -> Indices:
    """The breakpoints of a batch, all of whose values `order` sorts."""
    orders = _by_chromosome(order, offsets)
    found, count = np.empty(len(values), np.int64), 0
    for c in range(len(offsets) - 1):
        own = slice(offsets[c], offsets[c + 1])
        cuts = split_ranks(values[own], orders[own], arc, end, min_width)
        count = append_breakpoints(found, count, cuts, offsets[c])
    return found[:count].copy()


@inline
def _by_chromosome(order: Indices, offsets: Indices) -> Indices:
    """Each chromosome's own order, one after another."""
    owner, filled, orders = np.empty(len(order), np.int64), offsets.copy(), np.empty_like(order)
    for c in range(len(offsets) - 1):
        for i in range(offsets[c], offsets[c + 1]):
            owner[i] = c
    for i in order:
        orders[filled[owner[i]]] = i - offsets[owner[i]]
        filled[owner[i]] += 1
    return orders


@inline
def split_ranks(
    values: Floats, order: Indices, arc_limit: float, end_limit: float, min_width: int
) -> Indices:
    """One chromosome's breakpoints. `order` sorts the values; the limits are on z²."""
    n = len(values)
    ranks = _mid_ranks(values, order)
    sums, counts = prefix_sums(ranks), np.empty(n + 1)
    for i in range(n + 1):
        counts[i] = i
    # The stretches still to search, each filed under its first probe.
    ends, depths = np.empty(n, np.int64), np.empty(n, np.int64)
    ends[0], depths[0] = n, 0
    settled, count, start = np.empty(n, np.int64), 0, 0
    while start < n:
        end, depth = ends[start], depths[start]
        mean, variance = _moments(ranks, sums, start, end)
        first = last = 0
        if variance > 0:
            stretch = sums[start : end + 1], counts[start : end + 1]
            _, first, last = next_interval(
                *stretch, mean, True, min_width, arc_limit * variance, depth
            )
        if first < last:
            first, last = _tested_ends(
                ranks, sums, start, start + first, start + last, end, end_limit, min_width
            )
        if last - first in (0, end - start):
            settled[count] = start = end
            count += 1
            continue
        for low, high in ((start, first), (first, last), (last, end)):
            if low < high:
                ends[low], depths[low] = high, depth + 1
    return settled[: count - 1]


@inline
def _tested_ends(
    ranks: Floats,
    sums: Floats,
    start: int,
    first: int,
    last: int,
    end: int,
    limit: float,
    min_width: int,
) -> tuple[int, int]:
    """The arc `[first, last)`, with an end that fails its test moved out to `start` or `end`."""
    left = _z_squared(ranks, sums, start, first, last) if first - start >= min_width else 0.0
    right = _z_squared(ranks, sums, first, last, end) if end - last >= min_width else 0.0
    # The arc is significant, so its stronger end stands whatever its own test says.
    keep_left, keep_right = (
        left > limit or left > right,
        right > limit or (right >= left and right > 0),
    )
    return first if keep_left else start, last if keep_right else end


@inline
def _mid_ranks(values: Floats, order: Indices) -> Floats:
    """Ranks from 0, with tied values sharing the mean of theirs."""
    ranks, first = np.empty(len(values)), 0
    for stop in range(1, len(values) + 1):
        if stop == len(values) or values[order[stop]] != values[order[first]]:
            for i in range(first, stop):
                ranks[order[i]] = (first + stop - 1) / 2
            first = stop
    return ranks


@inline
def _moments(ranks: Floats, sums: Floats, start: int, end: int) -> tuple[float, float]:
    mean, squares = (sums[end] - sums[start]) / (end - start), 0.0
    for i in range(start, end):
        squares += (ranks[i] - mean) ** 2
    return mean, squares / max(end - start - 1, 1)


@inline
def _z_squared(ranks: Floats, sums: Floats, start: int, cut: int, end: int) -> float:
    """Of the ranks before `cut` against those after it."""
    mean, variance = _moments(ranks, sums, start, end)
    excess = sums[cut] - sums[start] - mean * (cut - start)
    spread = variance * (cut - start) * (end - cut) / (end - start)
    return excess * excess / spread if spread else 0.0
