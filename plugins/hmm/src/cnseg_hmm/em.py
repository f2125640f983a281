"""EM for a Gaussian hidden Markov model whose states share one variance.

Tables have a row for each state and a column for each probe, so that loops over probes vectorise.
"""

import math

import numpy as np

from cnseg.plugin import Floats, inline, kernel

Settings = tuple[bool, int, float]
"""Whether to follow aCGH's recursion; the most iterations; the tolerance."""
Tables = tuple[Floats, Floats, Floats, Floats]
"""The transition, emission, forward and posterior probabilities."""
FAST = {"contract", "reassoc"}

TILE = 512
"""Probes whose rows stay in the nearest cache while every pair of states reads them."""

THINNED_PROBES = 40_000
"""On a chromosome of twice as many, EM first settles on every second probe, and so on."""

START_SD = 0.1
START_STAY = 0.99

# These floors keep every product clear of underflow, and of the slow subnormal numbers.
MIN_TRANSITION = 1e-20
MIN_LOG_EMISSION = -100.0
RESCALE_BELOW = 1e-20


@kernel
def fit(values: Floats, means: Floats, min_sd: float, settings: Settings) -> tuple[float, Floats]:
    """The log-likelihood and each state's posterior. `means`, 2 to 5, are fitted in place."""
    k, stride = len(means), len(values) // THINNED_PROBES
    moves, sd = np.empty((k, k)), max(START_SD, min_sd)
    for i in range(k):
        for j in range(k):
            moves[i, j] = START_STAY if i == j else (1 - START_STAY) / (k - 1)
    if stride > 1:
        rough = settings[0], settings[1], settings[2] / stride
        sd = _iterate(values[::stride].copy(), means, moves, sd, min_sd, rough)[2]
    return _iterate(values.copy(), means, moves, sd, min_sd, settings)[:2]  # a copy has one type


@kernel(fastmath=FAST)
def _iterate(
    values: Floats, means: Floats, moves: Floats, sd: float, min_sd: float, settings: Settings
) -> tuple[float, Floats, float]:
    """Fits `means` and `moves` in place. Returns the log-likelihood, the posterior and the SD."""
    like_acgh, iterations, tolerance = settings
    k, n = len(means), len(values)
    start, best = np.full(k, 1 / k), -math.inf
    emission, forward, posterior = np.empty((k, n)), np.empty((k, n)), np.empty((k, n))
    tables, nearest = (moves, emission, forward, posterior), np.empty(n)

    for _ in range(iterations):
        likelihood = _emissions(values, means, sd, nearest, emission)
        likelihood += _unrolled_forward(k, start, tables)
        if not likelihood > best + tolerance:
            break
        best = likelihood
        _unrolled_backward(k, like_acgh, tables)
        for i in range(k):
            # aCGH reads these probabilities as logarithms.
            start[i] = math.exp(posterior[i, 0]) if like_acgh else posterior[i, 0] + MIN_TRANSITION
        _update_moves(tables)
        sd = max(_update_means(values, posterior, means), min_sd)
    return best, posterior, sd


@inline
def _emissions(values: Floats, means: Floats, sd: float, nearest: Floats, out: Floats) -> float:
    """Each probe's densities as shares of its highest. Returns the log of all that was left out."""
    n, scale = len(values), -0.5 / (sd * sd)
    for t in range(n):
        nearest[t] = math.inf
    for i in range(len(means)):
        mean = means[i]
        for t in range(n):
            out[i, t] = square = (values[t] - mean) * (values[t] - mean)
            nearest[t] = min(nearest[t], square)
    for i in range(len(means)):
        for t in range(n):
            out[i, t] = _exp(max(scale * (out[i, t] - nearest[t]), MIN_LOG_EMISSION))
    squares = 0.0
    for t in range(n):
        squares += nearest[t]
    return scale * squares - n * math.log(math.sqrt(2 * math.pi) * sd)


@inline
def _exp(x: float) -> float:
    """As exp(x/256)²⁵⁶, which vectorises. Good to eight digits above −10, and two at −100."""
    x *= 1 / 256
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    for _ in range(8):
        power *= power
    return power


@inline
def _unrolled_forward(k: int, start: Floats, tables: Tables) -> float:
    """numba compiles the pass anew for each literal k, and so unrolls its inner loops."""
    if k == 2:
        return _forward(2, start, tables)
    if k == 3:
        return _forward(3, start, tables)
    if k == 4:
        return _forward(4, start, tables)
    return _forward(5, start, tables)


@inline
def _unrolled_backward(k: int, like_acgh: bool, tables: Tables) -> None:
    if k == 2:
        _backward(2, like_acgh, tables)
    elif k == 3:
        _backward(3, like_acgh, tables)
    elif k == 4:
        _backward(4, like_acgh, tables)
    else:
        _backward(5, like_acgh, tables)


@kernel(fastmath=FAST, forceinline=True)
def _forward(k: int, start: Floats, tables: Tables) -> float:
    """The log-likelihood. A column that grows too small is rescaled, with its emissions."""
    moves, emission, forward, _ = tables
    log_scale = total = 0.0
    for j in range(k):
        forward[j, 0] = start[j] * emission[j, 0]
    for t in range(1, emission.shape[1]):
        total = 0.0
        for j in range(k):
            arriving = forward[0, t - 1] * moves[0, j]
            for i in range(1, k):
                arriving += forward[i, t - 1] * moves[i, j]
            forward[j, t] = arriving * emission[j, t]
            total += forward[j, t]
        if total < RESCALE_BELOW:
            for j in range(k):
                forward[j, t] /= total
                emission[j, t] /= total
            log_scale, total = log_scale + math.log(total), 1.0
    return log_scale + math.log(total)


@kernel(fastmath=FAST, forceinline=True)
def _backward(k: int, like_acgh: bool, tables: Tables) -> None:
    """Fills the posterior, and turns each emission into the weight of arriving in its state."""
    moves, emission, forward, posterior = tables
    backward, ahead = np.empty(k), np.empty(k)
    for i in range(k):
        backward[i] = 1.0
    for t in range(emission.shape[1] - 1, -1, -1):
        evidence = 0.0
        for j in range(k):
            evidence += forward[j, t] * backward[j]
        share = 1 / evidence
        for j in range(k):
            later, emitted = backward[j], emission[j, t]
            posterior[j, t] = forward[j, t] * (later * share)
            emission[j, t] = emitted * (later * share)
            # aCGH explains probe t by the state that is left, not the one that is entered.
            ahead[j], backward[j] = (later, emitted) if like_acgh else (later * emitted, 1.0)
        total = 0.0
        for i in range(k):
            leaving = moves[i, 0] * ahead[0]
            for j in range(1, k):
                leaving += moves[i, j] * ahead[j]
            backward[i] *= leaving
            total += backward[i]
        if not RESCALE_BELOW < total < 1 / RESCALE_BELOW:
            for i in range(k):
                backward[i] /= total


@inline
def _update_moves(tables: Tables) -> None:
    """Each row of transitions becomes its expected counts, as shares of their sum."""
    moves, arrival, forward, _ = tables
    flows = np.zeros(moves.shape)
    for first in range(0, forward.shape[1] - 1, TILE):
        for i in range(len(moves)):
            for j in range(len(moves)):
                before, after = forward[i, first:], arrival[j, first + 1 : first + 1 + TILE]
                flow = 0.0
                for t in range(len(after)):
                    flow += before[t] * after[t]
                flows[i, j] += flow
    for i in range(len(moves)):
        leaving = 0.0
        for j in range(len(moves)):
            moves[i, j] *= flows[i, j]
            leaving += moves[i, j]
        for j in range(len(moves)):
            moves[i, j] = max(moves[i, j] / leaving, MIN_TRANSITION)


@inline
def _update_means(values: Floats, posterior: Floats, means: Floats) -> float:
    """Returns the SD about the old means, as aCGH has it."""
    squares = 0.0
    for i in range(len(means)):
        mean, weight, shift = means[i], 0.0, 0.0
        for t in range(len(values)):
            residual = values[t] - mean
            weight += posterior[i, t]
            shift += posterior[i, t] * residual
            squares += posterior[i, t] * residual * residual
        means[i] += shift / weight
    return math.sqrt(squares / len(values))
