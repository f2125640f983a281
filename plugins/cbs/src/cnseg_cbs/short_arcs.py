"""The short arcs' share of the p-value on a long segment, at a cost that barely grows with it.

Shuffling n probes to see whether any short arc reaches the statistic wastes nearly all the work.
A Chernoff bound settles most tests. For the rest, importance sampling draws only arcs that are
likely to reach it, with their neighbourhoods, and so estimates how many separate places do in a
shuffle. Those are rare and independent, so their number is Poisson.
"""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, Stream, inline, next_below, next_uniform
from cnseg_cbs.permutation import TIE

BINS = 256
TILTS = 24
FIRST_TILT, TILT_RATIO = 2.0, 1.2
"""The tilts tried, as the logarithm of how much they favour the most extreme probe."""
BATCH = 64
MOST_DRAWS = 4096
"""They give about the precision that 10,000 shuffles have at p = 0.01, or better."""
STANDARD_ERRORS = 4.0


@inline
def short_arcs_rarely_reach(
    residuals: Floats,
    roots: Floats,
    min_width: int,
    longest: int,
    allowed: float,
    permutations: int,
    stream: Stream,
) -> bool:
    """As `shuffles_rarely_reach`, for a segment far longer than `longest`."""
    n = len(residuals)
    members, firsts, edges = _binned(residuals)
    tilts, log_mgfs, chances = _chernoff_terms(n, firsts, edges, min_width, longest)
    bound = _accumulate(chances)
    allowed_places = -math.log1p(-allowed)
    equal_weights, whole = True, 0.0
    for i in range(n):
        equal_weights &= roots[i] == roots[0]
        whole += roots[i] * roots[i]
    if bound == 0 or (equal_weights and n * bound <= allowed_places):
        return True

    # For each kind of arc, the cumulative chances of the bins under its tilt.
    tilted = np.zeros((len(tilts), BINS))
    window = np.empty(3 * longest, np.int64)
    sums, weights = np.zeros(3 * longest + 1), np.zeros(3 * longest + 1)
    total = squares = 0.0
    for draws in range(1, min(MOST_DRAWS, permutations) + 1):
        kind = _draw(chances, stream)
        width, side, tilt = kind // 2, kind % 2, tilts[kind]
        if tilted[kind, BINS - 1] == 0:
            for b in range(BINS):
                exponent = tilt * edges[b + side] - log_mgfs[kind]
                tilted[kind, b] = (firsts[b + 1] - firsts[b]) * math.exp(min(exponent, 50.0))
            _accumulate(tilted[kind])

        # The arc first, then its neighbours. A shuffle holds no probe twice.
        ratio = bound / (chances[kind] - chances[kind - 1])
        for k in range(width):
            b = _draw(tilted[kind], stream)
            window[k] = members[firsts[b] + next_below(stream, firsts[b + 1] - firsts[b])]
            ratio *= math.exp(log_mgfs[kind] - tilt * edges[b + side]) * n / (n - k)
            if _is_repeat(window, k):
                ratio = 0.0
        margin, place = longest - 1, next_below(stream, n)
        arc = weight = 0.0
        for k in range(width):
            root = roots[(place + margin + k) % n]
            arc, weight = arc + root * residuals[window[k]], weight + root * root
        if ratio > 0 and arc * tilt > 0 and _reaches(arc, weight, whole):
            size = width + 2 * margin
            for k in range(width, size):
                window[k] = next_below(stream, n)
                while _is_repeat(window, k):
                    window[k] = next_below(stream, n)
            for k in range(size):
                root = roots[(place + k) % n]
                sums[k + 1] = sums[k] + root * residuals[window[(k - margin) % size]]
                weights[k + 1] = weights[k] + root * root
            # Overlapping arcs that also reach it are the same place: they share the count.
            sharing = 0
            for length in range(min_width, longest + 1):
                for i in range(margin - length + 1, margin + width):
                    j = i + length
                    sharing += _reaches(sums[j] - sums[i], weights[j] - weights[i], whole)
            places = n * ratio / max(sharing, 1)
            total, squares = total + places, squares + places * places

        if draws % BATCH == 0 and (total > 0 or draws >= 8 * BATCH):
            error = math.sqrt(max(squares - total * total / draws, 0.0))
            if abs(total - draws * allowed_places) > STANDARD_ERRORS * error:
                break
    return total <= draws * allowed_places


@inline
def _reaches(arc: float, weight: float, whole: float) -> bool:
    return arc * arc * whole >= TIE * weight * (whole - weight)


@inline
def _is_repeat(window: Indices, k: int) -> bool:
    repeats = 0
    for earlier in range(k):
        repeats += window[earlier] == window[k]
    return repeats > 0


@inline
def _accumulate(chances: Floats) -> float:
    for i in range(1, len(chances)):
        chances[i] += chances[i - 1]
    return chances[len(chances) - 1]


@inline
def _draw(cumulative: Floats, stream: Stream) -> int:
    target = next_uniform(stream) * cumulative[len(cumulative) - 1]
    passed = 0
    for i in range(len(cumulative) - 1):  # counting in vector lanes beats a bisection's branches
        passed += cumulative[i] <= target
    return passed


@inline
def _binned(residuals: Floats) -> tuple[Indices, Indices, Floats]:
    """The probes in order of their bin, where each bin starts among them, and the bins' edges."""
    low = high = residuals[0]
    for value in residuals:
        low, high = min(low, value), max(high, value)
    scale = BINS / (high - low) * (1 - 1e-9)
    firsts, edges = np.zeros(BINS + 1, np.int64), np.empty(BINS + 1)
    for value in residuals:
        firsts[int((value - low) * scale)] += 1
    edges[0] = low
    for b in range(1, BINS + 1):
        firsts[b] += firsts[b - 1]
        edges[b] = low + b / scale
    members = np.empty(len(residuals), np.int64)
    for i in range(len(residuals)):
        b = int((residuals[i] - low) * scale)
        firsts[b] -= 1
        members[firsts[b]] = i
    return members, firsts, edges


@inline
def _chernoff_terms(
    n: int, firsts: Indices, edges: Floats, min_width: int, longest: int
) -> tuple[Floats, Floats, Floats]:
    """For each kind of arc, 2 · width + (1 if upward): its best tilt, ln E exp(tilt · residual),
    and the bound on its chance. Residuals are rounded outward, so that the bound holds."""
    kinds = 2 * longest + 2
    tilts, log_mgfs, chances = np.zeros(kinds), np.zeros(kinds), np.zeros(kinds)
    for side in range(2):
        for step in range(TILTS):
            tilt = FIRST_TILT * TILT_RATIO**step / edges[side * BINS]
            peak, mgf = tilt * edges[side * BINS], 0.0
            for b in range(BINS):
                if firsts[b + 1] > firsts[b]:
                    mgf += (firsts[b + 1] - firsts[b]) * math.exp(tilt * edges[b + side] - peak)
            log_mgf = peak + math.log(mgf / n)
            for width in range(min_width, longest + 1):
                needed = math.sqrt(TIE * width * (n - width) / n)
                chance = math.exp(min(width * log_mgf - abs(tilt) * needed, 0.0))
                kind = 2 * width + side
                if step == 0 or chance < chances[kind]:
                    tilts[kind], log_mgfs[kind], chances[kind] = tilt, log_mgf, chance
    return tilts, log_mgfs, chances
