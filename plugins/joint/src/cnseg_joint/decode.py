"""From the posterior to breakpoints, each with a probability and an interval."""

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, lanes
from cnseg_joint import constants
from cnseg_joint import model as m
from cnseg_joint.model import Posterior


@kernel
def decode(
    posterior: Posterior, offsets: Indices, chain: lanes.Rows, sd: float
) -> tuple[Indices, Floats, Floats, Indices]:
    """The segments' bounds and levels, and for each bound its probability and interval."""
    path, most = posterior.median, len(offsets)
    for i in range(1, len(path)):
        most += path[i] != path[i - 1]
    starts, states = np.empty(most + 1, np.int64), np.empty(most, np.int64)
    levels, chances, intervals = (
        np.empty(most),
        np.ones(most + 1),
        np.zeros((most + 1, 2), np.int64),
    )
    segments = 0
    for chromosome in range(len(offsets) - 1):
        own_starts, own_states = starts[segments:], states[segments:]
        low, high = offsets[chromosome], offsets[chromosome + 1]
        count = _supported_runs(posterior, low, high, chain, sd, own_starts, own_states)
        for s in range(1, count):
            first, last = _territory(own_starts, own_states[:count], s, chain, sd)
            earliest, latest = (
                own_starts[s - 1] + constants.MIN_PROBES,
                own_starts[s + 1] - constants.MIN_PROBES,
            )
            jumps, k = posterior.jumps[int(own_states[s] > own_states[s - 1])], segments + s
            starts[k], intervals[k, 0], intervals[k, 1], chances[k] = locate(
                jumps, first, last, earliest, latest
            )
        segments += count
    for s in range(segments):
        levels[s] = chain[m.LEVEL, states[s]]
    return (
        starts[: segments + 1],
        levels[:segments],
        chances[: segments + 1],
        intervals[: segments + 1],
    )


@inline
def _supported_runs(
    posterior: Posterior,
    low: int,
    high: int,
    chain: lanes.Rows,
    sd: float,
    starts: Indices,
    states: Indices,
) -> int:
    """Fill `starts` and `states` with one chromosome's segments, and return their number.

    Runs of the median level are the candidates. Each new one may undo those before it.
    """
    path, count, begin = posterior.median, 0, low
    for end in range(low + 1, high + 1):
        if end < high and path[end] == path[begin]:
            continue
        starts[count], starts[count + 1], states[count] = begin, end, path[begin]
        count, begin = count + 1, end
        while True:
            doubtful = _doubtful(posterior, starts, states[:count], chain, sd, end == high)
            if not doubtful:
                break
            count = _join(starts, states[:count], doubtful)
    return count


@inline
def _doubtful(
    posterior: Posterior, starts: Indices, states: Indices, chain: lanes.Rows, sd: float, done: bool
) -> int:
    """Among the latest segments, the one whose opening is least supported; 0 if all will do."""
    count = len(states)
    weakest, least = 0, constants.LIKELY
    for s in range(max(count - constants.LOOKED_BACK, 1), count - (not done)):
        support = _support(posterior, starts, states, s, chain, sd)
        if min(starts[s] - starts[s - 1], starts[s + 1] - starts[s]) < constants.MIN_PROBES:
            support = -1 / (1 + support)  # below any other: one of a lone probe's ends must go
        elif s > 1 and (states[s] > states[s - 1]) == (states[s - 1] > states[s - 2]):
            # Two steps the same way may be one that could lie in either place.
            both = support + _support(posterior, starts, states, s - 1, chain, sd)
            if starts[s] - starts[s - 1] < 2 * _reach(states, s, chain, sd) and both - 1 < least:
                weakest, least = s - (2 * support > both), both - 1
        if support < least:
            weakest, least = s, support
    return weakest


@inline
def _reach(states: Indices, s: int, chain: lanes.Rows, sd: float) -> int:
    step = chain[m.LEVEL, states[s]] - chain[m.LEVEL, states[s - 1]]
    return constants.NEAR + 1 + int(constants.REACH * (sd / step) ** 2)


@inline
def _territory(
    starts: Indices, states: Indices, s: int, chain: lanes.Rows, sd: float
) -> tuple[int, int]:
    """The first and last probe before which a jump counts towards the opening of segment `s`."""
    rises, reach = states[s] > states[s - 1], _reach(states, s, chain, sd)
    first, last = starts[s - 1] + 1, starts[s + 1] - 1
    if s > 1 and (states[s - 1] > states[s - 2]) == rises:
        first = (starts[s - 1] + starts[s]) // 2 + 1
    if s + 1 < len(states) and (states[s + 1] > states[s]) == rises:
        last = (starts[s] + starts[s + 1]) // 2
    return max(first, starts[s] - reach), min(last, starts[s] + reach)


@inline
def _support(
    posterior: Posterior, starts: Indices, states: Indices, s: int, chain: lanes.Rows, sd: float
) -> float:
    """The expected number of jumps, in its direction, around the opening of segment `s`."""
    first, last = _territory(starts, states, s, chain, sd)
    jumps, support = posterior.jumps[int(states[s] > states[s - 1])], 0.0
    for i in range(first, last + 1):
        support += jumps[i]
    return support


@inline
def _join(starts: Indices, states: Indices, s: int) -> int:
    """Join segment `s` to the one before, at the longer one's level. Returns the new count."""
    if starts[s + 1] - starts[s] > starts[s] - starts[s - 1]:
        states[s - 1] = states[s]
    kept, end = max(s - 2, 0), starts[len(states)]
    for k in range(kept + 1, len(states)):
        if k != s and states[k] != states[kept]:
            kept += 1
            starts[kept], states[kept] = starts[k], states[k]
    starts[kept + 1] = end
    return kept + 1


@inline
def locate(
    jumps: lanes.Rows, first: int, last: int, earliest: int, latest: int
) -> tuple[int, int, int, float]:
    """The best place from `earliest` to `latest`, its interval, and the probability in that."""
    best, place, support = -1.0, earliest, 0.0
    for i in range(first, last + 1):
        support += jumps[i]
        score = 0.1 * jumps[i]  # of places that are about as good, take the likeliest itself
        for j in range(max(i - constants.FAR, first), min(i + constants.FAR, last) + 1):
            miss = abs(j - i)
            score += jumps[j] * (
                1.0 if miss <= constants.NEAR else (constants.FAR + 2 - miss) / (constants.FAR + 2)
            )
        if score > best and earliest <= i <= latest:
            best, place = score, i
    low = high = place
    held = jumps[place] * 1.0
    while held < constants.COVERAGE * min(support, 1.0) and (low > first or high < last):
        if high >= last or (low > first and jumps[low - 1] > jumps[high + 1]):
            low -= 1
            held += jumps[low]
        else:
            high += 1
            held += jumps[high]
    return place, low, high, min(max(held, 0.0), 1.0)
