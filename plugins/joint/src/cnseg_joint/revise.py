"""The chain's segments, revised with a level of its own for each: split, prune and place."""

import math

import numpy as np

from cnseg.plugin import (
    Indices,
    inline,
    kernel,
    new_tournament,
    next_interval,
    set_key,
    winner,
)
from cnseg_joint import constants
from cnseg_joint.decode import locate
from cnseg_joint.scales import Noise, Sums, inflation_at, mean_of, variance_of_mean

# Where a bound comes from. MOVABLE ones have the chain's backing, but not its place.
END, CHAIN, MOVABLE, SPLIT = range(4)


@kernel
def revise(
    sums: Sums, noise: Noise, bounds: Indices, kinds: Indices, rigour: float
) -> tuple[Indices, Indices]:
    """`rigour` multiplies every threshold."""
    bounds, kinds = _split(sums, noise, bounds, kinds, rigour)
    _place_all(sums, noise, bounds, kinds)
    bounds, kinds = _prune(sums, noise, bounds, kinds, rigour)
    _place_all(sums, noise, bounds, kinds)
    return bounds, kinds


@inline
def _search_threshold(span: int, shorter: int) -> float:
    """The z that a split must reach, which grows with the places that were tried."""
    return math.sqrt(constants.SPLIT_Z**2 + constants.SEARCH_COST * math.log(span / shorter))


@inline
def _split(
    sums: Sums, noise: Noise, bounds: Indices, kinds: Indices, rigour: float
) -> tuple[Indices, Indices]:
    """Circular binary segmentation within each segment."""
    kind_at = np.full(bounds[-1] + 1, -1, np.int8)
    pending = [(bounds[s], bounds[s + 1], 0) for s in range(len(bounds) - 1)]
    for k in range(len(bounds)):
        kind_at[bounds[k]] = kinds[k]
    count = len(bounds)
    while pending:
        first, stop, depth = pending.pop()
        size, unit = stop - first, noise.variance * rigour**2
        totals, weights = sums.totals[first : stop + 1], sums.weights[first : stop + 1]
        floor, mean = unit * _search_threshold(2, 1) ** 2, mean_of(sums, first, stop)
        score, start, end = next_interval(
            totals, weights, mean, True, constants.NARROWEST_SPLIT, floor, depth
        )
        shorter = max(min(end - start, size - end + start), 1)
        if not end or score < unit * _search_threshold(size, shorter) ** 2 * inflation_at(
            noise, shorter
        ):
            continue
        start = first if start < constants.NARROWEST_SPLIT else first + start
        end = stop if size - end < constants.NARROWEST_SPLIT else first + end
        kind = MOVABLE if _is_second_hit(sums, noise, first, start, end, stop) else SPLIT
        for a, b in ((first, start), (start, end), (end, stop)):
            if 0 < b - a < size:
                pending.append((a, b, depth + 1))
                if a > first:
                    kind_at[a], count = kind, count + 1
    bounds, kinds, count = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for i in range(len(kind_at)):
        if kind_at[i] >= 0:
            bounds[count], kinds[count], count = i, kind_at[i], count + 1
    return bounds, kinds


@inline
def _is_second_hit(sums: Sums, noise: Noise, first: int, start: int, end: int, stop: int) -> bool:
    """Whether an interval inside a loss lies where the loss of the other copy too would put it.

    That level is expected even if no other segment has it, so it counts as a shared one.
    """
    lost = 1 - 2 ** (mean_of(sums, first, stop) - noise.centre)
    if not (
        first < start and end < stop <= noise.autosomes and constants.FAINTEST_LOSS < lost < 0.5
    ):
        return False
    miss = mean_of(sums, start, end) - noise.centre - math.log2(1 - 2 * lost)
    return miss**2 < constants.OWN_LEVEL_Z**2 * variance_of_mean(sums, noise, start, end)


@inline
def step_z(sums: Sums, noise: Noise, first: int, cut: int, stop: int) -> float:
    """Probes answer a change unevenly, so where noise is not ideal a high level is less sure."""
    left, right = mean_of(sums, first, cut), mean_of(sums, cut, stop)
    height = min(abs(left - noise.centre), abs(right - noise.centre))
    if first >= noise.autosomes:  # a doubled or halved X may be the sample's sex, and no change
        height = min(height, abs(height - 1))
    variance = variance_of_mean(sums, noise, first, cut) + variance_of_mean(sums, noise, cut, stop)
    return abs(right - left) / math.sqrt(
        variance + noise.doubt * (constants.UNEVEN_RESPONSE * height) ** 2
    )


@inline
def threshold(noise: Noise, first: int, cut: int, stop: int, kind: int) -> float:
    shorter = min(cut - first, stop - cut)
    least = (
        constants.CHAIN_Z
        if kind != SPLIT
        else _search_threshold(stop - first, shorter) + noise.doubt * constants.DOUBTED_SPLIT
    )
    return least + noise.doubt * (
        constants.DOUBTED_STEP + constants.DOUBTED_LENGTH * math.log(shorter)
    )


@inline
def _margin(
    sums: Sums, noise: Noise, bounds: Indices, kinds: Indices, links: Indices, k: int
) -> float:
    """Bound `k`'s z over its threshold. `links` has each bound's neighbours that are left."""
    if kinds[k] == END:
        return np.inf
    before, after = links[k, 0], links[k, 1]
    first, cut, stop = bounds[before], bounds[k], bounds[after]
    left, right = mean_of(sums, first, cut), mean_of(sums, cut, stop)
    # A real step often comes with a shoulder, which is the lesser of two steps the same way.
    earlier = 0.0 if kinds[before] == END else left - mean_of(sums, bounds[links[before, 0]], first)
    later = 0.0 if kinds[after] == END else mean_of(sums, stop, bounds[links[after, 1]]) - right
    step = right - left
    is_shoulder = max(earlier * step, later * step) > constants.SHOULDER_SHARE * step * step
    least = (
        threshold(noise, first, cut, stop, kinds[k])
        + noise.doubt * constants.DOUBTED_SHOULDER * is_shoulder
    )
    return step_z(sums, noise, first, cut, stop) / least


@inline
def _prune(
    sums: Sums, noise: Noise, bounds: Indices, kinds: Indices, rigour: float
) -> tuple[Indices, Indices]:
    """The weakest bound goes first, until all that are left reach their thresholds."""
    links, margins = np.empty((len(bounds), 2), np.int64), np.empty(len(bounds))
    for k in range(len(bounds)):
        links[k, 0], links[k, 1] = max(k - 1, 0), min(k + 1, len(bounds) - 1)
    for k in range(len(bounds)):
        margins[k] = _margin(sums, noise, bounds, kinds, links, k)
    weakest = new_tournament(margins)
    while winner(weakest)[1] < rigour:
        k = winner(weakest)[0]
        before, after = links[k, 0], links[k, 1]
        links[before, 1], links[after, 0] = after, before
        set_key(weakest, k, np.inf)
        for j in (before, after):
            kinds[j] = MOVABLE if kinds[j] == CHAIN else kinds[j]
        for j in (links[before, 0], before, after, links[after, 1]):
            set_key(weakest, j, _margin(sums, noise, bounds, kinds, links, j))
    k, count = 0, 1
    while k < len(bounds) - 1:
        k = links[k, 1]
        bounds[count], kinds[count], count = bounds[k], kinds[k], count + 1
    return bounds[:count], kinds[:count]


@inline
def _place_all(sums: Sums, noise: Noise, bounds: Indices, kinds: Indices) -> None:
    """The chain's own places stand where it had the segments on both sides right."""
    for k in range(1, len(bounds) - 1):
        if kinds[k] == CHAIN and SPLIT in (kinds[k - 1], kinds[k + 1]):
            kinds[k] = MOVABLE
        if kinds[k] > CHAIN:
            bounds[k] = locate_step(sums, noise, bounds[k - 1], bounds[k], bounds[k + 1])[0]


@inline
def locate_step(
    sums: Sums, noise: Noise, first: int, cut: int, stop: int
) -> tuple[int, int, int, float]:
    """As `locate`, for the step near `cut`. Further off, a wave might offer a better one."""
    step = mean_of(sums, cut, stop) - mean_of(sums, first, cut)
    reach = constants.LEAST_REACH + int(min(constants.REACH * noise.variance / (step * step), stop))
    low = max(cut - reach, min(first + constants.MIN_PROBES, cut))
    size = min(cut + reach, max(stop - constants.MIN_PROBES, cut)) + 1 - low
    scores, best = np.empty(size), -np.inf
    for i in range(size):
        left = sums.weights[low + i] - sums.weights[first]
        right = sums.weights[stop] - sums.weights[low + i]
        step = mean_of(sums, first, low + i) - mean_of(sums, low + i, stop)
        scores[i] = step * step * left * right / (left + right) / (2 * noise.variance)
        best = max(best, scores[i])
    chances, total = np.empty(size, np.float32), 0.0
    for i in range(size):
        chances[i] = math.exp(scores[i] - best)
        total += chances[i]
    for i in range(size):
        chances[i] /= total
    place, earliest, latest, held = locate(chances, 0, size - 1, 0, size - 1)
    return low + place, low + earliest, low + latest, held
