"""The posterior of the levels: a switching Kalman filter forward, Kim's (1994) smoother back.

Each level carries its own estimate of the wave. A jump inherits the estimate of the levels that it
leaves, so a step is judged against the local wave, and a slow drift is no step at all. With no
wave this is exactly the forward-backward algorithm.
"""

import math

import numpy as np

from cnseg.plugin import Floats, Indices, inline, kernel, lanes
from cnseg_joint import constants
from cnseg_joint import model as m
from cnseg_joint.model import Evidence, Model, Posterior


@kernel
def smooth_windows(
    values: Floats,
    weights: Floats,
    windows: Indices,
    model: Model,
    evidence: Evidence,
    posterior: Posterior,
) -> float:
    """Add to `evidence`, fill `posterior` unless it is empty, and return the log-likelihood.

    Each row of `windows` is a chromosome, the probes to look at, and the probes to report on.
    """
    longest = 0
    for w in range(len(windows)):
        longest = max(longest, windows[w, 2] - windows[w, 1])
    filtered = np.empty((longest, lanes.WIDTH), np.float32)
    predicted = np.empty((longest, 3), np.float32)
    residuals = np.empty(longest)
    log_likelihood = 0.0
    for w in range(len(windows)):
        chromosome, low, high = windows[w, 0], windows[w, 1], windows[w, 2]
        first, last = windows[w, 3] - low, windows[w, 4] - low
        y, weight, noise = values[low:high], weights[low:high], model.noise[chromosome]
        log_likelihood += _forward(y, weight, model, noise, first, last, filtered, predicted)
        _backward(
            y, weight, model, noise, first, last, filtered, predicted, evidence, residuals,
            posterior, low,
        )  # fmt: skip
        _add_wave_evidence(residuals[first:last], evidence.waves[w])
    return log_likelihood


# Columns of `predicted`: what the filter expected of each probe, before it saw it.
LEAVING, WAVE, SCALE = 0, 1, 2


@inline
def student_constant(power: int) -> float:
    """The t density at 0."""
    return math.exp(math.lgamma(power) - math.lgamma(power - 0.5)) / math.sqrt(
        (2 * power - 1) * math.pi
    )


@inline
def _chain_lanes(chain: lanes.Rows) -> tuple[lanes.Lanes, ...]:
    return (
        lanes.load(chain, m.LEVEL),
        lanes.load(chain, m.PRECISION),
        lanes.load(chain, m.STAY),
        lanes.load(chain, m.LEAVE),
        lanes.load(chain, m.ENTER),
    )


@inline
def _forward(
    values: Floats,
    weights: Floats,
    model: Model,
    noise: Floats,
    first: int,
    last: int,
    filtered: lanes.Rows,
    predicted: lanes.Rows,
) -> float:
    level, precision, stay, leave, enter = _chain_lanes(model.chain)
    freedom = 2.0 * model.power - 1
    peak = student_constant(model.power)
    height = lanes.sqrt(precision) * peak
    least = 1e-30 ** (1 / model.power)  # keeps the power clear of slow, denormal numbers
    efficiency = (freedom + 1) / (freedom + 3)  # of t noise, against Gaussian of the same scale

    fast_memory, slow_memory = noise[m.FAST_MEMORY], noise[m.SLOW_MEMORY]
    fast_renewal = noise[m.FAST_VARIANCE] * (1 - fast_memory**2)
    slow_renewal = noise[m.SLOW_VARIANCE] * (1 - slow_memory**2)
    fast_doubt, slow_doubt, joint_doubt = noise[m.FAST_VARIANCE], noise[m.SLOW_VARIANCE], 0.0
    has_wave = fast_doubt + slow_doubt > 0
    fast = slow = lanes.filled(0.0)
    prior, leaving = lanes.load(model.chain, m.START), np.float32(0)
    likelihood, log_likelihood = 1.0, 0.0
    for i in range(len(values)):
        white, doubt = noise[m.WHITE] / weights[i], fast_doubt + slow_doubt + 2 * joint_doubt
        scale = math.sqrt(white + doubt)
        surprise = values[i] - level - fast - slow
        squares = surprise * surprise * (precision * (1 / (freedom * (white + doubt))))
        trust = 1 / (1 + squares)
        density = height * _raised(lanes.maximum(trust, least), model.power)
        joint = prior * (density + constants.STRAY_DENSITY * scale)
        evidence = lanes.total(joint)
        predicted[i, LEAVING], predicted[i, SCALE] = leaving, scale
        predicted[i, WAVE] = lanes.total(prior * (fast + slow)) if has_wave else 0.0
        belief = joint * (1 / evidence)
        lanes.store(filtered, i, belief)
        if first <= i < last:
            likelihood *= evidence / scale
            if not 1e-200 < likelihood < 1e200:
                log_likelihood, likelihood = log_likelihood + math.log(likelihood), 1.0

        leaving = lanes.total(joint * leave) / evidence
        staying = belief * stay
        prior = staying + enter * leaving
        if has_wave:
            fast_link, slow_link = fast_doubt + joint_doubt, slow_doubt + joint_doubt
            gain = 1 / (white / efficiency + doubt)
            pull = surprise * trust * ((freedom + 3) / freedom)
            fast = (fast + pull * (fast_link * gain)) * fast_memory
            slow = (slow + pull * (slow_link * gain)) * slow_memory
            fast_doubt = (fast_doubt - fast_link**2 * gain) * fast_memory**2 + fast_renewal
            slow_doubt = (slow_doubt - slow_link**2 * gain) * slow_memory**2 + slow_renewal
            joint_doubt = (joint_doubt - fast_link * slow_link * gain) * fast_memory * slow_memory
            flow, share = belief * leave, 1 / prior
            fast = (staying * fast + enter * lanes.total(flow * fast)) * share
            slow = (staying * slow + enter * lanes.total(flow * slow)) * share
    return log_likelihood + math.log(likelihood)


@inline
def _raised(base: lanes.Lanes, power: int) -> lanes.Lanes:
    result = base if power & 1 else lanes.filled(1.0)
    while power > 1:
        base, power = base * base, power >> 1
        if power & 1:
            result *= base
    return result


@inline
def _backward(
    values: Floats,
    weights: Floats,
    model: Model,
    noise: Floats,
    first: int,
    last: int,
    filtered: lanes.Rows,
    predicted: lanes.Rows,
    evidence: Evidence,
    residuals: Floats,
    posterior: Posterior,
    offset: int,
) -> None:
    level, precision, stay, leave, enter = _chain_lanes(model.chain)
    freedom = 2.0 * model.power - 1
    wave_variance = noise[m.FAST_VARIANCE] + noise[m.SLOW_VARIANCE]
    limit = constants.CLIP * math.sqrt(noise[m.WHITE] + wave_variance)
    scratch = np.empty((m.EVIDENCE_ROWS, lanes.WIDTH), np.float32)
    probes = weight = shift = squares = entries = exits = lanes.filled(0.0)
    belief, median = lanes.load(filtered, len(values) - 1), 0
    for i in range(len(values) - 1, first - 1, -1):
        earlier, arrivals, departures = belief, lanes.filled(0.0), lanes.filled(0.0)
        if i > 0:
            before, leaving = lanes.load(filtered, i - 1), predicted[i, LEAVING]
            revision = belief * (1 / (before * stay + enter * leaving))
            entering, flow = enter * revision, before * leave
            entered = lanes.total(entering)
            earlier = lanes.maximum(before * stay * revision + flow * entered, 1e-20)
            arrivals, departures = entering * (leaving - flow), flow * (entered - entering)
        else:
            entering = flow = arrivals
        if i < last:
            mean = lanes.total(belief * level)
            error = values[i] - level
            information = 1 / (noise[m.WHITE] / weights[i] + wave_variance)
            trusted = (
                belief * information / (1 + error * error * precision * (information / freedom))
            )
            probes, weight = probes + belief, weight + trusted
            shift, squares = shift + trusted * error, squares + trusted * error * error
            entries, exits = entries + arrivals, exits + departures
            residuals[i] = min(max(values[i] - mean, -limit), limit)
            surprise = abs(values[i] - mean - predicted[i, WAVE]) / predicted[i, SCALE]
            surprise *= math.sqrt(lanes.total(belief * precision))
            evidence.surprises[int(min(surprise / m.SURPRISE_BIN_WIDTH, m.SURPRISE_BINS - 1))] += 1
            if len(posterior.mean):
                lanes.store(scratch, 0, belief)
                if scratch[0, median] <= 0.5:
                    median = _median_lane(scratch[0])
                jump = max(lanes.total(arrivals), 0.0)
                rise = jump / 2
                if jump > constants.NEGLIGIBLE_JUMP:
                    lanes.store(scratch, 1, flow)
                    lanes.store(scratch, 2, entering)
                    rise = _chance_of_rising(scratch[1], scratch[2])
                posterior.mean[offset + i], posterior.median[offset + i] = mean, median
                posterior.jumps[0, offset + i], posterior.jumps[1, offset + i] = jump - rise, rise
        belief = earlier

    lanes.store(scratch, m.PROBES, probes)
    lanes.store(scratch, m.WEIGHT, weight)
    lanes.store(scratch, m.SHIFT, shift)
    lanes.store(scratch, m.SQUARES, squares * ((freedom + 1) / freedom))
    lanes.store(scratch, m.ENTRIES, entries)
    lanes.store(scratch, m.EXITS, exits)
    lanes.store(scratch, m.STARTS, belief * (first == 0))
    for row in range(m.EVIDENCE_ROWS):
        for k in range(lanes.WIDTH):
            evidence.levels[row, k] += scratch[row, k]


@inline
def _median_lane(belief: lanes.Rows) -> int:
    below = 0.0
    for k in range(lanes.WIDTH):
        below += belief[k]
        if below >= 0.5:
            break
    return k


@inline
def _chance_of_rising(leaving: lanes.Rows, entering: lanes.Rows) -> float:
    rise = from_below = 0.0
    for k in range(lanes.WIDTH):
        rise += from_below * entering[k]
        from_below += leaving[k]
    return rise


@inline
def _add_wave_evidence(means: Floats, octaves: Floats) -> None:
    """Products of the means of adjacent blocks: white noise adds nothing to them, waves do."""
    count = len(means)
    for octave in range(m.OCTAVES):
        products = energy = 0.0
        for i in range(count - 1):
            products, energy = products + means[i] * means[i + 1], energy + means[i] * means[i]
        octaves[octave, m.PAIRS] += max(count - 1, 0)
        octaves[octave, m.PRODUCTS] += products
        octaves[octave, m.ENERGY] += energy
        count //= 2
        for i in range(count):
            means[i] = (means[2 * i] + means[2 * i + 1]) / 2
