"""The scan, and the joining of long events. A score here is the paper's, squared: sum²/length."""

import math

import numpy as np

from cnseg.plugin import (
    Floats,
    Indices,
    append_breakpoints,
    inline,
    kernel,
    new_tournament,
    set_key,
    winner,
)

BLOCK = 8
"""Intervals are ruled out together if they start in one block of probes and end in another."""
NEGLIGIBLE = -20.0
"""A log likelihood ratio."""


@kernel
def scan_each(
    values: Floats,
    offsets: Indices,
    centres: Floats,
    spreads: Floats,
    threshold: float,
    max_length: int,
    join: bool,
    refine: bool,
) -> Indices:
    """The breakpoints of a batch. With a `threshold` of 0, each chromosome has its own."""
    found, count = np.empty(len(values), np.int64), 0
    for c in range(len(offsets) - 1):
        own = slice(offsets[c], offsets[c + 1])
        score = threshold or math.sqrt(2 * math.log((offsets[c + 1] - offsets[c]) * max_length))
        cuts = scan(values[own], centres[c], spreads[c], score, max_length, join, refine)
        count = append_breakpoints(found, count, cuts, offsets[c])
    return found[:count].copy()


@inline
def scan(
    values: Floats,
    centre: float,
    spread: float,
    threshold: float,
    max_length: int,
    join: bool,
    refine: bool,
) -> Indices:
    """One chromosome's breakpoints."""
    n = len(values)
    sums = np.zeros(n + 1)
    for i in range(n):
        sums[i + 1] = sums[i] + (values[i] - centre)
    floor = (threshold * spread) ** 2
    events = _select(sums, floor, max_length)
    if join:
        events = _join(sums, events, floor, max_length)
    if refine:
        _refine(sums, events, max_length, spread)

    breakpoints, count, last = np.empty(2 * len(events), np.int64), 0, 0
    for k in range(len(events)):
        for side in range(2):
            if last < events[k, side] < n:
                breakpoints[count] = last = events[k, side]
                count += 1
    return breakpoints[:count]


@inline
def _score(sums: Floats, start: int, end: int) -> float:
    return (sums[end] - sums[start]) ** 2 / (end - start)


@inline
def _select(sums: Floats, floor: float, max_length: int) -> Indices:
    """Keep the best interval, drop those that overlap it, and repeat. Rows of start and end."""
    n = len(sums) - 1
    blocks = n // BLOCK + 1
    extremes = np.empty((blocks, 2))
    for block in range(blocks):
        low, high = np.inf, -np.inf
        for i in range(block * BLOCK, min(block * BLOCK + BLOCK, n + 1)):
            low, high = min(low, sums[i]), max(high, sums[i])
        extremes[block, 0], extremes[block, 1] = low, high
    limit = np.empty(n, np.int64)  # the furthest end still open to each start
    for i in range(n):
        limit[i] = min(i + max_length, n)

    # Each block enters its best interval, and looks again only when that one's turn has come.
    keys, entries = np.empty(blocks), np.empty((blocks, 2), np.int64)
    for block in range(blocks):
        keys[block] = _enter_best(sums, extremes, limit, block, floor, entries)
    queue = new_tournament(keys)
    end_of, count = np.zeros(n, np.int64), 0
    block, key = winner(queue)
    while key < np.inf:
        start, end = entries[block, 0], entries[block, 1]
        if end <= limit[start]:
            end_of[start] = end
            count += 1
            for i in range(max(start - max_length, 0), end):
                limit[i] = min(limit[i], start)
        set_key(queue, block, _enter_best(sums, extremes, limit, block, floor, entries))
        block, key = winner(queue)

    events, start = np.empty((count, 2), np.int64), 0
    for k in range(count):
        while not end_of[start]:
            start += 1
        events[k, 0], events[k, 1] = start, end_of[start]
        start = end_of[start]
    return events


@inline
def _enter_best(
    sums: Floats, extremes: Floats, limit: Indices, block: int, floor: float, entries: Indices
) -> float:
    """Note the best open interval that starts in `block`. Minus its score, or infinity if none."""
    first, stop = block * BLOCK, min(block * BLOCK + BLOCK, len(limit))
    furthest, best = 0, floor
    for i in range(first, stop):
        furthest = max(furthest, limit[i])
    # Longest first: inside an event those score most, and then rule out the rest.
    for other in range(furthest // BLOCK, block - 1, -1):
        low, high, nearest = extremes[other, 0], extremes[other, 1], other * BLOCK
        reach = max(high - extremes[block, 0], extremes[block, 1] - low)
        if reach * reach <= best * max(nearest - stop + 1, 1):
            continue
        for i in range(first, stop):
            reach = max(high - sums[i], sums[i] - low)
            if reach * reach <= best * max(nearest - i, 1):
                continue
            for j in range(max(nearest, i + 1), min(nearest + BLOCK - 1, limit[i]) + 1):
                if (sums[j] - sums[i]) ** 2 > best * (j - i):
                    best = _score(sums, i, j)
                    entries[block, 0], entries[block, 1] = i, j
    return -best if best > floor else np.inf


@inline
def _join(sums: Floats, events: Indices, floor: float, max_length: int) -> Indices:
    """Join neighbours that the scan could not span, unless apart they fit significantly better."""
    count = 0
    for k in range(len(events)):
        start, end = events[k, 0], events[k, 1]
        while count:
            last_start, last_end = events[count - 1, 0], events[count - 1, 1]
            apart = _score(sums, last_start, last_end) + _score(sums, start, end)
            if end - last_start <= max_length or apart - _score(sums, last_start, end) > floor:
                break
            start = last_start
            count -= 1
        events[count, 0], events[count, 1] = start, end
        count += 1
    return events[:count]


@inline
def _refine(sums: Floats, events: Indices, max_length: int, spread: float) -> None:
    """Place each end anew, within `max_length` of where it is.

    An end that meets a neighbour or the chromosome's end stays: moving it would leave a sliver.
    """
    scratch = np.empty(2 * max_length + 1)
    for k in range(len(events)):
        start, end = events[k, 0], events[k, 1]
        free_from = events[k - 1, 1] if k else 0
        free_to = events[k + 1, 0] if k + 1 < len(events) else len(sums) - 1
        if end < free_to:
            low, high = max(end - max_length, start + 1), min(end + max_length, free_to)
            events[k, 1] = end = _median_end(sums, start, low, high, spread, scratch)
        if start > free_from:
            low, high = max(start - max_length, free_from), min(start + max_length, end - 1)
            events[k, 0] = _median_end(sums, end, low, high, spread, scratch)


@inline
def _median_end(
    sums: Floats, other_end: int, low: int, high: int, spread: float, scratch: Floats
) -> int:
    """The median of the positions `low` to `high`, weighted by likelihood.

    Unlike the scan, this takes in a long event's last piece however short it is.
    """
    count, best = high - low + 1, 0.0
    for i in range(count):
        scratch[i] = abs(_score(sums, other_end, low + i))
        best = max(best, scratch[i])
    total = 0.0
    for i in range(count):
        log_ratio = (scratch[i] - best) / (2 * spread * spread)
        if log_ratio > NEGLIGIBLE:  # integrating out the event's height leaves 1/√length
            total += math.exp(log_ratio) / math.sqrt(abs(low + i - other_end))
        scratch[i] = total
    while high > low and scratch[high - low - 1] >= total / 2:
        high -= 1
    return high
