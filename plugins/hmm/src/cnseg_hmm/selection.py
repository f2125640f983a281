"""Fit each number of states, choose one, and read its segments."""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, median_in_place, prefix_sums
from cnseg_hmm.em import Settings, fit

MIN_SD = 1e-6
PROBES_PER_STATE = 2


@kernel
def best_model(
    values: Floats, ordered: Floats, max_states: int, penalty: float, settings: Settings
) -> tuple[Indices, Floats, Floats]:
    """Breakpoints, levels and smoothed values. `ordered` holds the values, sorted.

    The model of k states with the least `penalty`·(k² + 1) − log-likelihood is chosen.
    """
    n = len(values)
    min_sd = _least_sd(ordered)
    sums = prefix_sums(ordered)
    state, smoothed = np.zeros(n, np.int64), np.empty(n)
    best = 2 * penalty - _one_state_likelihood(values, sums[n] / n, min_sd)
    for t in range(n):
        smoothed[t] = (ordered[(n - 1) // 2] + ordered[n // 2]) / 2
    for k in range(2, min(max_states, n // PROBES_PER_STATE) + 1):
        means = _k_means(sums, k)
        likelihood, posterior = fit(values, means, min_sd, settings)
        score = (k * k + 1) * penalty - likelihood
        if score < best:
            best = score
            _decode(posterior, means, state, smoothed)
    breakpoints, levels = _segments(values, state, max_states)
    return breakpoints, levels, smoothed


@inline
def _least_sd(ordered: Floats) -> float:
    """The SD at which one step of rounded data holds all the probability.

    Any less, and a state for each distinct value would have an unbounded likelihood.
    """
    step = ordered[-1] - ordered[0]
    for t in range(1, len(ordered)):
        if 0 < ordered[t] - ordered[t - 1] < step:
            step = ordered[t] - ordered[t - 1]
    return max(step / math.sqrt(2 * math.pi), MIN_SD)


@inline
def _one_state_likelihood(values: Floats, mean: float, min_sd: float) -> float:
    n, squares = len(values), 0.0
    for t in range(n):
        squares += (values[t] - mean) * (values[t] - mean)
    variance = max(squares / max(n - 1, 1), min_sd * min_sd)
    return -(n * math.log(2 * math.pi * variance) + squares / variance) / 2


@inline
def _k_means(sums: Floats, k: int) -> Floats:
    """Hartigan's method on sorted values, given as prefix sums.

    Clusters are runs, equal at first. Each cut slides for as long as that tightens them.
    """
    cuts = np.empty(k + 1, np.int64)
    for i in range(k + 1):
        cuts[i] = i * (len(sums) - 1) // k
    moved = True
    while moved:
        moved = False
        for i in range(1, k):
            start, end = cuts[i - 1], cuts[i + 1]
            between = _between(sums, start, cuts[i], end)
            for step in (-1, 1):
                while start < cuts[i] + step < end:
                    slid = _between(sums, start, cuts[i] + step, end)
                    if not slid > between * (1 + 1e-12) + 1e-12:  # rounding must not move a cut
                        break
                    between, moved = slid, True
                    cuts[i] += step
    means = np.empty(k)
    for i in range(k):
        means[i] = (sums[cuts[i + 1]] - sums[cuts[i]]) / (cuts[i + 1] - cuts[i])
    return means


@inline
def _between(sums: Floats, start: int, cut: int, end: int) -> float:
    """The sum of squares that two runs' means explain."""
    left, right = sums[cut] - sums[start], sums[end] - sums[cut]
    return left * left / (cut - start) + right * right / (end - cut)


@inline
def _decode(posterior: Floats, means: Floats, state: Indices, smoothed: Floats) -> None:
    """Each probe's most probable state, and its expected mean."""
    for t in range(len(state)):
        likeliest, expected = 0, 0.0
        for i in range(len(means)):
            expected += posterior[i, t] * means[i]
            if posterior[i, t] > posterior[likeliest, t]:
                likeliest = i
        state[t], smoothed[t] = likeliest, expected


@inline
def _segments(values: Floats, state: Indices, states: int) -> tuple[Indices, Floats]:
    """Where the state changes, and for each segment the median of its state."""
    n = len(values)
    medians, members = np.empty(states), np.empty(n)
    for i in range(states):
        count = 0
        for t in range(n):
            members[count] = values[t]
            count += state[t] == i
        if count:
            medians[i] = median_in_place(members[:count])
    breakpoints, levels = np.empty(n, np.int64), np.empty(n)
    levels[0], count = medians[state[0]], 0
    for t in range(1, n):
        if state[t] != state[t - 1]:
            breakpoints[count], levels[count + 1] = t, medians[state[t]]
            count += 1
    return breakpoints[:count], levels[: count + 1]
